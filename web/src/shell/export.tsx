import { call, request, ui, v1 } from "../data/api";
import { plural } from "../data/format";
import { useLatest } from "../data/hooks";
import type { Exported } from "../generated/api";
import { download } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Facts, Notice } from "../ui/states";
import { toast } from "../ui/toast";

/** Says what a recording will hold, before it is saved. */
export function ExportDialog({ target, onClose }: { target: string; onClose: () => void }) {
  const { value: summary, error } = useLatest("", () => call<Exported>("POST", ui(target, "/export-summary")));
  const save = async () => {
    if (!summary) return;
    onClose();
    download(summary.file, await (await request("GET", v1(target, "/export"))).blob());
    toast(`Downloaded ${summary.file}`);
  };
  return (
    <Dialog
      title="Export recording"
      onClose={onClose}
      submit={{ label: "Download", icon: "download", disabled: !summary, onClick: save }}
    >
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <Facts
          facts={[
            ["File", summary ? <code key="file">{summary.file}</code> : "…"],
            ["Holds", summary ? plural(summary.frames, "frame") : "…"],
            ["Masked", summary?.kinds ?? "…"],
            ["Source", summary && ["incomplete", "edited"].includes(summary.integrity) && summary.integrity],
          ]}
        />
      )}
      <Notice tone="warn">
        <strong>Arguments and results are included.</strong> Only credentials are masked, so read the file before you share it.
      </Notice>
      <p class="muted">
        To replay it with the server gone, drop it on this page, or give <code>recording:FILE</code> as a target.
      </p>
    </Dialog>
  );
}
