package recording

import (
	"errors"
	"os"
)

// withDescriptor keeps a concurrent Close from handing the descriptor to another file while use has it.
func withDescriptor(file *os.File, use func(fd uintptr) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = use(fd) })
	return errors.Join(closed, err)
}
