package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
)

// What a page may hold, and still open in a browser in a few seconds.
const (
	mostPageSteps = 5000
	mostPageBytes = 20 << 20
)

// Page is what is known of an HTML export before its first step is written.
type Page struct {
	Header recording.Header
	// Summary is of the whole session, of which Shown steps match the filter.
	Summary timeline.Summary
	Shown   int
}

// Template words a page. It must keep all that it is given as text.
type Template interface {
	Head(Page) string
	Step(Page, *timeline.Step) string
	Foot(Page) string
}

// page reads the steps twice, as the summary comes first and a refusal must come before any byte.
func page(ctx context.Context, log *recording.Log, options Options, out io.Writer) error {
	if options.Template == nil {
		return errors.New("html is exported by the export verb")
	}
	p, bytes := Page{Header: log.Header()}, 0
	var err error
	p.Summary, err = walk(ctx, log, options, func(step *timeline.Step) error {
		p.Shown, bytes = p.Shown+1, bytes+step.Bytes
		for _, question := range step.Questions {
			bytes += len(question.Params) + len(question.Answer)
		}
		if p.Shown > mostPageSteps || bytes > mostPageBytes {
			return fmt.Errorf("a page holds at most %d steps and %d MiB of payloads, so that a browser can open it, and step %d passes that; "+
				"narrow it with --filter, such as --filter '-outcome:ok'", mostPageSteps, mostPageBytes>>20, step.Step)
		}
		return nil
	})
	if err != nil {
		return err
	}
	write := func(text string) error {
		_, err := io.WriteString(out, text)
		return err
	}
	headErr := write(options.Template.Head(p))
	_, err = walk(ctx, log, options, func(step *timeline.Step) error { return write(options.Template.Step(p, step)) })
	if err := cmp.Or(headErr, err); err != nil {
		return err
	}
	return write(options.Template.Foot(p))
}
