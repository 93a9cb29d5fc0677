package redact

import (
	"cmp"
	"slices"
)

type span struct{ start, end int }

// A hit is a credential found in a text.
type hit struct {
	span
	kind      string
	value     string // without escapes, so that every spelling gets one marker
	quote     string // goes around the marker where it replaces a JSON number
	learnable bool   // sure enough to be looked for in other places
	isJoined  bool   // made of overlapping hits, so that value is only a part of it
}

// disjoint sorts hits, joins those that overlap, and keeps them off the markers
// that text already holds. It reuses the storage of hits.
func disjoint(text string, hits []hit) []hit {
	slices.SortStableFunc(hits, func(a, b hit) int {
		return cmp.Or(a.start-b.start, b.end-a.end)
	})
	joined := hits[:0]
	for _, h := range hits {
		if len(joined) == 0 || h.start >= joined[len(joined)-1].end {
			joined = append(joined, h)
			continue
		}
		last := &joined[len(joined)-1]
		if h.span == last.span {
			last.learnable = last.learnable || h.learnable
		}
		if h.end > last.end {
			last.end = h.end
			last.isJoined = true
		}
	}
	for i, h := range joined {
		if h.isJoined {
			joined[i].value = jsonEscapes.decode(text[h.start:h.end])
			joined[i].learnable = false
		}
	}
	markers := Markers(text)
	if len(markers) > 0 {
		return aroundMarkers(text, joined, markers)
	}
	return joined
}

// aroundMarkers cuts the markers out of hits, and keeps the remnants that hold
// more than punctuation.
func aroundMarkers(text string, hits []hit, markers []Marker) []hit {
	var kept []hit
	keepRemnant := func(kind string, start, end int) {
		if start < end && classesIn(text[start:end])&alnum != 0 {
			kept = append(kept, hit{span: span{start, end}, kind: kind, value: text[start:end]})
		}
	}
	for _, h := range hits {
		for len(markers) > 0 && markers[0].End <= h.start {
			markers = markers[1:]
		}
		start := h.start
		for _, m := range markers {
			if m.Start >= h.end {
				break
			}
			keepRemnant(h.kind, start, m.Start)
			start = m.End
		}
		if start == h.start {
			kept = append(kept, h)
		} else {
			keepRemnant(h.kind, start, h.end)
		}
	}
	return kept
}
