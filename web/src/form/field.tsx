import { createContext } from "preact";
import { useContext, useId } from "preact/hooks";
import type { Field, Problem, State } from "../generated/schema";
import { Button } from "../ui/button";
import {
  BooleanControl,
  ChoiceControl,
  type ControlProps,
  JsonControl,
  MultiChoiceControl,
  NumberControl,
  Placeholder,
  placeholder,
} from "./controls";
import { TextControl } from "./text";

/** What every field of one form shares. */
export const FormContext = createContext<{
  errors: Problem[];
  warnings: Problem[];
  /** Set once sending has been tried: until then, an untouched field is not complained of. */
  strict: boolean;
  complete?: (name: string, text: string) => Promise<string[]>;
}>({ errors: [], warnings: [], strict: false });

interface Props {
  field: Field;
  state: State;
  onChange: (state: State) => void;
  /** As in a Problem. */
  path: string;
  /** The name that completions are asked for. A list's rows go by the list's. */
  argument: string;
}

/** The state of what cannot be left out: the root, a list's row, or a union's chosen kind. */
export const present = (state: State): State => ({ ...state, mode: state.mode || "value" });

const childPath = (path: string, part: string | number) => (path ? `${path}.${part}` : String(part));
/** hasOwn is needed because a property may be called "constructor". */
const childState = ({ children = {} }: State, name: string) => (Object.hasOwn(children, name) && children[name]) || {};

/** Many titles only respell the name. */
const normalized = (text = "") => text.toLowerCase().replace(/[\s_-]/g, "");

const typeWords: Partial<Record<Field["control"], string>> = {
  text: "string",
  multiline: "string",
  choice: "enum",
  "multi-choice": "array",
  list: "array",
  variant: "one of",
  json: "JSON",
};

/** The empty value that a button sends for a field, since a field left empty is not sent at all. */
const emptyValues: Partial<Record<Field["control"], string>> = {
  text: '""',
  multiline: '""',
  list: "[]",
  "multi-choice": "[]",
  object: "{}",
};

