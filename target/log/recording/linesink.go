package recording

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
)

const (
	// mostJobs is how many buffers may be waiting to be hashed or written.
	mostJobs = 2
	// largestReused is the size of the largest buffer that is kept for further lines.
	largestReused = 4 << 20
)

// lineSink writes whole lines, and keeps the SHA-256 of them without their line
// ends. For large frames these two take as long as redacting and encoding do, so
// they can run on other cores meanwhile. After a failed write it writes nothing
// more, so a file never has a hole in the middle.
type lineSink struct {
	out   io.Writer
	hash  hash.Hash
	jobs  []*sinkJob // oldest first
	spare [][]byte   // the buffers of finished jobs
	err   error      // of the jobs that have been waited for
}

// sinkJob is a buffer that is being hashed and written in the background.
type sinkJob struct {
	lines           []byte
	hashed, written chan struct{}
	err             error // of this write or an earlier one; set before written is closed
}

func newLineSink(out io.Writer) lineSink { return lineSink{out: out, hash: sha256.New()} }

// put returns once these lines and all before them are written, with an empty buffer for the next ones.
func (s *lineSink) put(lines []byte) []byte {
	s.wait(0)
	s.hashLines(lines)
	s.err = s.writeLines(lines, s.err)
	if cap(lines) > largestReused {
		return nil
	}
	return lines[:0]
}

// putInBackground takes the lines' buffer, and returns an empty one for the next lines.
func (s *lineSink) putInBackground(lines []byte) []byte {
	job := &sinkJob{lines: lines, hashed: make(chan struct{}), written: make(chan struct{}), err: s.err}
	var previous *sinkJob
	if len(s.jobs) > 0 {
		previous = s.jobs[len(s.jobs)-1]
	}
	s.jobs = append(s.jobs, job)
	go func() {
		defer close(job.hashed)
		if previous != nil {
			<-previous.hashed
		}
		s.hashLines(lines)
	}()
	write := func() {
		defer close(job.written)
		if previous != nil {
			<-previous.written
			job.err = cmp.Or(job.err, previous.err)
		}
		job.err = s.writeLines(lines, job.err)
	}
	// Any other output, such as an HTTP response, may be gone once its owner has returned.
	if _, isFile := s.out.(*File); isFile {
		go write()
	} else {
		write()
	}

	if len(lines) > largestReused {
		s.wait(0) // several buffers of this size would take too much memory
	}
	s.wait(mostJobs)
	if len(s.spare) == 0 {
		return nil
	}
	next := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return next
}

// wait returns once no more than the given number of jobs are left.
func (s *lineSink) wait(left int) {
	for len(s.jobs) > left {
		job := s.jobs[0]
		s.jobs[0] = nil
		s.jobs = s.jobs[1:]
		<-job.hashed
		<-job.written
		s.err = cmp.Or(s.err, job.err)
		if cap(job.lines) <= largestReused {
			s.spare = append(s.spare, job.lines[:0])
		}
	}
}

func (s *lineSink) hashLines(lines []byte) {
	for line := range bytes.Lines(lines) {
		s.hash.Write(line[:len(line)-1])
	}
}

func (s *lineSink) writeLines(lines []byte, earlier error) error {
	if earlier != nil || len(lines) == 0 {
		return earlier
	}
	_, err := s.out.Write(lines)
	return err
}

func (s *lineSink) sum() string {
	s.wait(0)
	return hex.EncodeToString(s.hash.Sum(nil))
}
