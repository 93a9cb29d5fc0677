package holder

import (
	"sync"
	"time"

	"mcpg/target/shared"
)

// mostUnreadBytes is how far a caller may fall behind before it is dropped.
const mostUnreadBytes = 256 << 20

// outbox writes a caller's packets in the background, so that one that is suspended holds up no other.
type outbox struct {
	link    *shared.Link
	wake    chan struct{}
	drained chan struct{}

	mu     sync.Mutex
	queue  []shared.Packet
	bytes  int
	closed bool
}

func newOutbox(link *shared.Link) *outbox {
	o := &outbox{link: link, wake: make(chan struct{}, 1), drained: make(chan struct{})}
	go o.drain()
	return o
}

func (o *outbox) put(packet shared.Packet) {
	const packetBytes = 200 // what one costs beyond its text
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	if o.bytes > mostUnreadBytes {
		o.link.Close()
		return
	}
	o.queue = append(o.queue, packet)
	o.bytes += packetBytes + len(packet.Body)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *outbox) drain() {
	defer close(o.drained)
	for range o.wake {
		o.mu.Lock()
		batch := o.queue
		o.queue = nil
		o.bytes = 0
		o.mu.Unlock()
		_ = o.link.Write(batch...) // the reader notices a caller that has left
	}
}

// close gives the caller a moment to take what is queued, and closes the socket.
func (o *outbox) close() {
	o.mu.Lock()
	o.closed = true
	close(o.wake)
	o.mu.Unlock()
	select {
	case <-o.drained:
	case <-time.After(5 * time.Second):
	}
	o.link.Close()
}
