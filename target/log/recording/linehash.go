package recording

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

const (
	// backgroundBytes is the size from which lines are worth hashing on another core.
	backgroundBytes = 128 << 10
	// mostHashJobs is how many buffers may be waiting for their hash.
	mostHashJobs = 2
	// largestReused is the size of the largest buffer that is kept for further lines.
	largestReused = 4 << 20
)

// lineHash is the SHA-256 of lines without their line ends. Hashing is the largest
// cost of writing big frames, so it runs while the next ones are being prepared.
type lineHash struct {
	state hash.Hash
	jobs  []hashJob // oldest first
}

type hashJob struct {
	lines []byte
	done  chan struct{}
}

func newLineHash() lineHash { return lineHash{state: sha256.New()} }

// add hashes whole lines, which the caller may still read but must not change.
// It returns an empty buffer for the lines that follow.
func (h *lineHash) add(lines []byte) []byte {
	if len(lines) < backgroundBytes {
		h.wait()
		h.write(lines)
		return reusable(lines)
	}
	job := hashJob{lines: lines, done: make(chan struct{})}
	var previous chan struct{}
	if len(h.jobs) > 0 {
		previous = h.jobs[len(h.jobs)-1].done
	}
	go func() {
		if previous != nil {
			<-previous
		}
		h.write(lines)
		close(job.done)
	}()
	if len(lines) > largestReused {
		<-job.done // several buffers of this size would take too much memory
		return nil
	}
	h.jobs = append(h.jobs, job)
	if len(h.jobs) <= mostHashJobs {
		return nil
	}
	oldest := h.jobs[0]
	h.jobs = append(h.jobs[:0], h.jobs[1:]...)
	<-oldest.done
	return reusable(oldest.lines)
}

func reusable(buffer []byte) []byte {
	if cap(buffer) > largestReused {
		return nil
	}
	return buffer[:0]
}

func (h *lineHash) write(lines []byte) {
	for line := range bytes.Lines(lines) {
		h.state.Write(line[:len(line)-1])
	}
}

func (h *lineHash) wait() {
	for _, job := range h.jobs {
		<-job.done
	}
	h.jobs = nil
}

func (h *lineHash) sum() string {
	h.wait()
	return hex.EncodeToString(h.state.Sum(nil))
}
