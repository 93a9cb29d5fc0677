// Package runid names the run that a recorder belongs to: the client process
// that started it. Every recorder of that client arrives at the same name.
package runid

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
)

// process is what the system tells of a running program.
type process struct {
	pid, parent int
	// started is in the system's own unit. It tells apart two processes that had one pid.
	started int64
	// words is its command line, or only its name if that cannot be read.
	words []string
}

// maxLaunchers is how many launchers in a row are looked through.
const maxLaunchers = 32

// OfClient returns the id of the run that this process serves, for an agent's name, which may be empty.
func OfClient(agent string) (string, error) {
	boot, err := bootID()
	if err != nil {
		return "", fmt.Errorf("cannot tell this machine from others: %w", err)
	}
	client, err := findClient(os.Getpid(), readProcess)
	if err != nil {
		return "", fmt.Errorf("cannot tell which process is the client: %w", err)
	}
	return idOf(boot, client, agent), nil
}

// findClient returns the nearest ancestor of a process that is no launcher.
// Where the ancestors end before that, it returns the last of them.
func findClient(pid int, read func(pid int) (process, error)) (process, error) {
	child, err := read(pid)
	if err != nil {
		return process{}, err
	}
	for range maxLaunchers {
		if child.parent == 0 {
			break
		}
		parent, err := read(child.parent)
		if err != nil {
			return process{}, err
		}
		// Windows goes on naming a parent that has ended, whose pid may be another's by now.
		isReused := parent.started > child.started
		if isReused || adoptsOrphans(parent.words) {
			break
		}
		if !isLauncher(parent.words) {
			return parent, nil
		}
		child = parent
	}
	return child, nil
}

func idOf(boot string, client process, agent string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %q", boot, client.pid, client.started, agent))
	return hex.EncodeToString(sum[:8])
}
