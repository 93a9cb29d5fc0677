package push

import (
	"context"
	"sync"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/target/log/recording"
)

// askFor is how long after the proxy last wanted answers the centre is still asked for them.
const askFor = 5 * time.Second

// follower is a sender's part in one recording, which goes on in a new file if its own is lost.
type follower struct {
	sender *Sender

	mu         sync.Mutex
	stream     *stream
	answers    []approval.Answer // those that the proxy has yet to take
	wanted     time.Time
	stopAsking context.CancelFunc // set while the centre is being asked
}

func (f *follower) Grew(growth recording.Growth) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stream != nil && f.stream.upload.session != growth.ID {
		lost := f.stream.latest()
		lost.Open = false
		f.stream.grew(lost)
		f.stream = nil
		if f.stopAsking != nil {
			f.stopAsking()
		}
	}
	if f.stream == nil {
		f.stream = f.sender.newStream(growth.ID)
	}
	f.stream.grew(growth)
}

func (f *follower) Answers() []approval.Answer {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stream == nil {
		return nil
	}
	signal(f.stream.hurried)
	f.wanted = time.Now()
	if f.stopAsking == nil {
		ctx, stop := context.WithCancel(f.sender.life)
		f.stopAsking = stop
		go f.ask(ctx, f.stream.upload.session)
	}
	answers := f.answers
	f.answers = nil
	return answers
}

// ask fetches a session's answers for as long as they are wanted. The stream tells of any outage.
func (f *follower) ask(ctx context.Context, session string) {
	known := 0
	for failures := 0; ; {
		answers, err := f.sender.client.Answers(ctx, session, known)
		if !f.take(ctx, answers) {
			return
		}
		if err == nil && len(answers) != known {
			failures = 0
			known = len(answers)
			continue
		}
		failures++
		if err == nil {
			failures = 0 // the wait ran out; the shortest pause keeps a peer that does not wait from making this spin
		}
		select {
		case <-time.After(retryDelay(failures)):
		case <-ctx.Done():
		}
	}
}

// take keeps answers for the proxy, and reports whether more are wanted.
func (f *follower) take(ctx context.Context, answers []approval.Answer) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(answers) > 0 {
		f.answers = answers
	}
	if ctx.Err() == nil && time.Since(f.wanted) < askFor {
		return true
	}
	f.stopAsking()
	f.stopAsking = nil
	return false
}
