package recording

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"mcpg/redact"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// remasking is what a log masks as it reads, beyond what its file has masked.
type remasking struct {
	*redact.Remasker
	redactor *redact.Redactor
	header   Header
}

// MaskThroughout masks in every frame what is known about any of them: values that were
// learnt after a frame was written, values that the file's notes give away, and
// redactor's own names and patterns. redactor is the one that the log was opened or
// started with. The file does not change. Call it again to take in what was learnt since.
func (l *Log) MaskThroughout(ctx context.Context, redactor *redact.Redactor) error {
	markerByValue, err := l.survey(ctx, redactor)
	if err != nil {
		return err
	}
	remasker := redactor.Remasker(markerByValue)
	if remasker.Idle() {
		return nil
	}
	again := &remasking{Remasker: remasker, redactor: redactor}
	again.header = again.maskHeader(l.header)
	l.again.Store(again)
	l.cache.forgetUnmasked()
	return nil
}

// blockSurvey is what a run of lines gives away.
type blockSurvey struct {
	highestMarker int
	findings      redact.Findings
	markerByValue map[string]string
}

// survey teaches redactor the values under its own names and the numbers that are
// taken. It returns the values that stand in the clear although they have a marker.
func (l *Log) survey(ctx context.Context, redactor *redact.Redactor) (map[string]string, error) {
	if err := l.learnFromEveryFrame(ctx); err != nil {
		return nil, err
	}
	fingerprints, err := l.Fingerprints()
	if err != nil {
		return nil, err
	}
	markerByValue, err := l.unmaskedValues(ctx)
	if err != nil {
		return nil, err
	}
	finder := redactor.Remasker(nil)
	if finder.Idle() && fingerprints.Len() == 0 && len(markerByValue) == 0 {
		return markerByValue, nil
	}

	var readErr error
	var learntEnough atomic.Bool
	file := io.NewSectionReader(l.file, 0, l.Status().Bytes)
	wholeLines := func(yield func(string) bool) {
		for block, err := range l.blocks(file) {
			readErr = cmp.Or(err, ctx.Err())
			if readErr != nil || !yield(block) {
				return
			}
		}
	}
	surveyBlock := func(block string) blockSurvey {
		found := blockSurvey{highestMarker: highestMarker(block), markerByValue: fingerprints.findIn(block)}
		if !learntEnough.Load() {
			l.findNamedValues(block, finder, &found.findings)
		}
		return found
	}
	for found := range Ahead(wholeLines, surveyBlock) {
		redactor.Reserve(found.highestMarker)
		learntEnough.Store(!redactor.LearnFindings(found.findings))
		maps.Copy(markerByValue, found.markerByValue)
	}
	return markerByValue, readErr
}

// learnFromEveryFrame reads another tool's file through once, as it is redacted only while it is read.
func (l *Log) learnFromEveryFrame(ctx context.Context) error {
	if !l.MasksAsItReads() {
		return nil
	}
	for position := range l.Len() {
		_, err := l.Frame(position + 1)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// findIn returns the values in text that have a fingerprint, with their markers.
func (f *Fingerprints) findIn(text string) map[string]string {
	if f.Len() == 0 {
		return nil
	}
	markerByValue := map[string]string{}
	for candidate := range redact.Candidates(text) {
		if marker, ok := f.MarkerOf(candidate); ok {
			markerByValue[strings.Clone(candidate)] = marker
		}
	}
	return markerByValue
}

func (l *Log) findNamedValues(block string, finder *redact.Remasker, findings *redact.Findings) {
	for line := range strings.Lines(block) {
		if !finder.MayTeach(line) {
			continue
		}
		frame, note, err := l.parseLine(line)
		if err != nil || note != "" {
			continue // the header, or a note
		}
		finder.Find(frame.Body, findings)
		if frame.HTTP != nil {
			finder.Find(string(wire.Marshal(frame.HTTP)), findings)
		}
	}
}

// maskFrame masks the frame that was parsed from a line. a may be nil, here and below.
func (a *remasking) maskFrame(line string, frame wire.Frame) wire.Frame {
	if a == nil || !a.MayChange(line) {
		return frame
	}
	if frame.Channel == wire.Stderr {
		frame.Body = a.Text(frame.Body)
	} else {
		frame.Body = a.Frame(frame.Body)
	}
	frame.Client = a.maskText(frame.Client)
	frame.Rejected = a.maskText(frame.Rejected)
	if frame.HTTP == nil {
		return frame
	}
	info := *frame.HTTP
	info.URL = a.maskText(info.URL)
	info.Error = a.maskText(info.Error)
	info.EventID = a.maskText(info.EventID)
	info.Headers = maps.Clone(info.Headers)
	for _, name := range slices.Sorted(maps.Keys(info.Headers)) {
		// As a member of an object, a header is masked for its name as well as for its value.
		member := wire.EmptyObject.With(name, wire.Quote(info.Headers[name]))
		info.Headers[name] = wire.JSON(a.maskText(string(member))).Get(name).Text()
	}
	frame.HTTP = &info
	return frame
}

func (a *remasking) maskText(text string) string {
	if a == nil || text == "" || !a.MayChange(text) {
		return text
	}
	return a.Text(text)
}

// maskCall masks the URI that the index has kept of a request. Tool names and task ids are never masked.
func (a *remasking) maskCall(call calls.Call) calls.Call {
	if a != nil && strings.HasPrefix(call.Method, "resources/") {
		call.Subject = a.maskText(call.Subject)
	}
	return call
}

func (a *remasking) maskHeader(header Header) Header {
	header.Target.Spec = wire.JSON(a.maskText(string(header.Target.Spec)))
	for _, text := range []*string{&header.Target.ID, &header.Target.Name, &header.Agent, &header.Owner, &header.Server} {
		*text = a.maskText(*text)
	}
	return header
}

// masker returns the redactor that gives out markers as the log is read, or nil.
func (l *Log) masker() *redact.Redactor {
	again := l.again.Load()
	if again != nil {
		return again.redactor
	}
	return l.redactor
}

// OpenForExport opens and indexes a recording, masked throughout.
func (r Redaction) OpenForExport(ctx context.Context, path string) (*Log, error) {
	redactor, err := r.NewRedactor()
	if err != nil {
		return nil, err
	}
	log, err := Open(path, redactor)
	if err != nil {
		return nil, err
	}
	err = log.Index(ctx)
	if err == nil {
		err = log.MaskThroughout(ctx, redactor)
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}
