package recording

import (
	"strings"
	"sync"

	"mcpg/target/wire"
)

const (
	// freshBytes is the most that one pass of the index may read and still keep its frames.
	freshBytes = 1 << 20
	// keptBatches allows for a batch, its answer, and the next of each.
	keptBatches = 4
)

// frameCache keeps the frames that would otherwise be parsed again at once.
type frameCache struct {
	mu sync.RWMutex
	// fresh holds the frames of the index's last pass, if that was short: all of a
	// small file, or what a live one has just gained. The first is at freshFrom.
	fresh     []wire.Frame
	freshFrom int
	// batches holds the last that were read, as a batch is asked for once for each of its messages.
	batches   [keptBatches]keptBatch
	nextBatch int
	// batchesOnly is set once the log masks more than its file does, which fresh frames have not been through.
	batchesOnly bool
}

type keptBatch struct {
	position int
	frame    wire.Frame
}

func mayBeBatch(frame wire.Frame) bool {
	return frame.Channel != wire.Stderr && strings.HasPrefix(strings.TrimLeft(frame.Body, "\uFEFF \t\r\n"), "[")
}

func (c *frameCache) get(position int) (wire.Frame, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.batchesOnly && position >= c.freshFrom && position < c.freshFrom+len(c.fresh) {
		return c.fresh[position-c.freshFrom], true
	}
	for i := range c.batches {
		if c.batches[i].position == position {
			return c.batches[i].frame, true
		}
	}
	return wire.Frame{}, false
}

// forgetUnmasked is called when the log starts to mask more.
func (c *frameCache) forgetUnmasked() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batchesOnly = true
	clear(c.batches[:])
}

func (c *frameCache) startFresh(position int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fresh = nil
	c.freshFrom = position
}

func (c *frameCache) keepFresh(frame wire.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fresh = append(c.fresh, frame)
}

func (c *frameCache) keepBatch(position int, frame wire.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches[c.nextBatch] = keptBatch{position, frame}
	c.nextBatch = (c.nextBatch + 1) % keptBatches
}
