import { forRefusal } from "../data/advice";
import { call, v1 } from "../data/api";
import { href, sessionOfTarget } from "../data/route";
import { serverInfoOf, type Target } from "../data/target";
import { Button } from "../ui/button";
import { Empty, Notice } from "../ui/states";
import { editTarget, openTargetDialog } from "./add-target";
import { SignInNotice, signingIn } from "./sign-in";
import { requestOf, valuesOf } from "./target-values";

// A failure to connect is shown from the target's state.
const connect = (id: string) => call("POST", v1(id, "/connect")).catch(() => {});
const disconnect = (id: string) => call("POST", v1(id, "/disconnect"));

export function serverName(target: Target): string {
  const info = serverInfoOf(target);
  return [info.name, info.version].filter((part) => typeof part === "string").join(" ");
}

/** Connecting is left to the notice that a target has while it is not connected. */
export function ConnectionButtons({ target }: { target: Target }) {
  const { id, session } = target;
  const isConnected = session.state === "ready" || session.state === "connecting";
  return (
    <>
      {!target.recording?.uploaded && (
        <Button kind="quiet" title="Change this target's settings" onClick={() => openTargetDialog(target)}>
          Edit
        </Button>
      )}
      {isConnected && (
        <>
          <Button
            kind="quiet"
            icon="refresh"
            title="Reconnect, to pick up a change to the server"
            onClick={() => disconnect(id).then(() => connect(id))}
          />
          <Button kind="quiet" onClick={() => disconnect(id)}>
            Disconnect
          </Button>
        </>
      )}
    </>
  );
}

function ConnectButton({ target: { id, session } }: { target: Target }) {
  if (sessionOfTarget(id)) return null;
  return (
    <Button kind="primary" onClick={() => connect(id)}>
      {session.state === "failed" ? "Try again" : "Connect"}
    </Button>
  );
}

/** Offers the config file's new settings, which were not taken unasked since the log would be lost. */
export function ChangedEntryNotice({ target }: { target: Target }) {
  if (!target.settings.entry_changed) return null;
  return (
    <Notice
      tone="warn"
      actions={<Button onClick={() => editTarget(target.id, requestOf(valuesOf(target)))}>Use the new settings</Button>}
    >
      Its entry in the config file has changed, and the old settings are still in use. The new ones start a new log, so export
      this one first if you need it.
    </Notice>
  );
}

/** Fills a view that has nothing to show until its target is connected. */
export function NotReady({ target }: { target: Target }) {
  const { id, name, address, session, settings, log } = target;
  if (session.state === "connecting") {
    return (
      <Empty title="Connecting…" actions={!sessionOfTarget(id) && <Button onClick={() => disconnect(id)}>Cancel</Button>}>
        <code>{address}</code>
      </Empty>
    );
  }
  if (signingIn(target))
    return (
      <Empty
        title={`Sign in to ${name}`}
        actions={settings.entry && <Button onClick={() => connect(id)}>Read the config again</Button>}
      >
        <code>{address}</code>
        <SignInNotice target={target} />
        <p>
          <a href={href(id, "diagnose")}>Diagnose</a> shows each step of signing in, and where it breaks.
        </p>
      </Empty>
    );
  return (
    <Empty
      title={session.error ? `Could not connect to ${name}` : `${name} is not connected`}
      actions={<ConnectButton target={target} />}
    >
      <code>{address}</code>
      {session.error && (
        <Notice tone="bad">
          <pre>{forRefusal(session.error.message, settings.entry)}</pre>
        </Notice>
      )}
      {session.error && log.frames > 0 && <p>The wire and the logs show what the server said.</p>}
    </Empty>
  );
}

/** Stands above a view that still has something to show. */
export function ConnectionNotice({ target }: { target: Target }) {
  const { state, error } = target.session;
  const { entry } = target.settings;
  if (signingIn(target)) return <SignInNotice target={target} />;
  if (state === "ready" || state === "connecting") return null;
  return (
    <Notice tone={error ? "bad" : "neutral"} actions={<ConnectButton target={target} />}>
      {error ? <pre>{forRefusal(error.message, entry)}</pre> : "Not connected. The log is kept, and can be exported."}
    </Notice>
  );
}
