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
	// slots is a hash table of places in terms, counted from 1. It is quicker than a map, and every word of a library passes here.
	slots []int32
	seed  maphash.Seed
	total int
}

type bagTerm struct {
	start, end int32 // in text
	count      uint8
}

func newBag() *bag {
	const usualTerms = 1 << 12
	return &bag{
		text:  make([]byte, 0, 8*usualTerms),
		terms: make([]bagTerm, 0, usualTerms),
		slots: make([]int32, 4*usualTerms),
		seed:  maphash.MakeSeed(),
	}
}

func (b *bag) spelling(t bagTerm) []byte { return b.text[t.start:t.end] }

// slotOf returns the slot that holds a term, or the empty one where it belongs.
func (b *bag) slotOf(term []byte) *int32 {
	mask := uint64(len(b.slots) - 1)
	for at := maphash.Bytes(b.seed, term); ; at++ {
		slot := &b.slots[at&mask]
		if *slot == 0 || string(b.spelling(b.terms[*slot-1])) == string(term) {
			return slot
		}
	}
}

func (b *bag) growSlots() {
	b.slots = make([]int32, 2*len(b.slots))
	for i, t := range b.terms {
		*b.slotOf(b.spelling(t)) = int32(i + 1)
	}
}

func (b *bag) add(text string) { b.addTimes(text, 1) }

// addUncounted takes text that may yet change. It can be found while its session is live, and stays out of the index.
func (b *bag) addUncounted(text string) { b.addTimes(text, 0) }

func (b *bag) addTimes(text string, times uint8) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for w := range wordsOf(text) {
		b.total += int(times)
		slot := b.slotOf(w.term)
		if *slot != 0 {
			known := &b.terms[*slot-1]
			known.count = min(known.count+times, mostCount)
			continue
		}
		if len(b.terms) == mostBagTerms {
			continue
		}
		b.terms = append(b.terms, bagTerm{int32(len(b.text)), int32(len(b.text) + len(w.term)), times})
		b.text = append(b.text, w.term...)
		*slot = int32(len(b.terms))
		if 2*len(b.terms) > len(b.slots) {
			b.growSlots()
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
		place := *b.slotOf([]byte(term))
		if place == 0 {
			return 0
		}
		return 1 << b.terms[place-1].level()
	}
	for _, t := range b.terms {
		spelt := b.spelling(t)
		if len(spelt) >= len(start) && string(spelt[:len(start)]) == start {
			return 1
		}
	}
	return 0
}

// wordParts is a session's words for the index, as TERM#LEVEL end to end. A term is in
// the same part in every session, so a segment can be built part by part, which keeps
// its table small enough for the processor's cache.
type wordParts [partCount]string

const partCount = 64

func (w *wordParts) bytes() (total int) {
	for _, part := range w {
		total += len(part)
	}
	return total
}

func partOf(term []byte) int {
	return (int(term[0])*31 + int(term[len(term)/2])*7 + int(term[len(term)-1]) + len(term)) % partCount
}

// forIndex returns the words that have been counted.
func (b *bag) forIndex() (words wordParts) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var parts [partCount]strings.Builder
	for i := range parts {
		parts[i].Grow((len(b.text) + len("#0")*len(b.terms)) * 3 / 2 / partCount)
	}
	for _, t := range b.terms {
		if t.count == 0 {
			continue
		}
		term := b.spelling(t)
		part := &parts[partOf(term)]
		part.Write(term)
		part.WriteByte('#')
		part.WriteByte('0' + byte(t.level()))
	}
	for i := range parts {
		words[i] = parts[i].String()
	}
	return words
}
