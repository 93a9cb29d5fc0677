import { useEffect, useState } from "preact/hooks";
import { Json } from "../data/json";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { JsonTree } from "../ui/json-tree";
import { Block } from "../ui/states";
import type { Question } from "./requests";

/** An app chooses when it asks, so it could put Allow under a click that was meant for itself. */
const SETTLE_MS = 600;

/** Asks a person whether an app may call a tool that is not read-only, or open a link. */
export function AppQuestion({ question, onStop }: { question: Question; onStop: () => void }) {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const isCall = "tool" in question;
  const deny = () => question.answer("deny");
  const actions = (
    <>
      <Button kind="quiet" onClick={onStop}>
        Stop the app
      </Button>
      <Button onClick={deny}>Deny</Button>
      {isCall && (
        <Button disabled={!settled} title="Allow this tool until the app stops" onClick={() => question.answer("always")}>
          Allow while it runs
        </Button>
      )}
      <Button kind="primary" disabled={!settled} onClick={() => question.answer("once")}>
        {isCall ? "Allow once" : "Open"}
      </Button>
    </>
  );
  return (
    <Dialog title={isCall ? "The app wants to call a tool" : "The app wants to open a link"} onClose={deny} actions={actions}>
      {isCall ? (
        <>
          <p>
            The server does not mark <code>{question.tool}</code> as read-only.{" "}
            <Badge tone={question.effect === "destructive" ? "bad" : "neutral"}>{question.effect || "effect not stated"}</Badge>
          </p>
          <Block title="arguments">
            <JsonTree value={Json.of(JSON.stringify(question.arguments))} />
          </Block>
        </>
      ) : (
        <>
          <p>
            It opens in a new tab, outside the sandbox, and <strong>{question.link.host}</strong> gets the whole address.
          </p>
          <code class="app-link">{question.link.href}</code>
        </>
      )}
    </Dialog>
  );
}
