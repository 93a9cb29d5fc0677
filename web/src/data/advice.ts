import { withoutColours } from "./format";

// The service's messages advise flags, as a command line takes them. These say where the page has the same setting.
// Whole phrases are matched, so that a server's own words, which a message may quote, stay as they are.
const settings: [RegExp, string][] = [
  [/(, or sign in|; sign in again) with: mcpg inspector login .*/, ""],
  [/pass a (valid )?credential with --bearer or --header/, "give it a $1token or header under Edit"],
  [/an API key, with --bearer or --header/, "an API key, which goes under Edit"],
  [/allow longer with --timeout-ms(, or see the traffic with --wire)?/, "allow longer under Edit"],
  [/(try|use) --protocol-version auto/, "$1 the protocol version auto, under Edit"],
  [/pass its certificate authority with --ca-cert/, "name its certificate authority under Edit"],
  [/trust one with --ca-cert/, "trust one under Edit"],
  [/pass (one|that) with --tls-client-cert( and --tls-client-key)?/, "name $1 under Edit"],
  [/name the file that does with --tls-client-key/, "name the file that does under Edit"],
  [/give (its headers|one) with --(header|bearer)\b/, "give $1 in the config, or add the server by its URL"],
  [/ \(--match name ignores arguments, and --ignore PATH one of them\)/, ""],
  [/; --ignore PATH gives their answers in recorded order/, ""],
  [/give them with --root NAME=URI/, "give them under Server"],
  [/; answer it with --elicit-stub JSON/, ", as no page was open to answer it"],
  [/; give one with --sampling-stub TEXT/, ", and no page was open to give one"],
  [/; --stderr shows it\]/, "; Logs shows it]"],
  // These are settings of serve itself.
  [/(raise it|raise the limit|allow longer) with (--max-frame-bytes|--max-time-ms)/, "to $1, start serve with $2"],
  [/use --record FILE to keep everything/, "start serve with --record FILE to keep everything"],
];

/** A message of the service's, as it applies to the page. */
export const forPage = (message: string) =>
  settings.reduce((text, [phrase, replacement]) => text.replace(phrase, replacement), withoutColours(message));

/** Is forPage for why a target was refused. One from a config file has its credentials there, and not under Edit. */
export const forRefusal = (message: string, entry?: string) =>
  entry ? forPage(message).replace("header under Edit", `header in ${entry.replace("config:", "")}`) : forPage(message);

const loginOptions: Record<string, string> = {
  "client-id": "Client id",
  "client-metadata-url": "Client metadata URL",
  "expect-issuer": "Issuer to expect",
  "assume-pkce": "Use PKCE",
  scope: "Scopes",
  resource: "Resource",
};

/** Is forPage for what is said of signing in, where the flags of login are the sign-in dialog's options. */
export const forSignIn = (message: string) =>
  forPage(message)
    .replace("send none with --resource ''", "choose “Name no resource”")
    .replace(/(?:login )?--([a-z-]+)/g, (flag, name: string) =>
      Object.hasOwn(loginOptions, name) ? `the option “${loginOptions[name]}”` : flag,
    )
    .replace("its the option", "the option");
