package redact

import "slices"

// maxUnguessable bounds how many values a Redactor lists, and so how many
// fingerprints a recording holds.
const maxUnguessable = 50_000

// A MaskedValue is a value and the marker that stands for it.
type MaskedValue struct {
	Marker, Value string
}

// Unguessable returns the masked values that are too long to guess, in the order
// that they got their markers, without the first skip of them. A hash of such a
// value can be stored without giving it away.
func (r *Redactor) Unguessable(skip int) []MaskedValue {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.unguessable[skip:])
}

// listIfUnguessable is told of each value as it gets its marker.
func (r *Redactor) listIfUnguessable(marker, value string) {
	if len(r.unguessable) < maxUnguessable && IsUnguessable(value) {
		r.unguessable = append(r.unguessable, MaskedValue{Marker: marker, Value: value})
	}
}

// Guessable returns the values that were learnt on the way and get no fingerprint, without
// the first skip of them. Marker is empty for one that has not been masked by itself yet.
func (r *Redactor) Guessable(skip int) []MaskedValue {
	r.mu.Lock()
	defer r.mu.Unlock()
	var values []MaskedValue
	for _, value := range r.guessable[skip:] {
		values = append(values, MaskedValue{Marker: r.markers[value], Value: value})
	}
	return values
}
