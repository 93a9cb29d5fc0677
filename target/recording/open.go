package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"mcpg/redact"
	"mcpg/target/fault"
	"mcpg/target/textfile"
)

// Open opens a recording and reads its header. Its frames appear with Index
// or Follow. The redactor masks a file that another tool wrote.
func Open(path string, redactor *redact.Redactor) (*Log, error) {
	log, err := open(path, redactor)
	if err != nil {
		return nil, fmt.Errorf("cannot read recording %s: %w", path, fault.Cause(err))
	}
	return log, nil
}

func open(path string, redactor *redact.Redactor) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if !indexable(file) {
		original := file
		defer func() { _ = original.Close() }()
		if file, err = spool(original); err != nil {
			return nil, err
		}
	}
	log, err := newLog(file, path)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	if log.header.Writer == "" {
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

// spool copies a file that is compressed, in another encoding, or a pipe, into
// a temporary one in plain UTF-8.
func spool(file io.Reader) (*os.File, error) {
	source := bufio.NewReader(file)
	if magic, _ := source.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return nil, err
		}
		source = bufio.NewReader(unzipped)
	}
	text := bufio.NewReader(textfile.NewReader(source))
	start, err := text.Peek(512)
	if start = bytes.TrimSpace(start); len(start) > 0 && start[0] != '{' {
		return nil, errNotRecording
	}
	if len(start) == 0 && err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	plain, err := namelessFile()
	if err != nil {
		return nil, err
	}
	// An archive that was cut short reads as a file that was cut short.
	if _, err := io.Copy(plain, text); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		_ = plain.Close()
		return nil, err
	}
	return plain, nil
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
