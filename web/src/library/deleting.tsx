import { useState } from "preact/hooks";
import { call, v1 } from "../data/api";
import { plural } from "../data/format";
import { go, libraryHref, targetOfSession } from "../data/route";
import type { Session } from "../generated/library";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/states";
import { toast } from "../ui/toast";
import { nameOf } from "./parts";

/** Deletes a session, once the admin has confirmed that. */
export function DeleteButton({ session }: { session: Session }) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const remove = async () => {
    await call("DELETE", v1(targetOfSession(session.sessionId)));
    toast(`Deleted the session of ${nameOf(session)}`);
    go(libraryHref("sessions"), "replace");
  };
  return (
    <>
      <Button kind="quiet" onClick={() => setAsking(true)}>
        Delete…
      </Button>
      {asking && (
        <Dialog
          title={`Delete the session of ${nameOf(session)}?`}
          onClose={close}
          actions={
            <>
              <Button onClick={close}>Keep</Button>
              <Button kind="warn" onClick={remove}>
                Delete for good
              </Button>
            </>
          }
        >
          <p>
            This deletes <code>{session.file}</code>, with its {plural(session.stepCount, "step")}. It cannot be undone, and the
            session cannot be pushed again. The audit log keeps your name and the session's id.
          </p>
          {session.live && <Notice tone="warn">Its agent is still running.</Notice>}
        </Dialog>
      )}
    </>
  );
}
