package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// What a page may hold, and still open in a browser in a few seconds.
const (
	mostPageSteps    = 5000
	mostPayloadBytes = 20 << 20
	// mostPageBytes is of the page as written, where payloads are indented and escaped.
	mostPageBytes = 64 << 20
)

// Page is what an HTML export shows.
type Page struct {
	// Header is that of the first session.
	Header recording.Header
	// Summary is of the whole session, and Steps are those that match the filter.
	Summary timeline.Summary
	Steps   []*timeline.Step
	Secrets Secrets
}

var errPageTooLarge = fmt.Errorf("a page holds at most %d steps and %d MiB of payloads, and is at most %d MiB as written, so that a browser can open it",
	mostPageSteps, mostPayloadBytes>>20, mostPageBytes>>20)

const narrowingAdvice = "narrow it with --filter, such as --filter '-outcome:ok'"

// writePage makes the whole page in memory, so that a refusal comes before any byte.
func writePage(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	if options.Template == nil {
		return Secrets{}, errors.New("html is exported by the export verb")
	}
	page, err := readPage(ctx, run, options)
	if err != nil {
		return Secrets{}, err
	}
	var rendered pageBuffer
	if err := options.Template(&rendered, page); err != nil {
		return Secrets{}, err
	}
	_, err = rendered.text.WriteTo(out)
	return page.Secrets, err
}

func readPage(ctx context.Context, run timeline.Run, options Options) (Page, error) {
	page := Page{Header: run[0].Log.Header()}
	var audit audit
	var payloadBytes, indentBytes int
	summary, err := walk(ctx, run, options, timeline.Options{}, func(step *timeline.Step) error {
		for _, payload := range payloadsOf(step) {
			payloadBytes += len(*payload)
			indentBytes += indentation(*payload)
			// A payload is a slice of its frame, which may be far larger.
			*payload = wire.JSON(strings.Clone(string(*payload)))
		}
		if len(page.Steps) == mostPageSteps || payloadBytes > mostPayloadBytes || indentBytes > mostPageBytes {
			return fmt.Errorf("%w, and step %d passes that; %s", errPageTooLarge, step.Step, narrowingAdvice)
		}
		page.Steps = append(page.Steps, step)
		audit.session = step.Session
		audit.addStep(step.Step, step.JSON())
		return nil
	})
	if err != nil {
		return Page{}, err
	}
	// The scope names what every step touched, which a filter may be meant to hold back.
	if len(page.Steps) < summary.Steps {
		summary.Scope = timeline.Scope{}
	}
	audit.addOther(wire.EmptyObject.With("summary", wire.Marshal(summary)), run)
	page.Summary = summary
	page.Secrets = audit.secrets()
	return page, nil
}

func payloadsOf(step *timeline.Step) []*wire.JSON {
	payloads := []*wire.JSON{&step.Arguments, &step.Result, &step.Error}
	for i := range step.Questions {
		payloads = append(payloads, &step.Questions[i].Params, &step.Questions[i].Answer)
	}
	return payloads
}

// indentation returns about how many spaces indenting adds to a payload. Deep nesting
// can make that a thousand times its size, so it is counted before anything is indented.
func indentation(payload wire.JSON) int {
	const spacesPerLevel = 2
	spaces, depth := 0, 0
	inString := false
	for i := 0; i < len(payload); i++ {
		c := payload[i]
		switch {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
			spaces += depth * spacesPerLevel
		case c == '}' || c == ']':
			depth--
		case c == ',':
			spaces += depth * spacesPerLevel
		}
	}
	return spaces
}

// pageBuffer refuses to grow past mostPageBytes.
type pageBuffer struct{ text bytes.Buffer }

func (b *pageBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > mostPageBytes {
		return 0, fmt.Errorf("%w, and this one would be larger; %s", errPageTooLarge, narrowingAdvice)
	}
	return b.text.Write(p)
}
