import { count, moment } from "../data/format";
import type { Activity } from "../generated/library";
import { narrowedHref } from "./data";
import { term, VERDICTS } from "./terms";

const labels: Record<Activity["unit"], Intl.DateTimeFormatOptions> = {
  minute: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  hour: { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  day: { month: "short", day: "numeric" },
  week: { month: "short", day: "numeric" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

/** The least round number from n up whose half is whole too. */
function ceiling(n: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(n, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => Math.round(step * power)).find((top) => top >= n && top % 2 === 0) ?? n;
}

/** Sessions over time, stacked by verdict. A bar leads to its sessions. */
export function ActivityChart({ activity: { unit, periods } }: { activity: Activity }) {
  const totals = periods.map(({ review, watch, stable }) => review + watch + stable);
  const top = ceiling(Math.max(...totals));
  const format = new Intl.DateTimeFormat("en", labels[unit]);
  const labelEvery = Math.ceil(periods.length / 7);
  return (
    <div class="chart">
      <div class="chart-scale" aria-hidden="true">
        {[top, top / 2, 0].map((n) => (
          <span key={n}>{count(n)}</span>
        ))}
      </div>
      <div class="chart-bars">
        {periods.map((period, index) => {
          const next = periods[index + 1];
          const terms = [term("since", period.start), next && term("until", next.start)].join(" ");
          const said = `${moment(period.start)}: ${VERDICTS.map((verdict) => `${count(period[verdict])} ${verdict}`).join(", ")}`;
          const to = totals[index] ? narrowedHref("sessions", terms) : undefined;
          return (
            <a key={period.start} href={to} title={said}>
              {VERDICTS.map(
                (verdict) =>
                  period[verdict] > 0 && (
                    <span key={verdict} class={verdict} style={{ height: `${(period[verdict] / top) * 100}%` }} />
                  ),
              )}
              {(periods.length - 1 - index) % labelEvery === 0 && (
                <time aria-hidden="true">{format.format(new Date(period.start))}</time>
              )}
            </a>
          );
        })}
      </div>
    </div>
  );
}
