// Package wrap puts the recorder in front of the servers in clients' config
// files, and takes it out again. docs/clients.md describes the wrapped form.
package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"mcpg/session/proxy"
	"mcpg/session/proxy/policy"
	"mcpg/target/base/fault"
	"mcpg/target/config"
	"mcpg/target/oauth"
)

// Recorder says what a wrapped entry runs.
type Recorder struct {
	// Program is the path of mcpg; by default, of this process's.
	Program string
	// Library and Policy may be empty. Then an entry that is wrapped already
	// keeps its own, and any other gets the default library and no policy.
	Library, Policy string
	// Centre, if it has a URL, is pushed to. Only that goes in the entry; the rest is saved with the logins.
	Centre oauth.Centre
	// Remote also wraps entries that have a URL.
	Remote bool

	defaultLibrary string
	rules          *policy.Policy // those in Policy
}

func (r Recorder) library() string { return cmp.Or(r.Library, r.defaultLibrary) }

// Wrap plans to put a recorder in front of the selected servers. It writes nothing.
func Wrap(selection Selection, recorder Recorder) (*Plan, error) {
	recorder, err := recorder.resolve()
	if err != nil {
		return nil, err
	}
	return newPlan(selection, recorder.wrap, &recorder)
}

// Unwrap plans to take the recorder out of the selected servers. It writes nothing.
func Unwrap(selection Selection) (*Plan, error) { return newPlan(selection, unwrap, nil) }

// resolve makes the paths absolute, since a client may start the recorder in any folder.
func (r Recorder) resolve() (Recorder, error) {
	if strings.Contains(r.Library, "://") {
		return r, proxy.ErrLibraryURL
	}
	var err error
	if r.Program == "" {
		r.Program, err = ownPath()
	}
	if err == nil && r.Library == "" {
		r.defaultLibrary, err = DefaultLibrary()
	}
	for _, path := range []*string{&r.Library, &r.Policy, &r.Centre.CACert} {
		if err == nil && *path != "" {
			*path, err = filepath.Abs(config.ExpandHome(*path))
		}
	}
	if err == nil && r.Policy != "" {
		// A policy that does not load would stop every server.
		r.rules, err = policy.Load(r.Policy)
	}
	return r, err
}

// DefaultLibrary returns the folder that recordings go to unless another is named.
func DefaultLibrary() (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if runtime.GOOS == "windows" {
		data = os.Getenv("LOCALAPPDATA")
	}
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("there is no home folder for the default library; name one with --library DIR")
		}
		data = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(data, "mcpg", "library"), nil
}

// ownPath prefers the path that this program was started by. That is often a
// link, which outlives the upgrade that removes the file it leads to.
func ownPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where mcpg is: %w", err)
	}
	started, err := exec.LookPath(os.Args[0])
	if err != nil || !sameFile(started, running) {
		return running, nil
	}
	return filepath.Abs(started)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// prepareLibrary makes the folder, so that it can be looked at before any session.
func prepareLibrary(library string) error {
	if err := os.MkdirAll(library, 0o700); err != nil {
		return fmt.Errorf("cannot make the library %s: %w", library, fault.Cause(err))
	}
	probe, err := os.CreateTemp(library, ".mcpg-*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write in the library %s: %w", library, fault.Cause(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
