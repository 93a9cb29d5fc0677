package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mcpg/redact"
	"mcpg/target/base/textfile"
	"mcpg/target/log/foreign"
	"mcpg/target/log/limit"
	"mcpg/target/wire"
)

// spool reads a file that offsets cannot index into a temporary one: a file that is
// compressed, in another encoding, spread over lines, a pipe, or another tool's.
func spool(file io.Reader, path, server string, redactor *redact.Redactor) (*Log, error) {
	packed := bufio.NewReader(file)
	magic, _ := packed.Peek(2) // a shorter file is no gzip
	if bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := limit.Gunzip(packed)
		if err != nil {
			return nil, err
		}
		packed = bufio.NewReader(unzipped)
	}
	source, err := foreign.Sniff(textfile.NewReader(packed))
	if err != nil {
		return nil, err
	}
	plain, err := namelessFile()
	if err != nil {
		return nil, err
	}
	var log *Log
	if source.First.Get("kind").Str() == Kind {
		log, err = spoolRecording(source, plain, path)
	} else {
		log, err = spoolCapture(source, plain, path, server, redactor)
	}
	if err != nil {
		_ = plain.Close() // the first error is the one to tell
	}
	return log, err
}

func spoolRecording(source *foreign.Source, plain *os.File, path string) (*Log, error) {
	if text, ok := source.Lines(); ok {
		// An archive that was cut short reads as a file that was cut short.
		_, err := io.Copy(plain, text)
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
		return newLog(plain, path)
	}
	out := bufio.NewWriter(plain)
	cut, err := source.Each(func(record wire.JSON) error {
		_, err := out.WriteString(string(record.Compact()) + "\n")
		return err
	})
	if err := cmp.Or(err, out.Flush()); err != nil {
		return nil, err
	}
	log, err := newLog(plain, path)
	if err == nil && cut {
		log.status.Warning = cutShort(path)
	}
	return log, err
}

// spoolCapture converts another tool's capture. The temporary file has no header,
// since what goes in one is known only at the end.
func spoolCapture(source *foreign.Source, plain *os.File, path, server string, redactor *redact.Redactor) (*Log, error) {
	log := &Log{file: plain, name: path, longestLine: limit.HighestLine} // the source's entries are limited
	header := Header{Kind: Kind, Version: Version, Redacted: true, Target: Target{Spec: wire.EmptyObject}}
	out := bufio.NewWriterSize(plain, 256<<10)
	var seq int64
	var line []byte
	fingerprints := fingerprinter{redactor: redactor}
	report, err := source.Import(server, foreign.Sink{
		Command: func(argv []string) {
			argv = redactor.Command(argv)
			if header.Target.Spec == wire.EmptyObject {
				header.Target.Spec = withCommand(wire.EmptyObject, argv)
			}
			if seq > 0 {
				log.redactor = redactor // earlier frames may repeat the command's credentials
			}
		},
		Frame: func(frame wire.Frame) error {
			seq++
			frame.Seq, frame.Conn = seq, strings.ToValidUTF8(frame.Conn, "\uFFFD")
			header.RecordedAtMs = cmp.Or(header.RecordedAtMs, frame.Time.UnixMilli())
			redactor.Reserve(highestMarker(frame.Body))
			frame = Mask(redactor, frame)
			if frame.Rejected != "" {
				frame.Rejected = strings.ToValidUTF8(redactor.Text(frame.Rejected), "\uFFFD")
			}
			line = line[:0]
			for _, note := range fingerprints.newNotes() {
				line = append(append(line, note...), '\n')
			}
			line = append(AppendFrame(line, frame), '\n')
			_, err := out.Write(line)
			return err
		},
	})
	if errors.Is(err, foreign.ErrUnknown) {
		return nil, foreign.ErrUnknown
	} else if err := cmp.Or(err, out.Flush()); err != nil {
		return nil, fmt.Errorf("as a file of %s: %w", report.Tool, err)
	}
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	header.Target.Name = cmp.Or(redactor.Text(strings.Join(report.Servers, ", ")), stem)
	header.Target.ID, header.ImportedFrom = header.Target.Name, report.Tool
	header.Untimed = report.Untimed || header.RecordedAtMs == 0
	if header.Untimed {
		header.RecordedAtMs = 0
	}
	log.header = header
	if len(report.Warnings) > 0 {
		log.status.Warning = path + " " + redactor.Text(strings.Join(report.Warnings, "; it "))
	}
	log.converted = true
	return log, nil
}
