import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../data/api";
import { count, plural } from "../data/format";
import { useLatest, useTitle } from "../data/hooks";
import { hasLibrary, library, libraryVersion, may, user } from "../data/hub";
import { go, libraryHref, route, sessionOfTarget } from "../data/route";
import type { Sessions, Summary } from "../generated/library";
import { Tabs } from "../shell/tabs";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Contained, Empty, Facts, Notice, Unloaded } from "../ui/states";
import { alerts } from "./alerts";
import { approvals } from "./approvals";
import { audit } from "./audit";
import { dashboard } from "./dashboard";
import { type LibraryPage, lastPage, Whole } from "./data";
import { posture } from "./posture";
import { priorities } from "./priorities";
import { RunPage } from "./run-page";
import { runs } from "./runs";
import { sample } from "./sample";
import { search } from "./search";
import { SessionPage } from "./session-page";
import { sessions } from "./sessions";
import { sharing } from "./sharing";

const pages: LibraryPage[] = [dashboard, runs, sessions, approvals, priorities, alerts, sharing, posture, search, sample, audit];

const allowed = ({ role = "viewer" }: LibraryPage) => may(role);

export function Library() {
  const { ready, progress, problem } = library.value;
  const session = sessionOfTarget(route.value.target);
  if (!hasLibrary.value)
    return (
      <Empty
        title="There is no library"
        actions={may("admin") && <Button onClick={() => go("#/targets")}>Go to the targets</Button>}
      >
        To review a folder of recordings, start <code>mcpg inspector serve</code> with <code>--library DIR</code>.
      </Empty>
    );
  if (!ready && problem)
    return (
      <Empty title="The library cannot be read">
        <Notice tone="bad">{problem}</Notice>
        Check its folder or its database. This page keeps trying.
      </Empty>
    );
  if (!ready)
    return (
      <Empty title="Reading the library…">
        <progress aria-label="Recordings read" {...(progress.total ? { value: progress.done, max: progress.total } : {})} />
        <p>{progress.total ? `${count(progress.done)} of ${plural(progress.total, "recording")}` : "Listing the folder"}</p>
        <p>Each file is read once, so the next start is quick.</p>
      </Empty>
    );
  if (route.value.run) return <RunPage key={route.value.run} id={route.value.run} />;
  return session ? <SessionPage key={session} id={session} /> : <Pages />;
}

function Pages() {
  const { progress, problem } = library.value;
  const wanted = route.value.page;
  const page = pages.find(({ name, formerName }) => name === wanted || formerName === wanted) ?? dashboard;
  const { value: whole } = useLatest(libraryVersion.value, () => call<Summary>("GET", "v1/review/summary"));
  useTitle(page.label, "Library");
  useLayoutEffect(() => {
    if (page.name !== wanted) go(libraryHref(page.name, Object.fromEntries(route.value.query)), "replace");
    lastPage.value = { label: page.label, href: location.hash };
  }, [route.value]);
  return (
    <Whole.Provider value={whole}>
      <div class="view-bar">
        <Tabs
          tabs={pages.filter(allowed).map((each) => ({
            label: each.label,
            href: libraryHref(each.name),
            current: each === page,
            count: whole && each.count?.(whole),
          }))}
        />
        <span class="spacer" />
        {progress.total > 20 && (
          <Badge tone="accent">
            reading {count(progress.done)} of {count(progress.total)}
          </Badge>
        )}
      </div>
      {problem && <Notice tone="bad">This may be out of date: {problem}</Notice>}
      {!!whole?.unreadableFiles && (page === dashboard || page === sessions) && <Unreadable files={whole.unreadableFiles} />}
      <main>
        {allowed(page) ? (
          <Contained key={page.name}>
            <page.Component />
          </Contained>
        ) : (
          <Empty title={`${page.label} needs the ${page.role} role`}>
            You are signed in with the {user.value.role} role. Ask an admin for more.
          </Empty>
        )}
      </main>
    </Whole.Provider>
  );
}

function Unreadable({ files }: { files: number }) {
  const [listing, setListing] = useState(false);
  return (
    <Notice tone="warn" actions={<Button onClick={() => setListing(true)}>List them</Button>}>
      {plural(files, "file")} in the library could not be read. No other session is affected.
      {listing && <UnreadableDialog onClose={() => setListing(false)} />}
    </Notice>
  );
}

const MOST_LISTED = 500;

function UnreadableDialog({ onClose }: { onClose: () => void }) {
  const loaded = useLatest(libraryVersion.value, () => call<Sessions>("GET", "v1/review/sessions?limit=1"));
  const files = loaded.value?.unreadable;
  return (
    <Dialog title="Unreadable files" onClose={onClose} actions={<Button onClick={onClose}>Done</Button>}>
      <p class="muted">Repair each, or move it out of the folder. A file is read again when it changes.</p>
      {files ? (
        <Facts facts={files.slice(0, MOST_LISTED).map(({ file, error }) => [file, error])} />
      ) : (
        <Unloaded what="the list" loaded={loaded} />
      )}
      {files && files.length > MOST_LISTED && (
        <p class="muted">
          <code>mcpg inspector review DIR sessions</code> lists the other {count(files.length - MOST_LISTED)}.
        </p>
      )}
    </Dialog>
  );
}
