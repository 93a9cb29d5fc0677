package library

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/access"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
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

// folder is a library under test. Each session in it starts an hour after the last.
type folder struct {
	*testing.T
	dir      string
	sessions int
	// run and server go into the headers of the next sessions.
	run, server string
}

func newFolder(t *testing.T) *folder { return &folder{T: t, dir: t.TempDir()} }

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) write(name, text string) { check(os.WriteFile(f.path(name), []byte(text), 0o600)) }

func (f *folder) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

// open returns the library, and how many files it had to read.
func (f *folder) open(options Options) (l *Library, read int) {
	options.OnProgress = func(p Progress) { read = p.Total }
	l = must(Open(f.dir, options))
	f.Cleanup(func() { check(l.Close()) })
	check(l.Refresh(f.Context()))
	return l, read
}

func (f *folder) library() *Library {
	l, _ := f.open(Options{})
	return l
}

// files lists the sessions that a filter matches after a refresh, the newest first.
func (f *folder) files(r Reader, filter string) string {
	check(r.library.Refresh(f.Context()))
	return each(must(r.Sessions(f.Context(), Query{Filter: filter})).Sessions, func(s *Session) any { return s.File })
}

func (f *folder) search(r Reader, prompt string) string {
	return each(must(r.Recollect(f.Context(), prompt, Query{})).RankedSessions, func(s Ranked) any { return s.File })
}

// script writes a recording, a frame every 10 ms.
type script struct {
	id     string
	writer *recording.Writer
	now    time.Time
	lastID int
}

// record starts a session with a server that has the tools look (read-only), add (additive), drop (destructive) and poke (unmarked).
func (f *folder) record(name, owner string, server target.Description) *script {
	header := target.NewHeader("shop", server)
	s := &script{id: header.ID, now: noon.Add(time.Duration(f.sessions) * time.Hour)}
	header.Agent, header.Owner, header.RecordedAtMs = strings.TrimSuffix(filepath.Base(name), ".jsonl"), owner, s.now.UnixMilli()
	header.Run = f.run
	header.Server = f.server
	s.writer = recording.NewWriter(must(recording.Create(f.path(name))), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	f.sessions++
	f.Cleanup(func() { _ = s.writer.Close(nil) }) // most are closed already
	s.ask("tools/list", "")
	return s.answer(`{"tools":[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"add","annotations":{"destructiveHint":false}},{"name":"drop","annotations":{"destructiveHint":true}},{"name":"poke"}]}`)
}

// saying writes a whole session whose one step returns some words.
func (f *folder) saying(name, owner, words string) string {
	return f.record(name, owner, target.Description{Command: "shop"}).call("look", `{}`).say(words).end()
}

func (s *script) frame(frame wire.Frame) int64 {
	s.now = s.now.Add(10 * time.Millisecond)
	if frame.Time, frame.Channel = s.now, wire.Stdio; frame.HTTP != nil {
		frame.Channel = wire.HTTPResponse
	}
	defer s.writer.Flush() // some sessions are read while they are open
	return s.writer.Append(frame)
}

func (s *script) number() wire.JSON { return wire.JSON(fmt.Sprint(s.lastID)) }

func (s *script) ask(method string, params wire.JSON) policy.Place {
	s.lastID++
	return policy.Place{Frame: s.frame(wire.Frame{Direction: wire.Sent, Body: string(wire.NewRequest(s.number(), method, params))})}
}

func callOf(tool string, arguments wire.JSON) wire.JSON {
	return wire.EmptyObject.With("name", wire.Quote(tool)).With("arguments", arguments)
}

func (s *script) call(tool string, arguments wire.JSON) *script {
	s.ask("tools/call", callOf(tool, arguments))
	return s
}

func (s *script) answer(result wire.JSON) *script {
	s.frame(wire.Frame{Direction: wire.Received, Body: string(wire.NewResult(s.number(), result))})
	return s
}

func (s *script) say(words string) *script {
	return s.answer(`{"content":[{"type":"text","text":` + wire.Quote(words) + `}]}`)
}

// refuse answers as the proxy does.
func (s *script) refuse() *script {
	s.frame(wire.Frame{Direction: wire.Received, Origin: "proxy", Body: string(wire.NewResult(s.number(), `{"content":[],"isError":true}`))})
	return s
}

func (s *script) judge(action policy.Action, tool string, arguments wire.JSON) policy.Place {
	place := s.ask("tools/call", callOf(tool, arguments))
	s.writer.Note(policy.Decision{Action: action, Rule: "rule", Reason: "because"}.Note(place, s.now.UnixMilli()))
	return place
}

func (s *script) block(tool string, arguments wire.JSON) *script {
	s.judge(policy.Block, tool, arguments)
	return s.refuse()
}

// hold has a call to drop held, and with a status other than Open, decided by chloe after 1.5 s.
func (s *script) hold(id string, arguments wire.JSON, status approval.Status, reason string) *script {
	held := approval.Approval{ID: id, Place: s.judge(policy.Approve, "drop", arguments), Tool: "drop", Rule: "rule", Status: approval.Open, AskedMs: s.now.UnixMilli()}
	if s.writer.Note(held.Note()); status != approval.Open {
		held.Take(approval.Answer{Approve: status == approval.Approved, By: "chloe", Reason: reason, TimeMs: held.AskedMs + 1500})
		s.writer.Note(held.Note())
	}
	s.writer.Flush()
	return s
}

// end finishes the file, and returns the session's id.
func (s *script) end() string {
	check(s.writer.Close(nil))
	return s.id
}
