package shared

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"mcpg/redact"
	"mcpg/target/base/fault"
	"mcpg/target/base/version"
)

// How long a holder has to say how it is, and to end its server.
const (
	inquiryTimeout = 5 * time.Second
	stopTimeout    = 30 * time.Second
)

// StateUnresponsive is the state of a holder that does not answer, as when it has been suspended.
const StateUnresponsive = "unresponsive"

// Inquire returns the status of a connection, once its log has every frame so far.
func Inquire(name string) (Status, error) {
	place, link, err := find(name)
	if err != nil {
		return Status{}, err
	}
	status, err := place.inquire(link)
	if errors.Is(err, errGone) {
		return Status{}, unknown(name)
	}
	return status, err
}

func (p Place) inquire(link *Link) (Status, error) {
	defer link.Close()
	answer, err := p.ask(link, TypeInquire, inquiryTimeout)
	if err != nil {
		return Status{}, err
	}
	if answer.Status == nil {
		return Status{}, p.unreadable()
	}
	return *answer.Status, nil
}

// Credentials returns what a holder masks. A
// caller needs that to mask what it writes itself. A holder that is out of reach sends it nothing to mask.
func Credentials(name string) redact.Knowledge {
	place, link, err := find(name)
	if err != nil {
		return redact.Knowledge{}
	}
	defer link.Close()
	answer, _ := place.ask(link, TypeKnown, inquiryTimeout)
	return answer.Known
}

// ask sends a first packet, and reads its answer.
func (p Place) ask(link *Link, question PacketType, timeout time.Duration) (Packet, error) {
	_ = link.conn.SetDeadline(time.Now().Add(timeout)) // it fails only on a closed socket, as the write then does
	if err := link.Write(Packet{Type: question}); err != nil {
		return Packet{}, errGone
	}
	answer, err := link.Read()
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Packet{}, fault.New(fault.Timeout, "process %d, which holds @%s, did not answer within %v; end it with kill", p.PID, p.Name, timeout)
	case isHangUp(err):
		return Packet{}, errGone
	case err != nil:
		return Packet{}, p.unreadable()
	}
	return answer, nil
}

func (p Place) unreadable() error {
	return fmt.Errorf("the answer of process %d, which holds @%s, cannot be read, so it may be another release of mcpg; end it with kill, and connect again", p.PID, p.Name)
}

// checkRelease refuses a holder that may mean something else by its packets.
func (s Status) checkRelease() error {
	if s.Release == version.Name() {
		return nil
	}
	return fmt.Errorf("@%s is held by mcpg %s, and this is another release, %s; use that one, or run mcpg inspector disconnect %s and connect again",
		s.Name, s.Release, version.Name(), s.Name)
}

// All returns the status of every connection, and removes what killed holders have left.
func All() ([]Status, error) {
	found, err := places()
	if err != nil {
		return nil, err
	}
	statuses := make([]*Status, len(found))
	var asking sync.WaitGroup
	for i, place := range found {
		asking.Go(func() { statuses[i] = place.status() })
	}
	asking.Wait()
	var running []Status
	for _, status := range statuses {
		if status != nil {
			running = append(running, *status)
		}
	}
	return running, nil
}

// status is nil for a holder that has ended.
func (p Place) status() *Status {
	var status Status
	link, err := p.dial()
	if err == nil {
		status, err = p.inquire(link)
	}
	if errors.Is(err, errGone) {
		return nil
	}
	if err != nil {
		return &Status{Name: p.Name, PID: p.PID, State: StateUnresponsive, Failure: FailureOf(err)}
	}
	return &status
}

// Stop ends a connection. It returns once the server has ended and the recording is whole.
func Stop(ctx context.Context, name string) error {
	place, link, err := find(name)
	if err != nil {
		return err
	}
	defer link.Close()
	defer context.AfterFunc(ctx, link.Close)()
	answer, err := place.ask(link, TypeStop, stopTimeout)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errGone):
		return fault.New(fault.Unreachable, "process %d, which held @%s, ended without saying that its recording is whole", place.PID, name)
	case err != nil:
		return err
	}
	_, _ = link.Read() // the socket closes as the holder exits
	return answer.Failure.Err()
}
