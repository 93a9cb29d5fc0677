import { useMemo, useState } from "preact/hooks";
import { count, plural } from "../data/format";
import type { Json } from "../data/json";
import { Icon } from "./icon";

const PAGE = 100;
const STRING_STEP = 2000;

/** A collapsible tree. It opens as much as fits in a few hundred lines. */
export function JsonTree({ value }: { value: Json }) {
  return (
    <div class="tree">
      <Node value={value} room={300} />
    </div>
  );
}

interface Props {
  name?: string;
  value: Json;
  /** The lines that this node may take without being asked. */
  room: number;
}

function Node(props: Props) {
  const { name, value } = props;
  if ((value.kind === "object" || value.kind === "array") && value.size > 0) return <Branch {...props} />;
  return (
    <div class="leaf">
      {name !== undefined && <span class="json-key">{name}: </span>}
      <Scalar value={value} />
    </div>
  );
}

function Scalar({ value }: { value: Json }) {
  const [limit, setLimit] = useState(STRING_STEP);
  const text = value.kind === "string" ? `"${value.str.slice(0, limit)}"` : value.text;
  const rest = (value.kind === "string" ? value.str : text).length - limit;
  return (
    <>
      <span class={`json-${value.kind}`}>{rest > 0 ? text.slice(0, limit) : text}</span>
      {rest > 0 && (
        <button type="button" class="link" onClick={() => setLimit(limit + 10 * STRING_STEP)}>
          … {count(rest)} more characters
        </button>
      )}
    </>
  );
}

function Branch({ name, value, room }: Props) {
  const [open, setOpen] = useState(Math.min(value.size, PAGE) <= room);
  const [limit, setLimit] = useState(PAGE);
  const entries = useMemo(() => (open ? value.entries(limit) : []), [value, open, limit]);
  const size = value.kind === "array" ? `[${plural(value.size, "item")}]` : `{${plural(value.size, "key")}}`;
  return (
    <div>
      {name !== undefined && (
        <button type="button" class="branch" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name="chevron" />
          <span class="json-key">{name}: </span>
          <span class="faint">{open ? size : value.text.slice(0, 200)}</span>
        </button>
      )}
      {open && (
        <div class={name === undefined ? undefined : "twigs"}>
          {entries.map(([key, child], index) => (
            <Node key={index} name={key} value={child} room={room / entries.length - 1} />
          ))}
          {value.size > limit && (
            <button type="button" class="link leaf" onClick={() => setLimit(limit + PAGE)}>
              … {count(value.size - limit)} more
            </button>
          )}
        </div>
      )}
    </div>
  );
}
