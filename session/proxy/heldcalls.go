package proxy

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

const (
	// These limit what one proxy holds at once. A further call is blocked.
	maxHeldCalls = 1000
	maxHeldBytes = 256 << 20
	// pollTimePerFile lengthens the pause between polls, so that their cost stays flat however many files have held calls.
	pollTimePerFile = 2 * time.Millisecond
)

// heldCalls is the set of a proxy's held calls. While it has any, one goroutine
// watches their review files. The zero value is empty, and it is safe for concurrent use.
type heldCalls struct {
	mu      sync.Mutex
	byFile  map[*recordingFile]map[string]*heldCall // and then by approval id
	pending calls.Pending[*heldCall]
	count   int
	bytes   int
	polling bool
}

// inScope stands for a client's frame in pending. It leaves out the client's name and
// the channel, so that one session cannot cancel the calls of another with the same name.
func inScope(cancelScope string) *wire.Frame {
	return &wire.Frame{Direction: wire.Sent, Conn: cancelScope}
}

func (s *heldCalls) add(h *heldCall) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count >= maxHeldCalls {
		return fmt.Errorf("the limit of %d held calls has been reached", maxHeldCalls)
	}
	if s.count > 0 && s.bytes+len(h.frame.Body) > maxHeldBytes {
		return fmt.Errorf("the limit of %d MiB of held calls has been reached", maxHeldBytes>>20)
	}
	s.count++
	s.bytes += len(h.frame.Body)
	if s.byFile == nil {
		s.byFile = map[*recordingFile]map[string]*heldCall{}
	}
	if s.byFile[h.file] == nil {
		s.byFile[h.file] = map[string]*heldCall{}
	}
	s.byFile[h.file][h.approval.ID] = h
	h.pending = s.pending.Add(inScope(h.connection.cancelScope), h.request.Method, wire.IDKey(h.request.ID), h)
	if !s.polling {
		s.polling = true
		go s.poll()
	}
	return nil
}

func (s *heldCalls) remove(h *heldCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count--
	s.bytes -= len(h.frame.Body)
	s.pending.Remove(h.pending)
	delete(s.byFile[h.file], h.approval.ID)
	if len(s.byFile[h.file]) == 0 {
		delete(s.byFile, h.file)
	}
}

// cancel ends the hold on the call with a request id, if there is one.
func (s *heldCalls) cancel(cancelScope, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := s.pending.Cancelled(inScope(cancelScope), id)
	if request != nil {
		s.pending.Remove(request)
		close(request.Value.cancelled)
	}
}

func (s *heldCalls) poll() {
	for {
		files := s.filesToPoll()
		if len(files) == 0 {
			return
		}
		for _, file := range files {
			for _, answer := range file.answers() {
				s.deliver(file, answer)
			}
		}
		time.Sleep(approval.PollInterval + time.Duration(len(files))*pollTimePerFile)
	}
}

// filesToPoll returns the files that have held calls. If there are none, the poll must end.
func (s *heldCalls) filesToPoll() []*recordingFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.polling = len(s.byFile) > 0
	return slices.Collect(maps.Keys(s.byFile))
}

func (s *heldCalls) deliver(file *recordingFile, answer approval.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.byFile[file][answer.ID]
	if h == nil {
		return
	}
	select {
	case h.answers <- answer:
	default: // the first answer stands
	}
}