function LabelledField({ onRemove, ...props }: Props & { onRemove?: () => void }) {
  const { field, state, onChange, path } = props;
  const { errors, warnings, strict } = useContext(FormContext);
  const id = useId();
  const name = onRemove ? `[${path.slice(path.lastIndexOf(".") + 1)}]` : (field.name ?? "");
  const error = errors.find((problem) => problem.path === path);
  const warning = state.mode || strict ? warnings.find((problem) => problem.path === path) : undefined;
  const blank = emptyValues[field.control];
  const about = [normalized(field.title) !== normalized(name) && field.title, field.description].filter(Boolean).join(": ");
  return (
    <div class="field">
      <div class="field-head">
        <label for={id}>{name}</label>
        {field.required && <span class="required">required</span>}
        <span class="detail">
          {[state.mode === "json" ? "JSON" : (typeWords[field.control] ?? field.control), field.format, ...(field.hints ?? [])]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <span class="field-actions">
          {blank && !state.mode && (
            <Button kind="quiet" title={`Send ${blank} for ${path}`} onClick={() => onChange({ mode: "value" })}>
              {blank}
            </Button>
          )}
          {field.nullable && (
            <Button
              kind="quiet"
              title={`Send null for ${path}`}
              pressed={state.mode === "null"}
              onClick={() => onChange(state.mode === "null" ? {} : { mode: "null" })}
            >
              null
            </Button>
          )}
          {onRemove ? (
            <Button kind="quiet" icon="close" title={`Remove ${path}`} onClick={onRemove} />
          ) : (
            state.mode &&
            !field.fixed && <Button kind="quiet" icon="close" title={`Leave out ${path}`} onClick={() => onChange({})} />
          )}
        </span>
      </div>
      <Control {...props} id={id} label={name} invalid={!!error} mandatory={!!onRemove} />
      {(error ?? warning) && <p class={`field-note ${error ? "bad" : "warn"}`}>{(error ?? warning)?.message}</p>}
      {about && !onRemove && <p class="field-note">{about}</p>}
    </div>
  );
}

type Nested = Props & ControlProps & { mandatory: boolean };

export function Control(props: Nested) {
  const { complete } = useContext(FormContext);
  if (props.state.mode === "json") return <JsonControl {...props} />;
  switch (props.field.control) {
    case "number":
    case "integer":
      return <NumberControl {...props} />;
    case "boolean":
      return <BooleanControl {...props} />;
    case "choice":
      return <ChoiceControl {...props} />;
    case "multi-choice":
      return <MultiChoiceControl {...props} />;
    case "json":
      return <JsonControl {...props} />;
    case "object":
      return <ObjectControl {...props} />;
    case "list":
      return <ListControl {...props} />;
    case "variant":
      return <VariantControl {...props} />;
    default:
      return <TextControl {...props} complete={complete && ((text) => complete(props.argument, text))} />;
  }
}

const hasContent = ({ children = {}, extra }: State) => !!extra || Object.values(children).some((child) => child.mode);

function ObjectControl(props: Nested) {
  const { field, state, onChange, path } = props;
  const edit = (change: State) => {
    const next: State = { ...state, ...change, mode: "value" };
    // Emptying the last field of an object leaves the object out again.
    onChange(hasContent(next) ? next : {});
  };
  const takesOthers = field.open || !!state.extra;
  const isEmpty = state.mode === "value" && !hasContent(state) && !field.children?.some((child) => child.fixed);
  return (
    <div class={path ? "fields nested" : "fields"}>
      {field.children?.map((child) => {
        const name = child.name ?? "";
        return (
          <LabelledField
            key={name}
            field={child}
            path={childPath(path, name)}
            argument={name}
            state={childState(state, name)}
            onChange={(next) => edit({ children: { ...state.children, [name]: next } })}
          />
        );
      })}
      {!field.children && !takesOthers && <p class="muted">Takes no arguments.</p>}
      {takesOthers && (
        <label class="field">
          <span class="detail">{field.children ? "Other properties" : "Properties"}, as a JSON object</span>
          <textarea
            rows={3}
            spellcheck={false}
            placeholder='{"name": "value"}'
            value={state.extra ?? ""}
            onInput={(event) => edit({ extra: event.currentTarget.value })}
          />
        </label>
      )}
      {path && <Placeholder {...props} empty={isEmpty && "{} (an empty object)"} />}
    </div>
  );
}

function ListControl(props: Nested) {
  const { field, state, onChange, path, argument } = props;
  const items = state.mode === "value" ? (state.items ?? []) : [];
  const set = (next: State[]) => onChange(next.length ? { mode: "value", items: next } : {});
  const { item } = field;
  return (
    <div class="fields nested list">
      {item &&
        items.map((row, index) => (
          <LabelledField
            key={index}
            field={item}
            path={childPath(path, index)}
            argument={argument}
            state={present(row)}
            onChange={(next) => set(items.with(index, next))}
            onRemove={() => set(items.toSpliced(index, 1))}
          />
        ))}
      <div class="cluster">
        <Button icon="plus" title={`Add an item to ${path}`} onClick={() => set([...items, {}])}>
          Add item
        </Button>
        <Placeholder {...props} empty={state.mode === "value" && items.length === 0 && "[] (an empty array)"} />
      </div>
    </div>
  );
}

/** A union. A kind is shown as chosen only while it is sent. */
function VariantControl(props: Nested) {
  const { field, state, onChange, label, mandatory } = props;
  const variant = state.variant ?? 0;
  const chosen = state.mode === "value" ? field.variants?.[variant] : undefined;
  return (
    <div class="fields union">
      <select
        aria-label={`Kind of ${label}`}
        class={chosen ? undefined : "unset"}
        value={chosen ? variant : ""}
        onChange={({ currentTarget: { value } }) => onChange(value ? { mode: "value", variant: Number(value) } : {})}
      >
        {!(mandatory && chosen) && <option value="">{placeholder(props) || "Not set"}</option>}
        {field.variants?.map(({ title }, index) => (
          <option key={index} value={index}>
            {title}
          </option>
        ))}
      </select>
      {chosen && <Control key={variant} {...props} field={chosen} onChange={(next) => onChange({ ...present(next), variant })} />}
    </div>
  );
}
