import { effect, signal } from "@preact/signals";
import { call, messageOf, ui } from "../data/api";
import { clock } from "../data/format";
import { epoch, targets, visited } from "../data/hub";
import { href } from "../data/route";
import { Auth, Checks } from "../diagnose/reports";
import type { Diagnosis } from "../diagnose/types";
import { signIn, signingIn } from "../shell/sign-in";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Empty, Notice } from "../ui/states";
import type { View, ViewProps } from ".";

/** With neither a diagnosis nor an error, it is still running. */
interface Run {
  epoch: number;
  at: number;
  diagnosis?: Diagnosis;
  error?: string;
}

/** Each target's last run, so that following a frame's link and coming back sends no more probes. */
const runs = signal(new Map<string, Run>());

effect(() => {
  const ids = targets.value.concat(visited.value?.target ?? []).map(({ id }) => id);
  const now = epoch.value;
  runs.value = new Map([...runs.peek()].filter(([id, run]) => ids.includes(id) && run.epoch === now));
});

async function run(id: string) {
  const started: Run = { epoch: epoch.peek(), at: Date.now() };
  runs.value = new Map(runs.peek()).set(id, started);
  const outcome = await call<Diagnosis>("POST", ui(id, "/diagnose")).then(
    (diagnosis) => ({ diagnosis }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  if (runs.peek().get(id) === started) runs.value = new Map(runs.peek()).set(id, { ...started, ...outcome });
}

function Diagnose({ target }: ViewProps) {
  const { id } = target;
  const last = runs.value.get(id);
  if (!last || last.error)
    return (
      <Empty
        title="Check the server against the protocol"
        actions={
          <Button kind="primary" onClick={() => run(id)}>
            Run the checks
          </Button>
        }
      >
        This judges the frames in the log, and tells how the server is protected. A live server also gets a few harmless probes.
        No tool is called.
        {last?.error && <Notice tone="bad">{last.error}</Notice>}
      </Empty>
    );
  if (!last.diagnosis)
    return (
      <Empty title="Checking…">
        <progress aria-label="Checking" />
      </Empty>
    );
  const { checks, checks_error, auth, auth_error, positions } = last.diagnosis;
  return (
    <div class="split">
      <section class="diagnosis" aria-label="Checks">
        <div class="toolbar">
          <h2>Checks</h2>
          {!!checks?.failed && <Badge tone="bad">{checks.failed} failed</Badge>}
          {!!checks?.warned && <Badge tone="warn">{checks.warned} warned</Badge>}
          {checks && <Badge tone="good">{checks.passed} passed</Badge>}
          <span class="faint">at {clock(last.at).slice(0, 8)}</span>
          <Button icon="refresh" onClick={() => run(id)}>
            Run again
          </Button>
        </div>
        <div class="pane-body stack">
          {checks_error && (
            <Notice tone="bad">
              <strong>Nothing could be checked.</strong> <pre>{checks_error.message}</pre>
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
          {auth_error && <Notice tone="bad">{auth_error.message}</Notice>}
          {auth && <Auth report={auth} />}
        </div>
      </section>
    </div>
  );
}

export const diagnose: View = { name: "diagnose", label: "Diagnose", Component: Diagnose };
