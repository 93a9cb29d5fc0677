package library

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/reviewtest"
	"mcpg/target"
)

var (
	admin = access.User{Name: "root", Role: access.Admin}
	noon  = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.Local)
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("\n got %v\nwant %s", got, want)
	}
}

// each joins what word makes of each row.
func each[Row any](rows []Row, word func(Row) any) string {
	var words []string
	for _, row := range rows {
		words = append(words, fmt.Sprint(word(row)))
	}
	return strings.Join(words, " ")
}

// fixture is a library under test. Each session in it starts an hour after the last.
type fixture struct {
	*testing.T
	dir      string
	sessions int
	// run and server go into the headers of the next sessions.
	run, server string
}

func newFixture(t *testing.T) *fixture { return &fixture{T: t, dir: t.TempDir()} }

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) write(name, text string) { check(os.WriteFile(f.path(name), []byte(text), 0o600)) }

func (f *fixture) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

// open returns the library, and how many files it had to read.
func (f *fixture) open(options Options) (l *Library, read int) {
	options.OnProgress = func(p Progress) { read = p.Total }
	l = must(Open(f.dir, options))
	f.Cleanup(func() { check(l.Close()) })
	check(l.Refresh(f.Context()))
	return l, read
}

func (f *fixture) library() *Library {
	l, _ := f.open(Options{})
	return l
}

// files lists the sessions that a filter matches after a refresh, the newest first.
func (f *fixture) files(r Reader, filter string) string {
	check(r.library.Refresh(f.Context()))
	return each(must(r.Sessions(f.Context(), Query{Filter: filter})).Sessions, func(s *Session) any { return s.File })
}

func (f *fixture) search(r Reader, prompt string) string {
	return each(must(r.Recollect(f.Context(), prompt, Query{})).RankedSessions, func(s Ranked) any { return s.File })
}

func (f *fixture) record(name, owner string, server target.Description) *reviewtest.Script {
	header := target.NewHeader("shop", server)
	header.Agent = strings.TrimSuffix(filepath.Base(name), ".jsonl")
	header.Owner = owner
	header.RecordedAtMs = noon.Add(time.Duration(f.sessions) * time.Hour).UnixMilli()
	header.Run = f.run
	header.Server = f.server
	f.sessions++
	return reviewtest.Record(f, f.path(name), header)
}

// saying writes a whole session whose one step returns some words.
func (f *fixture) saying(name, owner, words string) string {
	return f.record(name, owner, target.Description{Command: "shop"}).Call("look", `{}`).Say(words).End()
}
