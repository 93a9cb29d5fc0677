import { useEffect, useMemo, useState } from "preact/hooks";
import { call, messageOf } from "../data/api";
import { duration } from "../data/format";
import { may } from "../data/hub";
import type { Json } from "../data/json";
import { stepHref } from "../data/route";
import type { Approval } from "../generated/library";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { JsonTree } from "../ui/json-tree";
import { Notice } from "../ui/states";
import { toast } from "../ui/toast";
import { nameOf } from "./parts";

/** A call that waits for a person. */
export function HeldCall({ json }: { json: Json }) {
  const { approval, args } = useMemo(
    () => ({ approval: JSON.parse(json.text) as Approval, args: json.get("arguments") }),
    [json.text],
  );
  const [answer, setAnswer] = useState<"Approve" | "Deny">();
  return (
    <article class="card held" aria-label={`${approval.tool} by ${nameOf(approval)}`}>
      <header>
        <h3>
          <code>{approval.tool}</code>
        </h3>
        <Badge tone="warn" title="The rule that held it">
          {approval.rule}
        </Badge>
        <Waiting approval={approval} />
      </header>
      <p class="muted">
        <strong>{nameOf(approval)}</strong>
        {approval.serverName && ` on ${approval.serverName}`}
        {approval.owner && `, owned by ${approval.owner}`}
      </p>
      <Arguments args={args} />
      <footer class="cluster">
        <a href={stepHref(approval.sessionId, approval.step)}>See step {approval.step} in its timeline</a>
        <span class="spacer" />
        {may("approver") ? (
          <>
            <Button onClick={() => setAnswer("Deny")}>Deny…</Button>
            <Button kind="primary" onClick={() => setAnswer("Approve")}>
              Approve…
            </Button>
          </>
        ) : (
          <span class="faint">An approver decides</span>
        )}
      </footer>
      {answer && <AnswerDialog approval={approval} args={args} answer={answer} onClose={() => setAnswer(undefined)} />}
    </article>
  );
}

function Arguments({ args }: { args: Json }) {
  if (args.present && args.text !== "{}") return <JsonTree value={args} />;
  return <p class="faint">{may("investigator") ? "No arguments" : "Arguments are not shown to a viewer."}</p>;
}

function Waiting({ approval: { askedAt, expiresAt } }: { approval: Approval }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const rough = (ms: number) => (ms < 10_000 ? `${Math.max(0, Math.round(ms / 1000))} s` : duration(ms));
  return (
    <span class="detail right">
      waiting {rough(now - Date.parse(askedAt))} · expires in {rough(Date.parse(expiresAt) - now)}
    </span>
  );
}

interface AnswerProps {
  approval: Approval;
  args: Json;
  answer: "Approve" | "Deny";
  onClose: () => void;
}

/** Cards move as others decide, so an answer is given in a dialog that names its call. */
function AnswerDialog({ approval: { id, tool, ...origin }, args, answer, onClose }: AnswerProps) {
  const [reason, setReason] = useState("");
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  const approve = answer === "Approve";
  const send = async () => {
    setBusy(true);
    try {
      await call("POST", `v1/review/approvals/${encodeURIComponent(id)}`, { approve, reason });
      toast(`${approve ? "Approved" : "Denied"} ${tool}`);
      onClose();
    } catch (failure) {
      // The card may be gone by now, and this dialog with it.
      toast(messageOf(failure), true);
      setError(messageOf(failure));
      setBusy(false);
    }
  };
  return (
    <Dialog
      title={`${answer} ${tool}?`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Cancel</Button>}
      submit={{ label: answer, kind: approve ? "primary" : "warn", disabled: busy, onClick: send }}
    >
      <p>
        {approve ? "The call goes to the server at once, for " : "The call never reaches the server, and an error goes to "}
        <strong>{nameOf(origin)}</strong>.
      </p>
      <Arguments args={args} />
      <Labelled label="Reason, kept in the recording">
        <input
          type="text"
          class="prose"
          placeholder="Optional"
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
        />
      </Labelled>
      {error && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}
