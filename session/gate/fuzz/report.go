package fuzz

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpg/session/analysis/export"
	"mcpg/session/service"
	"mcpg/session/yamlfile"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// longestDetail bounds the text of a finding, which may repeat a long argument.
const longestDetail = 2000

// Report is what a run found.
type Report struct {
	OK   bool   `json:"ok"`
	Seed uint64 `json:"seed"`
	// Calls leaves out the ShrinkCalls, which were made to confirm and shrink findings.
	Calls       int `json:"calls"`
	ShrinkCalls int `json:"shrink_calls"`
	Restarts    int `json:"restarts"`
	// Skipped has the tools that are not read-only, and NotReached those left when the server was lost for good.
	Skipped    []string      `json:"skipped"`
	NotReached []string      `json:"not_reached,omitempty"`
	Findings   []Finding     `json:"findings"`
	Tools      []ToolSummary `json:"tools"`
	Warnings   []string      `json:"warnings,omitempty"`
}

// ToolSummary counts one tool's calls.
type ToolSummary struct {
	Tool  string `json:"tool"`
	Calls int    `json:"calls"`
	// Sound counts those whose arguments fit the schema.
	Sound int `json:"sound"`
	// Each call is one of these four. Unfinished ones got no verdict: they were cancelled while they
	// reported progress, wanted other answers to their questions, were too large, or were turned away by HTTP.
	OK         int `json:"ok"`
	Refused    int `json:"refused"`
	Failed     int `json:"failed"`
	Unfinished int `json:"unfinished"`
	Findings   int `json:"findings"`
}

func (s *ToolSummary) count(end ending, sound bool) {
	s.Calls++
	if sound {
		s.Sound++
	}
	switch {
	case end.kind != "":
		s.Failed++
	case end.status == service.StatusOK:
		s.OK++
	case end.status == service.StatusToolError || end.status == service.StatusProtocolError:
		s.Refused++
	default:
		s.Unfinished++
	}
}

func (s ToolSummary) wasReached() bool { return s.Calls > s.Unfinished }

// Finding is one way in which a tool breaks, with the simplest arguments that were found to bring it.
type Finding struct {
	Tool      string    `json:"tool"`
	Kind      Kind      `json:"kind"`
	Arguments wire.JSON `json:"arguments"`
	// Before has the arguments of the calls of the same tool that must come first.
	Before []wire.JSON `json:"before,omitempty"`
	Sound  bool        `json:"sound"`
	Detail string      `json:"detail"`
	// Count is how many calls failed in this way.
	Count int `json:"count"`
	// Recurred says that it came again on a fresh server. If not, nothing was shrunk.
	Recurred bool   `json:"recurred"`
	File     string `json:"file,omitempty"`
}

// makeDir finds a bad path before the run, and not after it.
func (f *fuzzer) makeDir() error {
	if f.options.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(f.options.Dir, 0o755); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w", f.options.Dir, fault.Cause(err))
	}
	return nil
}

// finding reports a problem, and writes its scenario if the options ask for that.
func (t *toolRun) finding(p *problem) (Finding, error) {
	detail := t.caller.client.Redact(wire.Quote(p.detail)).Str()
	finding := Finding{
		Tool: t.summary.Tool, Kind: p.kind, Arguments: p.arguments, Before: p.before, Sound: t.root.isSound(p.arguments),
		Detail: wire.Clip(detail, longestDetail), Count: p.count, Recurred: p.recurred,
	}
	if t.options.Dir == "" {
		return finding, nil
	}
	headline, _, _ := strings.Cut(finding.Detail, "\n")
	headline = strings.TrimSuffix(headline, "; the end of its stderr:")
	comment := fmt.Sprintf("Found by mcpg inspector fuzz --seed %d: %s", t.options.Seed, wire.Quote(wire.Clip(headline, 200)))
	if !p.recurred {
		comment += "\nIt did not come again, so this test may pass though the fault is there."
	}
	path := filepath.Join(t.options.Dir, fileName(finding))
	err := textfile.Write(path, func(out io.Writer) error { return yamlfile.Write(out, comment, t.scenario(p, finding.Sound)) })
	if err == nil {
		finding.File = path
	}
	return finding, err
}

