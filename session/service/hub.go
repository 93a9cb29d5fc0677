// Package service stands under the faces. [Invoke] makes one call on any session, and judges it.
//
// A face that stays open uses a [Hub] of targets, through the [Client] interface. The hub keeps state and
// no queues: a face waits on Changed and then reads what it shows, so a slow face cannot hold up a session.
package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/change"
)

// ErrNotFound is wrapped by the error for a target, question, frame or call that does not exist.
var ErrNotFound = errors.New("not found")

type notFoundError string

func (m notFoundError) Error() string { return string(m) }
func (notFoundError) Unwrap() error   { return ErrNotFound }

// NotFound returns an ErrNotFound in words of its own.
func NotFound(format string, args ...any) error { return notFoundError(fmt.Sprintf(format, args...)) }

// Hub is the set of open targets. It is safe for concurrent use.
type Hub struct {
	// Shared, if set before the hub is used, lays a command line's settings over each
	// target that Open adds. ofMany says that it is one of a whole config file's.
	Shared func(spec target.Spec, ofMany bool) (target.Spec, error)

	options session.Options

	adding sync.Mutex // held by add and replace, so that a name is checked and taken in one step
	added  int

	attendants atomic.Int64 // see Attend

	mu      sync.Mutex
	targets []*Target
	changed change.Signal
}

// NewHub returns an empty hub whose sessions get the given options. Record,
// which names one file, applies to the first target only.
func NewHub(options session.Options) *Hub {
	options.Browse = true
	return &Hub{options: options}
}

// Changed returns a channel that is closed at the next change to any target or
// its log. Take it before reading, so that no change is missed.
func (h *Hub) Changed() <-chan struct{} { return h.changed.Next() }

// Attend says that a face shows the servers' questions to a person, until leave is called.
func (h *Hub) Attend() (leave func()) {
	h.attendants.Add(1)
	return func() { h.attendants.Add(-1) }
}

func (h *Hub) touch() { h.changed.Raise() }

// Add opens a target, unconnected. Without a name it becomes target-N.
func (h *Hub) Add(ctx context.Context, spec target.Spec) (*Target, error) {
	return h.add(ctx, spec, "")
}

func (h *Hub) add(ctx context.Context, spec target.Spec, uploadDir string) (*Target, error) {
	h.adding.Lock()
	defer h.adding.Unlock()
	for n := h.added + 1; spec.Name == ""; n++ {
		name := "target-" + strconv.Itoa(n)
		if _, err := h.Target(name); err != nil {
			spec.Name = name
		}
	}
	if err := h.checkNameIsFree(spec.Name); err != nil {
		return nil, err
	}
	from := origin{serial: h.added + 1, uploadDir: uploadDir}
	if h.added == 0 {
		from.record = h.options.Record
	}
	t, err := newTarget(ctx, h, spec, from)
	if err != nil {
		return nil, err
	}
	h.added++
	h.mu.Lock()
	h.targets = append(h.targets, t)
	h.mu.Unlock()
	h.touch()
	return t, nil
}

func (h *Hub) checkNameIsFree(name string) error {
	_, err := h.Target(name)
	if err == nil {
		return fmt.Errorf("there is already a target named %q", name)
	}
	return nil
}

// replace opens a target, unconnected, in the place of another, which it closes.
func (h *Hub) replace(ctx context.Context, old *Target, spec target.Spec) (*Target, error) {
	h.adding.Lock()
	defer h.adding.Unlock()
	if spec.Name != old.Name() {
		if err := h.checkNameIsFree(spec.Name); err != nil {
			return nil, err
		}
	}
	next, err := newTarget(ctx, h, spec, old.origin)
	if err != nil {
		return nil, err
	}
	if err := next.takeOver(ctx, old); err != nil {
		return nil, errors.Join(err, next.close())
	}
	h.mu.Lock()
	at := slices.Index(h.targets, old)
	if at >= 0 {
		h.targets[at] = next
	}
	h.mu.Unlock()
	if at < 0 {
		return nil, errors.Join(NotFound("%s has been removed or replaced meanwhile", old.Name()), next.close())
	}
	h.touch()
	if err := old.close(); err != nil {
		next.warn(err.Error())
	}
	return next, nil
}

// Targets returns the targets in the order that they were added.
func (h *Hub) Targets() []*Target {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.targets)
}

// Views returns the state of every target.
func (h *Hub) Views() []View {
	views := []View{}
	for _, t := range h.Targets() {
		views = append(views, t.View())
	}
	return views
}

// Target finds a target by its id.
func (h *Hub) Target(id string) (*Target, error) {
	for _, t := range h.Targets() {
		if t.Name() == id {
			return t, nil
		}
	}
	return nil, NotFound("there is no target %q", id)
}

// Remove closes a target and forgets it, with its log.
func (h *Hub) Remove(id string) error {
	h.mu.Lock()
	at := slices.IndexFunc(h.targets, func(t *Target) bool { return t.Name() == id })
	if at < 0 {
		h.mu.Unlock()
		return NotFound("there is no target %q", id)
	}
	removed := h.targets[at]
	h.targets = slices.Delete(h.targets, at, at+1)
	h.mu.Unlock()
	h.touch()
	return removed.close()
}

// Close closes every target, all at once, as each may wait for a server to end.
func (h *Hub) Close() error {
	targets := h.Targets()
	errs := make([]error, len(targets))
	var closing sync.WaitGroup
	for i, t := range targets {
		closing.Go(func() { errs[i] = h.Remove(t.Name()) })
	}
	closing.Wait()
	return errors.Join(errs...)
}
