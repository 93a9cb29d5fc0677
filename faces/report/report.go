// Package report renders a timeline as one HTML page. The page has no script and
// loads nothing, so it reads the same from a file, a ticket or a mail.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/analysis/export"
	"mcpg/target/base/version"
	"mcpg/target/log/recording"
	"mcpg/web"
)

var (
	//go:embed report.css
	styleSheet string
	//go:embed report.html
	pageTemplate string
)

// Render writes a page. It is the Template of export.Options.
func Render(out io.Writer, content export.Page) error {
	parsed, err := template.New("report").Funcs(template.FuncMap{
		"safe":              display.Safe,
		"result":            display.Result,
		"integrity":         display.Integrity,
		"milliseconds":      display.Milliseconds,
		"knownMilliseconds": display.KnownMilliseconds,
		"size":              display.Size,
		"suspectsHeading":   display.SuspectsHeading,
		"toolOn":            display.ToolOn,
		"join":              strings.Join,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.ExecuteTemplate(out, "page", page{content})
}

// page adds to the export what the template cannot work out.
type page struct{ export.Page }

func (page) Version() string { return version.Name() }

// Style is the page's one style sheet, which is part of this program.
func (page) Style() template.CSS {
	return template.CSS(strings.ReplaceAll(web.Tokens+styleSheet, "\r", ""))
}

// StyleHash lets the content security policy allow that sheet and no other.
func (p page) StyleHash() string {
	sum := sha256.Sum256([]byte(p.Style()))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (p page) Title() string {
	if p.Summary.Agent == "" {
		return p.Summary.Server
	}
	return p.Summary.Agent + " with " + p.Summary.Server
}

// Started is empty for a capture without the time of day.
func (p page) Started() string {
	if p.Summary.StartedMs == 0 {
		return ""
	}
	return time.UnixMilli(p.Summary.StartedMs).UTC().Format("2 Jan 2006, 15:04:05 UTC")
}

func (p page) Damaged() bool {
	return p.Summary.Integrity == recording.Edited || p.Summary.Integrity == recording.Incomplete
}

func (p page) Filtered() bool { return len(p.Steps) < p.Summary.Steps }

func (p page) Rows() []row {
	rows := make([]row, len(p.Steps))
	for i, step := range p.Steps {
		rows[i] = row{Step: step, Number: step.Step, session: &p.Summary}
	}
	return rows
}
