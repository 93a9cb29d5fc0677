import { useState } from "preact/hooks";
import { call, messageOf } from "../data/api";
import { useLatest } from "../data/hooks";
import { library, libraryVersion } from "../data/hub";
import type { Approval, Approvals } from "../generated/library";
import { Button } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Notice } from "../ui/states";
import { toast } from "../ui/toast";
import { type Answering, Arguments } from "./held";
import { nameOf } from "./parts";
import { term } from "./terms";

/** Cards move and go as others decide, so an answer is given in a dialog that names its call, and stays until it is closed. */
export function AnswerDialog({ approval, args, answer, onClose }: Answering & { onClose: () => void }) {
  const [reason, setReason] = useState("");
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  const approve = answer === "Approve";
  const isHeld = library.value.held.some((held) => held.get("id").str === approval.id);
  // Our own answer ends the wait too, and that can be known before its request returns.
  const tooLate = !isHeld && !busy;
  const send = async () => {
    setBusy(true);
    try {
      await call("POST", `v1/review/approvals/${encodeURIComponent(approval.id)}`, { approve, reason });
      toast(`${approve ? "Approved" : "Denied"} ${approval.tool}`);
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
      setBusy(false);
    }
  };
  return (
    <Dialog
      title={`${answer} ${approval.tool}?`}
      onClose={onClose}
      actions={<Button onClick={onClose}>{tooLate ? "Done" : "Cancel"}</Button>}
      submit={{ label: answer, kind: approve ? "primary" : "warn", disabled: busy || tooLate, onClick: send }}
    >
      {tooLate ? (
        <Ending approval={approval} />
      ) : (
        <p>
          {approve ? "The call goes to the server at once, for " : "The call never reaches the server, and an error goes to "}
          <strong>{nameOf(approval)}</strong>.
        </p>
      )}
      <Arguments args={args} />
      <Labelled label={approve ? "Reason, kept in the recording" : "Reason, sent to the agent and kept in the recording"}>
        <input
          type="text"
          class="prose"
          placeholder="Optional"
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
        />
      </Labelled>
      {error && !tooLate && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}

const outOfTouch = "The recorder is out of touch, so what became of this call is not known.";

/** Says what became of a call that no longer waits. */
function Ending({ approval: { id, sessionId, step } }: { approval: Approval }) {
  const { value: ended } = useLatest(libraryVersion.value, async () => {
    const terms = `${term("id", sessionId)} id:${step}`;
    const { approvals } = await call<Approvals>("GET", `v1/review/approvals?filter=${encodeURIComponent(terms)}`);
    return approvals.find((each) => each.id === id);
  });
  return <Notice tone="bad">{ended?.unknown ? outOfTouch : `${endingOf(ended)} It can no longer be answered.`}</Notice>;
}

function endingOf(ended: Approval | undefined) {
  const who = ended?.decidedBy || "Someone";
  switch (ended?.status) {
    case "approved":
      return `${who} has approved this call.`;
    case "denied":
      return `${who} has denied this call.`;
    case "expired":
      return "This call ended with no decision, and did not reach the server.";
    default:
      return "This call has stopped waiting.";
  }
}
