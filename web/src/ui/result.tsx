import { useMemo } from "preact/hooks";
import type { Json } from "../data/json";
import type { Problem } from "../generated/schema";
import { Badge } from "./badge";
import { Contents } from "./content";
import { JsonTree } from "./json-tree";
import { Block, Notice } from "./states";

interface Props {
  result: Json;
  target: string;
  /** How the result breaks its outputSchema. Absent if it was not checked. */
  problems?: Problem[];
}

/** The result of a tool call, resource read or prompt get. */
export function Result({ result, target, problems }: Props) {
  const { structured, blocks } = useMemo(
    () => ({
      structured: result.get("structuredContent"),
      blocks: ["content", "contents", "messages"].map((key) => result.get(key)).find((list) => list.size > 0),
    }),
    [result],
  );
  return (
    <>
      {!!problems?.length && (
        <Notice tone="warn">
          <strong>The result does not match the tool's outputSchema</strong>
          <Problems problems={problems} />
        </Notice>
      )}
      {structured.present && (
        <Block title="structured content" aside={problems?.length === 0 && <Badge tone="good">matches outputSchema</Badge>}>
          <JsonTree value={structured} />
        </Block>
      )}
      {blocks && <Contents value={blocks} target={target} verbatim={structured.present} />}
      {!blocks && !structured.present && (
        <Block title="no content">
          <JsonTree value={result} />
        </Block>
      )}
    </>
  );
}

export function Problems({ problems }: { problems: Problem[] }) {
  return (
    <ul class="problems">
      {problems.map(({ message }) => (
        <li key={message}>{message}</li>
      ))}
    </ul>
  );
}
