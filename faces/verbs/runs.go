package verbs

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/store/folder"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const runHelp = `
The steps of several are merged by time. DIR is a folder of recordings, and means its newest run:
all the sessions of one agent, with whichever servers.`

// runFlags are those of a verb that reads a run.
type runFlags struct {
	runID     string
	redaction recording.Redaction
}

func addRunFlags(cmd *cobra.Command, f *runFlags) {
	cmd.Flags().StringVar(&f.runID, "run", "", "read the run with this `ID` in DIR, and not the newest")
	addRedactionFlags(cmd.Flags(), &f.redaction)
}

func isFolder(args []string) bool {
	info, err := os.Stat(args[0])
	return len(args) == 1 && err == nil && info.IsDir()
}

// filesOfRun reads the arguments REC… or DIR.
func (a *app) filesOfRun(args []string, runID string) (files []timeline.File, err error) {
	if isFolder(args) {
		return a.filesInFolder(args[0], runID)
	}
	if runID != "" {
		return nil, errors.New("--run chooses among the runs in a folder; name one folder, or leave it out")
	}
	for _, text := range args {
		path, err := recordingPath(text)
		if err != nil {
			return nil, err
		}
		if isFolder([]string{path}) {
			return nil, fmt.Errorf("%s is a folder; name one folder alone, or only recordings", path)
		}
		files = append(files, timeline.File{Path: path})
	}
	return files, nil
}

func (a *app) filesInFolder(dir, runID string) ([]timeline.File, error) {
	finder, err := folder.NewFinder(dir)
	if err != nil {
		return nil, err
	}
	run, err := finder.Run(runID)
	unreadable := finder.Unreadable()
	if len(unreadable) > 0 {
		names := wire.Clip(strings.Join(unreadable, ", "), 200)
		a.console.warn(fmt.Sprintf("%s in the folder could not be read, and may belong to this run: %s", display.Count(len(unreadable), "file"), names))
	}
	return run.Files, err
}

// warnAbout tells what was left out when a run's files were indexed.
func (a *app) warnAbout(run timeline.Run) {
	for _, session := range run {
		warning := session.Log.Status().Warning
		if warning != "" {
			a.console.warn(warning)
		}
	}
}
