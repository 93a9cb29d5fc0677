package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/service"
	"mcpg/target/log/recording"
)

const fastestPlay = 16

// timelineScreen steps and plays through what an agent did.
type timelineScreen struct {
	*feed[timeline.Row]
	of timelineSource

	overview        service.Overview
	overviewFor     feedVersion
	loadingOverview bool
	scope           pager

	playing  bool
	speed    int
	playWait *playWait // the wait that is running
	// backStack is where each link was followed from.
	backStack []place
}

// timelineSource is where a timeline's steps come from: a target, or a run of a library.
type timelineSource struct {
	name      string
	client    service.TimelineClient
	version   func() string
	growing   func() bool
	showFrame func(row timeline.Row, position int)
	// export may be nil.
	export func(service.ExportRequest)
}

// playWait is the pause that playback makes on one step, at one speed.
type playWait struct{ step, speed int }

type place struct {
	step   int
	filter string
}

func newTimelineScreen(w *workspace) *timelineScreen {
	return newTimelineOf(w.app, timelineSource{
		name: "Timeline", client: w.target, version: w.logVersion, export: w.export,
		growing:   func() bool { return w.view.Log.Growing },
		showFrame: func(_ timeline.Row, position int) { w.showFrame(position) },
	})
}

func newTimelineOf(a *app, source timelineSource) *timelineScreen {
	s := &timelineScreen{of: source, speed: 1}
	s.feed = newFeed(a, feedKind[timeline.Row]{
		name: source.name, empty: "No steps yet. Each tool call, resource read and prompt is one.", version: source.version,
		fetch: source.client.Steps, heading: s.columnNames, line: s.stepLine, detail: s.stepDetail,
		identify: func(row timeline.Row) (int, string) {
			return row.Step.Step, fmt.Sprint(row.SessionID, row.Position, row.Outcome, row.Decision, row.Why, row.UsedBy, row.Approval)
		},
	})
	return s
}

func (s *timelineScreen) refresh() {
	if s.fetched == (feedVersion{}) && s.around == 0 {
		s.following = s.of.growing() // a finished session opens at its first step, and a live one at its last
	}
	s.feed.refresh()
	s.refreshOverview()
	s.play()
}

func (s *timelineScreen) refreshOverview() {
	version := feedVersion{epoch: s.epoch, version: s.version()}
	if s.loadingOverview || version == s.overviewFor && !s.overview.Scanning {
		return
	}
	s.overviewFor = version
	s.loadingOverview = true
	s.spawn(func(ctx context.Context) func() {
		overview, _ := s.of.client.Overview(ctx) // the list shows the same error
		return func() {
			s.overview = overview
			s.loadingOverview = false
			s.scope.replace(scopeDocument(overview.Summary, s.of.growing()))
		}
	})
}

// chosen returns the step under the cursor, whose number is 0 if there is none.
func (s *timelineScreen) chosen() timeline.Row {
	row, _ := s.rowAt(s.list.cursor)
	return row
}

func (s *timelineScreen) atEnd() bool { return s.list.cursor >= s.page.Total-1 }

// play starts the wait on the chosen step, unless that is running.
func (s *timelineScreen) play() {
	row := s.chosen()
	next := &playWait{row.Step.Step, s.speed}
	switch {
	case !s.playing:
		s.playWait = nil
	case next.step == 0 || s.around != 0 || s.playWait != nil && *s.playWait == *next:
	case s.atEnd():
		s.playing = false
		s.playWait = nil
		s.following = s.of.growing()
	default:
		s.playWait = next
		s.after(time.Duration(row.WaitMs*float64(time.Millisecond))/time.Duration(s.speed), func() {
			if s.playWait == next {
				s.playWait = nil
				s.move(1)
			}
		})
	}
}

func (s *timelineScreen) togglePlaying() {
	s.playing = !s.playing
	if s.playing && s.atEnd() {
		s.move(-allTheWay)
	}
}

func (s *timelineScreen) scrub(to int) { s.jump(clamp(to, 1, s.overview.Summary.Steps)) }

func (s *timelineScreen) seekMarked(backward bool) {
	seek := service.Seek{Filter: s.filter, From: s.chosen().Step.Step, Backward: backward}
	s.playing = false
	s.spawn(func(ctx context.Context) func() {
		show := s.jump
		mark, err := s.of.client.NextMarked(ctx, seek)
		if err == nil && mark.Step == 0 && seek.Filter != "" {
			// The filter hides all that there are.
			seek.Filter = ""
			show = s.goTo
			mark, err = s.of.client.NextMarked(ctx, seek)
		}
		return func() {
			s.fail(err)
			if mark.Step != 0 {
				show(mark.Step)
			} else if err == nil {
				s.warn("No step is flagged or blocked.")
			}
		}
	})
}

// goTo drops the filter, which may hide the step; going back restores it.
func (s *timelineScreen) goTo(step int) {
	s.backStack = append(s.backStack, place{s.chosen().Step.Step, s.filter})
	s.playing = false
	s.filter = ""
	s.jump(step)
}

