import { useLayoutEffect } from "preact/hooks";
import { hasLibrary, link, mayUseTargets, targets, visited } from "../data/hub";
import { go, href, route } from "../data/route";
import { Library } from "../library/library";
import { Notice } from "../ui/states";
import { Toasts } from "../ui/toast";
import { views } from "../views";
import { DropZone, targetDialog } from "./add-target";
import { Brand, Header } from "./header";
import { NoToken } from "./no-token";
import { TargetDialog } from "./target-dialog";
import { TargetPage } from "./target-page";
import { NoTargets } from "./welcome";

export function App() {
  const wanted = route.value;
  const inLibrary = !mayUseTargets() || (hasLibrary.value && targets.value.length === 0) || wanted.area === "library";
  const target = inLibrary ? undefined : (targets.value.find(({ id }) => id === wanted.target) ?? targets.value[0]);
  const view = views.find(({ name }) => name === wanted.view) ?? views[0];
  const here = target?.id === wanted.target && view.name === wanted.view;
  const id = target?.id;
  useLayoutEffect(() => {
    if (id && !here) go(href(id, view.name), "replace");
  }, [id, view, here]);

  if (link.value === "starting") return null;
  if (link.value === "unauthorized")
    return (
      <>
        <header class="header">
          <Brand />
        </header>
        <NoToken />
      </>
    );
  return (
    <>
      <Header target={target ?? visited.value?.target} view={view} inLibrary={inLibrary} />
      {link.value === "lost" && (
        <Notice tone="bad">
          The inspector has stopped. Start <code>mcpg inspector serve</code> again; this page keeps trying to reach it.
        </Notice>
      )}
      {inLibrary && <Library />}
      {target && <TargetPage key={target.log.id} target={target} view={view} item={here ? wanted.item : ""} />}
      {!inLibrary && !target && <NoTargets />}
      {targetDialog.value && <TargetDialog {...targetDialog.value} />}
      {mayUseTargets() && <DropZone />}
      <Toasts />
    </>
  );
}
