import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "./api";

export interface Loaded<T> {
  value?: T;
  error?: string;
  retry: () => void;
}

/**
 * Loads again whenever wanted changes, but one request at a time, so a slow server is
 * never flooded. The last value stays until the next has come.
 */
export function useLatest<T>(wanted: string, load: () => Promise<T>): Loaded<T> {
  const [loaded, setLoaded] = useState<{ value?: T; error?: string }>({});
  const [tries, setTries] = useState(0);
  const key = `${tries} ${wanted}`;
  const { current: loader } = useRef({ key, load, loadedKey: undefined as string | undefined, busy: false, unmounted: false });
  loader.key = key;
  loader.load = load;

  const loadUntilCurrent = async () => {
    loader.busy = true;
    while (loader.loadedKey !== loader.key && !loader.unmounted) {
      loader.loadedKey = loader.key;
      try {
        setLoaded({ value: await loader.load() });
      } catch (error) {
        setLoaded(({ value }) => ({ value, error: messageOf(error) }));
      }
    }
    loader.busy = false;
  };
  useLayoutEffect(() => {
    if (!loader.busy) void loadUntilCurrent();
  }, [key]);
  useEffect(() => {
    return () => {
      loader.unmounted = true;
    };
  }, []);
  return { ...loaded, retry: () => setTries((n) => n + 1) };
}

/** Listens on the window for as long as the component is shown. */
export function useWindowEvent<Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => void) {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const relay = (event: WindowEventMap[Name]) => latest.current(event);
    addEventListener(name, relay);
    return () => removeEventListener(name, relay);
  }, [name]);
}

/** The focus can leave an open dialog, as when its button is disabled. The keys are still not the page's. */
export const isDialogOpen = () => document.querySelector("dialog[open]") !== null;

/** Handles keys that are pressed alone, outside a field or a dialog. */
export function useShortcuts(actionOf: (key: string) => (() => unknown) | undefined) {
  useWindowEvent("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (typing || isDialogOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actionOf(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Names the browser's tab for as long as the component is shown. */
export function useTitle(...parts: string[]) {
  const title = [...parts, "mcpg inspector"].join(" · ");
  useLayoutEffect(() => {
    document.title = title;
    return () => {
      if (document.title === title) document.title = "mcpg inspector";
    };
  }, [title]);
}

export const isSubmitKey = (event: KeyboardEvent) => event.key === "Enter" && (event.ctrlKey || event.metaKey);

/** Says that Enter was pressed in a field of one line, where it submits. Shift-Enter adds a line. */
export function isEnterInLine(event: KeyboardEvent) {
  const inLine = event.target instanceof Element && event.target.matches("input:not([type=file]), textarea.line");
  return inLine && event.key === "Enter" && !event.shiftKey && !event.isComposing;
}

/** Wraps an action so that it is not started again while it is under way. */
export function useSingly(action: () => unknown) {
  const underWay = useRef(false);
  return async () => {
    if (underWay.current) return;
    underWay.current = true;
    try {
      await action();
    } finally {
      underWay.current = false;
    }
  };
}
