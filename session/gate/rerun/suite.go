package rerun

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Suite is some recordings, each ready to run once on a session of its own.
type Suite struct {
	Tests []*Test
	// Several says that a folder, or more than one file, was named.
	Several bool
	logs    []*recording.Log
}

// Open reads recordings, and those in folders. It finds every mistake in the options before a call is sent.
func Open(ctx context.Context, paths []string, redaction recording.Redaction, options Options) (*Suite, error) {
	ignored, err := parseIgnores(options)
	if err != nil {
		return nil, err
	}
	files, err := filesAt(paths)
	if err != nil {
		return nil, err
	}
	suite := &Suite{Several: len(paths) > 1 || !slices.Equal(files, paths)}
	for _, path := range files {
		if err := suite.add(ctx, path, redaction, options, ignored); err != nil {
			suite.Close()
			return nil, err
		}
	}
	if err := suite.checkOptions(options, ignored); err != nil {
		suite.Close()
		return nil, err
	}
	return suite, nil
}

func (s *Suite) add(ctx context.Context, path string, redaction recording.Redaction, options Options, ignored ignores) error {
	log, err := redaction.OpenRecording(path)
	if err != nil {
		return err
	}
	s.logs = append(s.logs, log)
	script, err := ReadScript(ctx, log)
	if err != nil {
		return err
	}
	s.Tests = append(s.Tests, &Test{
		Path: path, player: NewPlayer(script, options.Sending), options: options, ignores: ignored,
		updates: map[int]wire.Frame{}, unfollowed: map[int][]Difference{},
	})
	if options.Update {
		return checkUpdatable(path, log)
	}
	return nil
}

func (s *Suite) checkOptions(options Options, ignored ignores) error {
	var scripts []*Script
	lastStep := 0
	for _, test := range s.Tests {
		scripts = append(scripts, test.player.script)
		lastStep = max(lastStep, test.player.script.Len())
	}
	for step := range ignored.paths {
		if step > lastStep {
			return fmt.Errorf("--ignore names step %d, and the last step is %d", step, lastStep)
		}
	}
	return options.Secrets.CheckUsed(scripts...)
}

// Close closes the recordings.
func (s *Suite) Close() {
	for _, log := range s.logs {
		_ = log.Close() // it was only read
	}
}

// filesAt puts the recordings at any depth of a folder in its place.
func filesAt(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			files = append(files, path) // opening it tells what is wrong
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case name != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".jsonl"):
				files = append(files, filepath.Join(path, name))
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read the folder %s: %w", path, fault.Cause(err))
		}
		if len(files) == before {
			return nil, fmt.Errorf("the folder %s has no recording, which is a file whose name ends in .jsonl", path)
		}
	}
	return files, nil
}
