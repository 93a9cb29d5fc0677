package recording

import (
	"errors"

	"mcpg/target/wire"
)

// These methods are for a proxy, which acts on what its file says, and may have thousands of files.

var errWriterClosed = errors.New("the recording has ended")

// MaskRemark redacts what a person has written about the frames so far.
func (w *Writer) MaskRemark(text string) string {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.writeQueue()
	return w.redactor.Remark(text)
}

// Commit writes a note after all that is queued, and returns once it is on the
// disk. With an error, the file does not hold the note.
func (w *Writer) Commit(note wire.JSON) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if err := w.prepareDirectWrite(); err != nil {
		return err
	}
	w.writeNote(w.maskNote(note))
	w.flushOutputs()
	main := w.outputs[0]
	if main.err == nil && main.file != nil {
		_ = main.file.opened.Sync() // the note is written all the same, and a pipe cannot be synced
	}
	return main.err
}

// Pin writes notes about a frame that has been appended, and keeps all of them
// until Unpin, to be repeated if the recording has to go on in a new file. The
// members of public are added to the last note without being redacted.
func (w *Writer) Pin(frame wire.Frame, notes []wire.JSON, public wire.JSON) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if err := w.prepareDirectWrite(); err != nil {
		return err
	}
	kept := keptFrame{frame: Mask(w.redactor, frame)}
	for i, note := range notes {
		note = w.maskNote(note)
		if i == len(notes)-1 {
			for name, value := range public.Members() {
				note = note.With(name, value)
			}
		}
		w.writeNote(note)
		kept.notes = append(kept.notes, note)
	}
	w.flushOutputs()
	w.context.pinned[frame.Seq] = kept
	return w.outputs[0].err
}

// Pinned returns the redacted body of the pinned frame with a number.
func (w *Writer) Pinned(seq int64) string {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.context.pinned[seq].frame.Body
}

// Unpin forgets the frame with a number.
func (w *Writer) Unpin(seq int64) {
	w.writing.Lock()
	defer w.writing.Unlock()
	delete(w.context.pinned, seq)
}

func (w *Writer) prepareDirectWrite() error {
	if w.ended {
		return errWriterClosed
	}
	w.writeQueue()
	w.replaceLostFiles()
	return nil
}

// Locate returns the path that the file has at this moment, or "" if there is
// no file. A file that has been lost is replaced first.
func (w *Writer) Locate() string {
	w.writing.Lock()
	defer w.writing.Unlock()
	if !w.ended {
		w.replaceLostFiles()
	}
	file := w.outputs[0].file
	if file == nil {
		return ""
	}
	return file.path
}

// Suspend gives up the file's descriptor and most of the writer's memory, until more is written.
func (w *Writer) Suspend() {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.writeQueue()
	w.spare = nil
	w.context.forget(func(e *contextExchange) bool { return e.method == "tools/list" })
	main := w.outputs[0]
	main.releaseMemory()
	if main.file != nil && main.err == nil {
		main.err = main.file.Close()
		main.flushAndReport()
		w.tellGrowth()
	}
}
