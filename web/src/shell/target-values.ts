import type { Target } from "../data/target";

export const kinds = {
  Command: { prefix: "stdio:", label: "Command", example: "node build/server.js --verbose" },
  URL: { prefix: "", label: "URL", example: "http://127.0.0.1:3000/mcp" },
  Recording: { prefix: "recording:", label: "Path", example: "session.jsonl" },
  Config: { prefix: "config:", label: "Config file, with #NAME for one server", example: "~/.cursor/mcp.json" },
};
export type Kind = keyof typeof kinds;

/** A target's settings, as they are typed. */
export const blankValues = {
  kind: "Command" as Kind,
  place: "",
  name: "",
  cwd: "",
  env: "",
  bearer: "",
  headers: "",
  version: "",
  timeout: "",
  caCert: "",
  clientCert: "",
  clientKey: "",
};
export type Values = typeof blankValues;

/** Stands for a secret of an edited target, which the page is never given. */
const UNCHANGED = "(unchanged)";

function kindOf({ settings, spec }: Target): Kind {
  if (settings.entry) return "Config";
  if (spec.url) return "URL";
  return spec.path ? "Recording" : "Command";
}

export function valuesOf(target: Target): Values {
  const { spec, settings } = target;
  const kind = kindOf(target);
  const address = settings.entry ?? target.address;
  const { prefix } = kinds[kind];
  const unchanged = (names: string[] = [], separator = "=") => names.map((name) => name + separator + UNCHANGED).join("\n");
  return {
    kind,
    place: address.startsWith(prefix) ? address.slice(prefix.length) : address,
    name: target.name,
    cwd: spec.cwd ?? "",
    env: unchanged(spec.envNames),
    bearer: spec.bearerConfigured ? UNCHANGED : "",
    headers: unchanged(spec.headerNames, ": "),
    version: settings.protocol_version === "auto" ? "" : (settings.protocol_version ?? ""),
    timeout: String(settings.timeout_ms ?? ""),
    caCert: settings.ca_cert ?? "",
    clientCert: settings.tls_client_cert ?? "",
    clientKey: settings.tls_client_key ?? "",
  };
}

/** Reads lines of NAME=VALUE or Name: value. An error does not quote the line, which may be a credential. */
function readPairs(text: string, what: string) {
  const given: [string, string][] = [];
  const kept: string[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (!line.trim()) continue;
    const at = line.search(/[=:]/);
    if (at < 1) throw new Error(`Line ${index + 1} of the ${what} needs a name and a value.`);
    const name = line.slice(0, at).trim();
    const value = line.slice(at + 1);
    if (value.trim() === UNCHANGED) kept.push(name);
    else given.push([name, value]);
  }
  return { given: Object.fromEntries(given), kept };
}

function readTimeout(text: string) {
  if (!text.trim()) return undefined;
  if (!/^[1-9]\d{0,9}$/.test(text.trim())) throw new Error("The timeout must be a whole number of milliseconds, above 0.");
  return Number(text);
}

/** Returns the service.Edit that the values stand for, which is also a service.Opening. Only what the dialog shows is in it. */
export function requestOf(values: Values): object {
  const { kind, bearer } = values;
  const place = values.place.trim();
  if (!place) throw new Error(`Enter something like ${kinds[kind].example}`);
  const common = {
    // A whole target, as the command line takes it, is understood under any kind.
    target: /^(stdio:|recording:|config:|https?:|\{|@[\w.-]+$|demo$)/i.test(place) ? place : kinds[kind].prefix + place,
    name: values.name.trim(),
    protocol_version: values.version,
    timeout_ms: readTimeout(values.timeout),
  };
  const tls = {
    ca_cert: values.caCert.trim(),
    tls_client_cert: values.clientCert.trim(),
    tls_client_key: values.clientKey.trim(),
  };
  if (kind === "Command") {
    const env = readPairs(values.env, "variables");
    return { ...common, cwd: values.cwd.trim(), env: env.given, keep_env: env.kept };
  }
  if (kind === "URL") {
    const headers = readPairs(values.headers, "headers");
    const token = bearer === UNCHANGED ? { keep_bearer: true } : { bearer };
    return { ...common, ...tls, ...token, headers: headers.given, keep_headers: headers.kept };
  }
  return kind === "Config" ? { ...common, ...tls } : common;
}
