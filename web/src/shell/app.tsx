import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { messageOf } from "../data/api";
import { catalogs } from "../data/catalog";
import { useWindowEvent } from "../data/hooks";
import { link, targets } from "../data/hub";
import { go, href, route } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/types";
import { Button } from "../ui/button";
import { Empty, Notice } from "../ui/states";
import { Toasts } from "../ui/toast";
import { type View, views } from "../views";
import { AddTargetDialog, adding, DropZone } from "./add-target";
import { ConnectionNotice } from "./connection";
import { Dock, toggleDock } from "./dock";
import { Header, ViewBar } from "./header";
import { Questions } from "./questions";
import { NoTargets, NoToken } from "./welcome";

export function App() {
  const target = targets.value.find(({ id }) => id === route.value.target) ?? targets.value[0];
  const view = views.find(({ name }) => name === route.value.view) ?? views[0];
  const here = target?.id === route.value.target && view.name === route.value.view;
  const id = target?.id;
  useLayoutEffect(() => {
    document.title = id ? `${view.label} · ${id} · mcpg inspector` : "mcpg inspector";
    if (id && !here) go(href(id, view.name), "replace");
  }, [id, view, here]);

  if (link.value === "starting") return null;
  if (link.value === "unauthorized") return <NoToken />;
  return (
    <>
      <Header target={target} view={view} />
      {link.value === "lost" && (
        <Notice tone="bad">
          The inspector has stopped. Start <code>mcpg inspector serve</code> again; this page keeps trying to reach it.
        </Notice>
      )}
      {target ? <TargetPage key={target.id} target={target} view={view} item={here ? route.value.item : ""} /> : <NoTargets />}
      {adding.value && <AddTargetDialog />}
      <DropZone />
      <Toasts />
    </>
  );
}

function TargetPage({ target, view, item }: { target: Target; view: View; item: string }) {
  useWindowEvent("keydown", (event) => {
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (event.target instanceof Element && event.target.closest("input, textarea, select"))
    )
      return;
    const numbered = views[Number(event.key) - 1];
    if (numbered) go(href(target.id, numbered.name));
    else if (event.key === "w") toggleDock();
    else if (event.key === "/") document.querySelector<HTMLElement>("input[type=search]")?.focus();
    else return;
    event.preventDefault();
  });
  const explainsItself = view.needsCatalog && !item && !catalogs.value.has(target.id);
  return (
    <>
      <ViewBar target={target} view={view} />
      {!explainsItself && <ConnectionNotice target={target} />}
      {target.log.problem && <Notice tone="warn">{target.log.problem}</Notice>}
      <Warning target={target} />
      <Questions />
      <main>
        <Shown key={view.name} view={view} target={target} item={item} />
      </main>
      {view.name !== "wire" && <Dock target={target} />}
    </>
  );
}

/** A fault in one view leaves the others, and the export, in reach. */
function Shown({ view, target, item }: { view: View; target: Target; item: string }) {
  const [error, retry] = useErrorBoundary();
  if (!error) return <view.Component target={target} item={item} />;
  return (
    <Empty title="This view failed" actions={<Button onClick={retry}>Try again</Button>}>
      {messageOf(error)}
    </Empty>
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
      {latest.text}
    </Notice>
  );
}
