package recording

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"mcpg/redact"
	"mcpg/target/base/fault"
	"mcpg/target/log/limit"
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
	_, err := os.Stat(path)
	if err == nil {
		return path, ""
	}
	return path[:at], path[at+1:]
}

func open(path string, redactor *redact.Redactor) (*Log, error) {
	path, server := SplitPath(path)
	file, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	var log *Log
	err = errNotRecording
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

const longestHeader = 1 << 20

func newLog(file *os.File, name string) (*Log, error) {
	longestLine, err := limit.Line()
	if err != nil {
		return nil, err
	}
	log := &Log{file: file, name: name, longestLine: longestLine}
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
