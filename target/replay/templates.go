package replay

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mcpg/redact"
	"mcpg/target/wire"
)

// A template is the recorded requests that are equal but for their masked values.
type template struct {
	// params has a numbered slot, written as a marker, in the place of each masked value.
	params   wire.Node
	slots    int
	variants []*variant
	byKey    map[variantKey]*variant
	byMarker map[filledSlot][]*variant
}

// A variant is the calls of a template that have the same markers. Markers are
// numbered for each file, so its calls are all of one source.
type variant struct {
	group
	source  *source
	markers []string // by slot
}

type variantKey struct {
	source  *source
	markers string
}

type filledSlot struct {
	source *source
	slot   int
	marker string
}

// bareMarker is what other tools write for every masked value alike.
const bareMarker = "[redacted]"

// fill returns the texts that params have in the template's slots, if they fit it.
func (t *template) fill(params wire.Node) (texts []string, fits bool) {
	texts = make([]string, t.slots)
	fits = align(t.params, params, func(slot redact.Marker, text string) { texts[slot.N] = text })
	return texts, fits
}

func (t *template) add(call recordedCall, params wire.JSON) {
	markers, _ := t.fill(params.Tree())
	key := variantKey{call.source, strings.Join(markers, "")}
	known := t.byKey[key]
	// Two bare markers may stand for different values.
	if known == nil || slices.Contains(markers, bareMarker) {
		known = &variant{source: call.source}
		for slot, marker := range markers {
			marker = strings.Clone(marker) // so that the frame can be freed
			known.markers = append(known.markers, marker)
			filled := filledSlot{call.source, slot, marker}
			t.byMarker[filled] = append(t.byMarker[filled], known)
		}
		t.variants = append(t.variants, known)
		t.byKey[variantKey{call.source, strings.Join(known.markers, "")}] = known
	}
	known.add(call)
}

// A templateSet finds the templates that a request fits without trying them all.
// Each is filed under one clue: a hash of something that every request which fits
// it must have. It takes the clue that the fewest others have taken, so that a
// request's clues lead to few templates. The zero value is empty and ready.
type templateSet struct {
	byKey  map[uint64]*template
	byClue map[uint64][]*template
	// maskedNames has the distinct sets of arguments in which templates have their slots.
	maskedNames []map[string]bool
	// choices remembers the variants chosen for the requests so far; see choose.
	choices map[string]match
}

const (
	// noClue is for a template that has nothing but slots. Every request has it.
	noClue = 0
	// maxNameSets bounds the work on each request. Templates beyond it have other clues.
	maxNameSets = 16
)

func (s *templateSet) add(call recordedCall, params wire.JSON) {
	if s.byKey == nil {
		s.byKey = map[uint64]*template{}
		s.byClue = map[uint64][]*template{}
	}
	s.choices = nil
	key := replaceMarkers(params, func(int) string { return bareMarker }).Fingerprint()
	if s.byKey[key] == nil {
		t := &template{
			params:   replaceMarkers(params, func(n int) string { return "[redacted:slot:" + strconv.Itoa(n) + "]" }).Tree(),
			slots:    len(redact.Markers(string(params))),
			byKey:    map[variantKey]*variant{},
			byMarker: map[filledSlot][]*variant{},
		}
		s.byKey[key] = t
		clue := s.rarestClue(t.params)
		s.byClue[clue] = append(s.byClue[clue], t)
	}
	s.byKey[key].add(call, params)
}

func (s *templateSet) rarestClue(params wire.Node) uint64 {
	rarest := uint64(noClue)
	consider := func(clue uint64) {
		if rarest == noClue || len(s.byClue[clue]) < len(s.byClue[rarest]) {
			rarest = clue
		}
	}
	names := map[string]bool{}
	for name, value := range params.Get("arguments").Members() {
		if redact.IsMasked(string(value)) {
			names[name] = true
		}
	}
	known := slices.ContainsFunc(s.maskedNames, func(other map[string]bool) bool { return maps.Equal(names, other) })
	if !known && len(s.maskedNames) < maxNameSets {
		s.maskedNames = append(s.maskedNames, names)
		known = true
	}
	if known {
		consider(otherArgumentsClue(params.JSON, names))
	}
	valueClues(params, false, consider)
	return rarest
}

// candidates returns the templates that are filed under any of a request's clues.
func (s *templateSet) candidates(params wire.Node) []*template {
	var found []*template
	tried := map[uint64]bool{}
	try := func(clue uint64) {
		filed := s.byClue[clue]
		if len(filed) > 0 && !tried[clue] {
			tried[clue] = true
			found = append(found, filed...)
		}
	}
	try(noClue)
	for _, names := range s.maskedNames {
		try(otherArgumentsClue(params.JSON, names))
	}
	valueClues(params, true, try)
	return found
}

// otherArgumentsClue hashes all the arguments but the named ones.
func otherArgumentsClue(params wire.JSON, leftOut map[string]bool) uint64 {
	clue := wire.FingerprintMember("arguments", 0)
	for name, value := range params.Get("arguments").Members() {
		if !leftOut[name] {
			clue += wire.FingerprintMember(name, value.Fingerprint())
		}
	}
	return clue
}

// valueClues hashes the keys and scalars of a value, and the words of a string
// that has a slot. Any string of a request may stand in the place of such a one.
func valueClues(value wire.Node, ofRequest bool, visit func(uint64)) {
	if value.IsObject() || value.IsArray() {
		for _, child := range value.Children {
			visit(wire.FingerprintMember(child.Key, 0))
			valueClues(child, ofRequest, visit)
		}
		return
	}
	hasSlot := !ofRequest && redact.IsMasked(string(value.JSON))
	if !hasSlot {
		visit(value.Fingerprint())
	}
	if !hasSlot && !ofRequest {
		return
	}
	inner := value.Embedded()
	if inner != "" {
		valueClues(inner.Tree(), ofRequest, visit)
	}
	if inner == "" || ofRequest {
		wordClues(value.Str(), ofRequest, visit)
	}
}

// wordClues hashes the words of a text. A word that touches a slot is no clue,
// as the value in the slot may make it longer.
func wordClues(text string, ofRequest bool, visit func(uint64)) {
	const slot = "\x00"
	if !ofRequest {
		text = string(replaceMarkers(wire.JSON(text), func(int) string { return slot }))
	}
	endsWord := func(r rune) bool { return r != 0 && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if !strings.Contains(word, slot) {
			visit(wire.FingerprintMember(word, 1))
		}
	}
}
