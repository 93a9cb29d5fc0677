package session

import (
	"context"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/base/watch"
	"mcpg/target/shared"
)

// watchCode has a server that this session starts restarted whenever one of Options.Watch changes.
func (s *Session) watchCode() error {
	if len(s.options.Watch) == 0 || s.spec.Kind() != target.Stdio {
		return nil
	}
	watcher, err := watch.New(s.options.Watch, s.options.Record)
	if err != nil {
		return err
	}
	go s.restartOnChange(watcher)
	return nil
}

func (s *Session) restartOnChange(watcher *watch.Watcher) {
	defer watcher.Close()
	giveUp := func() {}
	for {
		path, err := watcher.Next(s.life)
		giveUp() // a start that is still under way runs the old code
		if err != nil {
			return
		}
		giveUp = s.restart(path, watcher)
	}
}

// restart ends the server at once, so that no later call reaches the old code, and starts it in the
// background once the files have settled. A server that was disconnected on purpose stays so.
func (s *Session) restart(changed string, watcher *watch.Watcher) (giveUp func()) {
	s.transition.Lock()
	if s.Status().State == Idle {
		s.transition.Unlock()
		return func() {}
	}
	old, _ := s.connection() // there is none if the server has failed
	s.setStatus(Status{State: Connecting}, nil)
	if old != nil {
		old.end(fault.New(fault.Unreachable, "%w, because %s changed", shared.ErrRestarted, changed))
		old.close()
	}
	watcher.Settle(s.life)
	s.warn("%s changed, so the server was restarted and its state is gone", changed)

	ctx, cancel := context.WithCancelCause(s.life)
	go func() {
		defer s.transition.Unlock()
		_ = s.connect(ctx) // Status has the error
	}()
	return func() { cancel(shared.ErrRestarted) }
}
