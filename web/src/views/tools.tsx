import { Catalog, countOf } from "../catalog/catalog";
import type { View } from ".";

export const tools: View = {
  name: "tools",
  label: "Tools",
  needsCatalog: true,
  count: (target) => countOf(target, ["tools"]),
  Component: (props) => <Catalog {...props} surfaces={["tools"]} noun="tool" />,
};
