package library

import (
	"hash/maphash"
	"math/bits"
	"strings"
	"sync"
)

// levels is how many counts the index tells apart. Level n is from 2ⁿ times up; BM25 hardly tells more apart.
const levels = 5

const (
	mostCount    = 1 << (levels - 1)
	mostBagTerms = 1 << 20
)

// bag counts a session's words. The index gets each once, as TERM#LEVEL, where the
// level says how often: keeping every place would make it several times the size.
// It is safe for concurrent use.
type bag struct {
	mu    sync.Mutex
	text  []byte // the terms, end to end
	terms []bagTerm
	ids   map[uint64]int32 // into terms, by a term's hash
	total int
}

type bagTerm struct {
	start, end int32 // in text
	count      uint8
}

var bagSeed = sync.OnceValue(maphash.MakeSeed)

func newBag() *bag { return &bag{ids: make(map[uint64]int32, 1<<12)} }

func (b *bag) add(text string) { b.addTimes(text, 1) }

// addUncounted takes text that may yet change. It can be found while its session is live, and stays out of the index.
func (b *bag) addUncounted(text string) { b.addTimes(text, 0) }

func (b *bag) addTimes(text string, times uint8) {
	b.mu.Lock()
	defer b.mu.Unlock()
	seed := bagSeed()
	for w := range wordsOf(text) {
		b.total += int(times)
		hash := maphash.Bytes(seed, w.term)
		if id, known := b.ids[hash]; known {
			b.terms[id].count = min(b.terms[id].count+times, mostCount)
		} else if len(b.terms) < mostBagTerms {
			b.ids[hash] = int32(len(b.terms))
			b.terms = append(b.terms, bagTerm{int32(len(b.text)), int32(len(b.text) + len(w.term)), times})
			b.text = append(b.text, w.term...)
		}
	}
}

func (b *bag) length() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

func (t bagTerm) level() int { return bits.Len8(max(t.count, 1)) - 1 }

// times returns about how often the session has a term, as the index would. One that ends in * is the start of any, and is not counted.
func (b *bag) times(term string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	start, isStart := strings.CutSuffix(term, "*")
	if !isStart {
		if id, known := b.ids[maphash.String(bagSeed(), term)]; known {
			return 1 << b.terms[id].level()
		}
		return 0
	}
	for _, t := range b.terms {
		spelt := b.text[t.start:t.end]
		if len(spelt) >= len(start) && string(spelt[:len(start)]) == start {
			return 1
		}
	}
	return 0
}

// indexText returns the text to index.
func (b *bag) indexText() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := make([]byte, 0, len(b.text)+len("#0 ")*len(b.terms))
	for _, t := range b.terms {
		if t.count > 0 {
			text = append(text, b.text[t.start:t.end]...)
			text = append(text, '#', '0'+byte(t.level()), ' ')
		}
	}
	return string(text)
}
