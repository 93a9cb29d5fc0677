package recording

import (
	"errors"
	"fmt"
	"io"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

// continuedNote follows the header of a file that takes over from a lost one.
type continuedNote struct {
	Note   string `json:"note"`
	TimeMs int64  `json:"ts_ms"`
	From   string `json:"from"`  // the id in the lost file's header
	Cause  loss   `json:"cause"` // what happened to it
	// AfterSeq is the last frame that went to the lost file. Of the frames up to there, only a few are repeated.
	AfterSeq int64 `json:"after_seq"`
}

// output is one place that a Writer's lines go to.
type output struct {
	*encoder
	to     io.WriteCloser
	file   *File // set if to is one
	header Header
	// source is Incomplete in a file that lacks the start of its session.
	source Integrity
	// failed is called for the first write that fails, and is then nil.
	failed func(error)
}

func newOutput(to io.WriteCloser, header Header, redactor *redact.Redactor, failed func(error)) *output {
	o := &output{failed: failed}
	o.start(to, header, redactor)
	return o
}

func (o *output) start(to io.WriteCloser, header Header, redactor *redact.Redactor) {
	o.to = to
	o.file, _ = to.(*File)
	o.header = header
	o.encoder = newEncoder(to, wire.Marshal(header))
	o.fingerprints.redactor = redactor
}

// check says what has happened to the output's file, if it is still being written.
func (o *output) check() loss {
	if o.file == nil || o.err != nil {
		return intact
	}
	return o.file.check()
}

func (o *output) describe(cause loss) string {
	return fmt.Sprintf("the recording %s was %s while it was being written", o.file.path, cause)
}

// continueInNewFile replaces a lost file with one that starts with what a reader needs of the old one.
func (o *output) continueInNewFile(cause loss, lastSeq int64, context *sessionContext) error {
	file, err := o.file.successor()
	if err != nil {
		return fmt.Errorf("%s, and no new file could be started: %w", o.describe(cause), err)
	}
	note := continuedNote{Note: "continued", TimeMs: time.Now().UnixMilli(), From: o.header.ID, Cause: cause, AfterSeq: lastSeq}
	header := o.header
	header.ID = NewHeader(header.Target).ID
	o.start(file, header, o.fingerprints.redactor)
	o.source = Incomplete
	o.line(wire.Marshal(note))
	for _, kept := range context.inOrder() {
		o.frame(kept.frame)
		for _, note := range kept.notes {
			o.line(note)
		}
	}
	return nil
}

// flushAndReport writes the pending lines, and tells of a first failure.
func (o *output) flushAndReport() {
	o.flush()
	if o.err != nil && o.failed != nil {
		o.failed(o.err)
		o.failed = nil
	}
}

func (o *output) close() error {
	if _, ok := o.to.(*temporaryLog); ok {
		return nil // its failure has been told, and nothing of it is kept
	}
	return errors.Join(o.err, o.to.Close())
}

// Discard is the output of a writer that is wanted only for its hooks.
var Discard io.WriteCloser = leftOpen{io.Discard}

// leftOpen is an output that outlives its writer.
type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }
