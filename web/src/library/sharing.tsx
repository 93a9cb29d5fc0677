import { useState } from "preact/hooks";
import { call, messageOf, v1 } from "../data/api";
import { useLatest } from "../data/hooks";
import { may } from "../data/hub";
import { go, stepHref, targetOfSession } from "../data/route";
import type { User } from "../generated/access";
import type { Share } from "../generated/library";
import type { Visibility } from "../generated/store";
import { Button } from "../ui/button";
import { Dialog, Labelled } from "../ui/dialog";
import { Notice } from "../ui/states";
import type { Column } from "../ui/table";
import { toast } from "../ui/toast";
import { type LibraryPage, review } from "./data";
import { Listing } from "./listing";
import { agentColumn, NoSessions, nameOf, serverColumn, Tally, VisibilityBadge } from "./parts";
import { startedColumn } from "./sessions";

export const visibilityColumn: Column<Share> = {
  title: "Visibility",
  class: "w-badge",
  cell: (row) => <VisibilityBadge visibility={row.visibility} />,
};
export const sharedWithColumn: Column<Share> = {
  title: "Shared with",
  class: "w-rest",
  cell: (row) => (row.visibility === "public" ? "Everyone signed in" : row.sharedWith.join(", ") || <span class="faint">–</span>),
};

const columns: Column<Share>[] = [
  visibilityColumn,
  agentColumn,
  { ...serverColumn, class: `${serverColumn.class} if-wide` },
  startedColumn,
  { title: "Owner", class: "w-person", cell: (row) => row.owner },
  sharedWithColumn,
  { title: "Credentials masked", class: "w-moment right", cell: (row) => <Tally n={row.maskedCredentials} /> },
];
const changeColumn: Column<Share> = { title: "", class: "w-count right accent", cell: () => "Change" };

function Sharing() {
  const [changing, setChanging] = useState<Share>();
  return (
    <>
      <Listing
        label="Sharing matrix"
        noun="session"
        load={(range) =>
          review<{ shares: Share[]; total: number }>("shares", range).then(({ shares, total }) => ({ rows: shares, total }))
        }
        columns={may("admin") ? [...columns, changeColumn] : columns}
        onOpen={(row) => (may("admin") ? setChanging(row) : go(stepHref(row.sessionId)))}
        empty={<NoSessions />}
      />
      {changing && <ShareDialog share={changing} onClose={() => setChanging(undefined)} />}
    </>
  );
}

const visibilities: [Visibility, string][] = [
  ["private", "Its owner and the admins"],
  ["shared", "Those, and the users named"],
  ["public", "Everyone who can sign in"],
];

export function ShareDialog({ share, onClose }: { share: Share; onClose: () => void }) {
  const [visibility, setVisibility] = useState(share.visibility);
  const [names, setNames] = useState(share.sharedWith.join(", "));
  const [error, setError] = useState("");
  const { value: users = [] } = useLatest("", () => call<User[]>("GET", "ui/users"));
  const named = names.split(",").flatMap((name) => name.trim() || []);
  const strangers = users.length ? named.filter((name) => !users.some((user) => user.name === name)) : [];
  const toggle = (name: string) =>
    setNames((named.includes(name) ? named.filter((other) => other !== name) : [...named, name]).join(", "));
  const save = async () => {
    try {
      await call("PUT", v1(targetOfSession(share.sessionId), "/share"), {
        visibility,
        sharedWith: visibility === "shared" ? named : [],
      });
      toast(`The session of ${nameOf(share)} is now ${visibility}`);
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  };
  return (
    <Dialog
      title={`Who sees the session of ${nameOf(share)}?`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Cancel</Button>}
      submit={{ label: "Save", onClick: save }}
    >
      <fieldset class="choices" aria-label="Visibility">
        {visibilities.map(([each, who]) => (
          <label key={each}>
            <input type="radio" name="visibility" checked={each === visibility} onChange={() => setVisibility(each)} />
            <strong>{each}</strong>
            <span class="muted">{who}</span>
          </label>
        ))}
      </fieldset>
      {visibility === "shared" && (
        <div class="field">
          <Labelled label="Users, separated by commas">
            <input type="text" value={names} onInput={(event) => setNames(event.currentTarget.value)} />
          </Labelled>
          <div class="cluster more">
            {users
              .filter(({ name, role }) => name !== share.owner && role !== "admin")
              .map(({ name, role }) => (
                <Button key={name} pressed={named.includes(name)} onClick={() => toggle(name)}>
                  {name} <span class="faint">{role}</span>
                </Button>
              ))}
          </div>
          {strangers.length > 0 && <p class="field-note warn">Not in the access file: {strangers.join(", ")}</p>}
        </div>
      )}
      {visibility !== "private" && (
        <Notice tone="warn">
          All but viewers will see its arguments and results, in which masking may have missed a secret.
        </Notice>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
    </Dialog>
  );
}

export const sharing: LibraryPage = { name: "shares", label: "Sharing", Component: Sharing };
