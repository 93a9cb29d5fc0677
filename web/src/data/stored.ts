import { type Signal, signal } from "@preact/signals";

const signals = new Map<string, { made: Signal<unknown>; initial: unknown }>();

/**
 * A signal that outlasts a reload: within this tab, unless another storage is given.
 * The name of one that belongs to a target has the target's id second, so that it is forgotten with it.
 */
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
    signals.set(key, { made, initial });
  }
  return signals.get(key)?.made as Signal<T>;
}

/** Puts the stored signals with certain names back to their initial values, whether or not they are in use. */
export function forget(matches: (name: string[]) => boolean) {
  for (const key of new Set([...signals.keys(), ...Object.keys(sessionStorage)])) {
    if (!key.startsWith("[") || !matches(JSON.parse(key))) continue;
    sessionStorage.removeItem(key);
    const inUse = signals.get(key);
    if (inUse) inUse.made.value = inUse.initial;
  }
}
