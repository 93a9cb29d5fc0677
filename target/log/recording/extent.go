package recording

import (
	"iter"
	"slices"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Extent is how much of a log was in the index at one moment. A reader that
// keeps the last one can go on from there.
type Extent struct {
	Frames  int
	Calls   calls.ID
	Notes   int
	endings int
	// Finished says that nothing more will be added.
	Finished bool
	// Growing says that another process is still writing the file.
	Growing bool
}

// Extent returns how far the index reaches.
func (l *Log) Extent() Extent {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return Extent{
		Frames:   len(l.frames),
		Calls:    calls.ID(l.table.Len()),
		Notes:    len(l.notes),
		endings:  len(l.ended),
		Finished: l.status.Indexed && !l.status.Growing && !l.own,
		Growing:  l.status.Growing,
	}
}

// EndedBetween returns the calls that were answered, cancelled or broken off between two extents.
func (l *Log) EndedBetween(from, to Extent) []calls.ID {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Clip(l.ended[from.endings:to.endings])
}

// Note is a line that is not a frame.
type Note struct {
	Text wire.JSON
	// After is the position of the frame before it.
	After int
}

// NotesBetween yields the notes that were added between two extents.
func (l *Log) NotesBetween(from, to Extent) iter.Seq2[Note, error] {
	return func(yield func(Note, error) bool) {
		_, entries := l.view()
		for _, entry := range entries[from.Notes:to.Notes] {
			text, err := l.note(entry)
			if !yield(Note{text, entry.after}, err) {
				return
			}
		}
	}
}

// StderrUpTo returns the positions of the stderr frames up to a position, in order.
func (l *Log) StderrUpTo(position int) []int32 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	count, _ := slices.BinarySearch(l.stderr, int32(position+1))
	return slices.Clip(l.stderr[:count])
}
