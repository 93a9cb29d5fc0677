package folder

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/reviewtest"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
	"mcpg/target"
)

// What a user can see of a folder is tested in the library package. These tests look inside.

type fixture struct {
	*testing.T
	*Store
	sessions int64
}

func newFixture(t *testing.T) *fixture {
	s, err := Open(t.TempDir(), store.Options{})
	f := &fixture{T: t, Store: s}
	f.check(err)
	t.Cleanup(func() { f.check(s.Close()) })
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) record(name string) *reviewtest.Script {
	header := target.NewHeader("shop", target.Description{})
	f.sessions++
	header.RecordedAtMs = f.sessions
	return reviewtest.Record(f, filepath.Join(f.dir, name), header)
}

// listed returns the file, steps and open approvals of each session that a filter matches, the newest first.
func (f *fixture) listed(query string) (rows []string) {
	terms, err := filter.Parse(query, filter.LibraryFields)
	f.check(err)
	entries, _, err := f.Entries(f.Context(), store.Selection{User: access.Local(), Filter: terms}, store.Newest, store.Page{})
	f.check(err)
	for _, e := range entries {
		rows = append(rows, fmt.Sprint(e.File, " ", e.Steps, e.Open))
	}
	return rows
}

func (f *fixture) expect(query, want string) {
	f.Helper()
	if got := strings.Join(f.listed(query), ", "); got != want {
		f.Errorf("%q lists %q, want %q", query, got, want)
	}
}

func (f *fixture) refresh() { f.check(f.Refresh(f.Context())) }

func TestALiveFileIsNotReadFromItsStartAgain(t *testing.T) {
	f := newFixture(t)
	s := f.record("live")
	f.refresh()
	first := f.files["live"].liveWords
	s.Call("look", `{}`).Say("kettle").Hold("one", `{}`, approval.Open, "")
	f.refresh()
	f.expect("kettle", "live 2 1")
	if f.files["live"].liveWords != first {
		t.Error("the file was read from its start")
	}
	s.End()
	f.refresh()
	if open := f.followed.names(); len(open) > 0 {
		t.Errorf("%v is still open", open)
	}
}

func TestWordsSurviveMergesAndReplacement(t *testing.T) {
	f := newFixture(t)
	var many strings.Builder
	for n := range 1500 { // several blocks
		fmt.Fprintf(&many, "w%04d ", n)
	}
	const files = mostSmallSegments + 3
	for n := range files {
		f.record(fmt.Sprint(n)).Call("look", `{}`).Say(fmt.Sprint(many.String(), "only", n, "x")).End()
		f.refresh()
	}
	var segments int
	f.check(f.index.db.QueryRow(`SELECT count(*) FROM segments`).Scan(&segments))
	if segments != 3 {
		t.Errorf("there are %d segments, want 3", segments)
	}
	for query, want := range map[string]string{"only3x": "3 1 0", "only18*": "18 1 0", "zzz": "", "w1500": ""} {
		f.expect(query, want)
	}
	for _, word := range []string{"w0000", "w0777", "w1499", "w1*"} {
		if found := len(f.listed(word)); found != files {
			t.Errorf("%d sessions have %s, want %d", found, word, files)
		}
	}
	f.check(f.index.store([]reading{{f.files["3"], search.Parts{"other#0"}}}))
	f.expect("only3x", "")
	f.expect("other", "3 1 0")
}

func TestALargeFileHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	large := f.record("large")
	f.refresh()
	background := &aside{ctx: t.Context(), pending: map[string]chan reading{}, turns: make(chan struct{}, 1)}
	f.setAside(background)
	background.turns <- struct{}{} // no large file is read until this is taken out
	large.Call("look", `{}`).Say(strings.Repeat("kettle ", largeFile/6)).End()
	f.record("small").Hold("maybe", `{}`, approval.Open, "")
	f.refresh()
	f.expect("", "small 1 1, large 0 0")
	<-background.turns
	background.workers.Wait()
	f.refresh()
	f.expect("kettle", "large 1 0")
}

func TestAGlanceSeesWhatWasJustFinished(t *testing.T) {
	f := newFixture(t)
	live := f.record("live")
	f.refresh()
	glance := func(listing time.Duration, want string) {
		t.Helper()
		f.listingTime.Store(int64(listing))
		f.Glance(t.Context())
		f.expect("", want)
	}
	live.Call("look", `{}`).Say("kettle")
	f.record("new").Call("look", `{}`).Say("kettle").End()
	glance(time.Second, "live 0 0")
	glance(0, "new 1 0, live 0 0")
	live.End()
	glance(0, "new 1 0, live 1 0")
}
