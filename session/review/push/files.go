package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpg/session/review/access"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// Report counts the files of a Push.
type Report struct {
	Pushed    int `json:"pushed"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	// Deleted counts the unchanged files whose sessions the centre has deleted, and does not take back.
	Deleted int `json:"deleted,omitempty"`
	// Unshared counts the files whose sharing was not sent, as the user is no admin.
	Unshared int       `json:"unshared,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
}

// Failure says why a file was not pushed.
type Failure struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// Options say how files are pushed.
type Options struct {
	// KeepOwners has an admin's push give each session to the owner in its header.
	KeepOwners bool
	// OnProgress, if set, is called after each file, one call at a time.
	OnProgress func(done, total int)
}

// batch is the state of one Push.
type batch struct {
	client  *Client
	options Options
	user    access.User
	total   int

	mu     sync.Mutex
	report Report
}

// Push sends recordings, and those in and below folders, as far as the centre lacks them. A fault of
// one file is in the report. The error is one that stopped all of them; the report then has those before it.
func (c *Client) Push(ctx context.Context, places []string, options Options) (Report, error) {
	files, failures, err := listFiles(places)
	if err != nil {
		return Report{}, err
	}
	b := &batch{client: c, options: options, total: len(files) + len(failures), report: Report{Failed: len(failures), Failures: failures}}
	b.user, err = c.user(ctx)
	if err == nil && options.KeepOwners {
		err = b.user.Need(access.Admin)
	}
	if err != nil {
		return Report{}, err
	}
	err = b.pushAll(ctx, files)
	slices.SortFunc(b.report.Failures, func(a, b Failure) int { return strings.Compare(a.File, b.File) })
	return b.report, err
}

func (b *batch) pushAll(ctx context.Context, files []listedFile) error {
	const atOnce = 4
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(atOnce)
	// A copy has the id of its original. It waits its turn, so that the older file gets the id.
	latest := map[string]chan struct{}{}
	for _, file := range files {
		if ctx.Err() != nil {
			return cmp.Or(workers.Wait(), ctx.Err())
		}
		source, err := openSource(file.path)
		if err != nil {
			b.count(file.path, outcome{}, err)
			continue
		}
		earlier := latest[source.session]
		done := make(chan struct{})
		latest[source.session] = done
		workers.Go(func() error {
			defer close(done)
			defer source.close()
			if earlier != nil {
				<-earlier
			}
			result, err := b.pushFile(ctx, source)
			// Only the centre's and the network's errors have a code, and they would meet every file.
			if err != nil && !fault.Is(err, fault.Usage) && !fault.Is(err, fault.TooLarge) {
				return err
			}
			b.count(file.path, result, err)
			return nil
		})
	}
	return workers.Wait()
}

func (b *batch) count(path string, result outcome, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	report := &b.report
	switch {
	case err != nil:
		report.Failed++
		report.Failures = append(report.Failures, Failure{path, err.Error()})
	case result.grew:
		report.Pushed++
	default:
		report.Unchanged++
	}
	if result.deleted {
		report.Deleted++
	}
	if result.unshared {
		report.Unshared++
	}
	if b.options.OnProgress != nil {
		b.options.OnProgress(report.Pushed+report.Unchanged+report.Failed, b.total)
	}
}

type listedFile struct {
	path     string
	modified time.Time
}

// listFiles returns the files that a library would read, the oldest first.
func listFiles(places []string) (files []listedFile, failures []Failure, err error) {
	seen := map[string]bool{}
	add := func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		file, _ := recording.SplitPath(path)
		info, err := os.Stat(file)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("it is not a regular file")
		}
		if err != nil {
			failures = append(failures, Failure{path, fault.Cause(err).Error()})
			return
		}
		files = append(files, listedFile{path, info.ModTime()})
	}
	for _, place := range places {
		file, _ := recording.SplitPath(place)
		info, err := os.Stat(file)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", place, fault.Cause(err))
		}
		if !info.IsDir() {
			add(filepath.Clean(place))
			continue
		}
		_ = fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, err error) error { // it notes every error
			path := filepath.Join(place, name)
			hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
			switch {
			case err != nil:
				failures = append(failures, Failure{path, fault.Cause(err).Error()})
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && !strings.HasSuffix(name, recording.ReviewSuffix):
				add(path)
			}
			return nil
		})
	}
	slices.SortStableFunc(files, func(a, b listedFile) int { return a.modified.Compare(b.modified) })
	return files, failures, nil
}
