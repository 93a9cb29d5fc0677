import { effect, signal } from "@preact/signals";
import { epoch } from "../data/hub";

const chosen = signal(new Map<string, number[]>());

// After a restart of serve, the numbers belong to other calls.
effect(() => {
  epoch.value;
  chosen.value = new Map();
});

/** The numbers of the calls that are ticked in a target's History, oldest first. */
export const chosenCalls = (target: string) => chosen.value.get(target) ?? [];

export function setChosenCalls(target: string, calls: number[]) {
  const ordered = [...new Set(calls)].sort((a, b) => a - b);
  chosen.value = new Map(chosen.value).set(target, ordered);
}

export function toggleCall(target: string, call: number) {
  const calls = chosenCalls(target);
  setChosenCalls(target, calls.includes(call) ? calls.filter((other) => other !== call) : [...calls, call]);
}

/** The tick of one row. With Shift it also ticks the rows in view back to the nearest ticked one. */
export function CallTick({ target, call, inView }: { target: string; call: number; inView: number[] }) {
  const calls = chosenCalls(target);
  const onClick = (event: MouseEvent) => {
    event.stopPropagation();
    const from = calls.filter((other) => other < call).at(-1);
    if (!event.shiftKey || from === undefined) return toggleCall(target, call);
    setChosenCalls(target, [...calls, ...inView.filter((other) => other > from && other <= call)]);
  };
  return (
    <input type="checkbox" tabIndex={-1} aria-label={`Choose call ${call}`} checked={calls.includes(call)} onClick={onClick} />
  );
}
