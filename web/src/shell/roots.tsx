import { useEffect, useState } from "preact/hooks";
import { call, v1 } from "../data/api";
import type { RootList } from "../generated/service";
import { Button } from "../ui/button";
import { Labelled } from "../ui/dialog";
import { Block } from "../ui/states";
import { attempt } from "../ui/toast";

const linesOf = (list: RootList) => list.roots.map(({ uri }) => uri).join("\n");

/** Shows and changes the roots that a target's server is given. */
export function RootsEditor({ target }: { target: string }) {
  const [saved, setSaved] = useState<RootList>();
  const [text, setText] = useState("");
  const show = (list: RootList) => {
    setSaved(list);
    setText(linesOf(list));
  };
  useEffect(() => {
    attempt(async () => show(await call<RootList>("GET", v1(target, "/roots"))));
  }, [target]);
  if (!saved) return null;

  const save = () => {
    const places = text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    // A root that stays keeps its name.
    const roots = places.map((uri) => saved.roots.find((root) => root.uri === uri) ?? { uri });
    return attempt(async () => show(await call<RootList>("PUT", v1(target, "/roots"), { roots })));
  };
  return (
    <Block title="roots" aside={text !== linesOf(saved) && <Button onClick={save}>Set roots</Button>}>
      <Labelled label="Folders to give the server whenever it asks, one a line">
        <textarea
          rows={3}
          spellcheck={false}
          placeholder="/home/me/project"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </Labelled>
    </Block>
  );
}
