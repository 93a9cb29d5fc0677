import { go, href } from "../data/route";
import { WirePanel } from "../log/wire-panel";
import type { View } from ".";

export const wire: View = {
  name: "wire",
  label: "Wire",
  count: (target) => target.log.frames,
  Component: ({ target, item }) => (
    <WirePanel
      target={target}
      selected={Number(item) || 0}
      onSelect={(position) => go(href(target.id, "wire", position || ""), "replace")}
    />
  ),
};
