import { useEffect, useMemo, useState } from "preact/hooks";
import { duration } from "../data/format";
import { may } from "../data/hub";
import type { Json } from "../data/json";
import { stepHref } from "../data/route";
import type { Approval } from "../generated/library";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { nameOf } from "./parts";

/** An answer that a person has begun to give. */
export interface Answering {
  approval: Approval;
  args: Json;
  answer: "Approve" | "Deny";
}

/** A call that waits for a person. */
export function HeldCall({ json, onAnswer }: { json: Json; onAnswer: (answering: Answering) => void }) {
  const { approval, args } = useMemo(
    () => ({ approval: JSON.parse(json.text) as Approval, args: json.get("arguments") }),
    [json.text],
  );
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
            <Button onClick={() => onAnswer({ approval, args, answer: "Deny" })}>Deny…</Button>
            <Button kind="primary" onClick={() => onAnswer({ approval, args, answer: "Approve" })}>
              Approve…
            </Button>
          </>
        ) : (
          <span class="faint">An approver decides</span>
        )}
      </footer>
    </article>
  );
}

export function Arguments({ args }: { args: Json }) {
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
