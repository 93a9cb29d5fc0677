import { effect } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, v1 } from "../data/api";
import { count, plural } from "../data/format";
import { targets } from "../data/hub";
import { href } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/types";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { type View, views } from "../views";
import { adding } from "./add-target";
import { ConnectionButtons, serverName } from "./connection";
import { ExportDialog } from "./export";

/** Empty while the page follows the system. */
const theme = stored(["theme"], "", localStorage);
effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});

function toggleTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  theme.value = theme.value === other ? "" : other;
}

export function Header({ target, view }: { target?: Target; view: View }) {
  const [exporting, setExporting] = useState(false);
  const [removing, setRemoving] = useState<Target>();
  return (
    <header class="header">
      <span class="brand">
        <img src="icon.svg" alt="" />
        <span>mcpg inspector</span>
      </span>
      <nav class="targets" aria-label="Targets">
        {targets.value.map((each) => (
          <span key={each.id} class="target">
            <a href={href(each.id, view.name)} title={each.address} aria-current={each.id === target?.id ? "page" : undefined}>
              <span class={`dot ${each.session.state}`} role="img" aria-label={each.session.state} />
              <span>{each.id}</span>
            </a>
            <Button
              kind="quiet"
              icon="close"
              title={`Remove ${each.id}`}
              onClick={() => (each.log.frames ? setRemoving(each) : call("DELETE", v1(each.id)))}
            />
          </span>
        ))}
      </nav>
      <Button
        kind="quiet"
        icon="plus"
        onClick={() => {
          adding.value = true;
        }}
      >
        Add target
      </Button>
      <span class="spacer" />
      {target && (
        <Button icon="download" onClick={() => setExporting(true)}>
          Export recording
        </Button>
      )}
      <Button kind="quiet" icon="theme" title="Switch between light and dark" onClick={toggleTheme} />
      {exporting && target && <ExportDialog target={target.id} onClose={() => setExporting(false)} />}
      {removing && <RemoveDialog target={removing} onClose={() => setRemoving(undefined)} />}
    </header>
  );
}

function RemoveDialog({ target: { id, log }, onClose }: { target: Target; onClose: () => void }) {
  const remove = () => {
    onClose();
    return call("DELETE", v1(id));
  };
  return (
    <Dialog
      title={`Remove ${id}?`}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Keep</Button>
          <Button kind="primary" onClick={remove}>
            Remove
          </Button>
        </>
      }
    >
      <p>
        This disconnects it and closes its log of {plural(log.frames, "frame")}. What is not in a file yet is lost, so export it
        first if you need it.
      </p>
    </Dialog>
  );
}

export function ViewBar({ target, view }: { target: Target; view: View }) {
  const { session, log } = target;
  return (
    <div class="view-bar">
      <nav class="tabs" aria-label="Views">
        {views.map((each, index) => {
          const n = each.count?.(target);
          return (
            <a
              key={each.name}
              href={href(target.id, each.name)}
              title={`Press ${index + 1}`}
              aria-current={each === view ? "page" : undefined}
            >
              {each.label}
              {!!n && <span class="faint">{count(n)}</span>}
            </a>
          );
        })}
      </nav>
      <span class="detail right" title={target.address}>
        {session.state === "ready" ? serverName(target) : session.state}
      </span>
      {log.indexed < 1 && <Badge tone="accent">reading {Math.floor(log.indexed * 100)}%</Badge>}
      {log.growing && (
        <Badge tone="good" title="Another process is still writing this log">
          growing
        </Badge>
      )}
      {session.negotiated_version && <Badge title="Protocol version">{session.negotiated_version}</Badge>}
      <ConnectionButtons target={target} />
    </div>
  );
}
