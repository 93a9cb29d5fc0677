import { useState } from "preact/hooks";
import { count, plural } from "../data/format";
import { library } from "../data/hub";
import type { Approval } from "../generated/library";
import { Button } from "../ui/button";
import { Notice } from "../ui/states";
import { AnswerDialog } from "./answer-dialog";
import { filter } from "./data";
import { clearFilter } from "./filter-bar";
import { type Answering, HeldCall } from "./held";

const AT_ONCE = 20;

/** The held calls. Under a filter, only those among `matching` get a card, and the rest are counted. */
export function Waiting({ matching }: { matching?: Approval[] }) {
  const { held } = library.value;
  const [limit, setLimit] = useState(AT_ONCE);
  const [answering, setAnswering] = useState<Answering>();
  const ids = filter.value && matching && new Set(matching.map(({ id }) => id));
  const shown = ids ? held.filter((json) => ids.has(json.get("id").str)) : held;
  const hidden = held.length - shown.length;
  const none = hidden ? "No waiting call matches" : "Nothing is waiting";
  return (
    <section class="board waiting" aria-label="Waiting">
      <h2 aria-live="polite">{shown.length ? `${count(shown.length)} waiting for a decision` : none}</h2>
      {hidden > 0 && (
        <Notice tone="warn" actions={<Button onClick={clearFilter}>Show all</Button>}>
          The filter hides {plural(hidden, "waiting call")}.
        </Notice>
      )}
      {held.length === 0 && (
        <p class="muted">
          A call appears here at once when a rule with <code>action: approve</code> holds it, under{" "}
          <code>record --policy FILE</code>.
        </p>
      )}
      <div class="held-calls">
        {shown.slice(0, limit).map((json) => (
          <HeldCall key={json.get("id").str} json={json} onAnswer={setAnswering} />
        ))}
      </div>
      {shown.length > limit && <Button onClick={() => setLimit(limit + AT_ONCE)}>Show more</Button>}
      {answering && <AnswerDialog {...answering} onClose={() => setAnswering(undefined)} />}
    </section>
  );
}
