import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isSubmitKey } from "../data/hooks";
import { Button } from "./button";

interface Props {
  title: string;
  onClose: () => void;
  /** Called on Ctrl-Enter, and on Enter in a one-line input. */
  onSubmit?: () => void;
  actions: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, onSubmit, actions, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Not a button: a dialog can open while someone types, and a stray key must not answer it.
    (shown?.querySelector<HTMLElement>("input:not([type=radio]), input:checked, textarea") ?? shown)?.focus();
    return () => shown?.close();
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.repeat) return;
    if (isSubmitKey(event) || (event.key === "Enter" && !event.isComposing && event.target instanceof HTMLInputElement))
      onSubmit?.();
  };
  return (
    <dialog ref={dialog} aria-label={title} tabIndex={-1} onCancel={onClose} onKeyDown={onKeyDown}>
      <header>
        <h2>{title}</h2>
        <Button kind="quiet" icon="close" title="Close" onClick={onClose} />
      </header>
      <div class="dialog-body stack">{children}</div>
      <footer>{actions}</footer>
    </dialog>
  );
}
