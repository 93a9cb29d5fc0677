//go:build unix

package verbs

import (
	"os"
	"syscall"
)

// passedSignals are those, besides the ones that stop a verb, that record hands to its server.
var passedSignals = []os.Signal{syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
