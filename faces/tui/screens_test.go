package tui

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
)

var scenes = []struct {
	name, keys string
	large      bool
	target     string // depot, if empty
}{
	{name: "tools"},
	{name: "result", keys: "enter 9007199254740993 enter"},
	{name: "result-large", keys: "enter 9007199254740993 enter r", large: true},
	{name: "form", keys: "j enter down Oslo down ^n down space down down enter tea"},
	{name: "form-problem", keys: "enter 1x enter"},
	{name: "hostile-text", keys: "G enter space"},
	{name: "resources", keys: "tab enter"},
	{name: "prompts", keys: "4 enter Ana enter"},
	{name: "logs", keys: "5"},
	{name: "history", keys: "6"},
	{name: "history-masked", keys: "6 k e"},
	{name: "wire", keys: "8"},
	{name: "wire-filtered", keys: "8 / slower:200ms enter enter"},
	{name: "wire-large", keys: "8 g", large: true},
	{name: "targets", keys: "1"},
	{name: "help", keys: "8 ?"},
	{name: "timeline", keys: "9 n", target: cleaner},
	{name: "timeline-step", keys: "9 G enter", target: refunds},
	{name: "timeline-scope", keys: "9 s"},
	{name: "timeline-large", keys: "9 G", large: true, target: cleaner},
	{name: "diagnose", keys: "0 enter"},
	{name: "diagnose-large", keys: "0 enter", large: true},
}

func TestGoldenScreens(t *testing.T) {
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			bothWays(t, []string{cmp.Or(scene.target, depot)}, func(d *driver) {
				if scene.large {
					d.resize(200, 60)
				}
				d.press(scene.keys)
				d.golden(scene.name)
			})
		})
	}
}

func (d *driver) fitsAnySize() {
	d.t.Helper()
	d.until("the jobs end", func() bool { return d.app.busy == 0 })
	d.app.warn(strings.Repeat("a long notice ", 40))
	for _, size := range [][2]int{{40, 10}, {41, 13}, {40, 16}, {79, 23}, {133, 11}, {180, 10}, {300, 90}} {
		d.resize(size[0], size[1])
		lines := strings.Split(d.screen(), "\n")
		top := lines[tabsRow+len(d.app.tabBar())]
		if len(lines)-1 != size[1] || !strings.HasSuffix(top, "╮") || widthOf(top) != size[0] {
			d.t.Errorf("it does not fill %v:\n%s", size, d.screen())
		}
	}
	d.resize(39, 9)
	d.see("too small")
}

func TestEveryScreenFitsAnySize(t *testing.T) {
	for _, scene := range scenes {
		d := driveLocal(t, newHub(t, cmp.Or(scene.target, depot)), nil)
		d.press(scene.keys)
		d.fitsAnySize()
	}
}

func TestTabBarHoldsEveryScreenIn80Columns(t *testing.T) {
	d := driveLocal(t, newHub(t, depot), frozenLibrary(t))
	for _, height := range []int{12, 24} {
		d.resize(80, height)
		for range 13 {
			d.press("tab")
			bar := ansi.Strip(strings.Join(d.app.tabBar(), ""))
			if len(strings.Fields(bar)) != 13 || !strings.Contains(bar, d.app.screen().title()) {
				t.Errorf("the bar is %q", bar)
			}
		}
	}
	d.feed(tea.MouseClickMsg{X: 14, Y: tabsRow + 1, Button: tea.MouseLeft})
	d.see("─ Diagnose ─")
}

func TestAddedTargetsTakeTheSharedFlagsUnderTheirOwn(t *testing.T) {
	hub := newHub(t)
	hub.Shared = func(spec target.Spec, _ bool) (target.Spec, error) {
		spec.Name, spec.ProtocolVersion = "shared", "2025-06-18"
		return spec, nil
	}
	d := driveLocal(t, hub, nil)
	d.press("a demo tab own enter")
	d.see("own  ● ready  demo-shop 1.0.0 · 2025-06-18")
}

func TestProgressAndCancel(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("/ count_stock enter enter 600 enter")
		d.see("◌ running", "1 running")
		d.press("8")
		d.see("unanswered")
		d.press("2 x")
		d.see("Cancelled.")
		d.lacks("1 running")
	})
	got := strings.Join(progressLines(session.Progress{Progress: 1, Total: 4, Message: "shelf"}, 15), "|")
	if !strings.Contains(got, "██\x1b") || !strings.Contains(got, " 1 of 4|shelf") {
		t.Errorf("progress is drawn as %q", got)
	}
}

func TestAQuestionInterruptsItsCallAndReturnsToIt(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("/ refund enter enter ord_7f3a91c2 enter")
		d.see("Refund 189.50")
		d.press("esc d")
		d.see("was not confirmed")
		d.press(".")
		d.see("Refund 189.50")
		d.press("space enter")
		d.see(`"status": "refunded"`)
	})
}

