package replay

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// A fit is a template that a request fits, with the markers that are known to
// stand for the request's values.
type fit struct {
	template *template
	// markers has, for each source and slot, the marker of the request's value, or "".
	markers [][]string
	// copied says, for each slot, that the request has a marker there, as when it
	// passes on a value from a replayed result.
	copied []bool
}

// find returns the calls whose masked values are likeliest to be the request's.
func (s *templateSet) find(params wire.JSON, sources []*source) (match, error) {
	const maxChoices = 10_000
	if len(s.byKey) == 0 {
		return match{}, nil
	}
	for _, source := range sources {
		if err := source.updateFingerprints(); err != nil {
			return match{}, err
		}
	}
	var fits []fit
	asked := params.Tree()
	for _, template := range s.candidates(asked) {
		if texts, ok := template.fill(asked); ok {
			fits = append(fits, newFit(template, texts, sources))
		}
	}
	// Requests whose values are unknown all have the same fits, and choosing for them weighs every variant.
	key := fmt.Sprint(fits)
	if chosen, ok := s.choices[key]; ok {
		return chosen, nil
	}
	chosen, err := choose(fits, sources)
	if err != nil {
		return match{}, err
	}
	if s.choices == nil || len(s.choices) == maxChoices {
		s.choices = map[string]match{}
	}
	s.choices[key] = chosen
	return chosen, nil
}

func newFit(template *template, texts []string, sources []*source) fit {
	f := fit{template: template}
	for _, text := range texts {
		f.copied = append(f.copied, text != bareMarker && text != "" && leadingMarkerLength(text) == len(text))
	}
	for _, source := range sources {
		markers := make([]string, len(texts))
		for slot, text := range texts {
			if f.copied[slot] {
				markers[slot] = text
			} else {
				markers[slot] = source.markerOf(text)
			}
		}
		f.markers = append(f.markers, markers)
	}
	return f
}

// markerOf returns the marker whose fingerprint a text has, or "". A fingerprint
// is of the value without the escapes that it may have in a URL or a quoted string.
func (s *source) markerOf(text string) string {
	inPath, _ := url.PathUnescape(text)   // empty if it is no such escape
	inQuery, _ := url.QueryUnescape(text) // likewise
	inQuotes := wire.JSON(`"` + text + `"`)
	spellings := []string{text, inPath, inQuery, strings.TrimSpace(text)}
	_, err := wire.ParseJSON(string(inQuotes))
	if err == nil {
		spellings = append(spellings, inQuotes.Str())
	}
	for _, spelling := range slices.Compact(spellings) {
		if marker, ok := s.fingerprints.MarkerOf(spelling); ok {
			return marker
		}
	}
	return ""
}

// candidates returns the variants that are worth weighing: those that have a
// marker of the request's, or else all that are not ruled out at a glance.
func (f fit) candidates(sources []*source) []*variant {
	var found []*variant
	anyPossible := false
	for _, source := range sources {
		having, possible := f.withKnownMarkers(source)
		found = append(found, having...)
		anyPossible = anyPossible || possible
	}
	if len(found) == 0 && anyPossible {
		return f.template.variants
	}
	return found
}

// withKnownMarkers returns the variants of a source that have the request's rarest
// known marker. possible is false if that source's variants are all ruled out.
func (f fit) withKnownMarkers(source *source) (rarest []*variant, possible bool) {
	for slot, marker := range f.markers[source.order] {
		if marker == "" {
			continue
		}
		having := f.template.byMarker[filledSlot{source, slot, marker}]
		bare := f.template.byMarker[filledSlot{source, slot, bareMarker}]
		if len(having)+len(bare) == 0 && !f.mayBeOfAnotherFile(slot) {
			return nil, false
		}
		if len(having) > 0 && (rarest == nil || len(having) < len(rarest)) {
			rarest = having
		}
	}
	return rarest, true
}

// isRuledOut reports whether the request has, in some slot, a value that the
// recording knows under another marker. The recorded client then had that value
// too, and made this call with a different one.
func (f fit) isRuledOut(v *variant) bool {
	for slot, marker := range v.markers {
		known := f.markers[v.source.order][slot]
		if known != "" && known != marker && marker != bareMarker && !f.mayBeOfAnotherFile(slot) {
			return true
		}
	}
	return false
}

// mayBeOfAnotherFile reports whether the request has a marker in a slot, and there are several files to have taken it from.
func (f fit) mayBeOfAnotherFile(slot int) bool { return f.copied[slot] && len(f.markers) > 1 }

// doubts returns the markers of a variant that are not known to stand for the request's values.
func (f fit) doubts(v *variant) (unchecked, contradicted []string) {
	for slot, marker := range v.markers {
		switch {
		case f.mayBeOfAnotherFile(slot):
			unchecked = append(unchecked, marker)
		case f.markers[v.source.order][slot] == marker:
		case v.source.fingerprints.Length(marker) > 0:
			contradicted = append(contradicted, marker)
		default:
			unchecked = append(unchecked, marker)
		}
	}
	return unchecked, contradicted
}

// choose takes the variants with the fewest values that are known to differ from
// the request's, and among those the fewest that cannot be checked.
func choose(fits []fit, sources []*source) (match, error) {
	var chosen match
	var best []*variant
	for _, fit := range fits {
		for _, candidate := range fit.candidates(sources) {
			if fit.isRuledOut(candidate) {
				continue
			}
			unchecked, contradicted := fit.doubts(candidate)
			order := cmp.Or(len(contradicted)-len(chosen.contradicted), len(unchecked)-len(chosen.unchecked))
			if best == nil || order < 0 {
				best = []*variant{candidate}
				chosen = match{unchecked: unchecked, contradicted: contradicted}
			} else if order == 0 {
				best = append(best, candidate)
			}
		}
	}
	if len(best) == 0 {
		return match{}, nil
	}
	if len(best) == 1 {
		chosen.group = &best[0].group
		return chosen, nil
	}
	merged := &group{}
	for _, variant := range best {
		merged.calls = append(merged.calls, variant.calls...)
	}
	slices.SortFunc(merged.calls, inRecordedOrder)
	if chosen.throughMask() {
		same, err := haveOneAnswer(merged.calls)
		if err != nil || !same {
			chosen.rivals = len(best)
			return chosen, err
		}
	}
	chosen.group = merged
	return chosen, nil
}

// throughMask reports whether the match rests on a masked value that is not known to be the request's.
func (m match) throughMask() bool { return len(m.unchecked)+len(m.contradicted) > 0 }

func haveOneAnswer(recorded []recordedCall) (bool, error) {
	answers := map[uint64]bool{}
	for _, call := range recorded {
		if !call.isAnswered() {
			continue
		}
		key, err := call.answerKey()
		answers[key] = true
		if err != nil || len(answers) > 1 {
			return false, err
		}
	}
	return true, nil
}

// listMarkers words the first few of some markers.
func listMarkers(markers []string) string {
	const maxListed = 4
	listed := strings.Join(slices.Compact(slices.Clone(markers[:min(len(markers), maxListed)])), ", ")
	if len(markers) > maxListed {
		return listed + " and others"
	}
	return listed
}
