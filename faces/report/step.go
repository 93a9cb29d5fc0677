package report

import (
	"fmt"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
	"mcpg/target/wire"
)

// Step words a step as a row that opens.
func (Template) Step(page export.Page, step *timeline.Step) string {
	var m markup
	noted, failed := step.Decision != policy.Allowed, step.Outcome != "ok"
	tone, outcomeTone := toneIf(noted, "warn"), "good"
	if step.Decision == policy.Blocked {
		tone = "bad"
	}
	if failed {
		outcomeTone = "bad"
	}
	m.add(`<details id="step-%v" class="step %v %v"><summary><span class="number">%v</span><span class="time">`,
		step.Step, toneIf(noted, "noted"), toneIf(failed, "failed"), step.Step)
	if step.TimeMs != 0 {
		m.add(`%v`, step.Time().UTC().Format(time.TimeOnly))
	}
	m.add(`</span><span class="what">`)
	if step.Method != "tools/call" {
		m.add(`<span class="method">%v</span> `, step.Method)
	}
	m.add(`<b>%v</b>`, step.Tool)
	hasArguments := step.Method != "resources/read" && step.Arguments != wire.EmptyObject
	if hasArguments {
		m.add(` %v`, wire.Clip(string(step.Arguments.Compact()), 160))
	}
	m.add(`</span><span class="badges">`)
	if noted && step.Decision != step.Outcome {
		m.add(`<span class="badge %v">%v</span>`, tone, step.Decision)
	}
	m.add(`<span class="badge %v">%v</span></span>`, outcomeTone, strings.ReplaceAll(step.Outcome, "_", " "))
	m.waterfall(page.Summary, step, toneIf(failed, "bad"))
	m.add(`<span class="took">%v</span></summary><div class="body">`, display.KnownMilliseconds(step.DurationMs))

	for i, reason := range step.Reasons {
		m.add(`<p class="notice %v"><b>%v</b> %v</p>`, tone, reason, step.Why[i])
	}
	for _, use := range step.Uses {
		m.add(`<p class="use"><code>%v</code> came from <a href="#step-%v">step %v</a>, <code>%v</code></p>`, use.To, use.Step, use.Step, use.From)
	}
	m.add(`<div class="pair">`)
	if hasArguments {
		m.payload("Arguments", step.Arguments.Indent())
	}
	if step.Error != "" {
		m.payload("Error", step.Error.Indent())
	} else if step.Result != "" {
		m.add(`<section><h3>Result</h3><pre>%v</pre><details><summary>JSON</summary><pre>%v</pre></details></section>`,
			display.Result(step.Method, step.Result), step.Result.Indent())
	}
	for _, question := range step.Questions {
		m.payload("The server asked: "+question.Method, question.Params.Indent())
		if question.Answer != "" {
			m.payload("The client answered", question.Answer.Indent())
		}
	}
	m.add("</div></div></details>\n")
	return m.String()
}

func (m *markup) payload(title, text string) {
	m.add(`<section><h3>%v</h3><pre>%v</pre></section>`, title, text)
}

// waterfall draws a step's place in the session. It is SVG, as the page's policy allows no inline style.
func (m *markup) waterfall(summary timeline.Summary, step *timeline.Step, tone string) {
	m.add(`<svg class="%v" aria-hidden="true">`, tone)
	if total := summary.DurationMs; total > 0 && step.TimeMs != 0 {
		const thinnest = 2
		width := min(100, max(thinnest, step.Duration().Seconds()*1000/total*100))
		start := max(0, min(100-width, float64(step.TimeMs-summary.StartedMs)/total*100))
		m.add(`<rect x="%v%%" width="%v%%" height="100%%" rx="2"/>`, fmt.Sprintf("%.1f", start), fmt.Sprintf("%.1f", width))
	}
	m.add(`</svg>`)
}
