package search

import (
	"hash/maphash"
	"math/bits"
	"strings"
	"sync"

	"mcpg/session/analysis/timeline"
)

// levels is how many counts the index tells apart. Level n is from 2ⁿ times up; BM25 hardly tells more apart.
const levels = 5

const (
	mostCount    = 1 << (levels - 1)
	mostBagTerms = 1 << 20
)

// Bag counts a session's words. The index gets each once, as TERM#LEVEL, where the
// level says how often: keeping every place would make it several times the size.
// It is safe for concurrent use.
type Bag struct {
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
	// told is one more than the level at which News last had it.
	told uint8
}

// NewBag returns an empty bag.
func NewBag() *Bag {
	const usualTerms = 1 << 12
	return &Bag{
		text:  make([]byte, 0, 8*usualTerms),
		terms: make([]bagTerm, 0, usualTerms),
		slots: make([]int32, 4*usualTerms),
		seed:  maphash.MakeSeed(),
	}
}

func (b *Bag) spelling(t bagTerm) []byte { return b.text[t.start:t.end] }

// slotOf returns the slot that holds a term, or the empty one where it belongs.
func (b *Bag) slotOf(term []byte) *int32 {
	mask := uint64(len(b.slots) - 1)
	for at := maphash.Bytes(b.seed, term); ; at++ {
		slot := &b.slots[at&mask]
		if *slot == 0 || string(b.spelling(b.terms[*slot-1])) == string(term) {
			return slot
		}
	}
}

func (b *Bag) growSlots() {
	b.slots = make([]int32, 2*len(b.slots))
	for i, t := range b.terms {
		*b.slotOf(b.spelling(t)) = int32(i + 1)
	}
}

// Add takes some text. If that may yet change it is not counted: it can be
// found while its session is live, and stays out of the index afterwards.
func (b *Bag) Add(text string, mayChange bool) {
	if mayChange {
		b.addTimes(text, 0)
	} else {
		b.addTimes(text, 1)
	}
}

// AddStep takes all that a step can be found by.
func (b *Bag) AddStep(step *timeline.Step) {
	eachText(step, func(text, _ string) { b.Add(text, step.Open) })
}

func (b *Bag) addTimes(text string, times uint8) {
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
		b.terms = append(b.terms, bagTerm{int32(len(b.text)), int32(len(b.text) + len(w.term)), times, 0})
		b.text = append(b.text, w.term...)
		*slot = int32(len(b.terms))
		if 2*len(b.terms) > len(b.slots) {
			b.growSlots()
		}
	}
}

// Length returns how many words have been counted.
func (b *Bag) Length() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

func (t bagTerm) level() int { return bits.Len8(max(t.count, 1)) - 1 }

// Times returns about how often the session has a term, as the index would. One that ends in * is the start of any, and is not counted.
func (b *Bag) Times(term string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	start, isStart := strings.CutSuffix(term, "*")
	if !isStart {
		place := *b.slotOf([]byte(term))
		if place == 0 {
			return 0
		}
		return TimesAt(b.terms[place-1].level())
	}
	for _, t := range b.terms {
		spelt := b.spelling(t)
		if len(spelt) >= len(start) && string(spelt[:len(start)]) == start {
			return 1
		}
	}
	return 0
}

// Parts is a session's words for the index, as TERM#LEVEL end to end. A term is in
// the same part in every session, so a segment can be built part by part, which keeps
// its table small enough for the processor's cache.
type Parts [PartCount]string

// PartCount is how many Parts a session has.
const PartCount = 64

// Bytes returns their size.
func (w *Parts) Bytes() (total int) {
	for _, part := range w {
		total += len(part)
	}
	return total
}

func partOf(term []byte) int {
	return (int(term[0])*31 + int(term[len(term)/2])*7 + int(term[len(term)-1]) + len(term)) % PartCount
}

// ForIndex returns the words that have been counted.
func (b *Bag) ForIndex() (words Parts) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var parts [PartCount]strings.Builder
	for i := range parts {
		parts[i].Grow((len(b.text) + len("#0")*len(b.terms)) * 3 / 2 / PartCount)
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

// Word is a term of a session, and the level that says how often it has it.
type Word struct {
	Term  []byte
	Level int
}

// TimesAt returns about how often a session has a term of a level.
func TimesAt(level int) int { return 1 << level }

// Counted returns the words that have been counted.
func (b *Bag) Counted() (words []Word) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.terms {
		if t.count > 0 {
			words = append(words, Word{b.spelling(t), t.level()})
		}
	}
	return words
}

// News returns the words that have come, or risen a level, since it was last called.
func (b *Bag) News() (words []Word) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, t := range b.terms {
		if int(t.told) <= t.level() {
			b.terms[i].told = uint8(t.level() + 1)
			words = append(words, Word{b.spelling(t), t.level()})
		}
	}
	return words
}
