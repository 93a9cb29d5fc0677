import { useState } from "preact/hooks";
import { useLatest } from "../data/hooks";
import { type ControlProps, placeholder, typed, typedText } from "./controls";

interface Props extends ControlProps {
  /** Asks the server what the text could go on to be. */
  complete?: (text: string) => Promise<string[]>;
}

const MOST_ROWS = 12;

/** A string. It is always a textarea, since an input would drop the line breaks of what is pasted. */
export function TextControl(props: Props) {
  const { field, state, onChange, id, invalid, complete } = props;
  const text = typedText(state);
  const lines = text.split("\n", MOST_ROWS).length;
  const isLine = field.control === "text" && lines === 1;
  const completions = useCompletions(text, complete, (value) => onChange(typed(value)));
  return (
    <div class="completing">
      <textarea
        id={id}
        class={["string", isLine && "line", field.secret && "secret"].filter(Boolean).join(" ")}
        rows={isLine ? 1 : Math.max(lines, 3)}
        value={text}
        placeholder={placeholder(props)}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        aria-invalid={invalid}
        aria-required={field.required}
        aria-activedescendant={completions.active < 0 ? undefined : `${id}-${completions.active}`}
        onFocus={completions.open}
        onBlur={completions.close}
        onKeyDown={completions.onKeyDown}
        onInput={(event) => {
          completions.open();
          onChange(typed(event.currentTarget.value));
        }}
      />
      {completions.values.length > 0 && (
        <div class="completions" role="listbox" aria-label="Completions">
          {completions.values.map((value, index) => (
            <div
              key={value}
              id={`${id}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === completions.active}
              ref={index === completions.active ? (option) => option?.scrollIntoView({ block: "nearest" }) : undefined}
              onMouseDown={(event) => {
                event.preventDefault(); // the field keeps the focus
                completions.take(value);
              }}
            >
              {value}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

/** What the server offers for a text while its field is in use, and the keys that choose among that. */
function useCompletions(text: string, complete: Props["complete"], onTake: (value: string) => void) {
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const ask = isOpen ? complete : undefined;
  const { value: offered = [] } = useLatest(ask ? `at ${text}` : "", async () => (await ask?.(text)) ?? []);
  const values = ask ? [...new Set(offered)].filter((value) => value !== text) : [];
  const show = (next: boolean) => {
    setOpen(next);
    setActive(-1);
  };
  const take = (value: string) => {
    onTake(value);
    show(false);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (values.length === 0 || event.isComposing) return;
    const chosen = values[active];
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, values.length - 1));
    else if (event.key === "ArrowUp" && active >= 0) setActive(active - 1);
    else if (event.key === "Enter" && chosen !== undefined) take(chosen);
    else if (event.key === "Escape") show(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return { values, active, take, onKeyDown, open: () => show(true), close: () => show(false) };
}
