import { useState } from "preact/hooks";
import { forRefusal, forSignIn } from "../data/advice";
import { call, messageOf, ui } from "../data/api";
import { webUrl } from "../data/format";
import type { Target } from "../data/target";
import { Button } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Notice } from "../ui/states";

type Values = Record<string, string | boolean>;
type Input = [name: string, label: string, type?: "password" | "checkbox"];

/** The flags of login. */
const options: Input[] = [
  ["client_id", "Client id, if one is registered beforehand"],
  ["client_secret", "Client secret", "password"],
  ["client_metadata_url", "Client metadata URL, if you have that instead"],
  ["redirect_uri", "Redirect URI, on loopback"],
  ["scope", "Scopes, separated by spaces"],
  ["expect_issuer", "Issuer to expect in the metadata"],
  ["resource", "Resource to ask for tokens for"],
  ["no_resource", "Name no resource", "checkbox"],
  ["assume_pkce", "Use PKCE though the issuer does not list it", "checkbox"],
];

export const signingIn = ({ sign_in: { needed, url, error } }: Target) => needed || !!url || !!error;

export async function signIn(target: string, request: Values = {}) {
  const { url } = await call<{ url: string }>("POST", ui(target, "/sign-in"), request);
  // If the browser blocks this, the notice has the same link.
  if (webUrl(url)) open(url, "_blank", "noreferrer");
}

/** Offers to sign in to a server that has refused us, and follows that through. */
export function SignInNotice({ target: { id, settings, sign_in: state } }: { target: Target }) {
  const [dialog, setDialog] = useState<"options" | "paste">();
  const close = () => setDialog(undefined);
  const cancel = () => call("DELETE", ui(id, "/sign-in"));
  const visit = webUrl(state.url ?? "");
  if (visit)
    return (
      <Notice
        tone="accent"
        actions={
          <span class="cluster">
            <Button onClick={() => setDialog("paste")}>Paste address…</Button>
            <Button onClick={cancel}>Cancel</Button>
          </span>
        }
      >
        Waiting for you to{" "}
        <a href={visit.href} target="_blank" rel="noreferrer">
          sign in at {visit.host}
        </a>
        .
        {dialog === "paste" && (
          <Ask
            title="Finish signing in"
            about="If the inspector runs on another machine, signing in ends at an address that this browser cannot load. Paste that here."
            inputs={[["url", "Address"]]}
            verb="Finish"
            onSubmit={(values) => call("POST", ui(id, "/sign-in/paste"), values)}
            onClose={close}
          />
        )}
      </Notice>
    );
  return (
    <Notice
      tone={state.error ? "bad" : "warn"}
      actions={
        <span class="cluster">
          {!state.needed && <Button onClick={cancel}>Dismiss</Button>}
          <Button onClick={() => setDialog("options")}>Options…</Button>
          <Button kind="primary" onClick={() => signIn(id)}>
            Sign in
          </Button>
        </span>
      }
    >
      {state.error
        ? `Signing in failed: ${forSignIn(state.error.message)}`
        : "The server has refused a request. Signing in may help."}
      {state.reason && <pre>{forRefusal(state.reason, settings.entry)}</pre>}
      {dialog === "options" && (
        <Ask
          title={`Sign in to ${id}`}
          about="With nothing filled in, the last login's client is used, or one is registered."
          inputs={options}
          verb="Sign in"
          onSubmit={(values) => signIn(id, values)}
          onClose={close}
        />
      )}
    </Notice>
  );
}

interface AskProps {
  title: string;
  about: string;
  inputs: Input[];
  verb: string;
  onSubmit: (values: Values) => Promise<unknown>;
  onClose: () => void;
}

function Ask({ title, about, inputs, verb, onSubmit, onClose }: AskProps) {
  const [values, setValues] = useState<Values>({});
  const [error, setError] = useState("");
  const submit = () => onSubmit(values).then(onClose, (failure: unknown) => setError(forSignIn(messageOf(failure))));
  return (
    <Dialog title={title} onClose={onClose} submit={{ label: verb, onClick: submit }}>
      <p class="muted">{about}</p>
      {inputs.map(([name, label, type]) =>
        type === "checkbox" ? (
          <label key={name} class="cluster">
            <input
              type="checkbox"
              checked={values[name] === true}
              onChange={(event) => setValues({ ...values, [name]: event.currentTarget.checked })}
            />
            {label}
          </label>
        ) : (
          <Labelled key={name} label={label}>
            <input
              {...(type ? { type } : { type: "text" })}
              autocomplete="off"
              value={String(values[name] ?? "")}
              onInput={(event) => setValues({ ...values, [name]: event.currentTarget.value })}
            />
          </Labelled>
        ),
      )}
      {error && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}
