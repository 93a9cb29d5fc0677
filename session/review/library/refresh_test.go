package library

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store/folder"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/testdata/testkit"
)

func TestTheIndexIsOnlyACache(t *testing.T) {
	f, r := team(t)
	want := fmt.Sprint(views(t, r, Query{}))
	for _, damage := range []struct {
		name string
		do   func()
		read int
	}{
		{"intact", func() {}, 1}, // the live file
		{"deleted", func() { check(os.Remove(f.path(folder.IndexName))) }, 5},
		{"not a database", func() { f.write(folder.IndexName, strings.Repeat("junk", 2000)) }, 5},
		{"cut short", func() { check(os.Truncate(f.path(folder.IndexName), 5000)) }, 5},
		{"outdated", func() { f.alterIndex(`PRAGMA user_version=2`) }, 5},
		{"bad facts", func() { f.alterIndex(`UPDATE files SET facts = '{'`) }, 5},
		{"no words", func() { f.alterIndex(`DROP TABLE words`) }, 5},
		{"open to all", func() { check(os.Chmod(f.path(folder.IndexName), 0o644)) }, 1},
	} {
		damage.do()
		l, read := f.open(Options{})
		expect(t, fmt.Sprint(damage.name, read, must(os.Stat(f.path(folder.IndexName))).Mode()), fmt.Sprint(damage.name, damage.read, " -rw-------"))
		expect(t, views(t, l.As(admin), Query{}), want)
		expect(t, f.search(l.As(admin), "inv_8f3a91c2"), "careless.jsonl")
	}
}

func (f *fixture) alterIndex(statement string) {
	db := must(sql.Open("sqlite", f.path(folder.IndexName)))
	must(db.Exec(statement))
	check(db.Close())
}

func TestTheIndexIsRebuiltWhileInUse(t *testing.T) {
	f := newFixture(t)
	f.saying("s.jsonl", "ana", "kettle")
	r := f.library().As(admin)
	f.write(folder.IndexName, strings.Repeat("junk", 2000))
	expect(t, f.search(r, "kettle"), "s.jsonl")
	check(os.Remove(f.path(folder.IndexName)))
	expect(t, f.files(r, "kettle"), "s.jsonl")
	_, read := f.open(Options{})
	expect(t, read, "0")
}

func TestTheIndexHoldsNoTextAndForgets(t *testing.T) {
	f := newFixture(t)
	f.saying("kept.jsonl", "ana", "Plain Prose Stays Out")
	f.saying("removed.jsonl", "ana", "zqxjkw")
	f.saying("scrubbed.jsonl", "ana", "vbnmlk")
	r := f.library().As(admin)
	holds := func() any {
		index := f.read(folder.IndexName)
		return []bool{strings.Contains(index, "Plain Prose"), strings.Contains(index, "zqxjkw"), strings.Contains(index, "vbnmlk")}
	}
	expect(t, holds(), "[false true true]")
	check(os.Remove(f.path("removed.jsonl")))
	expect(t, []any{f.files(r, ""), holds()}, "[scrubbed.jsonl kept.jsonl [false false true]]")
	f.write("scrubbed.jsonl", strings.ReplaceAll(f.read("scrubbed.jsonl"), "vbnmlk", "x"))
	expect(t, []any{f.files(r, "verdict:watch"), holds()}, "[scrubbed.jsonl [false false false]]")
}

func TestWhereNoIndexCanBeKeptItIsTemporary(t *testing.T) {
	for name, obstruct := range map[string]func(*fixture){
		"a read-only folder": func(f *fixture) {
			if os.Geteuid() == 0 {
				f.Skip("root can write anywhere")
			}
			check(os.Chmod(f.dir, 0o500))
			f.Cleanup(func() { check(os.Chmod(f.dir, 0o700)) })
		},
		"a folder in its place": func(f *fixture) { check(os.MkdirAll(f.path(folder.IndexName+"/inner"), 0o700)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.saying("s.jsonl", "ana", "kettle")
			obstruct(f)
			before := must(filepath.Glob(f.path("*")))
			expect(t, f.search(f.library().As(admin), "kettle"), "s.jsonl")
			expect(t, must(filepath.Glob(f.path("*"))), fmt.Sprint(before))
		})
	}
}

func TestLibrariesShareAnIndex(t *testing.T) {
	f := newFixture(t)
	for n := range 30 {
		f.saying(fmt.Sprint(n, ".jsonl"), "ana", fmt.Sprint("word", n))
	}
	var libraries [4]*Library
	var opening sync.WaitGroup
	for i := range libraries {
		opening.Go(func() { libraries[i] = f.library() })
	}
	opening.Wait()
	for _, l := range libraries {
		expect(t, f.search(l.As(admin), "word7"), "7.jsonl")
	}
	_, read := f.open(Options{})
	expect(t, read, "0")
	// One sees a file go and come back, and the other does not.
	one, other := libraries[0].As(admin), libraries[1].As(admin)
	check(os.Rename(f.path("7.jsonl"), f.path(".aside")))
	expect(t, f.files(one, "word7"), "")
	check(os.Rename(f.path(".aside"), f.path("7.jsonl")))
	expect(t, []any{f.files(one, "word7"), f.files(other, "word7")}, "[7.jsonl 7.jsonl]")

	// Another version makes its own, which is then left alone.
	check(os.Remove(f.path(folder.IndexName)))
	f.alterIndex(`PRAGMA user_version=2`)
	theirs := must(os.Stat(f.path(folder.IndexName)))
	expect(t, []any{f.files(one, "word7"), os.SameFile(theirs, must(os.Stat(f.path(folder.IndexName))))}, "[7.jsonl true]")
}

