package verbs

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/shared"
)

const recordingHelp = "\n\nREC is a recording, or another tool's capture: a path, recording:PATH, or @NAME for a connection's log so far."

// recordingPath reads a REC argument.
func recordingPath(text string) (string, error) {
	if name, ok := target.ConnectionNamed(text); ok {
		return connectionLog(name)
	}
	if !target.IsTarget(text) || text == "demo" {
		return text, nil
	}
	spec, err := target.Parse(text)
	if err == nil && spec.Kind() != target.Recording {
		scheme, _, _ := strings.Cut(text, ":")
		err = fmt.Errorf("this verb reads a recording, not a live %s target; make one with --record FILE, or the record verb", scheme)
	}
	return spec.Path, err
}

// connectionLog returns the path of a connection's log, with all frames so far. A file that is named @NAME comes first.
func connectionLog(name string) (string, error) {
	if _, err := os.Stat("@" + name); err == nil {
		return "@" + name, nil
	}
	status, err := shared.Inquire(name)
	return status.Log, err
}

// withRecording indexes what a REC argument holds now, and hands it to work.
func (a *app) withRecording(ctx context.Context, text string, redaction recording.Redaction, work func(*recording.Log) error) error {
	index := func(log *recording.Log) error { return log.Index(ctx) }
	return a.withRecordingReadBy(ctx, text, redaction, index, work)
}

// withRecordingReadBy is withRecording for a verb that indexes the log in its own way.
func (a *app) withRecordingReadBy(ctx context.Context, text string, redaction recording.Redaction, index, work func(*recording.Log) error) error {
	path, err := recordingPath(text)
	if err != nil {
		return err
	}
	log, err := redaction.OpenMasked(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // it was only read
	if err := index(log); err != nil {
		return err
	}
	warning := log.Status().Warning
	if warning != "" {
		a.console.warn(warning)
	}
	return work(log)
}

func addFilterFlag(cmd *cobra.Command, query *string) {
	cmd.Flags().StringVar(query, "filter", "", "keep what matches `QUERY`, such as 'tool:delete_* -outcome:ok slower:200ms'")
}
