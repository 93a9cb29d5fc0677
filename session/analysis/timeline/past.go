package timeline

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"unicode/utf8"

	"mcpg/target/log/calls"
	"mcpg/target/log/links"
	"mcpg/target/log/recording"
)

// A live session's next argument may come from any earlier result, and results
// are not kept. So each stretch of results leaves a Bloom filter of its words
// and pairs of words. A new value is tested against the filters, and only a
// stretch that may hold it is read again.

const (
	filterBits = 1 << 17
	// A stretch ends when this many of its bits are set, or when it would take too long to read again.
	fullBits     = filterBits * 3 / 8
	stretchBytes = 256 << 10
	// An id is one word, so a word sets enough bits to pass a wrong filter about once in 10,000 times.
	bitsPerWord = 10
	bitsPerPair = 5
	// A long text goes in by windows, which overlap so that any value lies whole in one.
	windowBytes = 8 << 10
)

type pastResults struct {
	stretches []*stretch
}

type stretch struct {
	filter  [filterBits / 64]uint64
	setBits int
	bytes   int
	steps   []pastStep
	// firsts has the earliest of its results in each session.
	firsts []moment
}

type pastStep struct {
	session int
	call    calls.ID
	number  int
}

// token is a word or a pair of words, as a filter knows it.
type token struct {
	hash uint64
	bits int
}

// soughtValue is an argument's value that is new to the run.
type soughtValue struct {
	id     valueID
	tokens []token
}

var tokenSeed = sync.OnceValue(maphash.MakeSeed)

// eachToken visits a text's words and pairs of words. As links sees it, a word
// ends at any character beyond ASCII, so each of those counts as a word of its own.
func eachToken(text string, visit func(token)) {
	seed := tokenSeed()
	var previous uint64
	for start := 0; start < len(text); {
		end := start + 1
		switch {
		case links.IsWordByte(text[start]):
			for end < len(text) && links.IsWordByte(text[end]) {
				end++
			}
		case text[start] >= utf8.RuneSelf:
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
		default:
			start++
			continue
		}
		hash := maphash.String(seed, text[start:end])
		visit(token{hash, bitsPerWord})
		if previous != 0 {
			visit(token{previous*0x9e3779b97f4a7c15 + hash, bitsPerPair})
		}
		previous = hash
		start = end
	}
}

func tokensOf(text string) (tokens []token) {
	eachToken(text, func(t token) { tokens = append(tokens, t) })
	return tokens
}

// bit returns the place in a filter of a token's nth bit.
func (t token) bit(n int) (word uint64, mask uint64) {
	place := (t.hash + uint64(n)*(t.hash>>32|1)) % filterBits
	return place / 64, 1 << (place % 64)
}

func (s *stretch) add(t token) {
	for n := range t.bits {
		word, mask := t.bit(n)
		if s.filter[word]&mask == 0 {
			s.filter[word] |= mask
			s.setBits++
		}
	}
}

func (s *stretch) mayHold(tokens []token) bool {
	for _, t := range tokens {
		for n := range t.bits {
			word, mask := t.bit(n)
			if s.filter[word]&mask == 0 {
				return false
			}
		}
	}
	return true
}

func (p *pastResults) empty() bool { return p == nil || len(p.stretches) == 0 }

// add takes in a step's result.
func (p *pastResults) add(step *Step, at moment) {
	addText := func(text string) {
		for len(text) >= links.Shortest {
			window := text[:min(len(text), windowBytes)]
			eachToken(window, p.stretchFor(step, at).add)
			if len(window) == len(text) {
				return
			}
			text = text[windowBytes-links.Longest:]
		}
	}
	step.answerTexts(func(_ links.Path, text string) { links.PlainTexts(text, addText) })
}

// stretchFor returns the stretch that more of a step's result goes in.
func (p *pastResults) stretchFor(step *Step, at moment) *stretch {
	entry := pastStep{step.Session, step.Call, step.Step}
	var last *stretch
	if !p.empty() {
		last = p.stretches[len(p.stretches)-1]
	}
	hasRoom := last != nil && last.setBits < fullBits
	if hasRoom && last.steps[len(last.steps)-1] == entry {
		return last
	}
	if !hasRoom || last.bytes >= stretchBytes {
		last = &stretch{}
		p.stretches = append(p.stretches, last)
	}
	const envelopeBytes = 200
	last.steps = append(last.steps, entry)
	last.bytes += len(step.Result) + len(step.Error) + envelopeBytes
	last.noteResult(at)
	return last
}

func (s *stretch) noteResult(at moment) {
	known := slices.IndexFunc(s.firsts, func(first moment) bool { return first.session == at.session })
	if known < 0 {
		s.firsts = append(s.firsts, at)
	} else if at.notAfter(s.firsts[known]) {
		s.firsts[known] = at
	}
}

// follows reports whether all of the stretch came after a value had appeared.
func (s *stretch) follows(value origin) bool {
	return !slices.ContainsFunc(s.firsts, func(first moment) bool { return first == value.at || !value.before(first) })
}

// searchPast finds where values that are new as arguments appeared in the results read so far.
func (f *Fold) searchPast(ctx context.Context, sought []soughtValue) error {
	if len(sought) == 0 {
		return nil
	}
	var searched pastStep // a long result is in several stretches
	for _, stretch := range f.past.stretches {
		mayBeFirstHere := func(value soughtValue) bool {
			return !stretch.follows(f.links.origins[value.id]) && stretch.mayHold(value.tokens)
		}
		if !slices.ContainsFunc(sought, mayBeFirstHere) {
			continue
		}
		for _, step := range stretch.steps {
			if step == searched {
				continue
			}
			searched = step
			if err := f.sessions[step.session].searchResult(step); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (f *sessionFold) searchResult(past pastStep) error {
	final := f.log.Final(past.call)
	if final.Response.Frame == 0 || final.Outcome.Interim() || final.Outcome == calls.Blocked {
		return nil // it has been tried again since
	}
	frame, err := f.log.Frame(int(final.Response.Frame))
	if err != nil {
		return err
	}
	var step Step
	step.SetEnding(recording.EndingOf(final, frame))
	var sightings []sighting
	step.answerTexts(func(path links.Path, text string) { sightings = f.links.find(sightings, path, text, f.index) })
	f.links.record(sightings, f.momentOf(final.Response.Frame, final.EndMicros), past.number, f.sourceOf(f.log.Call(past.call)))
	return nil
}
