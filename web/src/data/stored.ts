import { type Signal, signal } from "@preact/signals";

const signals = new Map<string, Signal<unknown>>();

/** A signal that outlasts a reload: within this tab, unless another storage is given. */
export function stored<T>(name: string[], initial: T, storage: Storage = sessionStorage): Signal<T> {
  const key = JSON.stringify(name);
  if (!signals.has(key)) {
    const saved = storage.getItem(key);
    const made = signal<T>(saved === null ? initial : JSON.parse(saved));
    made.subscribe((value) => {
      try {
        if (value === initial) storage.removeItem(key);
        else storage.setItem(key, JSON.stringify(value));
      } catch {
        // The storage is full. The value lasts until the next reload.
      }
    });
    signals.set(key, made);
  }
  return signals.get(key) as Signal<T>;
}