func TestArgumentsThatBreakTheSchemaAreSentOnlyWhenInsistedOn(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("/ search_products enter enter enter")
		d.see("send it anyway")
		if d.app.current.calls != 0 {
			d.t.Fatal("it was sent at once")
		}
		d.press("enter")
		d.see("✗")
	})
}

func TestHistoryLoadsBackIntoItsForm(t *testing.T) {
	bothWays(t, []string{depot}, func(d *driver) {
		d.press("6 e enter")
		d.see("id*      9007199254740993", "✓ ok")
		d.press("c")
		d.see(`'{"id":9007199254740993}'`)
		d.press("6 g e enter")
		d.see("Tuesday")
	})
}

func TestTargetsAreAddedSwitchedAndRemoved(t *testing.T) {
	bothWays(t, nil, func(d *driver) {
		d.see("No targets yet")
		d.press("a nonsense enter")
		d.see("is not a target", "target*           nonsense")
		d.press("^u demo down a/b enter")
		d.see("a/b  ● ready", "search_products")
		d.press("1 a " + depot + " enter")
		d.see("track")
		d.press("1 k c")
		d.see("○ idle")
		d.press("enter")
		d.see("a/b  ● ready", "search_products")
		d.press("1 D n")
		d.see("1 of 2")
		d.press("D y")
		d.lacks("a/b")
	})
}

func TestSubscriptionsShowUnderLogs(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("3 s 5")
		d.see("1 subscription")
		d.press("u")
		d.lacks("1 subscription")
	})
}

func TestWWritesARecordingThatReplays(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.t.Chdir(d.t.TempDir())
		d.resize(200, 60)
		const secret = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
		d.press("/ search_products enter enter " + secret + " enter")
		d.see("✓ ok")
		d.press("w")
		const name = "mcpg-inspector-target-1-20260921-141320.jsonl"
		d.see("frames to " + name + ": 1 credential")
		if strings.Contains(string(must(os.ReadFile(name))(d.t)), secret) {
			d.t.Error("the file holds the credential")
		}
		replay := driveLocal(d.t, newHub(d.t, "recording:"+name), nil)
		replay.press("/ search_products enter enter " + secret + " enter")
		replay.see(`{"products": []}`)
	})
}

func TestWireFollowsPausesAndKeepsItsRowUnderAFilter(t *testing.T) {
	hub := newHub(t, "demo")
	d := driveLocal(t, hub, nil)
	call := func(times int) {
		for i := range times {
			must(hub.Targets()[0].Run(t.Context(), "", "tools.call", wire.JSON(fmt.Sprintf(`{"name":"search_products","arguments":{"query":"q%d"}}`, i))))(t)
		}
	}
	d.press("8")
	d.see("← subscriptions/acknowledged", "← tools/list") // both are asked for in the background
	hub.Targets()[0].Flush()
	before := hub.Views()[0].Log.Frames
	call(200)
	last := before + 400
	d.see(fmt.Sprintf("%d of %d", last, last))
	d.press("space")
	call(1)
	d.see("paused", fmt.Sprintf("%d of %d", last, last+2))
	d.press("p")
	d.see(fmt.Sprintf("#%d sent", last-1))
	d.press("/ dir:sent space tool:search* enter")
	d.see("200 of 201", fmt.Sprintf("#%d sent", last-1))
	d.press("g J")
	d.see(`{"query": "q0"}`)
	d.feed(tea.MouseWheelMsg{X: 5, Y: 5, Button: tea.MouseWheelDown})
	d.see("4 of 201")
	d.feed(tea.MouseClickMsg{X: 5, Y: d.app.drawn[0].y + 3, Button: tea.MouseLeft})
	d.see("2 of 201")
	d.press("/ ^u outcome:fine enter")
	d.see("in the filter, outcome:fine")
	d.press("esc G")
	d.see("/dir:sent tool:search* · following", "201 of 201")
}

func TestALargeResultIsPreviewedSearchedAndSavedWhole(t *testing.T) {
	d := driveLocal(t, newHub(t), nil)
	text := strings.Repeat("line\n", 1000) + "the Needle\n" + strings.Repeat("line\n", 100_000)
	d.app.overlay = &pager{document: document{readable: text}}
	d.screen()
	d.press("/ needle enter")
	d.see("the Needle")
	d.press("G")
	d.see("The start of 505.0 kB")
	path := filepath.Join(t.TempDir(), "all.txt")
	d.press("S ^u " + path + " enter")
	if string(must(os.ReadFile(path))(t)) != text {
		t.Error("the file is not the whole text")
	}
	d.resize(300, 24)
	d.press("S ^u " + path + " enter")
	d.see("exists already")
}

func TestAnEditedRecordingIsLabelledOnEveryScreen(t *testing.T) {
	original := string(must(os.ReadFile(strings.TrimPrefix(cleaner, "recording:")))(t))
	file := filepath.Join(t.TempDir(), "changed.jsonl")
	succeed(t, os.WriteFile(file, []byte(strings.Replace(original, "ships today", "ships never", 1)), 0o600))
	bothWays(t, []string{"recording:" + file}, func(d *driver) { d.see("▷ edited replay") })
}
