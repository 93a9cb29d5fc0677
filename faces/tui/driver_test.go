package tui

import (
	"context"
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"mcpg/faces/api"
	"mcpg/faces/client"
	"mcpg/session"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

const (
	depot   = "recording:testdata/depot.jsonl"
	cleaner = "recording:testdata/library/backlog-cleaner.jsonl"
	refunds = "recording:testdata/library/refund-desk.jsonl"
	// giveUp only bounds a test that has already failed.
	giveUp = time.Minute
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHub(t *testing.T, targets ...string) *service.Hub {
	hub := service.NewHub(session.Options{LogLevel: "debug"})
	t.Cleanup(func() { succeed(t, hub.Close()) })
	for _, text := range targets {
		added := must(hub.Add(t.Context(), must(target.Parse(text))(t)))(t)
		succeed(t, added.Connect(t.Context()))
		if strings.HasPrefix(text, "recording:") {
			succeed(t, added.Log().Index(t.Context()))
		}
	}
	return hub
}

// bothWays runs a test on a hub in this process, and on one behind the API.
func bothWays(t *testing.T, targets []string, test func(*driver)) {
	eachBackend(t, func(t *testing.T) (*service.Hub, *library.Library) { return newHub(t, targets...), nil }, test)
}

func eachBackend(t *testing.T, open func(*testing.T) (*service.Hub, *library.Library), test func(*driver)) {
	t.Run("local", func(t *testing.T) {
		hub, lib := open(t)
		test(driveLocal(t, hub, lib))
	})
	t.Run("attached", func(t *testing.T) {
		hub, lib := open(t)
		test(attachTo(t, api.Options{Hub: hub, Library: lib, Token: "t"}, "t"))
	})
}

func attachTo(t *testing.T, options api.Options, token string) *driver {
	server := httptest.NewServer(api.New(t.Context(), options))
	t.Cleanup(server.Close)
	return driveServe(t, server.URL+"/?token="+token)
}

func driveServe(t *testing.T, address string) *driver {
	serve := must(client.Attach(t.Context(), address))(t)
	return drive(t, serve, serve.Library())
}

func driveLocal(t *testing.T, hub *service.Hub, lib *library.Library) *driver {
	if lib == nil {
		return drive(t, service.Local(hub), nil)
	}
	return drive(t, service.Local(hub), library.Local(lib))
}

// instantService makes every call take no time, so that screens can be compared.
type instantService struct{ service.Client }

type instantTarget struct{ service.TargetClient }

func (s instantService) Target(id string) (service.TargetClient, error) {
	found, err := s.Client.Target(id)
	return instantTarget{found}, err
}

func (t instantTarget) Await(ctx context.Context, id string) (service.Outcome, error) {
	outcome, err := t.TargetClient.Await(ctx, id)
	outcome.DurationMs = new(0.0)
	return outcome, err
}

// driver stands in for Bubble Tea's event loop.
type driver struct {
	t     *testing.T
	app   *app
	inbox chan tea.Msg
}

func drive(t *testing.T, targets service.Client, reviewed library.Client) *driver {
	d := &driver{t: t, app: newApp(t.Context(), instantService{targets}, reviewed), inbox: make(chan tea.Msg)}
	d.app.now = func() time.Time { return time.Unix(1790000000, 0) }
	d.app.send = func(msg tea.Msg) {
		select {
		case d.inbox <- msg:
		case <-t.Context().Done():
		}
	}
	t.Cleanup(d.app.close)
	d.app.Init()
	d.feed(changed{})
	if r := d.app.review; r != nil {
		d.until("the library", func() bool { return r.snapshot.Ready })
	}
	d.settle()
	return d
}

func (d *driver) feed(msg tea.Msg) {
	d.app.Update(msg)
	d.app.View()
}

// screen returns the text on screen, having checked that it fits and holds no escapes but for style.
func (d *driver) screen() string {
	d.t.Helper()
	lines := d.app.draw()
	if len(lines) > max(d.app.height, minHeight) {
		d.t.Fatalf("%d lines in a window of %d", len(lines), d.app.height)
	}
	for i, line := range lines {
		if widthOf(line) > d.app.width {
			d.t.Fatalf("line %d is wider than %d: %q", i, d.app.width, line)
		}
		for _, styled := range strings.Split(line, "\x1b")[1:] {
			if !strings.HasPrefix(styled, "[") || !strings.HasPrefix(strings.TrimLeft(styled[1:], "0123456789;"), "m") {
				d.t.Fatalf("line %d has an escape that is not a style: %q", i, line)
			}
		}
		if strings.ContainsFunc(strings.ReplaceAll(line, "\x1b", ""), unicode.IsControl) {
			d.t.Fatalf("line %d has a control character: %q", i, line)
		}
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (d *driver) until(what string, done func() bool) {
	d.t.Helper()
	for deadline := time.After(giveUp); !done(); {
		select {
		case msg := <-d.inbox:
			d.feed(msg)
		case <-deadline:
			d.t.Fatalf("never saw %s:\n%s", what, d.screen())
		}
	}
}

// settle waits for every job but calls, which may be waiting for the test.
func (d *driver) settle() {
	d.t.Helper()
	d.until("the jobs end", func() bool { return d.app.busy <= d.app.current.calls+d.app.current.followed })
}

func (d *driver) see(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		d.until(text, func() bool { return strings.Contains(d.screen(), text) })
	}
}

func (d *driver) lacks(text string) {
	d.t.Helper()
	d.until("the last of "+text, func() bool { return !strings.Contains(d.screen(), text) })
}

func keyPresses(word string) (presses []tea.Msg) {
	named := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown,
		"left": tea.KeyLeft, "right": tea.KeyRight, "backspace": tea.KeyBackspace,
	}
	switch {
	case word == "space":
		word = " "
	case named[word] != 0:
		return []tea.Msg{tea.KeyPressMsg{Code: named[word]}}
	case len(word) == 2 && word[0] == '^':
		return []tea.Msg{tea.KeyPressMsg{Code: rune(word[1]), Mod: tea.ModCtrl}}
	}
	for _, r := range word {
		presses = append(presses, tea.KeyPressMsg{Code: r, Text: string(r)})
	}
	return presses
}

// press takes words: a key's name, ^x for a control key, or else text to type.
func (d *driver) press(words string) {
	d.t.Helper()
	for word := range strings.FieldsSeq(words) {
		for _, msg := range keyPresses(word) {
			d.feed(msg)
			d.settle()
		}
	}
}

func (d *driver) resize(width, height int) {
	d.feed(tea.WindowSizeMsg{Width: width, Height: height})
	d.settle()
}

func (d *driver) golden(name string) {
	d.t.Helper()
	d.until("the jobs end", func() bool {
		view := d.app.current.view
		return d.app.busy == 0 && len(view.Running) == 0 && view.Session.State != session.Connecting && (view.ID == "" || view.Log.Indexed == 1)
	})
	path := filepath.Join("testdata", name+".golden")
	got := d.screen()
	if *update {
		succeed(d.t, os.WriteFile(path, []byte(got), 0o644))
	}
	if want := string(must(os.ReadFile(path))(d.t)); got != want {
		d.t.Errorf("%s differs (-update rewrites it). Got:\n%sWant:\n%s", path, got, want)
	}
}
