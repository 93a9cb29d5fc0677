import { call, request, text, v1 } from "../data/api";
import { count, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { epoch } from "../data/hub";
import { sessionOfTarget } from "../data/route";
import type { Place, Suspect } from "../generated/redact";
import type { Exported } from "../generated/service";
import { openScenario } from "../scenario/state";
import { Button, download } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Block, Facts, Notice } from "../ui/states";
import { toast } from "../ui/toast";

interface Props {
  /** One of these is given. Only the steps of a run are exported. */
  target?: string;
  run?: string;
  /** If given, the export is of the steps that match it, and not the recording. */
  stepsFilter?: string;
  /** If given, the export is a scenario that tests these calls. */
  testOf?: number[];
  onClose: () => void;
}

/** The dialog's title, the query that asks for the export, and what it holds if that is not frames. */
function describe({ stepsFilter, testOf }: Props): { title: string; query: string; holds?: string } {
  if (testOf)
    return {
      title: "Save as test",
      query: `?format=scenario&calls=${testOf.join(",")}`,
      holds: `A test of ${plural(testOf.length, "call")}, after any calls that made the values used`,
    };
  if (stepsFilter === undefined) return { title: "Export recording", query: "" };
  return {
    title: "Export steps",
    query: `?${new URLSearchParams({ format: "steps", filter: stepsFilter })}`,
    holds: `The steps ${stepsFilter && `that match ${stepsFilter}`}`,
  };
}

/** Says what an export will hold before it is saved, and offers to mask what looks secret in it. */
export function ExportDialog(props: Props) {
  const { target = "", run, testOf, onClose } = props;
  const pathOf = (api: string, rest: string) => (run ? `${api}/review/runs/${encodeURIComponent(run)}${rest}` : v1(target, rest));
  const { title, query, holds } = describe(props);
  const { value: summary, error, retry } = useLatest("", () => call<Exported>("POST", pathOf("ui", `/export-summary${query}`)));
  const save = async () => {
    if (!summary) return;
    onClose();
    const response = await request("GET", pathOf("v1", `/export${query}`));
    download(summary.file, await response.blob());
    toast(`Downloaded ${summary.file}`);
  };
  const openInTests = async () => {
    if (!summary) return;
    await openScenario(target, summary.file, await text("GET", v1(target, `/export${query}`)));
    onClose();
  };
  const mask = async (suspects: Suspect[]) => {
    const patterns = new URLSearchParams(suspects.map(({ pattern }) => ["pattern", pattern]));
    await request("POST", v1(target, `/mask?${patterns}`));
    epoch.value++; // for a library's session, of which the socket does not tell
    retry();
  };
  return (
    <Dialog
      title={title}
      actions={
        testOf &&
        !sessionOfTarget(target) && (
          <Button disabled={!summary} onClick={openInTests}>
            Open in Tests
          </Button>
        )
      }
      onClose={onClose}
      submit={{ label: "Download", icon: "download", disabled: !summary, onClick: save }}
    >
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <Facts
          facts={[
            ["File", summary ? <code key="file">{summary.file}</code> : "…"],
            ["Holds", holds ?? (summary && plural(summary.frames, "frame"))],
            ["Masked", summary?.kinds ?? "…"],
            ["Source", summary && ["incomplete", "edited"].includes(summary.integrity) && summary.integrity],
          ]}
        />
      )}
      {summary && summary.suspects.length > 0 && <Suspects summary={summary} onMask={run ? undefined : mask} />}
      <Notice tone="warn">
        <strong>Arguments and results are included.</strong> Masking can miss a secret, so read the file before you share it.
      </Notice>
      {!holds && (
        <p class="muted">
          To replay it with the server gone, drop it on this page, or give <code>recording:FILE</code> as a target.
        </p>
      )}
    </Dialog>
  );
}

const placeInWords = ({ step, frame, path }: Place) =>
  [step && `step ${step}`, frame && `frame ${frame}`, path].filter(Boolean).join(", ");

function Suspects({ summary, onMask }: { summary: Exported; onMask?: (suspects: Suspect[]) => Promise<void> }) {
  const { suspects, suspect_count: total } = summary;
  return (
    <Block
      title={`${plural(total, "value")} in the clear may be secret`}
      aside={onMask && suspects.length > 1 && <Button onClick={() => onMask(suspects)}>Mask all {suspects.length}</Button>}
    >
      <ul class="suspects">
        {suspects.map((suspect, i) => (
          <li key={`${i} ${suspect.pattern}`}>
            <div>
              <code>{suspect.start}…</code> <span class="muted">{plural(suspect.length, "character")}</span>
              <p class="muted">
                {suspect.places.map(placeInWords).join("; ")}
                {suspect.count > suspect.places.length && `; ${count(suspect.count)} times in all`}
              </p>
            </div>
            {onMask && (
              <Button title={`Mask ${suspect.start}… in the export and in the views`} onClick={() => onMask([suspect])}>
                Mask
              </Button>
            )}
          </li>
        ))}
      </ul>
      <p class="muted">
        {total > suspects.length && `The likeliest ${suspects.length} are listed. `}
        {onMask
          ? "Masking holds in the export and in the views. A file that is already written does not change."
          : "To mask them, export the run with mcpg inspector export DIR --run ID, which gives the flag for each."}
      </p>
    </Block>
  );
}
