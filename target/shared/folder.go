package shared

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"mcpg/target/base/fault"
)

// StateVariable names the folder that takes the place of the usual one.
const StateVariable = "MCPG_INSPECTOR_STATE"

const (
	longestName  = 48
	socketSuffix = ".sock"
	logSuffix    = ".jsonl"
)

// CheckName says what is wrong with a connection's name. A name becomes part of a file's.
func CheckName(name string) error {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	fits := name != "" && len(name) <= longestName
	if fits && strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, alphanumeric+"._-") == "" {
		return nil
	}
	return fmt.Errorf("%.60q cannot name a connection; use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit", name, longestName)
}

// folder returns where the sockets and logs of this user's connections are. It may not exist.
func folder() (string, error) {
	state := os.Getenv(StateVariable)
	if state == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no folder for connections (%w); name one in %s", err, StateVariable)
		}
		state = filepath.Join(cache, "mcpg")
	}
	return filepath.Abs(filepath.Join(state, "connections"))
}

// Place is the files of one holder, NAME@PID.sock and NAME@PID.jsonl. With the
// pid in their names, removing a dead holder's files cannot hit its successor's.
type Place struct {
	Name   string
	PID    int
	folder string
}

func (p Place) path(suffix string) string {
	return filepath.Join(p.folder, p.Name+"@"+strconv.Itoa(p.PID)+suffix)
}

// Log is where the holder writes its log, unless it was given a file for that.
func (p Place) Log() string { return p.path(logSuffix) }

// Files returns the socket and the log.
func (p Place) Files() []string { return []string{p.path(socketSuffix), p.Log()} }

// Remove deletes the files. One that stays is tried again by the next command that finds it.
func (p Place) Remove() {
	_ = os.Remove(p.Log())
	_ = os.Remove(p.path(socketSuffix))
}

// places returns every holder that has a socket, alive or not, in the order of their names.
func places() ([]Place, error) {
	dir, err := folder()
	if err != nil {
		return nil, err
	}
	err = checkPrivate(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []Place
	for _, entry := range entries {
		stem, isSocket := strings.CutSuffix(entry.Name(), socketSuffix)
		name, number, _ := strings.Cut(stem, "@")
		pid, err := strconv.Atoi(number)
		if isSocket && err == nil {
			found = append(found, Place{Name: name, PID: pid, folder: dir})
		}
	}
	return found, nil
}

// Names returns the names that have a socket. It asks no holder, so it suits a shell's completion.
func Names() []string {
	found, _ := places() // a folder that cannot be read offers none
	var names []string
	for _, place := range found {
		names = append(names, place.Name)
	}
	return names
}

// errGone means that a holder has ended.
var errGone = errors.New("the holder has ended")

// dial opens the socket. If nothing listens there it removes the files, and fails with errGone.
func (p Place) dial() (*Link, error) {
	var conn net.Conn
	err := withShortPath(p.path(socketSuffix), func(path string) (err error) {
		conn, err = net.Dial("unix", path)
		return err
	})
	if errors.Is(err, errRefused) || errors.Is(err, fs.ErrNotExist) {
		p.Remove()
		return nil, errGone
	}
	if err != nil {
		return nil, fault.New(fault.Unreachable, "cannot reach the connection @%s: %w", p.Name, err)
	}
	return NewLink(conn), nil
}

// ErrUnknown is wrapped by the error for a name that no connection has.
var ErrUnknown = errors.New("there is no connection")

func unknown(name string) error {
	others := ""
	names := Names()
	if len(names) > 0 {
		others = " (there is @" + strings.Join(names, ", @") + ")"
	}
	return fmt.Errorf("%w @%s%s; it may have been idle for too long. Open it with: mcpg inspector connect %s TARGET", ErrUnknown, name, others, name)
}

// find dials the holder of a name.
func find(name string) (Place, *Link, error) {
	found, err := places()
	if err != nil {
		return Place{}, nil, err
	}
	for _, place := range found {
		if place.Name != name {
			continue
		}
		link, err := place.dial()
		if !errors.Is(err, errGone) {
			return place, link, err
		}
	}
	return Place{}, nil, unknown(name)
}

// Listen takes a name for this process, unless a running holder has it.
func Listen(name string) (Place, net.Listener, error) {
	dir, err := folder()
	if err != nil {
		return Place{}, nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Place{}, nil, fmt.Errorf("cannot make the folder %s for connections: %w", dir, fault.Cause(err))
	}
	lock := folderLock(dir)
	if err := lock.Lock(); err != nil {
		return Place{}, nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	defer func() { _ = lock.Close() }() // it holds no data

	_, link, err := find(name)
	if err == nil {
		link.Close()
		return Place{}, nil, fmt.Errorf("there is already a connection @%s; choose another name, or end it with: mcpg inspector disconnect %s", name, name)
	}
	if !errors.Is(err, ErrUnknown) {
		return Place{}, nil, err
	}
	place := Place{Name: name, PID: os.Getpid(), folder: dir}
	listener, err := place.listen()
	if err != nil {
		return Place{}, nil, fmt.Errorf("cannot make a socket in %s: %w", dir, err)
	}
	return place, listener, nil
}

// listen gives the socket its name only once it is listening, or another command could take it for a dead holder's.
func (p Place) listen() (net.Listener, error) {
	unnamed := p.path(".new")
	var listener *net.UnixListener
	err := withShortPath(unnamed, func(path string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path})
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	err = errors.Join(os.Chmod(unnamed, 0o600), os.Rename(unnamed, p.path(socketSuffix)))
	if err != nil {
		p.Remove()
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// withShortPath calls use with a path to a socket that fits in a socket's address. A long one is reached through a link.
func withShortPath(path string, use func(string) error) error {
	const longest = 103 // on macOS; other systems allow a few bytes more
	if len(path) <= longest {
		return use(path)
	}
	short, err := os.MkdirTemp(shortTempDir, "mcpg")
	if err == nil {
		defer func() { _ = os.RemoveAll(short) }() // it holds only the link
		err = os.Symlink(filepath.Dir(path), filepath.Join(short, "d"))
	}
	if err != nil {
		// Not wrapped: a missing temporary folder must not read as a missing socket.
		return fmt.Errorf("the path is too long for a socket, and no link to it can be made (%s); set %s to a shorter one", err.Error(), StateVariable)
	}
	return use(filepath.Join(short, "d", filepath.Base(path)))
}
