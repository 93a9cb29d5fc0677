import { useState } from "preact/hooks";
import { forPage, forSignIn } from "../data/advice";
import { call, ui } from "../data/api";
import { clock } from "../data/format";
import { useLatest } from "../data/hooks";
import { epoch } from "../data/hub";
import { href } from "../data/route";
import { Auth, Checks } from "../diagnose/reports";
import type { Diagnosis } from "../generated/service";
import { signIn, signingIn } from "../shell/sign-in";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Empty, Notice, Unloaded } from "../ui/states";
import type { View, ViewProps } from ".";

/** It shows the last run, which serve keeps, and sends probes only when asked. */
function Diagnose({ target }: ViewProps) {
  const { id } = target;
  const [asked, setAsked] = useState(0);
  const loaded = useLatest(String(asked), async () => ({
    asked,
    diagnosis: await (asked ? call<Diagnosis>("POST", ui(id, "/diagnose")) : call<Diagnosis | null>("GET", ui(id, "/diagnosis"))),
  }));
  const run = () => setAsked(asked + 1);
  if (loaded.error || !loaded.value) return <Unloaded what="the diagnosis" loaded={loaded} />;
  if (loaded.value.asked !== asked)
    return (
      <Empty title="Checking…">
        <progress aria-label="Checking" />
      </Empty>
    );
  if (!loaded.value.diagnosis)
    return (
      <Empty
        title="Check the server against the protocol"
        actions={
          <Button kind="primary" onClick={run}>
            Run the checks
          </Button>
        }
      >
        This judges the frames in the log, and tells how the server is protected. A live server also gets a few harmless probes.
        No tool is called.
      </Empty>
    );
  const { ts_ms, checks, checks_error, auth, auth_error, positions } = loaded.value.diagnosis;
  return (
    <div class="split">
      <section class="diagnosis" aria-label="Checks">
        <div class="toolbar">
          <h2>Checks</h2>
          {!!checks?.failed && <Badge tone="bad">{checks.failed} failed</Badge>}
          {!!checks?.warned && <Badge tone="warn">{checks.warned} warned</Badge>}
          {checks && <Badge tone="good">{checks.passed} passed</Badge>}
          <span class="faint">at {clock(ts_ms).slice(0, 8)}</span>
          <Button icon="refresh" onClick={run}>
            Run again
          </Button>
        </div>
        <div class="pane-body stack">
          {checks_error && (
            <Notice tone="bad">
              <strong>Nothing could be checked.</strong>{" "}
              {checks_error.code === "auth_required" ? (
                "Sign in, and then run the checks again."
              ) : (
                <pre>{forPage(checks_error.message)}</pre>
              )}
            </Notice>
          )}
          {checks && <Checks report={checks} frameHref={(seq) => href(id, "wire", positions[seq])} />}
        </div>
      </section>
      <section class="pane" aria-label="Auth">
        <div class="toolbar">
          <h2>Auth</h2>
          {auth?.protected && !signingIn(target) && <Button onClick={() => signIn(id)}>Sign in{auth.login && " again"}</Button>}
        </div>
        <div class="pane-body stack">
          {auth_error && <Notice tone="bad">{forSignIn(auth_error.message)}</Notice>}
          {auth && <Auth report={auth} />}
        </div>
      </section>
    </div>
  );
}

export const diagnose: View = {
  name: "diagnose",
  label: "Diagnose",
  Component: (props) => <Diagnose key={epoch.value} {...props} />,
};
