package verbs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
)

// withLibrary reads what a folder holds now, and hands it to work.
func (a *app) withLibrary(ctx context.Context, dir string, query library.Query, work func(library.Reader) error) error {
	// A slip is told of now, and not after a long first index.
	if _, err := filter.Parse(query.Filter, filter.LibraryFields); err != nil {
		return err
	}
	if query.Limit < 0 {
		return errors.New("--limit must be a whole number from 0 up")
	}
	lib, err := library.Open(dir, library.Options{OnProgress: a.indexProgress()})
	if err != nil {
		return err
	}
	defer func() { _ = lib.Close() }() // it holds only a cache
	if err := lib.Refresh(ctx); err != nil {
		return err
	}
	return work(lib.As(access.Local()))
}

// watchLibrary opens a library for a face that stays open, and keeps it up to date until stop.
func watchLibrary(ctx context.Context, dir string, options library.Options) (lib *library.Library, stop func() error, err error) {
	lib, err = library.Open(dir, options)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		lib.Watch(ctx)
	}()
	return lib, func() error {
		cancel()
		<-done
		return lib.Close()
	}, nil
}

func (a *app) indexProgress() func(library.Progress) {
	show := a.fileProgress("indexed")
	return func(p library.Progress) { show(p.Done, p.Total) }
}

// fileProgress shows a bar on a terminal, and elsewhere a line now and then. did is a verb, such as "indexed".
func (a *app) fileProgress(did string) func(done, total int) {
	var last time.Time
	return func(done, total int) {
		message := fmt.Sprintf("%s %d of %d files", did, done, total)
		switch {
		case done == total:
			last = time.Time{}
			a.console.clearStatus()
		case a.console.terminal:
			a.console.progress(session.Progress{Progress: float64(done), Total: float64(total), Message: message})
		case time.Since(last) > 5*time.Second:
			last = time.Now()
			a.console.note("%s", message)
		}
	}
}

func addQueryFlags(cmd *cobra.Command, query *library.Query, limitUsage string) {
	cmd.Flags().StringVar(&query.Filter, "filter", "", "keep what matches `QUERY`, such as 'agent:billing* decision:blocked since:7d'")
	cmd.Flags().IntVar(&query.Limit, "limit", query.Limit, limitUsage)
}

// columns lines up rows under a heading, with each cell made safe for a terminal.
func columns[Row any](out screen, rows []Row, heading string, cells func(Row) []any) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for _, row := range rows {
		var line []string
		for _, cell := range cells(row) {
			line = append(line, display.Line(fmt.Sprint(cell)))
		}
		fmt.Fprintln(table, strings.Join(line, "\t"))
	}
	_ = table.Flush() // a Builder takes everything
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	lines[0] = out.paint(bold, lines[0])
	return strings.Join(lines, "\n")
}

func when(moment library.Moment) string { return moment.Time().Format("2006-01-02 15:04") }
