import { useState } from "preact/hooks";
import { useLatest } from "../data/hooks";
import type { Field, State } from "../generated/schema";
import { Segments } from "../ui/button";

export interface ControlProps {
  field: Field;
  state: State;
  onChange: (state: State) => void;
  id: string;
  label: string;
  invalid: boolean;
  /** Asks the server what the text could go on to be. */
  complete?: (text: string) => Promise<string[]>;
}

/** What an empty control stands for. */
function placeholder({ field, state }: ControlProps): string {
  if (state.mode === "null") return "null";
  if (state.mode === "value" && (field.control === "text" || field.control === "multiline")) return '"" (an empty string)';
  return field.default === undefined ? "" : `${field.default} (default)`;
}

export function TextControl(props: ControlProps) {
  const { field, state, onChange, id, invalid, complete } = props;
  const [focused, setFocused] = useState(false);
  const text = state.mode === "null" ? "" : (state.text ?? "");
  const { value: completions } = useLatest(complete && focused ? `at ${text}` : "", async () =>
    focused && complete ? complete(text) : [],
  );
  const shared = {
    id,
    value: text,
    placeholder: placeholder(props),
    spellcheck: false,
    "aria-invalid": invalid,
    "aria-required": field.required,
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      onChange(value ? { mode: "value", text: value } : {}),
  };
  // A one-line input would drop the line breaks of a value that has them.
  if (field.control === "multiline" || /[\r\n]/.test(text)) return <textarea rows={3} {...shared} />;
  if (field.secret) return <input type="password" autocomplete="off" {...shared} />;
  return (
    <>
      <input
        type="text"
        autocomplete="off"
        list={complete && `${id}-completions`}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        {...shared}
      />
      {complete && (
        <datalist id={`${id}-completions`}>
          {completions?.map((completion) => (
            <option key={completion} value={completion} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function JsonControl(props: ControlProps) {
  const { state, onChange, id, invalid } = props;
  return (
    <textarea
      id={id}
      rows={3}
      spellcheck={false}
      aria-invalid={invalid}
      placeholder={placeholder(props) || "JSON"}
      value={state.mode === "null" ? "" : (state.text ?? "")}
      onInput={({ currentTarget: { value } }) =>
        onChange(value ? { mode: state.mode === "json" ? "json" : "value", text: value } : {})
      }
    />
  );
}

export function BooleanControl({ field, state, onChange, label }: ControlProps) {
  const chosen = state.mode === "value" ? state.text : undefined;
  return (
    <div class="cluster">
      <Segments
        label={label}
        options={["true", "false"]}
        value={chosen}
        onPick={(text) => onChange(text === chosen ? {} : { mode: "value", text })}
      />
      {!state.mode && field.default !== undefined && <span class="faint mono">{field.default} (default)</span>}
    </div>
  );
}

export function ChoiceControl(props: ControlProps) {
  const { field, state, onChange, id, invalid } = props;
  const entered = state.mode === "value" ? state.text : "";
  const chosen = field.fixed ? field.options?.[0]?.value : entered;
  return (
    <select
      id={id}
      class={chosen ? undefined : "unset"}
      value={chosen ?? ""}
      disabled={field.fixed}
      aria-invalid={invalid}
      onChange={({ currentTarget: { value } }) => onChange(value ? { mode: "value", text: value } : {})}
    >
      <option value="">{placeholder(props) || "Not set"}</option>
      {field.options?.map(({ label, value }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function MultiChoiceControl({ field, state, onChange, label }: ControlProps) {
  const items = state.mode === "value" ? (state.items ?? []) : [];
  const toggle = (text: string, on: boolean) => {
    const rest = items.filter((item) => item.text !== text);
    const next: State[] = on ? [...rest, { mode: "value", text }] : rest;
    onChange(next.length > 0 ? { mode: "value", items: next } : {});
  };
  return (
    <fieldset class="cluster" aria-label={label}>
      {field.options?.map(({ label, value }) => (
        <label key={value} class="check">
          <input
            type="checkbox"
            checked={items.some((item) => item.text === value)}
            onChange={(event) => toggle(value, event.currentTarget.checked)}
          />
          {label}
        </label>
      ))}
      {!state.mode && field.default !== undefined && <span class="faint mono">{field.default} (default)</span>}
    </fieldset>
  );
}
