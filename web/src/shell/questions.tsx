import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { call, ui } from "../data/api";
import { webUrl } from "../data/format";
import { rawTarget, targets } from "../data/hub";
import { Json } from "../data/json";
import { stored } from "../data/stored";
import { blankDraft, FormFields, FormPreview, FormVerdict, useForm } from "../form/form";
import { Button } from "../ui/button";
import { Contents } from "../ui/content";
import { Dialog, Labelled } from "../ui/dialog";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Block, Notice } from "../ui/states";
import { attempt } from "../ui/toast";

/** The questions that were opened or put aside by hand. */
const opened = signal<Record<string, boolean>>({});

/** Whether each question held up a call when it came, and so opens by itself. */
const urgent = new Map<string, boolean>();

const wants: Record<string, string> = {
  "roots/list": "asks for your roots",
  "sampling/createMessage": "asks for a model's answer",
};

/** The questions that servers are waiting on: one as a dialog, or else a notice of the first. */
export function Questions() {
  const waiting = targets.value.flatMap((target) =>
    target.pending.map(({ id, method }) => {
      const key = `${target.log.id} ${id}`;
      // Many servers ask for roots as they start, and work on without them.
      if (!urgent.has(key)) urgent.set(key, method !== "roots/list" || target.running.some(({ subject }) => subject));
      return { target: target.id, id, method, key, open: opened.value[key] ?? urgent.get(key) };
    }),
  );
  // One that holds up a call and was put aside must not be stuck behind one that can wait.
  const first = waiting.find(({ open }) => open) ?? waiting.find(({ key }) => urgent.get(key)) ?? waiting[0];
  if (!first) return null;
  const setOpen = (open: boolean) => {
    opened.value = { ...opened.value, [first.key]: open };
  };
  const title = `${first.target} ${wants[first.method] ?? "has a question"}`;
  if (first.open)
    return (
      <Question
        key={first.key}
        target={first.target}
        id={first.id}
        method={first.method}
        title={title}
        onClose={() => setOpen(false)}
      />
    );
  return (
    <Notice tone="accent" actions={<Button onClick={() => setOpen(true)}>Answer</Button>}>
      {title}
      {waiting.length > 1 && `, with ${waiting.length - 1} more waiting`}.
    </Notice>
  );
}

interface Props {
  target: string;
  params: Json;
  /** Names what has been typed, so that it outlasts a reload. */
  memory: string[];
  dialog: { title: string; onClose: () => void };
  /** Sends a service.Choice, given as JSON text or as plain data. */
  reply: (body: string | object) => Promise<void>;
}

function Question({ target, id, method, title, onClose }: { target: string; id: number; method: string } & Props["dialog"]) {
  const params = useMemo(() => {
    const all = rawTarget(target).get("pending").entries(Infinity);
    return all.find(([, question]) => question.get("id").text === String(id))?.[1].get("params") ?? Json.of("");
  }, [target, id]);
  const reply = (body: string | object) => attempt(() => call("POST", ui(target, `/pending/${id}`), body));
  const Kind =
    method === "roots/list"
      ? Roots
      : method === "sampling/createMessage"
        ? Sampling
        : params.get("mode").str === "url"
          ? Visit
          : Elicitation;
  return (
    <Kind
      target={target}
      params={params}
      memory={["answer", target, String(id), params.text.slice(0, 200)]}
      dialog={{ title, onClose }}
      reply={reply}
    />
  );
}

function Refusals({ reply }: Pick<Props, "reply">) {
  return (
    <>
      <Button kind="quiet" title="Tell the server that no choice was made" onClick={() => reply({ action: "cancel" })}>
        Cancel
      </Button>
      <Button onClick={() => reply({ action: "decline" })}>Decline</Button>
    </>
  );
}

function Elicitation({ target, params, memory, dialog, reply }: Props) {
  const form = useForm(target, { schema: params.get("requestedSchema").text }, stored(memory, blankDraft));
  const accept = async () => {
    const composed = await form.submit();
    if (!composed) return;
    await reply(`{"action":"accept","content":${composed.arguments}}`);
    form.reset();
  };
  return (
    <Dialog
      {...dialog}
      actions={<Refusals reply={reply} />}
      submit={{ onClick: accept, ...(form.overruling ? { label: "Accept anyway", kind: "warn" } : { label: "Accept" }) }}
    >
      <LongText value={params.get("message").str} prose />
      <FormFields form={form} />
      <FormPreview form={form} />
      <FormVerdict form={form} />
    </Dialog>
  );
}

function Visit({ params, dialog, reply }: Props) {
  const address = params.get("url").str;
  const url = webUrl(address);
  const visit = () => {
    open(url, "_blank", "noreferrer");
    return reply({ action: "accept" });
  };
  return (
    <Dialog
      {...dialog}
      actions={
        <>
          <Refusals reply={reply} />
          <Button kind="primary" disabled={!url} onClick={visit}>
            Open and accept
          </Button>
        </>
      }
    >
      <LongText value={params.get("message").str} prose />
      <Block title="address" aside={<strong>{url?.host}</strong>}>
        <LongText value={url?.href ?? address} />
      </Block>
      {!url && <Notice tone="bad">Only http and https addresses are opened.</Notice>}
    </Dialog>
  );
}

function Sampling({ target, params, memory, dialog, reply }: Props) {
  const answer = stored(memory, "");
  const send = () => reply({ action: "accept", content: { text: answer.value } });
  const refuse = () => reply({ action: "decline" });
  const messages = useMemo(() => params.get("messages"), [params]);
  return (
    <Dialog {...dialog} actions={<Button onClick={refuse}>Reject</Button>} submit={{ label: "Send", onClick: send }}>
      {params.get("systemPrompt").present && (
        <Block title="system">
          <LongText value={params.get("systemPrompt").str} />
        </Block>
      )}
      <Contents value={messages} target={target} />
      <details>
        <summary>Whole request</summary>
        <JsonTree value={params} />
      </details>
      <Labelled label="Your answer, in the model's place">
        <textarea
          rows={4}
          value={answer.value}
          onInput={(event) => {
            answer.value = event.currentTarget.value;
          }}
        />
      </Labelled>
    </Dialog>
  );
}

function Roots({ target, dialog, reply }: Props) {
  const text = stored(["roots", target], "");
  const lines = text.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const send = () => reply({ action: "accept", content: { roots: lines.map((uri) => ({ uri })) } });
  const refuse = () => reply({ action: "decline" });
  return (
    <Dialog
      {...dialog}
      actions={<Button onClick={refuse}>Refuse</Button>}
      submit={{ label: lines.length ? "Send" : "Send none", onClick: send }}
    >
      <Labelled label="Folders that the server may work in, one a line">
        <textarea
          rows={4}
          spellcheck={false}
          placeholder="/home/me/project"
          value={text.value}
          onInput={(event) => {
            text.value = event.currentTarget.value;
          }}
        />
      </Labelled>
      <p class="muted">To answer this every time, set the roots under Server.</p>
    </Dialog>
  );
}
