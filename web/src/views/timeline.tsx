import { ui } from "../data/api";
import { href } from "../data/route";
import { logVersion } from "../log/wire-panel";
import { Timeline } from "../timeline/timeline";
import { Empty } from "../ui/states";
import type { View } from ".";

export const timeline: View = {
  name: "timeline",
  label: "Timeline",
  Component: ({ target, item }) => (
    <Timeline
      source={{
        base: ui(target.id, ""),
        exported: { target: target.id },
        targetOf: () => target.id,
        version: `${logVersion(target)} ${target.log.growing}`,
        growing: target.log.growing,
        stepHref: (step) => href(target.id, "timeline", step || ""),
      }}
      chosen={Number(item) || 0}
      empty={
        <Empty title="No steps yet">
          Each tool call, resource read and prompt get becomes a step. Run a <a href={href(target.id, "tools")}>tool</a>, or drop
          an agent's recording on this page.
        </Empty>
      }
    />
  ),
};
