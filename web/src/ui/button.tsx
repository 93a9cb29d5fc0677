import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";
import { attempt, toast } from "./toast";

export interface ButtonProps {
  /** If it throws or rejects, the error is shown. */
  onClick: () => unknown;
  kind?: "primary" | "plain" | "quiet" | "warn";
  icon?: IconName;
  /** The tooltip, and the name of a button that has only an icon. */
  title?: string;
  disabled?: boolean;
  pressed?: boolean;
  /** Each click counts, however fast they come, as for stepping through a list. */
  repeats?: boolean;
  children?: ComponentChildren;
}

/** Whether the last click that counted asked the service for something. */
let lastClickAsked = false;

export function Button({ onClick, kind = "plain", icon, title, disabled, pressed, repeats, children }: ButtonProps) {
  const click = (event: MouseEvent) => {
    // The rest of a double click would ask again, or press the button that the first click has put in this place.
    if (event.detail > 1 && lastClickAsked && !repeats) return;
    void attempt(() => {
      const result = onClick();
      lastClickAsked = result instanceof Promise;
      return result;
    });
  };
  return (
    <button
      type="button"
      class={`button ${kind} ${children ? "" : "square"}`}
      title={title}
      aria-label={children ? undefined : title}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A few choices side by side, of which at most one is on. */
export function Segments<T extends string>(props: {
  label: string;
  options: readonly T[];
  value?: string;
  onPick: (value: T) => unknown;
}) {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.value}
          onClick={() => attempt(() => props.onPick(option))}
        >
          {option}
        </button>
      ))}
    </fieldset>
  );
}

/** Segments that set a signal. */
export function Switch({ label, options, choice }: { label: string; options: string[]; choice: { value: string } }) {
  const pick = (next: string) => {
    choice.value = next;
  };
  return <Segments label={label} options={options} value={choice.value} onPick={pick} />;
}

export async function copy(text: string, what: string) {
  if (!isSecureContext) throw new Error("The browser allows copying only on localhost or over HTTPS.");
  await navigator.clipboard.writeText(text);
  toast(`Copied ${what}`);
}

/** Saves content as a file. It gets no type, so that the browser never renders it. */
export function download(name: string, content: BlobPart) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
