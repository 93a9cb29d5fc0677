package digest

import (
	"context"
	"os"
	"strings"

	"mcpg/session/review/search"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// Follower reads one file into its facts and words. While the file is being written it
// stays open, so that only its new lines are read. It is not safe for concurrent use.
type Follower struct {
	Redaction recording.Redaction

	open     *digester // nil unless the file is being followed
	identity os.FileInfo
}

// Read returns the facts and words of the file at path, as it now stands.
func (f *Follower) Read(ctx context.Context, path string) (Facts, *search.Bag, error) {
	if f.isStillAt(path) {
		facts, words, err := f.readOn(ctx)
		// Lines that were read earlier may have been changed since. That shows as an error, or in the hash at the end.
		if err == nil && facts.Integrity != recording.Edited {
			return facts, words, nil
		}
	}
	f.Close()

	// In this order, a file that is replaced in between is read again.
	identity, err := os.Stat(path)
	if err != nil {
		return Facts{}, nil, err
	}
	log, err := f.Redaction.OpenMasked(ctx, path)
	if err != nil {
		return Facts{}, nil, err
	}
	if err := log.Index(ctx); err != nil {
		_ = log.Close() // it was only read
		return Facts{}, nil, err
	}
	f.open = newDigester(log)
	f.identity = identity
	return f.advance(ctx)
}

// isStillAt reports whether a path leads to the open file, and that has lost nothing of what was read.
func (f *Follower) isStillAt(path string) bool {
	if f.open == nil {
		return false
	}
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, f.identity) && now.Size() >= f.open.log.Status().Size
}

func (f *Follower) readOn(ctx context.Context) (Facts, *search.Bag, error) {
	if err := f.open.log.Index(ctx); err != nil {
		return Facts{}, nil, err
	}
	return f.advance(ctx)
}

func (f *Follower) advance(ctx context.Context) (Facts, *search.Bag, error) {
	d := f.open
	facts, err := d.advance(ctx)
	// Where masking is done while reading, a later line can give away a value in an earlier one.
	if !facts.Live || !d.fold.Resumable() || d.log.MasksAsItReads() {
		f.Close()
	}
	return facts, d.words, err
}

// IsFollowing reports whether the next Read can go on from where the last one stopped.
func (f *Follower) IsFollowing() bool { return f.open != nil }

// ReadSoFar returns how many of the file's bytes need not be read again.
func (f *Follower) ReadSoFar() int64 {
	if f.open == nil {
		return 0
	}
	return f.open.log.Status().Bytes
}

// Close releases the file. A later Read starts anew.
func (f *Follower) Close() {
	if f.open != nil {
		_ = f.open.log.Close() // it was only read
		f.open = nil
	}
}

// Problem words an error of Read without the file's path.
func Problem(err error, path string) string {
	return strings.TrimPrefix(fault.Cause(err).Error(), "cannot read recording "+path+": ")
}
