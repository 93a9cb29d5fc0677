package tui

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"mcpg/faces/display"
	"mcpg/redact"
	"mcpg/session/service"
	"mcpg/target/base/textfile"
)

// exportFile is a file that a key writes, and writes again when a value is masked.
type exportFile struct {
	*workspace
	request service.ExportRequest
	path    string
}

func (w *workspace) export(request service.ExportRequest) {
	exportFile{w, request, request.FileName(w.view.ID, w.now())}.write(nil)
}

// write masks the values with some patterns, and then fills the file in the background. Quitting waits for it.
func (f exportFile) write(patterns []string) {
	f.warn("Writing " + f.path + "…")
	f.spawn(func(context.Context) func() {
		var exported service.Exported
		err := textfile.Write(f.path, func(out io.Writer) (err error) {
			if len(patterns) > 0 {
				if err := f.target.Mask(f.untilSignal, patterns); err != nil {
					return err
				}
			}
			exported, err = f.target.Export(f.untilSignal, f.request, out)
			return err
		})
		if err != nil {
			return func() { f.fail(err) }
		}
		report := f.summary(exported) + " " + display.SuspectsHeading(exported.Secrets)
		f.written.add(report)
		return func() {
			if len(exported.Suspects) == 0 {
				f.tell(report)
			} else {
				f.showSuspects(exported)
			}
		}
	})
}

func (f exportFile) summary(exported service.Exported) string {
	what := display.Count(exported.Frames, "frame")
	if f.request.IsScenario() {
		what = "a test"
	}
	if f.request.Steps {
		what = "the " + joined(" that match ", "steps", f.request.Filter)
	}
	return display.WrittenSummary(what, f.path, exported.Kinds)
}

// showSuspects lists the values that the file has in the clear, with a key to mask each of the first nine.
func (f exportFile) showSuspects(exported service.Exported) {
	const mostKeys = 9
	maskAndWrite := func(suspects ...redact.Suspect) func() {
		return func() {
			var patterns []string
			for _, suspect := range suspects {
				patterns = append(patterns, suspect.Pattern)
			}
			f.overlay = nil
			f.write(patterns)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s\n\n", f.summary(exported), display.SuspectsHeading(exported.Secrets))
	actions := []action{on("m", "mask all listed", maskAndWrite(exported.Suspects...))}
	for i, suspect := range exported.Suspects {
		key := "-"
		if i < mostKeys {
			key = strconv.Itoa(i + 1)
			actions = append(actions, on(key, "mask value "+key, maskAndWrite(suspect)).helpOnlyUnless(i == 0))
		}
		fmt.Fprintf(&text, "%s  %s\n", key, display.Suspect(suspect))
	}
	text.WriteString("\nA number masks that value, and m all of them: in the views, and in the file, which is written again.")
	f.notice = notice{}
	f.overlay = &pager{document: document{title: "Values in the clear", readable: text.String()}, extraActions: actions}
}

// showMasked fetches again what is on show, after a value has been masked.
func (w *workspace) showMasked() {
	w.epoch++
	for _, s := range w.screens {
		if c, ok := s.(*catalog); ok {
			for _, b := range c.workbenches {
				b.fetchResultAgain()
			}
		}
	}
}

func (b *workbench) fetchResultAgain() {
	call := b.call
	if call == nil || !call.ended || call.id == "" {
		return
	}
	c := b.catalog
	c.spawn(func(ctx context.Context) func() {
		outcome, err := c.target.Await(ctx, call.id)
		result := outcomeDocument(outcome)
		if err != nil {
			result = failureDocument(err)
		}
		return func() {
			if b.call == call {
				b.result.replace(result)
			}
		}
	})
}