func (s *timelineScreen) goBack() {
	last := s.backStack[len(s.backStack)-1]
	s.backStack = s.backStack[:len(s.backStack)-1]
	s.filter = last.filter
	s.jump(last.step)
}

// choose goes to the only step offered, or else asks which.
func (s *timelineScreen) choose(offered []int) {
	if len(offered) == 1 {
		s.goTo(offered[0])
		return
	}
	s.ask(prompt{label: "go to step", hint: numbers(offered), done: func(text string) {
		step, err := strconv.Atoi(strings.TrimSpace(text))
		total := s.overview.Summary.Steps
		switch {
		case text == "" && len(offered) > 0:
			s.goTo(offered[0])
		case err != nil || step < 1 || step > total:
			s.fail(fmt.Errorf("the steps are numbered from 1 to %d", total))
		default:
			s.goTo(step)
		}
	}}, "")
}

func (s *timelineScreen) writeSteps() {
	s.of.export(service.ExportRequest{Steps: true, Filter: s.filter})
}

func (s *timelineScreen) actions() []action {
	row := s.chosen()
	does := "play"
	if s.playing {
		does = "pause"
	}
	has := row.Step.Step != 0
	sources := sourcesOf(row)
	tenth := max(s.overview.Summary.Steps/10, 2)
	marked := has && len(s.overview.Marks) > 0 && (!s.reading || s.text.searchText == "")
	own := []action{
		on("space", does, s.togglePlaying).when(has),
		on("+ =", "faster", func() { s.speed = min(2*s.speed, fastestPlay) }).helpOnlyUnless(s.playing),
		on("-", "slower", func() { s.speed = max(s.speed/2, 1) }).helpOnlyUnless(s.playing),
		on("b backspace", "return", s.goBack).when(len(s.backStack) > 0),
		on("n", "next flag", func() { s.seekMarked(false) }).when(marked),
		on("N", "previous flagged or blocked step", func() { s.seekMarked(true) }).when(marked).helpOnly(),
		on("u", "source", func() { s.choose(sources) }).when(len(sources) > 0),
		on("U", "used by", func() { s.choose(row.UsedBy) }).when(len(row.UsedBy) > 0),
		on("s", "scope", func() { s.overlay = &pager{document: s.scope.document} }).when(has),
		on("f", "follow new steps, or stop", s.toggleFollowing).helpOnly(),
	}
	rest := slices.DeleteFunc(s.feed.actions(), func(a action) bool { return slices.Contains(a.Keys(), "space") })
	return slices.Concat(rest[:1], own, rest[1:], []action{
		on("p", "frames", func() { s.of.showFrame(row, row.Position) }).when(has),
		on("P", "the response's frame", func() { s.of.showFrame(row, row.AnswerPosition) }).when(row.AnswerPosition != 0).helpOnly(),
		on("W", "write steps", s.writeSteps).when(has && s.of.export != nil),
		on(".", "next step, also while reading one", func() { s.move(1) }).when(has).helpOnly(),
		on(",", "previous step", func() { s.move(-1) }).when(has).helpOnly(),
		on(">", "scrub forward", func() { s.scrub(row.Step.Step + tenth) }).when(has).helpOnly(),
		on("<", "scrub back", func() { s.scrub(row.Step.Step - tenth) }).when(has).helpOnly(),
		on(":", "go to a step by its number", func() { s.choose(nil) }).when(has).helpOnly(),
	})
}

func (s *timelineScreen) state() string {
	var mode, flagged, blocked, edited string
	if s.overview.Summary.Integrity == recording.Edited {
		edited = bad.paint("the file was edited")
		if s.overview.Summary.Sessions != nil {
			edited = bad.paint("a file was edited")
		}
	}
	switch {
	case s.playing:
		mode = good.paint(fmt.Sprintf("playing at %d×", s.speed))
	case s.following:
		mode = good.paint("following")
	case s.speed > 1:
		mode = fmt.Sprintf("%d×", s.speed)
	}
	summary := s.overview.Summary
	if summary.Flagged > 0 {
		flagged = notable.paint(fmt.Sprintf("%d flagged", summary.Flagged))
	}
	if summary.Blocked > 0 {
		blocked = bad.paint(fmt.Sprintf("%d blocked", summary.Blocked))
	}
	return joined(" · ", edited, flagged, blocked, mode)
}

func (s *timelineScreen) panes(area rect) []pane {
	panes := s.panesWith(area, s.state())
	if len(panes) == 1 {
		return panes
	}
	s.addScrubber(&panes[0])
	if area.width < wideWindow || s.reading {
		return panes
	}
	detail, scope := panes[1].splitTop(area.height * 3 / 5)
	text := s.text.pane(detail, false)
	text.click = panes[1].click
	return []pane{panes[0], text, s.scope.pane(scope, false)}
}
