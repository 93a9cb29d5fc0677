import { useState } from "preact/hooks";
import { setToken, token } from "../data/api";
import { follow } from "../data/hub";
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

export function NoToken() {
  const [text, setText] = useState("");
  const [tries, setTries] = useState(0);
  const submit = (event: Event) => {
    event.preventDefault();
    const given = URL.canParse(text.trim()) ? new URL(text.trim()).searchParams.get("token") : null;
    // Only such text fits in a header.
    setToken((given ?? text).replace(/[^!-~]/g, ""));
    setTries(tries + 1);
    follow();
  };
  const form = (
    <form class="cluster token" onSubmit={submit}>
      <input
        type="password"
        aria-label="Address or token"
        placeholder="Address or token"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="button primary">
        Continue
      </button>
    </form>
  );
  return (
    <Empty
      title={token() ? (tries ? "That token was not accepted" : "This page's token is out of date") : "This page needs its token"}
      actions={form}
    >
      Open the address that <code>mcpg inspector serve</code> printed in your terminal, or paste it here. It changes at each
      start. If you were given a token of your own, paste that.
    </Empty>
  );
}
