import { useState } from "preact/hooks";
import { count } from "../data/format";
import type { Json } from "../data/json";
import { Button, download } from "./button";

const STEP = 20_000;

/** Text or indented JSON, of which a long one is shown a part at a time. */
export function LongText({ value, prose }: { value: string | Json; prose?: boolean }) {
  const [limit, setLimit] = useState(STEP);
  const plain = typeof value === "string";
  const [text, whole] = plain ? [value, value] : [value.indented(limit), value.text];
  return (
    <>
      <pre class={prose ? "prose" : undefined}>{text.slice(0, limit)}</pre>
      {text.length > limit && (
        <div class="cluster more">
          <span class="muted">The start of {count(whole.length)} characters</span>
          <Button onClick={() => setLimit(limit + STEP)}>Show more</Button>
          <Button icon="download" onClick={() => download(plain ? "content.txt" : "content.json", whole)}>
            Download all
          </Button>
        </div>
      )}
    </>
  );
}
