import { plural } from "../data/format";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import { WirePanel } from "../log/wire-panel";
import { Icon } from "../ui/icon";

const open = stored(["dock-open"], true, localStorage);
const height = stored(["dock-height"], innerHeight < 800 ? 182 : 254, localStorage);

export function toggleDock() {
  open.value = !open.value;
}

export function openDock() {
  open.value = true;
}

function resize(to: number) {
  height.value = Math.round(Math.max(110, Math.min(to, innerHeight - 220)));
}

/** The wire, under every other view. */
export function Dock({ target }: { target: Target }) {
  const selected = stored(["dock-frame", target.id], 0);
  const toggle = (
    <button type="button" class="dock-toggle" aria-expanded={open.value} title="Show or hide the wire (w)" onClick={toggleDock}>
      <Icon name="chevron" />
      Wire
    </button>
  );
  if (!open.value)
    return (
      <div class="dock">
        <div class="toolbar">
          {toggle}
          <span class="muted">{plural(target.log.frames, "frame")}</span>
        </div>
      </div>
    );
  return (
    <div class="dock" style={{ height: `${height.value}px` }}>
      <hr
        class="grip"
        tabIndex={0}
        aria-label="Height of the wire"
        aria-valuenow={height.value}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(innerHeight - event.clientY);
        }}
        onKeyDown={(event) => {
          if (event.key === "ArrowUp") resize(height.value + 24);
          if (event.key === "ArrowDown") resize(height.value - 24);
        }}
      />
      <WirePanel
        target={target}
        selected={selected.value}
        onSelect={(position) => {
          selected.value = position;
        }}
        lead={toggle}
      />
    </div>
  );
}
