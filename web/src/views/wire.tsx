import { useEffect } from "preact/hooks";
import { wireSideOf } from "../apps/messages";
import { go, href } from "../data/route";
import { WirePanel } from "../log/wire-panel";
import type { View } from ".";

export const wire: View = {
  name: "wire",
  label: "Wire",
  count: (target) => target.log.frames,
  Component: ({ target, item }) => {
    // A link to a frame must show that frame, and not an app's messages.
    useEffect(() => {
      if (item) wireSideOf(target).value = "Server";
    }, [item]);
    return (
      <WirePanel
        target={target}
        selected={Number(item) || 0}
        onSelect={(position) => go(href(target.id, "wire", position || ""), "replace")}
      />
    );
  },
};
