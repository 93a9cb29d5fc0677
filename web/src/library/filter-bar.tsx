import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import { Button } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Search } from "../ui/search";
import { filter, Whole } from "./data";
import { term, termsOn, withTerms } from "./terms";

type Choice = [label: string, terms: string];

const TIME = ["since", "until"];
const DATES = "dates";
const times: Choice[] = [
  ["Last hour", "since:1h"],
  ["Last 24 hours", "since:24h"],
  ["Last 7 days", "since:7d"],
  ["Last 30 days", "since:30d"],
  ["Between dates…", DATES],
];

const statuses: Choice[] = [
  ["Review", "verdict:review"],
  ["Watch", "verdict:watch"],
  ["Stable", "verdict:stable"],
  ["Blocked call", "decision:blocked"],
  ["Flagged step", "decision:flagged"],
  ["Failed step", "outcome:*_error"],
];

/** Any more are typed into the filter. */
const MOST_NAMES = 500;

/** The page's filter as text, and pickers that write its common terms. */
export function FilterBar({ label, invalid, children }: { label: string; invalid?: boolean; children?: ComponentChildren }) {
  const whole = useContext(Whole);
  const named = (field: string, names: string[] = []) =>
    names.slice(0, MOST_NAMES).map((name): Choice => [name, term(field, name)]);
  return (
    <div class="toolbar filter-bar">
      <Search
        label={`Filter ${label.toLowerCase()}`}
        placeholder="Filter: tool:delete* since:7d"
        text={filter}
        invalid={invalid}
        onKeyDown={toList}
      />
      <Picker label="Agent" fields={["agent"]} choices={named("agent", whole?.agents)} />
      <Picker label="Server" fields={["server"]} choices={named("server", whole?.servers)} />
      <Picker label="Time" fields={TIME} choices={times} />
      <Picker label="Status" fields={["verdict", "decision", "outcome"]} choices={statuses} />
      {filter.value && <Button kind="quiet" icon="close" title="Clear the filter" onClick={clearFilter} />}
      {children}
    </div>
  );
}

function toList(event: KeyboardEvent) {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  document.querySelector<HTMLElement>(".listing [role=listbox]")?.focus();
}

export function clearFilter() {
  filter.value = "";
}

function Picker({ label, fields, choices }: { label: string; fields: string[]; choices: Choice[] }) {
  const [dating, setDating] = useState(false);
  const chosen = termsOn(filter.value, fields);
  const choose = (terms: string) => {
    setDating(terms === DATES);
    if (terms !== DATES) filter.value = withTerms(filter.value, fields, terms);
  };
  return (
    <>
      <select
        aria-label={label}
        class={chosen ? "set" : ""}
        value={chosen}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        <option value="">Any {label.toLowerCase()}</option>
        {choices.map(([name, terms]) => (
          <option key={terms} value={terms}>
            {name}
          </option>
        ))}
        {chosen && !choices.some(([, terms]) => terms === chosen) && <option value={chosen}>{label} as filtered</option>}
      </select>
      {dating && <DatesDialog onChoose={choose} onClose={() => setDating(false)} />}
    </>
  );
}

function DatesDialog({ onChoose, onClose }: { onChoose: (terms: string) => void; onClose: () => void }) {
  const [since, setSince] = useState("");
  const [until, setUntil] = useState("");
  const apply = () => onChoose([since && term("since", since), until && term("until", until)].join(" ").trim());
  return (
    <Dialog title="Between dates" onClose={onClose} submit={{ label: "Apply", onClick: apply }}>
      <div class="columns">
        <Labelled label="First day">
          <input type="date" value={since} onInput={(event) => setSince(event.currentTarget.value)} />
        </Labelled>
        <Labelled label="Last day">
          <input type="date" value={until} min={since} onInput={(event) => setUntil(event.currentTarget.value)} />
        </Labelled>
      </div>
    </Dialog>
  );
}
