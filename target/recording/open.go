package recording

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"mcpg/redact"
	"mcpg/target/fault"
)

// Open opens a recording, or another tool's capture, and reads its header. Its frames
// appear with Index or Follow. The redactor masks a file that another tool wrote.
func Open(path string, redactor *redact.Redactor) (*Log, error) {
	log, err := open(path, redactor)
	if err != nil {
		return nil, fmt.Errorf("cannot read recording %s: %w", path, fault.Cause(err))
	}
	return log, nil
}

// SplitPath cuts a path at the #NAME that chooses one server of another tool's
// capture. A file that has such a name itself comes first.
func SplitPath(path string) (file, server string) {
	at := strings.LastIndexByte(path, '#')
	if at < 0 {
		return path, ""
	}
	if _, err := os.Stat(path); err == nil {
		return path, ""
	}
	return path[:at], path[at+1:]
}

func open(path string, redactor *redact.Redactor) (*Log, error) {
	path, server := SplitPath(path)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	log, err := (*Log)(nil), errNotRecording
	if indexable(file) {
		log, err = newLog(file, path)
	}
	if errors.Is(err, errNotRecording) {
		log, err = spool(file, path, server, redactor)
	}
	if err != nil || log.file != file {
		_ = file.Close() // it was only read
	}
	switch {
	case err != nil:
		return nil, err
	case log.converted:
	case server != "":
		return nil, errors.Join(fmt.Errorf("it is of one server; leave out #%s", server), log.Close())
	case log.header.Writer == "":
		log.distrust(redactor)
	}
	return log, nil
}

// indexable reports whether offsets into the file itself lead to its lines.
func indexable(file *os.File) bool {
	var first [1]byte
	_, err := file.ReadAt(first[:], 0)
	return err == nil && first[0] == '{'
}

func newLog(file *os.File, name string) (*Log, error) {
	const longestHeader = 1 << 20
	log := &Log{file: file, name: name, changed: make(chan struct{})}
	lines := bufio.NewReader(io.NewSectionReader(file, 0, longestHeader))
	for {
		line, err := lines.ReadString('\n')
		log.offset += int64(len(line))
		log.lines++
		if strings.TrimSpace(line) != "" {
			log.header, err = parseHeader(line)
			return log, err
		}
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the file is empty")
		}
		if err != nil {
			return nil, err
		}
	}
}

// NewLive starts a recording that can be read while it is written: at path,
// or in a nameless temporary file if path is empty. Close the writer first.
func NewLive(path string, header Header, redactor *redact.Redactor, hooks Hooks) (*Writer, *Log, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a temporary log: %w", err)
	}
	out := io.WriteCloser(keepOpen{file})
	if path != "" {
		// The log keeps a file of its own, as path may be a pipe or a device.
		named, err := Create(path)
		if err != nil {
			_ = file.Close()
			return nil, nil, err
		}
		out = struct {
			io.Writer
			io.Closer
		}{io.MultiWriter(file, named), named}
	}
	var log *Log
	hooks.Written = func() {
		if log != nil {
			_ = log.Index(context.Background()) // the log keeps the error for Status
		}
	}
	writer := NewWriter(out, header, redactor, hooks)
	if log, err = newLog(file, "the session's log"); err == nil {
		log.own = true
		err = log.Index(context.Background())
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start the session's log: %w", err), writer.Close(nil), file.Close())
	}
	return writer, log, nil
}