// fileName is safe in any folder, and the same whenever the same thing is found.
func fileName(finding Finding) string {
	const longestName = 60
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, finding.Tool)
	sum := sha256.Sum256([]byte(wire.Quote(finding.Tool) + wire.Array(finding.Before) + finding.Arguments))
	return fmt.Sprintf("%s-%s-%x.yaml", name[:min(len(name), longestName)], finding.Kind, sum[:4])
}

// scenario returns a test that fails for as long as the problem is there, and passes on a result or a refusal.
func (t *toolRun) scenario(p *problem, sound bool) wire.JSON {
	const anyAnswer = `["ok","tool_error","protocol_error"]`
	var steps []wire.JSON
	for _, arguments := range p.before {
		steps = append(steps, t.step(arguments, t.asks).With("outcome", anyAnswer).With("check", `"none"`))
	}
	last := t.step(p.arguments, t.asks).With("outcome", anyAnswer)
	if sound {
		last = last.With("outcome", `["ok","refused"]`)
	}
	switch p.kind {
	case Malformed:
		last = last.With("check", `"messages"`)
	case Hang:
		limit := t.caller.client.Timeout()
		if t.options.Session.MaxTime > 0 {
			limit = min(limit, t.options.Session.MaxTime)
		}
		last = last.With("within", wire.Quote(limit.String()))
	}
	test := wire.EmptyObject.With("name", wire.Quote(t.summary.Tool+" "+testNames[p.kind])).With("steps", wire.Array(append(steps, last)))
	file := wire.JSON(`{"version":1}`).With("target", t.scenarioTarget()).With("roots", t.scenarioRoots())
	return file.With("tests", wire.Array([]wire.JSON{test}))
}

var testNames = map[Kind]string{
	Crash: "does not crash", Hang: "does not hang", Malformed: "sends well-formed messages",
	OutputSchema: "keeps to its outputSchema", InternalError: "has no internal error",
}

func (t *toolRun) step(arguments wire.JSON, withAnswers bool) wire.JSON {
	step := wire.EmptyObject.With("call", wire.Quote(t.summary.Tool)).With("arguments", arguments).With("as_written", "true")
	if withAnswers {
		answers := t.caller.answers
		step = step.With("answers", wire.EmptyObject.With("elicit", answers.Elicit[0]).With("sampling", answers.Sampling[0]))
	}
	return export.ScenarioLiteral(step)
}

// scenarioTarget has a command start in the folder that it started in now, as seen from the scenario's.
func (f *fuzzer) scenarioTarget() wire.JSON {
	description := f.caller.client.Description()
	if description.Command == "" {
		return export.ScenarioTarget(wire.Marshal(description))
	}
	from, fromErr := filepath.Abs(f.options.Dir)
	to, toErr := filepath.Abs(description.Cwd)
	relative, err := filepath.Rel(from, to)
	description.Cwd = to
	// A way through a link, or up to a common root, would not last.
	if fromErr == nil && toErr == nil && err == nil && strings.HasPrefix(from, to) {
		description.Cwd = filepath.ToSlash(relative)
	}
	written := export.ScenarioTarget(wire.Marshal(description))
	if written == "" {
		return ""
	}
	var env wire.JSON
	for _, name := range slices.Sorted(slices.Values(description.EnvNames)) {
		env = env.With(name, wire.Quote("${env:"+name+"}"))
	}
	return written.With("env", env)
}

func (f *fuzzer) scenarioRoots() wire.JSON {
	var uris []wire.JSON
	for _, root := range f.options.Session.Stubs.Roots {
		uris = append(uris, wire.Quote(root.URI))
	}
	if len(uris) == 0 {
		return ""
	}
	return export.ScenarioLiteral(wire.Array(uris))
}
