import { Button } from "../ui/button";
import { Empty } from "../ui/states";
import { addTarget, openTargetDialog } from "./add-target";
import { FoundServers } from "./target-dialog";

export function NoTargets() {
  const actions = (
    <>
      <Button kind="primary" icon="plus" onClick={() => openTargetDialog()}>
        Add a target
      </Button>
      <Button onClick={() => addTarget({ target: "demo" })}>Try the demo server</Button>
    </>
  );
  return (
    <Empty title="Nothing to inspect yet" actions={actions}>
      Add an MCP server by its command, its URL or a client's config file, or drop a recording on this page.
      <FoundServers onPick={(target) => addTarget({ target })} />
    </Empty>
  );
}
