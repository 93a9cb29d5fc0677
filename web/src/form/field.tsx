import { createContext } from "preact";
import { useContext, useId } from "preact/hooks";
import type { Field, Problem, State } from "../generated/schema";
import { Button } from "../ui/button";
import { BooleanControl, ChoiceControl, type ControlProps, JsonControl, MultiChoiceControl, TextControl } from "./controls";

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
}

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
      <Control {...props} id={id} label={name} invalid={!!error} />
      {state.redacted && <p class="field-note warn">This value was masked in the log. Enter it again.</p>}
      {(error ?? warning) && <p class={`field-note ${error ? "bad" : "warn"}`}>{(error ?? warning)?.message}</p>}
      {about && !onRemove && <p class="field-note">{about}</p>}
    </div>
  );
}

type Nested = Props & Omit<ControlProps, "complete">;

export function Control(props: Nested) {
  const { complete } = useContext(FormContext);
  if (props.state.mode === "json") return <JsonControl {...props} />;
  switch (props.field.control) {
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
      return <TextControl {...props} complete={complete && ((text) => complete(props.path, text))} />;
  }
}

function ObjectControl({ field, state, onChange, path }: Nested) {
  const edit = (change: State) => {
    const next: State = { ...state, ...change, mode: "value" };
    // Emptying the last field of an object leaves the object out again.
    const hasMember = Object.values(next.children ?? {}).some((child) => child.mode || child.redacted);
    const hasContent = hasMember || next.extra !== undefined || next.variant !== undefined;
    onChange(hasContent ? next : {});
  };
  return (
    <div class={path ? "fields nested" : "fields"}>
      {field.children?.map((child) => {
        const name = child.name ?? "";
        return (
          <LabelledField
            key={name}
            field={child}
            path={childPath(path, name)}
            state={childState(state, name)}
            onChange={(next) => edit({ children: { ...state.children, [name]: next } })}
          />
        );
      })}
      {!field.children && !path && state.extra === undefined && <p class="muted">Takes no arguments.</p>}
      {(state.extra !== undefined || (!field.children && path)) && (
        <label class="field">
          <span class="detail">Other properties, as a JSON object</span>
          <textarea
            rows={3}
            spellcheck={false}
            value={state.extra ?? ""}
            onInput={(event) => edit({ extra: event.currentTarget.value })}
          />
        </label>
      )}
    </div>
  );
}

function ListControl({ field, state, onChange, path }: Nested) {
  const items = state.mode === "value" ? (state.items ?? []) : [];
  const set = (next: State[]) => onChange(next.length ? { mode: "value", items: next } : {});
  const { item } = field;
  return (
    <div class="fields nested">
      {item &&
        items.map((row, index) => (
          <LabelledField
            key={index}
            field={item}
            path={childPath(path, index)}
            state={row}
            onChange={(next) => set(items.with(index, next))}
            onRemove={() => set(items.toSpliced(index, 1))}
          />
        ))}
      <div class="cluster">
        <Button icon="plus" title={`Add an item to ${path}`} onClick={() => set([...items, {}])}>
          Add item
        </Button>
        {state.mode === "value" && items.length === 0 && <span class="faint mono">[] (an empty array)</span>}
        {!state.mode && field.default !== undefined && <span class="faint mono">{field.default} (default)</span>}
      </div>
    </div>
  );
}

function VariantControl(props: Nested) {
  const { field, state, onChange, label } = props;
  const variant = state.variant ?? 0;
  const chosen = field.variants?.[variant];
  return (
    <div class="fields">
      <select
        aria-label={`Kind of ${label}`}
        value={variant}
        onChange={(event) => onChange({ mode: "value", variant: Number(event.currentTarget.value) })}
      >
        {field.variants?.map(({ title }, index) => (
          <option key={index} value={index}>
            {title}
          </option>
        ))}
      </select>
      {chosen && <Control key={variant} {...props} field={chosen} onChange={(next) => onChange({ ...next, variant })} />}
    </div>
  );
}
