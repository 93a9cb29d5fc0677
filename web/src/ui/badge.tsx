import type { ComponentChildren } from "preact";

export type Tone = "neutral" | "good" | "warn" | "bad" | "accent";

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

export const decisionTones: Record<string, Tone> = { flagged: "warn", blocked: "bad" };

const outcomeTones: Record<string, Tone> = {
  ok: "good",
  unanswered: "neutral",
  cancelled: "neutral",
  input_required: "accent",
  task: "accent",
  running: "accent",
  held: "warn",
  not_recorded: "warn",
};

export const outcomeTone = (outcome: string) => outcomeTones[outcome] ?? "bad";

/** How a call ended, or that it is still running. */
export function OutcomeBadge({ outcome }: { outcome: string }) {
  return <Badge tone={outcomeTone(outcome)}>{outcome.replaceAll("_", " ")}</Badge>;
}
