import { useState } from "preact/hooks";
import { call, messageOf } from "../data/api";
import { plural } from "../data/format";
import { useLatest } from "../data/hooks";
import type { Target } from "../data/target";
import type { FoundServer, Meta } from "../generated/api";
import { Button, Segments } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Notice } from "../ui/states";
import { addTarget, closeTargetDialog, editTarget, upload } from "./add-target";
import { blankValues, type Kind, kinds, requestOf, type Values, valuesOf } from "./target-values";

/** Dots hide that a kept token's field has text in it, and a new token must not be added to that. */
const selectAll = ({ currentTarget }: { currentTarget: HTMLInputElement }) => currentTarget.select();

/** The settings of a new target, or of one that is edited. */
export function TargetDialog({ edited }: { edited?: Target }) {
  const [values, setValues] = useState(edited ? valuesOf(edited) : blankValues);
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const { value: meta } = useLatest("", () => call<Meta>("GET", "v1/meta"));
  const { kind } = values;
  const change = (changed: Partial<Values>) => setValues((old) => ({ ...old, ...changed }));
  const bind = (name: keyof Values) => ({
    value: values[name],
    spellcheck: false,
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      change({ [name]: value });
      if (name === "place" && /^https?:\/\//i.test(value)) change({ kind: "URL" });
    },
  });
  const line = (name: keyof Values, label: string, placeholder = "") => (
    <Labelled label={label}>
      <input type="text" placeholder={placeholder} {...bind(name)} />
    </Labelled>
  );
  const finishWith = async (action: () => Promise<void>) => {
    if (busy) return;
    setBusy(true);
    await action().then(closeTargetDialog, (failure: unknown) => setError(messageOf(failure)));
    setBusy(false);
  };
  const submit = () => finishWith(async () => (edited ? editTarget(edited.id, requestOf(values)) : addTarget(requestOf(values))));
  const addDemo = (
    <>
      <Button kind="quiet" onClick={() => finishWith(() => addTarget({ target: "demo" }))}>
        Add the demo server
      </Button>
      <span class="spacer" />
    </>
  );
  return (
    <Dialog
      title={edited ? `Edit ${edited.id}` : "Add a target"}
      onClose={closeTargetDialog}
      submit={{ label: edited ? "Save and connect" : "Add", disabled: busy, onClick: submit }}
      actions={!edited && addDemo}
    >
      <Segments
        label="Kind of target"
        options={Object.keys(kinds) as Kind[]}
        value={kind}
        onPick={(next) => change({ kind: next })}
      />
      {line("place", kinds[kind].label, kinds[kind].example)}
      {kind === "Command" && (
        <>
          <Labelled label="Variables, one a line">
            <textarea rows={2} placeholder="API_KEY=…" {...bind("env")} />
          </Labelled>
          {line("cwd", "Folder", "Where serve was started")}
        </>
      )}
      {kind === "URL" && (
        <>
          <Labelled label="Bearer token">
            <input type="password" autocomplete="off" onFocus={selectAll} {...bind("bearer")} />
          </Labelled>
          <Labelled label="Headers, one a line">
            <textarea rows={2} placeholder="X-Api-Key: …" {...bind("headers")} />
          </Labelled>
        </>
      )}
      {kind === "Recording" && !edited && (
        <Labelled label="Or choose files, or drop them on the page">
          <input type="file" multiple onChange={({ currentTarget: { files } }) => finishWith(() => upload(files ?? []))} />
        </Labelled>
      )}
      {kind === "Config" && !edited && <FoundServers onPick={(target) => change({ place: target.replace("config:", "") })} />}
      {kind === "Config" && edited && (
        <p class="muted">Its token, headers and variables are set in that file, which is read again when you save.</p>
      )}
      <div class="columns">
        {line("name", "Name", "Optional")}
        <Labelled label="Protocol version">
          <select {...bind("version")}>
            <option value="">auto</option>
            {meta?.protocol_versions.map((version) => (
              <option key={version}>{version}</option>
            ))}
          </select>
        </Labelled>
        {line("timeout", "Timeout, in ms", kind === "Config" ? "As in the file" : "Optional")}
      </div>
      {(kind === "URL" || kind === "Config") && (
        <details>
          <summary>Certificates</summary>
          <div class="stack">
            {line("caCert", "Certificate authority to trust", "ca.pem")}
            <div class="columns">
              {line("clientCert", "Client certificate", "client.pem")}
              {line("clientKey", "Its key", "client-key.pem")}
            </div>
          </div>
        </details>
      )}
      {edited && !edited.recording && edited.log.frames > 0 && (
        <p class="muted">Saving starts a new log. To keep this one's {plural(edited.log.frames, "frame")}, export it first.</p>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}

/** The servers that clients on this machine are set up with. */
export function FoundServers({ onPick }: { onPick: (target: string) => unknown }) {
  const { value: found } = useLatest("", () => call<FoundServer[]>("GET", "ui/configs"));
  if (!found?.length) return null;
  return (
    <fieldset class="field found" aria-label="Servers of your clients">
      <span class="label">Servers of your clients</span>
      <div class="cluster">
        {found.map(({ name, client, target }) => (
          <Button key={target} title={target} onClick={() => onPick(target)}>
            {name} <span class="faint">{client}</span>
          </Button>
        ))}
      </div>
    </fieldset>
  );
}
