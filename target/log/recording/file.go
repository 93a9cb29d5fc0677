package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// File is the file of a recording that is being written. Others may rename,
// delete or truncate it meanwhile, so it can tell where it is and whether it is intact.
type File struct {
	opened   *os.File // nil while it is suspended
	path     string
	identity fs.FileInfo
	size     int64 // what the file holds if nobody else has changed it
}

// loss says what has happened to a file that can no longer be added to.
type loss string

const (
	intact    loss = ""
	deleted   loss = "deleted"
	replaced  loss = "replaced"
	truncated loss = "truncated"
	changed   loss = "changed"
)

func newFile(opened *os.File) (*File, error) {
	info, err := opened.Stat()
	if err != nil {
		return nil, errors.Join(cannotCreate(opened.Name(), err), opened.Close())
	}
	// Without locks, as on some network shares, the file only looks finished early.
	_ = lock(opened)
	return &File{opened: opened, path: FollowLink(opened.Name()), identity: info, size: info.Size()}, nil
}

// FollowLink returns the file that a symbolic link leads to, and any other path as it is.
func FollowLink(path string) string {
	if _, err := os.Readlink(path); err != nil {
		return path
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}

// Stat describes the file, wherever it is.
func (f *File) Stat() (fs.FileInfo, error) { return f.opened.Stat() }

func (f *File) Write(p []byte) (int, error) {
	if f.opened == nil {
		opened, err := openFile(f.path, os.O_RDWR|os.O_APPEND)
		if err != nil {
			return 0, err
		}
		_ = lock(opened) // as in newFile
		f.opened = opened
	}
	n, err := f.opened.Write(p)
	f.size += int64(n)
	return n, err
}

// Close gives up the descriptor and the lock. A later Write takes them again.
func (f *File) Close() error {
	opened := f.opened
	if opened == nil {
		return nil
	}
	f.opened = nil
	return opened.Close()
}

// check finds the file, under a new name if it has one, and says whether it is as it was written.
func (f *File) check() loss {
	if !f.identity.Mode().IsRegular() {
		return intact
	}
	info, err := os.Stat(f.path)
	missing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	if err != nil && !missing {
		return intact // as far as anyone can tell
	}
	if missing || !os.SameFile(info, f.identity) {
		info = f.followRename()
	}
	switch {
	case info == nil && missing:
		return deleted
	case info == nil:
		return replaced
	case info.Size() < f.size:
		return truncated
	case info.Size() > f.size:
		return changed
	}
	return intact
}

// followRename looks for the file under other names, and returns nil if it is gone.
func (f *File) followRename() fs.FileInfo {
	for _, path := range append(Numbered(f.path), f.kernelPath()) {
		info, err := os.Stat(path)
		if err == nil && os.SameFile(info, f.identity) {
			f.path = path
			return info
		}
	}
	return nil
}

// kernelPath returns the name that Linux has for the open file, and elsewhere "".
func (f *File) kernelPath() (path string) {
	if f.opened == nil {
		return ""
	}
	_ = withDescriptor(f.opened, func(fd uintptr) (err error) {
		path, err = os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd))
		return err
	})
	return path
}

// successor closes a lost file, and creates the one that takes its place. That
// has the same name, unless a file with something in it is there.
func (f *File) successor() (*File, error) {
	_ = f.Close() // it is lost already
	info, err := os.Stat(f.path)
	if err == nil && info.Size() == 0 && os.SameFile(info, f.identity) {
		// Those who follow the old file hold offsets into it, so it is not written again.
		_ = os.Remove(f.path)
	}
	return createBeside(f.path)
}
