import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, messageOf } from "../data/api";
import { useLatest, useWindowEvent } from "../data/hooks";
import { targets, until } from "../data/hub";
import { go, href } from "../data/route";
import type { Target } from "../data/target";
import type { Meta } from "../generated/api";
import { Button, Segments } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Notice } from "../ui/states";
import { attempt } from "../ui/toast";

export const adding = signal(false);

async function show(added?: Target) {
  if (!added) return;
  await until(() => targets.value.some(({ id }) => id === added.id));
  adding.value = false;
  go(href(added.id));
}

export async function addTarget(opening: object) {
  await show((await call<{ targets: Target[] | null }>("POST", "ui/targets", opening)).targets?.[0]);
}

async function upload(files: Iterable<File>) {
  for (const file of [...files])
    await show(await call<Target>("POST", `ui/recordings?name=${encodeURIComponent(file.name)}`, file));
}

/** Takes a recording that is dropped anywhere on the page. */
export function DropZone() {
  const [over, setOver] = useState(false);
  useWindowEvent("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(true);
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget || setOver(false));
  useWindowEvent("drop", (event) => {
    const files = event.dataTransfer?.files;
    setOver(false);
    if (!files?.length) return;
    event.preventDefault();
    void attempt(() => upload(files));
  });
  return over ? <div class="drop">Drop a recording to open it</div> : null;
}

const kinds = {
  Command: { prefix: "stdio:", label: "Command", example: "node build/server.js --verbose" },
  URL: { prefix: "", label: "URL", example: "http://127.0.0.1:3000/mcp" },
  Recording: { prefix: "recording:", label: "Path", example: "session.jsonl" },
  Config: { prefix: "config:", label: "Config file, with #NAME for one server", example: "~/.cursor/mcp.json" },
};
type Kind = keyof typeof kinds;

/** Reads lines of NAME=VALUE or Name: value. An error does not quote the line, which may be a credential. */
function pairs(text: string, what: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line, index) => {
      const at = line.search(/[=:]/);
      if (at < 1) throw new Error(`Line ${index + 1} of the ${what} needs a name and a value.`);
      return [line.slice(0, at).trim(), line.slice(at + 1)];
    }),
  );
}

export function AddTargetDialog() {
  const [kind, setKind] = useState<Kind>("Command");
  const [values, setValues] = useState({ place: "", name: "", cwd: "", env: "", bearer: "", headers: "", version: "" });
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  const { value: meta } = useLatest("", () => call<Meta>("GET", "v1/meta"));
  const bind = (name: keyof typeof values) => ({
    value: values[name],
    spellcheck: false,
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) => {
      setValues((old) => ({ ...old, [name]: value }));
      if (name === "place" && /^https?:\/\//i.test(value)) setKind("URL");
    },
  });
  const within = async (action: () => Promise<void>) => {
    if (busy) return;
    setBusy(true);
    await action().catch((failure: unknown) => setError(messageOf(failure)));
    setBusy(false);
  };
  const submit = () =>
    within(async () => {
      const place = values.place.trim();
      if (!place) throw new Error(`Enter something like ${kinds[kind].example}`);
      await addTarget({
        // A whole target, as the command line takes it, is understood under any kind.
        target: /^(stdio:|recording:|config:|https?:|\{|demo$)/i.test(place) ? place : kinds[kind].prefix + place,
        name: values.name.trim(),
        protocol_version: values.version,
        ...(kind === "Command" && { cwd: values.cwd.trim(), env: pairs(values.env, "variables") }),
        ...(kind === "URL" && { bearer: values.bearer, headers: pairs(values.headers, "headers") }),
      });
    });
  const actions = (
    <>
      <Button kind="quiet" onClick={() => within(() => addTarget({ target: "demo" }))}>
        Add the demo server
      </Button>
      <span class="spacer" />
    </>
  );
  return (
    <Dialog
      title="Add a target"
      onClose={() => {
        adding.value = false;
      }}
      submit={{ label: "Add", disabled: busy, onClick: submit }}
      actions={actions}
    >
      <Segments label="Kind of target" options={Object.keys(kinds) as Kind[]} value={kind} onPick={setKind} />
      <Labelled label={kinds[kind].label}>
        <input type="text" placeholder={kinds[kind].example} {...bind("place")} />
      </Labelled>
      {kind === "Command" && (
        <>
          <Labelled label="Variables, one a line">
            <textarea rows={2} placeholder="API_KEY=…" {...bind("env")} />
          </Labelled>
          <Labelled label="Folder">
            <input type="text" placeholder="Where serve was started" {...bind("cwd")} />
          </Labelled>
        </>
      )}
      {kind === "URL" && (
        <>
          <Labelled label="Bearer token">
            <input type="password" autocomplete="off" {...bind("bearer")} />
          </Labelled>
          <Labelled label="Headers, one a line">
            <textarea rows={2} placeholder="X-Api-Key: …" {...bind("headers")} />
          </Labelled>
        </>
      )}
      {kind === "Recording" && (
        <Labelled label="Or choose a file, or drop one on the page">
          <input type="file" onChange={({ currentTarget: { files } }) => within(() => upload(files ?? []))} />
        </Labelled>
      )}
      <div class="columns">
        <Labelled label="Name">
          <input type="text" placeholder="Optional" {...bind("name")} />
        </Labelled>
        <Labelled label="Protocol version">
          <select {...bind("version")}>
            <option value="">auto</option>
            {meta?.protocol_versions.map((version) => (
              <option key={version}>{version}</option>
            ))}
          </select>
        </Labelled>
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}
