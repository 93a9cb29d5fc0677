package shapes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpg/redact"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

// mostProblems bounds what is reported of one message.
const mostProblems = 20

// matcher holds a value against a shape.
type matcher struct {
	path     []string
	problems []schema.Problem
	// masked says that a value did not fit, and may have before it was redacted.
	masked bool
}

func (m *matcher) report(what string) {
	if len(m.problems) == mostProblems {
		return
	}
	path := strings.Join(m.path, ".")
	m.problems = append(m.problems, schema.Problem{Path: path, Message: cmp.Or(path, "the result") + " " + what})
}

func (m *matcher) mismatch(value wire.JSON, wanted string) {
	if value.IsString() && redact.IsMasked(string(value)) {
		m.masked = true
		return
	}
	m.report(fmt.Sprintf("is %s, and must be %s", wire.Clip(string(value.Compact()), 60), wanted))
}

func (m *matcher) matchAt(key string, s *shape, value wire.JSON) {
	m.path = append(m.path, key)
	m.match(s, value)
	m.path = m.path[:len(m.path)-1]
}

func (m *matcher) reportMissing(key string) {
	m.path = append(m.path, key)
	m.report("is missing")
	m.path = m.path[:len(m.path)-1]
}

func (m *matcher) match(s *shape, value wire.JSON) {
	switch {
	case !s.admits(value):
		m.mismatch(value, s.wanted())
	case s.isObject:
		m.matchObject(s, value)
	case s.element != nil:
		index := 0
		for element := range value.Elements() {
			m.matchAt(strconv.Itoa(index), s.element, element)
			index++
		}
	case s.alternatives != nil && (value.IsObject() || value.IsArray()):
		m.matchUnion(s, value)
	}
}

func (m *matcher) matchObject(s *shape, value wire.JSON) {
	var present uint64 // a bit for each field
	for key, member := range value.Members() {
		at := slices.IndexFunc(s.fields, func(f field) bool { return f.key == key })
		if at >= 0 {
			present |= 1 << at
			m.matchAt(key, s.fields[at].shape, member)
		} else if s.others != nil {
			m.matchAt(key, s.others, member)
		}
	}
	for at, f := range s.fields {
		if f.required && present&(1<<at) == 0 {
			m.reportMissing(f.key)
		}
	}
}

// matchUnion reports the problems of the alternative that the value comes closest to.
func (m *matcher) matchUnion(s *shape, value wire.JSON) {
	if value.IsObject() && s.alternatives[0].tag() != nil {
		m.matchTagged(s, value)
		return
	}
	var closest *matcher
	for _, alternative := range s.alternatives {
		if !alternative.admits(value) {
			continue
		}
		trial := &matcher{path: m.path}
		trial.match(alternative, value)
		if closest == nil || len(trial.problems) < len(closest.problems) {
			closest = trial
		}
		if len(closest.problems) == 0 {
			break
		}
	}
	room := mostProblems - len(m.problems)
	m.problems = append(m.problems, closest.problems[:min(room, len(closest.problems))]...)
	m.masked = m.masked || closest.masked
}

// matchTagged chooses among objects by the member that tells them apart.
func (m *matcher) matchTagged(s *shape, value wire.JSON) {
	key := s.alternatives[0].tag().key
	given := value.Get(key)
	if given == "" {
		m.reportMissing(key)
		return
	}
	var tags shape
	for _, alternative := range s.alternatives {
		tag := alternative.tag()
		if tag == nil {
			continue
		}
		if tag.shape.admits(given) {
			m.matchObject(alternative, value)
			return
		}
		tags.alternatives = append(tags.alternatives, tag.shape)
	}
	m.matchAt(key, &tags, given)
}

// tag returns the field that tells an object from others of a union: a "type" or "method" that comes first.
func (s *shape) tag() *field {
	if len(s.fields) > 0 && (s.fields[0].key == "type" || s.fields[0].key == "method") {
		return &s.fields[0]
	}
	return nil
}

// admits judges a value without looking inside an object or an array.
func (s *shape) admits(value wire.JSON) bool {
	switch {
	case s.scalar != nil:
		return s.scalar.fits(value)
	case s.isObject:
		return value.IsObject()
	case s.element != nil:
		return value.IsArray()
	case s.literal != "":
		return value.IsString() && value.Str() == s.literal.Str()
	}
	return slices.ContainsFunc(s.alternatives, func(alternative *shape) bool { return alternative.admits(value) })
}

// wanted words what admits asks for.
func (s *shape) wanted() string {
	switch {
	case s.scalar != nil:
		return s.scalar.wanted
	case s.isObject:
		return "an object"
	case s.element != nil:
		return "an array"
	case s.literal != "":
		return string(s.literal)
	}
	var words []string
	for _, alternative := range s.alternatives {
		words = append(words, alternative.wanted())
	}
	return strings.Join(slices.Compact(words), " or ")
}
