import { forSignIn } from "../data/advice";
import { moment, plural } from "../data/format";
import type { Check, Report as CheckReport, Outcome } from "../generated/check";
import type { Report as AuthReport } from "../generated/oauth";
import { Badge, type Tone } from "../ui/badge";
import { Facts } from "../ui/states";

const tones: Record<Outcome, Tone> = { pass: "good", advice: "neutral", warn: "warn", fail: "bad", skip: "neutral" };

const Verdict = ({ outcome }: { outcome: Outcome }) => <Badge tone={tones[outcome]}>{outcome}</Badge>;

type FrameHref = (seq: number) => string;

/** The broken rules in full, and the rest folded away. */
export function Checks({ report: { checks }, frameHref }: { report: CheckReport; frameHref: FrameHref }) {
  const list = (outcome: Outcome) =>
    checks
      .filter((check) => check.outcome === outcome)
      .map((check) => <Rule key={check.id} check={check} frameHref={frameHref} />);
  const broken = [...list("fail"), ...list("warn")];
  const passed = list("pass");
  const skipped = list("skip");
  return (
    <>
      {broken.length > 0 ? <ul class="verdicts">{broken}</ul> : <p>No rule that could be judged is broken.</p>}
      {passed.length > 0 && (
        <details open={broken.length === 0}>
          <summary>{plural(passed.length, "rule")} passed</summary>
          <ul class="verdicts">{passed}</ul>
        </details>
      )}
      {skipped.length > 0 && (
        <details>
          <summary>{plural(skipped.length, "rule")} skipped</summary>
          <ul class="verdicts">{skipped}</ul>
        </details>
      )}
    </>
  );
}

function Rule({
  check: { id, description, level, outcome, detail, findings },
  frameHref,
}: {
  check: Check;
  frameHref: FrameHref;
}) {
  return (
    <li>
      <Verdict outcome={outcome} />
      <p>
        {findings ? <strong>{description}</strong> : description}{" "}
        <code class="faint">
          {id} · {level}
        </code>
      </p>
      {!findings && detail && <p class="muted">{detail}</p>}
      {findings?.map(({ detail, frame }) => (
        <div key={detail}>
          <p>{detail}</p>
          {frame && (
            <div class="excerpt">
              <a href={frameHref(frame.seq)}>
                Frame #{frame.seq}, {frame.direction}
                {frame.status && `, HTTP ${frame.status}`}
              </a>
              <pre>{frame.body}</pre>
            </div>
          )}
        </div>
      ))}
    </li>
  );
}

/** The steps that a client takes on its way to a token. */
export function Auth({ report: { ok, summary, steps, login } }: { report: AuthReport }) {
  return (
    <>
      <p class={ok ? undefined : "bad"}>{summary}</p>
      {login && (
        <Facts
          facts={[
            ["Signed in at", login.issuer],
            ["Client", login.clientId],
            ["Scopes", login.scopes.join(" ")],
            [
              "Token expires",
              login.expiresAt && `${moment(login.expiresAt)}${login.refreshable ? ", and is then refreshed" : ""}`,
            ],
          ]}
        />
      )}
      <ul class="verdicts">
        {steps.map(({ id, outcome, url, detail }) => (
          <li key={id + url + detail}>
            <Verdict outcome={outcome} />
            <p>
              <strong>{id}</strong> <code class="faint">{url}</code>
            </p>
            <p class="muted">{forSignIn(detail)}</p>
          </li>
        ))}
      </ul>
    </>
  );
}
