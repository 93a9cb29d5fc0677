package tui

import (
	"fmt"
	"strings"
)

const filterHelp = `
Filters, on Wire, Logs, History, Timeline, Sessions, Runs and Approvals
  tool:NAME method:NAME id:N  with * as a wildcard
  outcome:tool_error          or ok, protocol_error, unanswered, cancelled…
  dir:sent slower:200ms       or dir:received
  decision:blocked            or flagged, allowed
  server:a,b run:ID owner:ME  a,b is either value
  agent:NAME                  on Sessions, Runs and Approvals, as are
  verdict:review since:7d     and until:2026-01-31
  -TERM, WORD                 leave out; search the text`

// showHelp lists the keys that apply at this moment.
func (a *app) showHelp() {
	var text strings.Builder
	list := func(actions []action) {
		for _, action := range actions {
			if action.Enabled() && action.Help().Desc != "" {
				fmt.Fprintf(&text, "  %-26s  %s\n", strings.Join(action.Keys(), ", "), action.Help().Desc)
			}
		}
	}
	text.WriteString("Here\n")
	list(a.frontActions())
	a.overlay = &pager{}
	text.WriteString("\nEverywhere\n")
	fmt.Fprintf(&text, "  %-26s  %s\n", "the key in a tab", "go to that screen")
	list(a.globalActions())
	a.overlay.show(document{title: "Keys · " + a.screen().title(), readable: text.String() + filterHelp})
}
