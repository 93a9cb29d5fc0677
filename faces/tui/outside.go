package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/base/textfile"
)

// writtenFiles is what jobs have told of the files they wrote.
type writtenFiles struct {
	mu    sync.Mutex
	lines []string
}

func (f *writtenFiles) add(line string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lines = append(f.lines, line)
}

func (f *writtenFiles) all() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lines
}

// writeFile fills a file in the background. Quitting waits for it.
func (a *app) writeFile(path string, fill func(context.Context, io.Writer) error, report func() string) {
	a.warn("Writing " + path + "…")
	a.spawn(func(context.Context) func() {
		if err := textfile.Write(path, func(out io.Writer) error { return fill(a.untilSignal, out) }); err != nil {
			return func() { a.fail(err) }
		}
		a.written.add(report())
		return func() { a.tell(report()) }
	})
}

func (a *app) saveText(text string) {
	a.saveAs(text, "mcpg-inspector-"+a.now().Format("20060102-150405")+".txt")
}

// saveAs asks for the name of a new file, and writes content to it.
func (a *app) saveAs(content, suggestedName string) {
	a.ask(prompt{label: "save as", done: func(path string) {
		_, err := os.Lstat(path)
		if err == nil {
			a.fail(fmt.Errorf("%s exists already; choose another name", path))
		} else if path != "" {
			a.writeFile(path, func(_ context.Context, out io.Writer) error {
				_, err := io.WriteString(out, content)
				return err
			}, func() string { return display.Line("Wrote " + display.Size(len(content)) + " to " + path + ".") })
		}
	}}, suggestedName)
}

// saveAttachments asks for a file's name if there is one attachment, and for a folder if there are more.
func (a *app) saveAttachments(attachments []service.Attachment) {
	if len(attachments) > 1 {
		label := fmt.Sprintf("save %d files in folder", len(attachments))
		a.ask(prompt{label: label, done: func(dir string) { a.saveInFolder(dir, attachments) }}, ".")
		return
	}
	data, err := attachments[0].Bytes()
	if err != nil {
		a.fail(err)
		return
	}
	a.saveAs(string(data), attachments[0].Name)
}

func (a *app) saveInFolder(dir string, attachments []service.Attachment) {
	if dir == "" {
		return
	}
	a.spawn(func(context.Context) func() {
		paths, err := service.SaveAttachments(dir, attachments)
		report := display.Line("Wrote " + display.Count(len(paths), "file") + " to " + dir + ".")
		a.written.add(report)
		if err != nil {
			return func() { a.fail(fmt.Errorf("%d of %d files were saved; %w", len(paths), len(attachments), err)) }
		}
		return func() { a.tell(report) }
	})
}

// copy sets the clipboard through the terminal (OSC 52), which also works over SSH.
func (a *app) copy(text string) {
	a.do(tea.SetClipboard(text))
	a.tell("Copied " + display.Size(len(text)) + ".")
}

// openEditor hands the terminal to $VISUAL or $EDITOR, with text in a private file.
func (a *app) openEditor(text string, done func(text string)) {
	editor, err := shellquote.Split(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi"))
	if err != nil || len(editor) == 0 {
		a.fail(errors.New("$VISUAL or $EDITOR is not a command line"))
		return
	}
	file, err := os.CreateTemp("", "mcpg-*.json")
	if err != nil {
		a.fail(err)
		return
	}
	// The file goes when the editor ends, or else when this program does.
	ctx, finish := context.WithCancel(a.ctx)
	a.jobs.Go(func() {
		<-ctx.Done()
		_ = os.Remove(file.Name()) // the editor may have moved it
	})
	_, err = file.WriteString(text + "\n")
	err = errors.Join(err, file.Close())
	if err != nil {
		finish()
		a.fail(err)
		return
	}
	a.do(tea.ExecProcess(exec.CommandContext(ctx, editor[0], append(editor[1:], file.Name())...), func(err error) tea.Msg {
		defer finish()
		if err == nil {
			text, err = textfile.Read(file.Name())
		}
		if err != nil {
			return due(func() { a.fail(fmt.Errorf("the editor %s: %w", editor[0], err)) })
		}
		return due(func() { done(strings.TrimSpace(text)) })
	}))
}
