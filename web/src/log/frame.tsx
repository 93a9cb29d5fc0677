import { call, ui } from "../data/api";
import { bytes, clock, duration, withoutColours } from "../data/format";
import { useLatest } from "../data/hooks";
import { epoch } from "../data/hub";
import { Json } from "../data/json";
import { stored } from "../data/stored";
import type { WholeFrame } from "../generated/api";
import { OutcomeBadge } from "../ui/badge";
import { Button, copy, download, Switch } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Block, Facts, Notice } from "../ui/states";

interface Props {
  target: string;
  position: number;
  /** Shows another frame, or none for 0. */
  onSelect: (position: number) => void;
}

/** One frame in full. */
export function FramePane({ target, position, onSelect }: Props) {
  const { value, error } = useLatest(`${epoch.value} ${position}`, async () => {
    const { row, frame } = await call<WholeFrame>("GET", ui(target, `/wire/${position}`));
    const isMessage = ["request", "response", "notification"].includes(row.kind);
    return { row, frame, json: isMessage ? await Json.scanned(frame.Body) : Json.sniff(frame.Body) };
  });
  const close = <Button kind="quiet" icon="close" title="Close frame" onClick={() => onSelect(0)} />;
  const mode = stored(["frame-mode"], "Tree");
  if (!value || error) {
    return (
      <section class="pane frame" aria-label="Frame">
        <div class="toolbar">
          <h2>Frame</h2>
          {close}
        </div>
        {error && <Notice tone="bad">{error}</Notice>}
      </section>
    );
  }
  const {
    row,
    frame: { Body: body, HTTP: http, Truncated, Lossy },
  } = value;
  const { json } = value;
  const { partner } = row;
  return (
    <section class="pane frame" aria-label="Frame">
      <div class="toolbar">
        <h2>
          #{row.seq} {row.kind}
        </h2>
        {json && <Switch label="Show frame as" options={["Tree", "Raw"]} choice={mode} />}
        <Button kind="quiet" icon="copy" title="Copy frame" onClick={() => copy(body, "the frame")} />
        <Button
          kind="quiet"
          icon="download"
          title="Download frame"
          onClick={() => download(`frame-${row.seq}.${json ? "json" : "txt"}`, body)}
        />
        {close}
      </div>
      <div class="pane-body stack" key={row.position}>
        <div class="cluster">
          {row.outcome && <OutcomeBadge outcome={row.outcome} />}
          <span class="detail">
            {[duration(row.latency_ms), row.channel, clock(row.ts_ms), bytes(row.bytes)].filter(Boolean).join(" · ")}
          </span>
          {partner && (
            <button type="button" class="link" onClick={() => onSelect(partner)}>
              Go to {row.kind === "request" ? "response" : "request"}
            </button>
          )}
        </div>
        {row.problem && <Notice tone={row.kind === "malformed" ? "bad" : "warn"}>{row.problem}</Notice>}
        {Truncated && <Notice tone="warn">This is only the start of a frame over the size limit.</Notice>}
        {Lossy && <Notice tone="warn">This frame was not UTF-8; its bad bytes are replaced.</Notice>}
        {http?.error && <Notice tone="bad">{http.error}</Notice>}
        {json && mode.value === "Tree" ? (
          <JsonTree value={json} />
        ) : (
          body && <LongText value={row.kind === "stderr" ? withoutColours(body) : body} />
        )}
        {http && (http.status || http.method) && (
          <Block
            title="HTTP"
            aside={<span class="detail mono">{[http.status, http.method, http.url].filter(Boolean).join(" ")}</span>}
          >
            <div class="mono">
              <Facts facts={Object.entries(http.headers ?? {})} />
            </div>
          </Block>
        )}
      </div>
    </section>
  );
}