func TestWatchNoticesChanges(t *testing.T) {
	f := newFixture(t)
	l := must(Open(f.dir, Options{}))
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { l.Watch(ctx) })
	defer func() {
		stop()
		watching.Wait()
		check(l.Close())
	}()
	await := func(want string) {
		for {
			changed := l.Changed()
			if each(must(l.As(admin).Sessions(ctx, Query{})).Sessions, func(s *Session) any { return []any{s.File, s.StepCount, s.OpenApprovals, s.Live} }) == want {
				return
			}
			<-changed
		}
	}
	s := f.record("team/a/s.jsonl", "ana", target.Description{})
	await("[team/a/s.jsonl 0 0 true]")
	s.Hold("maybe", `{"id":"kettle"}`, approval.Open, "")
	await("[team/a/s.jsonl 1 1 true]")
	expect(t, f.search(l.As(admin), "kettle"), "team/a/s.jsonl")
	s.End()
	await("[team/a/s.jsonl 1 0 false]")
	expect(t, must(l.As(admin).Approvals(ctx, Query{})).Approvals[0].Status, "expired")
	check(os.Rename(f.path("team"), f.path("crew")))
	await("[crew/a/s.jsonl 1 0 false]")
	check(os.RemoveAll(f.path("crew")))
	await("")
}

func TestAFolderThatHasGoneIsNotAnEmptyOne(t *testing.T) {
	f := newFixture(t)
	f.saying("s.jsonl", "ana", "kettle")
	l, away := f.library(), filepath.Join(t.TempDir(), "away")
	check(os.Rename(f.dir, away))
	refreshed := l.Refresh(t.Context())
	_, toAdmin := l.As(admin).Summary(t.Context(), Query{})
	_, toOwner := l.As(access.User{Name: "ana", Role: access.Viewer}).Sessions(t.Context(), Query{})
	expect(t, []any{errors.Is(refreshed, os.ErrNotExist), toOwner}, "[true the library cannot be read; an admin can see why]")
	expect(t, toAdmin, fmt.Sprint(refreshed))
	check(os.Rename(away, f.dir))
	expect(t, f.files(l.As(admin), "kettle"), "s.jsonl")
}

func TestAFileThatIsNoRecordingHidesNothing(t *testing.T) {
	f := newFixture(t)
	f.saying("good.jsonl", "ana", "kettle")
	header, rest, _ := strings.Cut(f.read("good.jsonl"), "\n")
	f.write("broken.jsonl", header+"\n{\n"+rest)
	f.write("empty.jsonl", "")
	f.write("notes.txt", "some notes")
	f.write(".hidden", "left out")
	check(os.Symlink(f.dir, f.path("loop")))
	check(os.Symlink("nowhere", f.path("stray")))
	for range 2 { // the second time from the cache
		list := must(f.library().As(admin).Sessions(t.Context(), Query{}))
		expect(t, []any{list.Total, each(list.Unreadable, func(u Unreadable) any { return u.File })}, "[1 broken.jsonl empty.jsonl loop notes.txt stray]")
		if problem := list.Unreadable[0].Error; !strings.HasPrefix(problem, "line 2: ") {
			t.Errorf("the broken file's error is %q", problem)
		}
	}
	f.write("broken.jsonl", header+"\n"+rest)
	expect(t, f.files(f.library().As(admin), "kettle"), "broken.jsonl good.jsonl")
}

func TestEverySessionHasAnIDOfItsOwn(t *testing.T) {
	f := newFixture(t)
	s := f.record("original.jsonl", "ana", target.Description{}).Call("look", `{}`).Say("one")
	f.write("early copy.jsonl", f.read("original.jsonl"))
	s.End()
	for _, name := range []string{"mcpsnoop.jsonl", "rust.jsonl"} {
		capture := string(must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "captures", name))))
		f.write(name, capture)
		f.write("copy #2 of "+name, capture)
	}
	ids := func() map[string]string {
		r, files := f.library().As(admin), map[string]string{}
		for _, row := range must(r.Sessions(t.Context(), Query{})).Sessions {
			files[row.SessionID] = must(r.Session(t.Context(), row.SessionID)).File
			must(steps(t, r, row.SessionID, ""))
		}
		return files
	}
	first := ids()
	expect(t, []any{len(first), first[s.ID]}, "[6 original.jsonl]")
	check(os.Remove(f.path(folder.IndexName)))
	expect(t, ids(), fmt.Sprint(first))
}

func TestFurtherMaskingHoldsForEveryFileAndLeavesTheIndexAlone(t *testing.T) {
	f := newFixture(t)
	f.saying("theirs.jsonl", "ana", "badge B77123")
	f.write("theirs.jsonl", strings.Replace(f.read("theirs.jsonl"), `,"writer":"mcpg"`, "", 1))
	f.saying("ours.jsonl", "ana", "badge B77123")
	expect(t, len(strings.Fields(f.search(f.library().As(admin), "B77123"))), "2")
	stricter, _ := f.open(Options{Redaction: recording.Redaction{Patterns: []string{`B\d{5}`}}})
	expect(t, f.search(stricter.As(admin), "B77123"), "")
	_, read := f.open(Options{})
	expect(t, read, "0")
}
