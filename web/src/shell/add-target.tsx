import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, messageOf, ui } from "../data/api";
import { useWindowEvent } from "../data/hooks";
import { targets, until } from "../data/hub";
import { go, href, route } from "../data/route";
import type { Target } from "../data/target";
import { isScenarioFile, openScenario } from "../scenario/state";
import { attempt } from "../ui/toast";

/** The dialog of a target's settings, if it is open: for a new target, or for one that is edited. */
export const targetDialog = signal<{ edited?: Target } | undefined>(undefined);

export function openTargetDialog(edited?: Target) {
  targetDialog.value = { edited };
}

export function closeTargetDialog() {
  targetDialog.value = undefined;
}

/** Goes to a target that the service has answered with, once the socket has told of it too. */
async function show({ id, serial }: Target, view = "") {
  await until(() => targets.value.some((target) => target.id === id && target.serial === serial));
  go(href(id, view));
}

export async function addTarget(opening: object) {
  const [first] = (await call<{ targets: Target[] | null }>("POST", "ui/targets", opening)).targets ?? [];
  if (first) await show(first);
}

/** Takes a service.Edit. */
export async function editTarget(id: string, edit: object) {
  const { view } = route.value;
  const edited = await call<Target>("PUT", ui(id, ""), edit);
  if (edited.id !== id) await show(edited, view);
}

/** Opens each file that can be opened, and then throws what was wrong with the others. */
export async function upload(files: Iterable<File>) {
  const failures: string[] = [];
  for (const file of [...files]) {
    try {
      await show(await call<Target>("POST", `ui/recordings?name=${encodeURIComponent(file.name)}`, file));
    } catch (error) {
      const message = messageOf(error);
      failures.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));
}

async function openDropped(files: File[]) {
  const [scenario, another] = files.filter(isScenarioFile);
  if (another) throw new Error("Drop one scenario at a time.");
  await upload(files.filter((file) => file !== scenario));
  if (!scenario) return;
  const target = targets.value.find(({ id }) => id === route.value.target) ?? targets.value[0];
  if (!target) throw new Error("Add a server first. A scenario runs on the target in view.");
  await openScenario(target.id, scenario.name, scenario);
}

/** Takes recordings and scenarios that are dropped anywhere on the page. */
export function DropZone() {
  const [over, setOver] = useState(false);
  useWindowEvent("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(true);
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget || setOver(false));
  useWindowEvent("drop", (event) => {
    const files = event.dataTransfer?.files;
    setOver(false);
    if (!files?.length) return;
    event.preventDefault();
    closeTargetDialog();
    void attempt(() => openDropped([...files]));
  });
  return over ? <div class="drop">Drop a recording or a scenario to open it</div> : null;
}
