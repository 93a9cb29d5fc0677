import { Catalog, countOf } from "../catalog/catalog";
import type { View } from ".";

export const resources: View = {
  name: "resources",
  label: "Resources",
  needsCatalog: true,
  count: (target) => countOf(target, ["resources", "templates"]),
  Component: (props) => <Catalog {...props} surfaces={["resources", "templates"]} noun="resource" />,
};
