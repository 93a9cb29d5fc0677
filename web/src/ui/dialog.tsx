import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isEnterInLine, isSubmitKey, useSingly } from "../data/hooks";
import { Button, type ButtonProps } from "./button";
import { attempt } from "./toast";

interface Props {
  title: string;
  onClose: () => void;
  /** The last button, which Ctrl-Enter also presses, as does Enter in a one-line input. */
  submit?: ButtonProps & { label: string };
  actions?: ComponentChildren;
  children: ComponentChildren;
}

const FIELDS = "input:not([type=radio]), input:checked, textarea, select:enabled";

export function Dialog({ title, onClose, submit, actions, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Not a button: a dialog can open while someone types, and a stray key must not answer it.
    shown?.focus();
    return () => shown?.close();
  }, []);
  // Fields can come later than the dialog, and the element with the focus can go.
  const hadField = useRef(false);
  useLayoutEffect(() => {
    const field = dialog.current?.querySelector<HTMLElement>(FIELDS);
    const isFirstField = field && !hadField.current;
    hadField.current ||= !!field;
    if (isFirstField || document.activeElement === document.body) (field ?? dialog.current)?.focus();
  });
  const send = useSingly(() => submit?.onClick());
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (!isSubmitKey(event) && !isEnterInLine(event)) return;
    event.preventDefault();
    if (!event.repeat && !submit?.disabled) void attempt(send);
  };
  return (
    <dialog ref={dialog} aria-label={title} tabIndex={-1} onCancel={onClose} onKeyDown={onKeyDown}>
      <header>
        <h2>{title}</h2>
        <Button kind="quiet" icon="close" title="Close" onClick={onClose} />
      </header>
      <div class="dialog-body stack">{children}</div>
      <footer>
        {actions}
        {submit && (
          <Button kind="primary" {...submit} onClick={send}>
            {submit.label}
          </Button>
        )}
      </footer>
    </dialog>
  );
}

/** One of a dialog's controls, under its label. */
export function Labelled({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: it is among the children
    <label class="field">
      <span class="label">{label}</span>
      {children}
    </label>
  );
}
