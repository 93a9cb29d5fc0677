import { signal } from "@preact/signals";
import { messageOf } from "../data/api";

const toasts = signal<{ id: number; text: string; bad: boolean }[]>([]);
let made = 0;

export function toast(text: string, bad = false) {
  made++;
  const id = made;
  toasts.value = [
    ...toasts
      .peek()
      .filter((other) => other.text !== text)
      .slice(-2),
    { id, text, bad },
  ];
  setTimeout(
    () => {
      toasts.value = toasts.value.filter((other) => other.id !== id);
    },
    bad ? 9000 : 3000,
  );
}

/** Does something, and shows the error if it fails. */
export async function attempt(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), true);
  }
}

export function Toasts() {
  return (
    <output class="toasts">
      {toasts.value.map(({ id, text, bad }) => (
        <span key={id} class={bad ? "toast bad" : "toast"}>
          {text}
        </span>
      ))}
    </output>
  );
}
