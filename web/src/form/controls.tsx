import type { Field, State } from "../generated/schema";
import { Segments } from "../ui/button";

export interface ControlProps {
  field: Field;
  state: State;
  onChange: (state: State) => void;
  id: string;
  label: string;
  invalid: boolean;
}

/** What an empty control stands for. */
export function placeholder({ field, state }: ControlProps): string {
  if (state.mode === "null") return "null";
  if (state.mode === "value" && (field.control === "text" || field.control === "multiline")) return '"" (an empty string)';
  return state.mode || field.default === undefined ? "" : `${field.default} (default)`;
}

export const typedText = (state: State) => (state.mode === "null" ? "" : (state.text ?? ""));

/** The state of a field that has been given a text. Emptying a field leaves it out again. */
export const typed = (text: string): State => (text ? { mode: "value", text } : {});

/** Stands for the placeholder of a control that has none. */
export function Placeholder(props: ControlProps & { empty?: string | false }) {
  const text = props.empty || placeholder(props);
  return text ? <span class="faint mono">{text}</span> : null;
}

export function NumberControl(props: ControlProps) {
  const { field, state, onChange, id, invalid } = props;
  return (
    <input
      type="text"
      id={id}
      value={typedText(state)}
      placeholder={placeholder(props)}
      autocomplete="off"
      aria-invalid={invalid}
      aria-required={field.required}
      onInput={(event) => onChange(typed(event.currentTarget.value))}
    />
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
      value={typedText(state)}
      onInput={({ currentTarget: { value } }) =>
        onChange(value ? { mode: state.mode === "json" ? "json" : "value", text: value } : {})
      }
    />
  );
}

export function BooleanControl(props: ControlProps) {
  const { state, onChange, label } = props;
  const chosen = state.mode === "value" ? state.text : undefined;
  return (
    <div class="cluster">
      <Segments
        label={label}
        options={["true", "false"]}
        value={chosen}
        onPick={(text) => onChange(text === chosen ? {} : { mode: "value", text })}
      />
      <Placeholder {...props} />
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
      onChange={(event) => onChange(typed(event.currentTarget.value))}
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

export function MultiChoiceControl(props: ControlProps) {
  const { field, state, onChange, label } = props;
  const items = state.mode === "value" ? (state.items ?? []) : [];
  const isTicked = (value: string) => items.some((item) => item.text === value);
  const toggle = (toggled: string, on: boolean) => {
    const ticked = (field.options ?? []).filter(({ value }) => (value === toggled ? on : isTicked(value)));
    onChange(ticked.length > 0 ? { mode: "value", items: ticked.map(({ value }) => typed(value)) } : {});
  };
  return (
    <fieldset class="cluster" aria-label={label}>
      {field.options?.map(({ label, value }) => (
        <label key={value} class="check">
          <input type="checkbox" checked={isTicked(value)} onChange={(event) => toggle(value, event.currentTarget.checked)} />
          {label}
        </label>
      ))}
      <Placeholder {...props} empty={state.mode === "value" && items.length === 0 && "[] (an empty array)"} />
    </fieldset>
  );
}
