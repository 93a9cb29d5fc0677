package notify

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
)

// mostCalls is how many of the latest held calls, and of the latest blocked ones, are looked at.
const mostCalls = 5000

// call is something to tell of.
type call struct {
	key, text string
	at        time.Time
	// lastSeen is the latest time that the call names.
	lastSeen time.Time
	waiting  bool
}

// list returns the calls in the window: those that wait, and then the others, the oldest first.
// A call that was held and then denied is one call.
func (n *Notifier) list(ctx context.Context) ([]call, error) {
	reader := n.Library.As(access.Local())
	open, err := reader.OpenApprovals(ctx)
	if err != nil {
		return nil, err
	}
	// Alerts come first, so that each denied call among them is on the board too.
	alerts, err := reader.Alerts(ctx, library.Query{Filter: "decision:blocked " + windowFilter, Limit: mostCalls})
	if err != nil {
		return nil, err
	}
	board, err := reader.Approvals(ctx, library.Query{Filter: windowFilter, Limit: mostCalls})
	if err != nil {
		return nil, err
	}
	var calls []call
	for _, held := range slices.Concat(open, board.Approvals) {
		calls = append(calls, n.held(held))
	}
	for _, alert := range alerts.Alerts {
		if alert.Enforced {
			calls = append(calls, n.blocked(alert))
		}
	}
	seen := map[string]bool{}
	calls = slices.DeleteFunc(calls, func(c call) bool {
		repeated := seen[c.key]
		seen[c.key] = true
		return repeated
	})
	slices.SortStableFunc(calls, func(a, b call) int {
		switch {
		case a.waiting == b.waiting:
			return a.at.Compare(b.at)
		case a.waiting:
			return -1
		}
		return 1
	})
	return calls, nil
}

func keyOf(origin library.Origin, step int) string {
	return fmt.Sprintf("notify/%s/%d", origin.SessionID, step)
}

func (n *Notifier) held(held library.Approval) call {
	c := call{key: keyOf(held.Origin, held.Step), at: held.AskedAt.Time(), lastSeen: held.ExpiresAt.Time(), waiting: held.Status == approval.Open}
	subject := describe(held.Origin, held.Tool)
	switch {
	case c.waiting:
		link := n.link("approvals", "Approve or deny it")
		c.text = fmt.Sprintf("Held for approval: %s, under the rule %s (id %s). %s", subject, code(held.Rule), code(held.ID), link)
	case held.Unknown:
		c.text = fmt.Sprintf("Held when its recorder was last heard from: %s, under the rule %s. %s", subject, code(held.Rule), n.stepLink(held.Origin, held.Step))
	default:
		c.text = fmt.Sprintf("Held, and no longer waiting: %s, under the rule %s. %s", subject, code(held.Rule), n.stepLink(held.Origin, held.Step))
	}
	return c
}

func (n *Notifier) blocked(alert library.Alert) call {
	name := alert.Tool
	if alert.Method != "tools/call" {
		name = alert.Method // for a resource, Tool is its URI, which is payload
	}
	text := fmt.Sprintf("Blocked: %s. %s", describe(alert.Origin, name), n.stepLink(alert.Origin, alert.Step))
	return call{key: keyOf(alert.Origin, alert.Step), text: text, at: alert.At.Time(), lastSeen: alert.At.Time()}
}

func describe(origin library.Origin, tool string) string {
	return fmt.Sprintf("a call to %s on %s, by the agent %s of %s", code(tool), code(origin.ServerName), code(origin.Agent), code(origin.Owner))
}

func (n *Notifier) stepLink(origin library.Origin, step int) string {
	return n.link(fmt.Sprintf("sessions/%s/timeline/%d", url.PathEscape(origin.SessionID), step), "See the step")
}

func (n *Notifier) link(path, label string) string {
	return "<" + strings.TrimSuffix(n.Page, "/") + "/#/library/" + path + "|" + label + ">"
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "://", ":\u200b//")

// code shows a name that an agent or a server chose, so that it cannot become a mention, a link or another line.
func code(name string) string {
	const longest = 80
	letters := []rune(cmp.Or(name, "unknown"))
	if len(letters) > longest {
		letters = append(letters[:longest], '…')
	}
	for i, letter := range letters {
		if !unicode.IsPrint(letter) {
			letters[i] = ' '
		}
	}
	return "`" + slackEscapes.Replace(string(letters)) + "`"
}
