import { Catalog, countOf } from "../catalog/catalog";
import type { View } from ".";

export const prompts: View = {
  name: "prompts",
  label: "Prompts",
  needsCatalog: true,
  count: (target) => countOf(target, ["prompts"]),
  Component: (props) => <Catalog {...props} surfaces={["prompts"]} noun="prompt" />,
};
