// Package report words a timeline as one HTML page. The page has no script and
// loads nothing, so it reads the same from a file, a ticket or a mail.
package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/timeline"
	"mcpg/target/base/version"
	"mcpg/target/log/recording"
	"mcpg/web"
)

//go:embed report.css
var style string

// Template is the export.Template of the page.
type Template struct{}

// markup builds HTML. Only its format strings are markup: every argument is escaped.
type markup struct{ strings.Builder }

func (m *markup) add(format string, args ...any) {
	for i, arg := range args {
		args[i] = html.EscapeString(display.Safe(fmt.Sprint(arg)))
	}
	fmt.Fprintf(m, format, args...)
}

// Head words all that comes before the steps.
func (Template) Head(page export.Page) string {
	var m markup
	summary, sheet := page.Summary, strings.ReplaceAll(web.Tokens+style, "\r", "")
	title := strings.TrimPrefix(summary.Agent+" with "+summary.Server, " with ")
	sum := sha256.Sum256([]byte(sheet))
	m.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%v'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%v · MCP timeline</title>
`, base64.StdEncoding.EncodeToString(sum[:]), title)
	m.WriteString("<style>" + sheet + "</style></head>\n")
	m.add(`<body><header><p class="eyebrow">MCP timeline</p><h1>%v</h1><p class="facts">`, title)
	if summary.StartedMs != 0 {
		m.add(`<span>%v</span>`, time.UnixMilli(summary.StartedMs).UTC().Format("2 Jan 2006, 15:04:05 UTC"))
	}
	m.add(`<span>Protocol %v</span>`, cmp.Or(summary.ProtocolVersion, "unknown"))
	if page.Header.ImportedFrom != "" {
		m.add(`<span>Captured by %v</span>`, page.Header.ImportedFrom)
	}
	m.add(`<span class="%v">%v</span></p></header>`, toneIf(summary.Integrity == recording.Edited || summary.Integrity == recording.Incomplete, "warn"), display.Integrity(summary.Integrity))
	m.figures(summary)
	for _, finding := range summary.Findings {
		m.add(`<p class="notice warn"><b>%v</b> <code>%v</code> %v</p>`, finding.Finding, finding.Tool, finding.Why)
	}
	m.add(`<main><div class="bar"><h2>Steps</h2>`)
	if page.Shown < summary.Steps {
		m.add(`<p>%v of %v match the filter. The figures are of the whole session.</p>`, page.Shown, summary.Steps)
	}
	m.add(`<fieldset aria-label="Steps to show"><label><input type="radio" name="show" checked>All</label>` +
		`<label><input type="radio" name="show" id="only-noted">Flagged or blocked</label>` +
		`<label><input type="radio" name="show" id="only-failed">Not ok</label></fieldset></div><div class="steps">` + "\n")
	return m.String()
}

func toneIf(yes bool, tone string) string {
	if yes {
		return tone
	}
	return ""
}

func (m *markup) figures(summary timeline.Summary) {
	const figure = `<div><dt>%v</dt><dd class="%v">%v</dd></div>`
	m.add(`<dl class="figures">`+figure, "Steps", "", summary.Steps)
	m.add(figure, "Flagged", toneIf(summary.Flagged > 0, "warn"), summary.Flagged)
	m.add(figure, "Blocked", toneIf(summary.Blocked > 0, "bad"), summary.Blocked)
	m.add(figure, "Errors", toneIf(summary.Errors > 0, "bad"), summary.Errors)
	if summary.StartedMs != 0 {
		m.add(figure, "Duration", "", display.Milliseconds(summary.DurationMs))
	}
	m.add("</dl>\n")
}

// Foot words all that comes after the steps.
func (Template) Foot(page export.Page) string {
	var m markup
	m.add(`<p class="none">No steps to show.</p></div>`)
	// Scope names what every step touched, which a filter may be meant to hold back.
	if scope := page.Summary.Scope; page.Shown == page.Summary.Steps && page.Shown > 0 {
		m.add(`<div class="pair">`)
		m.reaches("Read", scope.Read)
		m.reaches("Changed, or may have", scope.Changed)
		m.add(`</div>`)
	}
	if tools := page.Summary.Tools; len(tools) > 0 {
		m.add(`<section><h2>Tools</h2><table><thead><tr><th>Tool<th>Calls<th>Errors<th>p50<th>p95<th>Size</thead><tbody>`)
		for _, tool := range tools {
			m.add(`<tr><td><code>%v</code><td>%v<td class="%v">%v<td>%v<td>%v<td>%v`, tool.Tool, tool.Calls, toneIf(tool.Errors > 0, "bad"), tool.Errors,
				display.KnownMilliseconds(tool.P50Ms), display.KnownMilliseconds(tool.P95Ms), display.Size(tool.Bytes))
		}
		m.add(`</tbody></table></section>`)
	}
	m.add("</main><footer>Exported by mcpg inspector %v. Credentials are masked; arguments and results are included.</footer></body></html>\n", version.Name())
	return m.String()
}

func (m *markup) reaches(title string, reaches []timeline.Reach) {
	m.add(`<section><h2>%v</h2><ul>`, title)
	for _, reach := range reaches {
		m.add(`<li><code>%v</code> ×%v <span>%v</span>`, reach.Name, reach.Calls, strings.Join(reach.Targets, ", "))
	}
	if len(reaches) == 0 {
		m.add(`<li><span>Nothing</span>`)
	}
	m.add(`</ul></section>`)
}
