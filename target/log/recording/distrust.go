package recording

import (
	"context"
	"io"
	"math"
	"strings"

	"mcpg/redact"
	"mcpg/target/log/foreign"
	"mcpg/target/wire"
)

// distrust has the log redact all that it reads.
func (l *Log) distrust(redactor *redact.Redactor) {
	l.redactor = redactor
	header := &l.header
	spec := header.Target.Spec
	for name, value := range spec.Get("env").Members() {
		redactor.LearnNamed(name, value.Str())
	}
	headers := map[string]string{}
	for name, value := range spec.Get("headers").Members() {
		headers[name] = value.Text()
	}
	if len(headers) > 0 {
		spec = spec.With("headers", wire.Marshal(maskHeaders(redactor, headers, true)))
	}
	address := spec.Get("url")
	if address.IsString() {
		spec = spec.With("url", wire.Quote(redactor.URL(address.Str())))
	}
	command := spec.Get("command")
	if command.IsString() {
		argv := []string{command.Str()}
		for word := range spec.Get("args").Elements() {
			argv = append(argv, word.Text())
		}
		spec = withCommand(spec, redactor.Command(argv))
	}
	header.Target.Spec = wire.JSON(redactor.Frame(string(spec)))
	for _, text := range []*string{&header.Target.ID, &header.Target.Name, &header.Agent, &header.Owner, &header.Server} {
		*text = redactor.Text(*text)
	}
}

// MasksAsItReads reports whether the order of reads matters: a credential that
// one frame gives away is masked only in the frames that are read after it.
func (l *Log) MasksAsItReads() bool { return l.redactor != nil }

func withCommand(spec wire.JSON, argv []string) wire.JSON {
	spec = spec.With("command", wire.Quote(argv[0]))
	if len(argv) > 1 {
		return spec.With("args", wire.Marshal(argv[1:]))
	}
	return spec
}

// MaskMore has a log that is not yet indexed read through a stricter redactor.
// It goes over the file first, so that new markers take new numbers, and a value
// is masked even before the place that gives it away.
func (l *Log) MaskMore(ctx context.Context, redactor *redact.Redactor) error {
	eachBlock := func(visit func(string)) error {
		for block, err := range l.blocks(io.NewSectionReader(l.file, l.offset, math.MaxInt64-l.offset)) {
			if err != nil {
				return err
			}
			visit(block)
			if ctx.Err() != nil {
				break
			}
		}
		return ctx.Err()
	}
	redactor.Reserve(highestMarker(string(wire.Marshal(l.header))))
	if err := eachBlock(func(block string) { redactor.Reserve(highestMarker(block)) }); err != nil {
		return err
	}
	l.distrust(redactor)
	return eachBlock(func(block string) {
		for line := range strings.Lines(block) {
			// Index tells of the lines that cannot be read.
			frame, note, err := l.parseLine(line)
			if err == nil && note == "" {
				Mask(redactor, frame)
			}
		}
	})
}

func highestMarker(text string) (highest int) {
	for _, marker := range redact.Markers(text) {
		highest = max(highest, marker.N)
	}
	return highest
}

// parseLine reads a line as the file's writer meant it.
func (l *Log) parseLine(line string) (frame wire.Frame, note string, err error) {
	frame, note, err = parseLine(line)
	if l.header.Writer == "" && !l.converted {
		frame = foreign.Tidy(frame)
	}
	return frame, note, err
}

// indexed returns a frame as the index may see it. The index keeps the URI that
// a request is about, and no other text that could hold a credential.
func (l *Log) indexed(frame wire.Frame) wire.Frame {
	if l.redactor != nil && frame.Direction == wire.Sent && strings.Contains(frame.Body, `"uri"`) {
		return Mask(l.redactor, frame)
	}
	return frame
}
