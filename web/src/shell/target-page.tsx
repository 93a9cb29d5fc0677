import { forPage } from "../data/advice";
import { catalogs } from "../data/catalog";
import { moment } from "../data/format";
import { useShortcuts, useTitle } from "../data/hooks";
import { href } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Contained, Notice } from "../ui/states";
import { type View, views } from "../views";
import { ChangedEntryNotice, ConnectionButtons, ConnectionNotice, serverName } from "./connection";
import { Dock, toggleDock } from "./dock";
import { Questions } from "./questions";
import { Tabs } from "./tabs";

interface Props {
  target: Target;
  view: View;
  item: string;
}

export function TargetPage({ target, view, item }: Props) {
  const { id, session, log } = target;
  useTitle(view.label, id);
  useShortcuts((key) => (key === "w" ? toggleDock : undefined));
  return (
    <>
      <div class="view-bar">
        <Tabs
          tabs={views.map((each) => ({
            label: each.label,
            href: href(id, each.name),
            current: each === view,
            count: each.count?.(target),
          }))}
        />
        <span class="detail right server-name" title={target.address}>
          {session.state === "ready" ? serverName(target) : session.state}
        </span>
        <ReplayBadges target={target} />
        <Reading target={target} />
        {log.growing && (
          <Badge tone="good" title="Another process is still writing this log">
            growing
          </Badge>
        )}
        {session.negotiated_version && <Badge title="Protocol version">{session.negotiated_version}</Badge>}
        <ConnectionButtons target={target} />
      </div>
      <Questions />
      <TargetView target={target} view={view} item={item} />
      {view.name !== "wire" && <Dock target={target} />}
    </>
  );
}

/** Says that no server is there, and whether the file is as its recorder left it. */
function ReplayBadges({ target: { recording } }: { target: Target }) {
  if (!recording) return null;
  const when = recording.recorded_at_ms ? ` of ${moment(recording.recorded_at_ms)}` : "";
  return (
    <span class="cluster replay">
      <Badge tone="accent" title={`Answers come from a recording${when}. No server is running.`}>
        replay<span class="if-wide">{when}</span>
      </Badge>
      {recording.integrity === "edited" && (
        <Badge tone="bad" title="The file has been changed since it was recorded">
          edited
        </Badge>
      )}
      {recording.integrity === "incomplete" && (
        <Badge tone="warn" title="The file was not finished, was narrowed by a filter, or continues one that was lost">
          incomplete
        </Badge>
      )}
    </span>
  );
}

export function Reading({ target: { log } }: { target: Target }) {
  return log.indexed < 1 ? <Badge tone="accent">reading {Math.floor(log.indexed * 100)}%</Badge> : null;
}

/** One view, under whatever there is to say of its target. */
export function TargetView({ target, view, item }: Props) {
  const explainsItself = view.needsCatalog && !item && !catalogs.value.has(target.id);
  return (
    <>
      {!explainsItself && <ConnectionNotice target={target} />}
      {target.log.problem && <Notice tone="warn">{target.log.problem}</Notice>}
      <ChangedEntryNotice target={target} />
      <Warning target={target} />
      <main>
        <Contained key={view.name}>
          <view.Component target={target} item={item} />
        </Contained>
      </main>
    </>
  );
}

/** The session's latest warning, until it is dismissed. The Server view keeps the last few. */
function Warning({ target: { id, warnings } }: { target: Target }) {
  const dismissed = stored(["dismissed", id], "");
  const latest = warnings.at(-1);
  if (!latest || dismissed.value === JSON.stringify(latest)) return null;
  const dismiss = () => {
    dismissed.value = JSON.stringify(latest);
  };
  return (
    <Notice tone="warn" actions={<Button kind="quiet" icon="close" title="Dismiss" onClick={dismiss} />}>
      {forPage(latest.text)}
    </Notice>
  );
}
