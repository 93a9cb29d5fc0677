import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../data/api";
import type { Loaded } from "../data/hooks";
import type { Tone } from "./badge";
import { Button } from "./button";

/** Fills a pane that has nothing to show, and says what to do next. */
export function Empty({
  title,
  children,
  actions,
}: {
  title: string;
  children?: ComponentChildren;
  actions?: ComponentChildren;
}) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <div class="empty-text">{children}</div>}
      {actions && <div class="cluster">{actions}</div>}
    </div>
  );
}

/** Stands for what has not been loaded: yet, or at all. */
export function Unloaded({ what, loaded: { error, retry } }: { what: string; loaded: Loaded<unknown> }) {
  if (!error) return <div class="empty loading muted">Loading {what}…</div>;
  return (
    <Empty title={`Could not load ${what}`} actions={<Button onClick={retry}>Try again</Button>}>
      <Notice tone="bad">{error}</Notice>
    </Empty>
  );
}

/** A fault in one view leaves the others, and the export, in reach. */
export function Contained({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary();
  if (!error) return <>{children}</>;
  return (
    <Empty title="This view failed" actions={<Button onClick={retry}>Try again</Button>}>
      {messageOf(error)}
    </Empty>
  );
}

/** A message within a pane or across the page. */
export function Notice({ tone, children, actions }: { tone: Tone; children: ComponentChildren; actions?: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div class="notice-text">{children}</div>
      {actions}
    </div>
  );
}

/** Names with their values. Those without a value are left out. */
export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

/** A titled part of a pane. */
export function Block({ title, aside, children }: { title: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="block">
      <header>
        <h3>{title}</h3>
        {aside}
      </header>
      {children}
    </section>
  );
}
