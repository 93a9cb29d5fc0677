// Package notify tells a webhook of the held and the blocked calls in a library.
// The calls are read from the library's views, and what has been told is noted in
// its store. So nothing is lost with a replica, and one replica tells of each call.
package notify

import (
	"context"
	"errors"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store"
)

const (
	// window is how old a call may be when it is told of, after an outage of the webhook or of its recorder's network.
	window       = 24 * time.Hour
	windowFilter = "since:24h"
	// claimTime is how long a replica has for a post, before another may take it over.
	claimTime     = 3 * postTimeout
	shortestPause = 250 * time.Millisecond
	longestPause  = time.Minute
	startedKey    = "notify/started"
)

// The values of a call's key.
const (
	posting = "posting"
	told    = "told"
)

// errTaken means that another replica is posting a call, and may yet fail to.
var errTaken = errors.New("another replica is telling of it")

// errMore means that there may be calls left to tell of.
var errMore = errors.New("it is time to look for new calls")

// Library is what a Notifier needs of one.
type Library interface {
	store.Keys
	Changed() <-chan struct{}
	As(access.User) library.Reader
}

// Notifier posts the calls of one library to one webhook.
type Notifier struct {
	Library Library
	Webhook Webhook
	// Page is the address that the links lead to.
	Page string
	// Warn is told when the webhook starts to fail, and of each message that is dropped.
	Warn func(string)

	// done holds the keys in the window that are known to be told, which saves asking the store.
	done    map[string]bool
	started time.Time
}

// Run tells of calls until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	n.started = time.Now()
	retry := time.Duration(0)
	for ctx.Err() == nil {
		changed := n.Library.Changed()
		began := time.Now()
		calls, err := n.list(ctx)
		// However many calls there are, looking for new ones takes a tenth of the time at most.
		pause := min(max(shortestPause, 10*time.Since(began)), 5*time.Second)
		if err == nil {
			err = n.tellAll(ctx, calls, time.Now().Add(pause))
		}
		switch {
		case err == nil:
			retry = 0
			sleep(ctx, pause)
			select {
			case <-changed:
			case <-ctx.Done():
			}
		case errors.Is(err, errMore):
			retry = 0
		case errors.Is(err, errTaken), errors.Is(err, store.ErrUnavailable):
			// A store tells of its own outages. The pause does not grow, as calls may be held when it is back.
			sleep(ctx, max(pause, time.Second))
		default:
			if retry == 0 && ctx.Err() == nil {
				n.Warn("cannot notify: " + err.Error() + "; it will be tried again")
			}
			retry = min(max(2*retry, 2*shortestPause), longestPause)
			sleep(ctx, max(retry, retryAfter(err)))
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

// tellAll stops at a deadline, once it has told of one call, so that a backlog never keeps a new held call waiting.
func (n *Notifier) tellAll(ctx context.Context, calls []call, deadline time.Time) error {
	if n.done == nil {
		if err := n.passOverThePast(ctx, calls); err != nil {
			return err
		}
	}
	done := make(map[string]bool, len(calls))
	for _, c := range calls {
		done[c.key] = n.done[c.key]
	}
	n.done = done
	var pending error
	for _, c := range calls {
		if done[c.key] {
			continue
		}
		err := n.tell(ctx, c)
		switch {
		case errors.Is(err, errTaken):
			pending = err
		case err != nil:
			return err
		default:
			done[c.key] = true
			if time.Now().After(deadline) {
				return errMore
			}
		}
	}
	return pending
}

// passOverThePast keeps the first run on a library from telling of all that was over before it began.
func (n *Notifier) passOverThePast(ctx context.Context, calls []call) error {
	const forGood = 100 * 365 * 24 * time.Hour
	started, err := n.Library.Get(ctx, startedKey)
	if err != nil || started != nil {
		return err
	}
	for _, c := range calls {
		if c.waiting || !c.at.Before(n.started) {
			continue
		}
		if err := n.noteTold(ctx, c); err != nil {
			return err
		}
	}
	return n.Library.Set(ctx, startedKey, []byte(told), time.Now().Add(forGood))
}

func (n *Notifier) tell(ctx context.Context, c call) error {
	claimed, err := n.Library.Claim(ctx, c.key, []byte(posting), time.Now().Add(claimTime))
	if err != nil {
		return err
	}
	if !claimed {
		state, err := n.Library.Get(ctx, c.key)
		if err == nil && string(state) != told {
			err = errTaken
		}
		return err
	}
	// A replica that is asked to stop finishes the post, or another would repeat it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), claimTime)
	defer cancel()
	err = n.Webhook.post(ctx, c.text)
	if refusesThisMessage(err) {
		// To try it again would keep every later call waiting.
		n.Warn("cannot notify: " + err.Error() + "; this message is dropped: " + c.text)
	} else if err != nil {
		_ = n.Library.Unset(ctx, c.key) // the claim also runs out by itself
		return err
	}
	n.done[c.key] = true
	return n.noteTold(ctx, c)
}

// noteTold outlasts the call's time in the views that are read, even if its recorder's clock is ahead.
func (n *Notifier) noteTold(ctx context.Context, c call) error {
	until := time.Now()
	if c.lastSeen.After(until) {
		until = c.lastSeen
	}
	return n.Library.Set(ctx, c.key, []byte(told), until.Add(2*window))
}
