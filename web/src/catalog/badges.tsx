import { Json } from "../data/json";
import type { Surface } from "../data/target";
import type { Item } from "../generated/service";
import { Badge } from "../ui/badge";

const effectTones = { "read-only": "good", additive: "neutral", destructive: "bad" } as const;

/** The one thing worth knowing about an item at a glance. */
export function MainBadge({ surface, item }: { surface: Surface; item: Item }) {
  return item.change ? <ChangeBadge item={item} /> : <KindBadge surface={surface} item={item} />;
}

function ChangeBadge({ item }: { item: Item }) {
  return (
    <Badge tone="warn" title="Compared with the server's list before it was last started or connected">
      {item.change}
    </Badge>
  );
}

function KindBadge({ surface, item }: { surface: Surface; item: Item }) {
  if (surface === "templates") return <Badge tone="accent">template</Badge>;
  return item.effect ? <Badge tone={effectTones[item.effect]}>{item.effect}</Badge> : null;
}

export function AllBadges({ surface, item }: { surface: Surface; item: Item }) {
  const definition = Json.of(item.definition);
  const hinted = (hint: string) => definition.get("annotations").get(hint).text === "true";
  const mime = definition.get("mimeType").str;
  if (!definition.present)
    return (
      <Badge tone="warn" title="The server does not list this, but it can be asked for">
        not listed
      </Badge>
    );
  return (
    <>
      {item.change && <ChangeBadge item={item} />}
      <KindBadge surface={surface} item={item} />
      {surface === "tools" && !item.effect && (
        <Badge title="Clients must assume that this tool is destructive">effect not stated</Badge>
      )}
      {item.app && (
        <Badge tone="accent" title={item.app}>
          app
        </Badge>
      )}
      {hinted("idempotentHint") && <Badge>idempotent</Badge>}
      {hinted("openWorldHint") && <Badge>open world</Badge>}
      {mime && <Badge>{mime}</Badge>}
    </>
  );
}
