import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { call, text, ui, v1 } from "../data/api";
import { moment, plural } from "../data/format";
import { useLatest, useTitle } from "../data/hooks";
import { libraryVersion, may, visited } from "../data/hub";
import { Json } from "../data/json";
import { go, href, libraryHref, route, runHref, targetOfSession } from "../data/route";
import type { Target } from "../data/target";
import type { Priorities, Priority } from "../generated/library";
import { Tabs } from "../shell/tabs";
import { Reading, TargetView } from "../shell/target-page";
import { Button } from "../ui/button";
import { Contained, Empty, Notice, Unloaded } from "../ui/states";
import { diagnose } from "../views/diagnose";
import { history } from "../views/history";
import { logs } from "../views/logs";
import { prompts } from "../views/prompts";
import { resources } from "../views/resources";
import { server } from "../views/server";
import { timeline } from "../views/timeline";
import { tools } from "../views/tools";
import { wire } from "../views/wire";
import { BareSteps } from "./bare-steps";
import { DeleteButton } from "./deleting";
import { BackLink, nameOf, Risk, VerdictBadge, VisibilityBadge } from "./parts";
import { Case } from "./priorities";
import { useRun } from "./run-page";
import { FileBadge } from "./sessions";
import { ShareDialog } from "./sharing";
import { term } from "./terms";

const risk = { name: "risk", label: "Risk" };
const payloadViews = [tools, resources, prompts, history, wire, logs, server, diagnose];

/** One session of the library, in a target's views. A viewer gets its steps and its risk. */
export function SessionPage({ id }: { id: string }) {
  const loaded = useLatest(libraryVersion.value, async () => {
    const { priorities } = await call<Priorities>("GET", `v1/review/priorities?filter=${encodeURIComponent(term("id", id))}`);
    return priorities.find(({ sessionId }) => sessionId === id) ?? null;
  });
  if (loaded.value) return <Opened session={loaded.value} />;
  if (loaded.value === undefined) return <Unloaded what="the session" loaded={loaded} />;
  return (
    <Empty title="No such session" actions={<Button onClick={() => go(libraryHref("sessions"))}>Go to the sessions</Button>}>
      It has left the library, or it is not shared with you. An admin can share it.
    </Empty>
  );
}

function Opened({ session }: { session: Priority }) {
  const id = targetOfSession(session.sessionId);
  const offered = may("investigator") ? payloadViews : [];
  const tabs = [timeline, risk, ...offered];
  const tab = tabs.find(({ name }) => name === route.value.view) ?? timeline;
  const item = tab.name === route.value.view ? route.value.item : "";
  const view = [timeline, ...offered].find((each) => each === tab);
  const loaded = useVisit(id);
  const target = loaded.value?.target;
  useTitle(tab.label, nameOf(session));
  return (
    <>
      <SessionBar session={session} />
      <div class="view-bar">
        <Tabs
          tabs={tabs.map((each) => ({
            label: each.label,
            href: href(id, each.name),
            current: each === tab,
            count: each === timeline ? session.stepCount : target && offered.find((other) => other === each)?.count?.(target),
          }))}
        />
        <span class="detail right">
          {!may("investigator") ? "A viewer is shown no arguments or results" : view?.needsCatalog && "Replayed: nothing is run"}
        </span>
        {target && <Reading target={target} />}
      </div>
      {session.openApprovals > 0 && (
        <Notice tone="warn" actions={<Button onClick={() => go(libraryHref("approvals"))}>Go to the board</Button>}>
          This session has {plural(session.openApprovals, "call")} waiting for an approval.
        </Notice>
      )}
      {view && target ? (
        <TargetView target={target} view={view} item={item} />
      ) : (
        <main>
          <Contained key={tab.name}>
            {!view ? (
              <div class="pane-body">
                <div class="sheet">
                  <Case session={session} />
                </div>
              </div>
            ) : may("investigator") ? (
              <Unloaded what="the recording" loaded={loaded} />
            ) : (
              <BareSteps
                path={v1(id, "/steps")}
                version={JSON.stringify(session)}
                stepHref={(step) => href(id, "timeline", step || "")}
                chosen={Number(item) || 0}
              />
            )}
          </Contained>
        </main>
      )}
    </>
  );
}

/** Keeps `visited` at a session's state as a target. The socket does not carry that, so it is asked for while it may move. */
function useVisit(id: string) {
  const loaded = useLatest(`${libraryVersion.value} ${may("investigator")}`, async () => {
    if (!may("investigator")) return undefined;
    const state = await text("GET", ui(id, ""));
    return { target: { ...(JSON.parse(state) as Target), id }, raw: Json.of(state) };
  });
  const { value, retry } = loaded;
  useLayoutEffect(() => {
    visited.value = value;
  }, [value]);
  useLayoutEffect(
    () => () => {
      visited.value = undefined;
    },
    [],
  );
  useEffect(() => {
    if (!value) return;
    const { session, log } = value.target;
    const settling = session.state === "connecting" || log.indexed < 1;
    if (!settling && !log.growing) return;
    const timer = setTimeout(retry, settling ? 150 : 1000);
    return () => clearTimeout(timer);
  }, [value]);
  return loaded;
}

function SessionBar({ session }: { session: Priority }) {
  const [sharing, setSharing] = useState(false);
  const { value: run } = useRun(session.runId);
  return (
    <div class="session-bar">
      <BackLink otherwise={{ label: "Sessions", href: libraryHref("sessions") }} />
      <span class="faint">/</span>
      <h1 title={session.file}>{nameOf(session)}</h1>
      <VerdictBadge verdict={session.verdict} />
      <FileBadge session={session} />
      <span class="detail">{[session.serverName, session.owner, moment(session.startedAt)].filter(Boolean).join(" · ")}</span>
      {run && run.sessionIds.length > 1 && (
        <a href={runHref(run.runId)} title="All that this agent did, with every server">
          Whole run: {run.servers.join(", ")}
        </a>
      )}
      <span class="faint">Risk</span>
      <Risk session={session} />
      <VisibilityBadge visibility={session.visibility} />
      {may("admin") && (
        <Button kind="quiet" onClick={() => setSharing(true)}>
          Share…
        </Button>
      )}
      {may("admin") && <DeleteButton session={session} />}
      {sharing && <ShareDialog share={session} onClose={() => setSharing(false)} />}
    </div>
  );
}
