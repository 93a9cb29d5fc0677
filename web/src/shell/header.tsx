import { effect } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, v1 } from "../data/api";
import { count, plural } from "../data/format";
import { hasLibrary, library, mayUseTargets, targets, user } from "../data/hub";
import { href, libraryHref } from "../data/route";
import { endSignOn } from "../data/sign-on";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import type { View } from "../views";
import { openTargetDialog } from "./add-target";
import { serverName } from "./connection";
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

export const Brand = () => (
  <span class="brand">
    <img src="icon.svg" alt="" />
    <span>mcpg inspector</span>
  </span>
);

/** The target is the one on show, and is absent on a page of the library. */
export function Header({ target, view, inLibrary }: { target?: Target; view: View; inLibrary: boolean }) {
  const [exporting, setExporting] = useState(false);
  const waiting = library.value.held.length;
  return (
    <header class="header">
      <Brand />
      {hasLibrary.value && (
        <span class="target library-link">
          <a href={libraryHref("dashboard")} aria-current={inLibrary ? "page" : undefined}>
            <Icon name="library" />
            <span>Library</span>
          </a>
          {waiting > 0 && (
            <a href={libraryHref("approvals")} title="Calls that wait for an approval">
              <Badge tone="warn">{count(waiting)} waiting</Badge>
            </a>
          )}
        </span>
      )}
      {mayUseTargets() && <TargetLinks shown={target} view={view} />}
      <span class="spacer" />
      {target && (
        <Button icon="download" onClick={() => setExporting(true)}>
          Export recording
        </Button>
      )}
      {user.value.named && (
        <>
          <span class="whoami">
            {user.value.name} <Badge>{user.value.role}</Badge>
          </span>
          <Button kind="quiet" onClick={endSignOn}>
            Sign out
          </Button>
        </>
      )}
      <Button kind="quiet" icon="theme" title="Switch between light and dark" onClick={toggleTheme} />
      {exporting && target && <ExportDialog target={target.id} onClose={() => setExporting(false)} />}
    </header>
  );
}

/** The ids that serve makes up, which alone do not tell targets apart. */
const UNNAMED = /^target-\d+$/;

/** A green dot says that a server is there, so a replay has another mark. */
function StateMark({ target: { session, recording } }: { target: Target }) {
  if (!recording || session.state !== "ready")
    return <span class={`dot ${session.state}`} role="img" aria-label={session.state} />;
  const isEdited = recording.integrity === "edited";
  return (
    <span class={isEdited ? "bad" : "muted"} role="img" aria-label={isEdited ? "edited replay" : "replay"}>
      <Icon name="play" />
    </span>
  );
}

function TargetLinks({ shown, view }: { shown?: Target; view: View }) {
  const [removing, setRemoving] = useState<Target>();
  const strip = useRef<HTMLElement>(null);
  // The strip's size changes with the window, and that of a link as its server's name arrives.
  useLayoutEffect(() => {
    const reveal = () =>
      strip.current?.querySelector(":has(> [aria-current])")?.scrollIntoView({ inline: "nearest", block: "nearest" });
    const observer = new ResizeObserver(reveal);
    if (strip.current) for (const element of [strip.current, ...strip.current.children]) observer.observe(element);
    return () => observer.disconnect();
  }, [shown?.id, targets.value.length]);
  return (
    <>
      <nav ref={strip} class="targets" aria-label="Targets">
        {targets.value.map((each) => (
          <span key={each.id} class="target">
            <a href={href(each.id, view.name)} title={each.address} aria-current={each.id === shown?.id ? "page" : undefined}>
              <StateMark target={each} />
              <span>
                {each.id} {UNNAMED.test(each.id) && <span class="faint">{serverName(each)}</span>}
              </span>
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
      <Button kind="quiet" icon="plus" onClick={() => openTargetDialog()}>
        Add target
      </Button>
      {removing && <RemoveDialog target={removing} onClose={() => setRemoving(undefined)} />}
    </>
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
