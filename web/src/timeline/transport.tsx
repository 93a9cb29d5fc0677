import { useEffect, useState } from "preact/hooks";
import { call } from "../data/api";
import { count } from "../data/format";
import { isDialogOpen, useWindowEvent } from "../data/hooks";
import { go } from "../data/route";
import { stored } from "../data/stored";
import type { Mark, Overview, Page } from "../generated/service";
import type { Row as Step } from "../generated/timeline";
import { Button, Switch } from "../ui/button";
import { dropFilter, filterOf } from "../ui/row-filter";
import { attempt, toast } from "../ui/toast";
import type { Source } from "./source";

const SPEEDS = ["1×", "2×", "4×", "8×", "16×"];

interface Props {
  source: Source;
  overview?: Overview;
  filter: string;
  chosen: number;
}

/** Moves through the steps: by hand, by the scrubber, or in the recorded timing. */
export function Transport({ source, overview, filter, chosen }: Props) {
  const [playing, setPlaying] = useState(false);
  const speed = stored(["play-speed"], "1×");
  const total = overview?.summary.steps ?? 0;
  const query = `filter=${encodeURIComponent(filter)}`;
  const show = (step: number) => go(source.stepHref(step), "replace");
  const stepsAround = async (step: number) => {
    const page = await call<Page<Step>>("GET", `${source.base}/timeline?${query}&around=${step}&limit=3`);
    return page.rows;
  };

  const move = async (backward: boolean) => {
    const rows = await stepsAround(chosen);
    const to = backward ? rows.findLast((row) => row.step < chosen) : rows.find((row) => row.step > chosen);
    if (to) show(to.step);
  };
  const jump = async (backward: boolean) => {
    setPlaying(false);
    const path = `${source.base}/next-marked?from=${chosen}&backward=${backward}`;
    let mark = await call<Mark>("GET", `${path}&${query}`);
    if (!mark.step && filter) {
      mark = await call<Mark>("GET", path);
      if (mark.step) dropFilter(filterOf(`${source.base}/timeline`));
    }
    if (mark.step) show(mark.step);
    else toast("No step is flagged or blocked");
  };
  const toggle = () => {
    if (!playing && chosen >= total) show(0);
    setPlaying(!playing);
  };

  useEffect(() => {
    if (!playing) return;
    const since = performance.now();
    let timer: number | undefined;
    let current = true;
    void attempt(async () => {
      const rows = await stepsAround(chosen);
      const next = rows.find((row) => row.step > chosen);
      const wait = (rows.find((row) => row.step === chosen)?.wait_ms ?? 0) / Number.parseInt(speed.value, 10);
      if (!current) return;
      if (next) timer = window.setTimeout(() => show(next.step), wait - (performance.now() - since));
      else setPlaying(false);
    });
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [playing, chosen, speed.value, filter]);

  useWindowEvent("keydown", (event) => {
    const on = event.target instanceof Element ? event.target : document.body;
    const typing = on.closest("input:not([type=range]), textarea, select");
    if (typing || isDialogOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    // A focused control keeps the keys that it acts on itself.
    if (event.key === " " && on.closest("button, a, summary")) return;
    if (event.key.startsWith("Arrow") && on.closest("input")) return;
    const actions: Record<string, () => unknown> = {
      " ": toggle,
      ArrowLeft: () => move(true),
      ArrowRight: () => move(false),
      n: () => jump(false),
      N: () => jump(true),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    void attempt(action);
  });

  return (
    <div class="toolbar transport">
      <Button kind="quiet" icon="back" title="Previous step (←)" repeats disabled={chosen <= 1} onClick={() => move(true)} />
      <Button
        icon={playing ? "pause" : "play"}
        title={playing ? "Pause (Space)" : "Play (Space)"}
        disabled={!total}
        onClick={toggle}
      />
      <Button kind="quiet" icon="chevron" title="Next step (→)" repeats disabled={chosen >= total} onClick={() => move(false)} />
      <Switch label="Speed" options={SPEEDS} choice={speed} />
      <div class="scrubber">
        <div class="marks" aria-hidden="true">
          {overview?.marks.map(({ step, decision }) => (
            <span key={step} class={decision} style={{ left: `${((step - 1) / Math.max(total - 1, 1)) * 100}%` }} />
          ))}
        </div>
        <input
          type="range"
          aria-label="Step"
          min={1}
          max={Math.max(total, 1)}
          value={Math.max(chosen, 1)}
          disabled={!total}
          onInput={(event) => show(event.currentTarget.valueAsNumber)}
        />
      </div>
      <span class="muted tally">
        {chosen ? count(chosen) : "–"} / {count(total)}
      </span>
      <Button
        icon="flag"
        repeats
        title="Jump to the next flagged or blocked step (n), or the previous (N)"
        disabled={!overview?.marks.length}
        onClick={() => jump(false)}
      >
        Next flagged
      </Button>
    </div>
  );
}
