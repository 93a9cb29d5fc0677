package timeline

import (
	"hash/maphash"
	"slices"
	"strings"

	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// linker finds where argument values first appeared. It is told the arguments
// first, and then looks for just those in results: its memory grows with the
// arguments, however much the server said.
//
// A nil one finds none. It knows nothing of logs. A frame is any number that puts events in order.
type linker struct {
	seed maphash.Seed
	// Only expect changes these three, so that find can run on many goroutines.
	ids map[uint64]valueID // by a value's hash
	// lengths holds, by a value's first bytes, the lengths to try at a word that starts so.
	lengths map[uint64][]uint16
	// starts has a bit for each key of lengths, which is quicker to test.
	starts [1 << 16 / 64]uint64

	origins []origin // by valueID
	// offered holds, by a value's hash, the first frame in which a tool's schema offered it.
	offered map[uint64]int32
	paths   []string
	pathIDs map[string]int32
}

type valueID int32

// origin is a value's first appearance. Step 0 means that it came from the
// client itself or from a schema, and frame 0 that it has not appeared yet.
type origin struct {
	frame, step, path int32
}

// before reports whether the value had appeared by a frame.
func (o origin) before(frame int32) bool { return o.frame != 0 && o.frame <= frame }

// argumentValue is a value in a step's arguments that could have come from a result.
type argumentValue struct{ path, text string }

// sighting is an expected value in a result.
type sighting struct {
	value valueID
	path  string
}

func newLinker() *linker {
	return &linker{
		seed:    maphash.MakeSeed(),
		ids:     map[uint64]valueID{},
		lengths: map[uint64][]uint16{},
		offered: map[uint64]int32{},
		pathIDs: map[string]int32{},
	}
}

func (l *linker) hash(text string) uint64 { return maphash.String(l.seed, text) }

// prefixOf returns the first links.Shortest bytes of a text, and their bit in linker.starts.
func prefixOf(text string) (prefix uint64, bit uint16) {
	text = text[:links.Shortest]
	prefix = uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 | uint64(text[4])<<32
	return prefix, uint16(prefix * 0x9e3779b97f4a7c15 >> 48)
}

func linkable(arguments wire.JSON) (values []argumentValue) {
	links.Leaves(arguments, func(path links.Path, leaf wire.JSON) {
		// A long value is not worth decoding, and each escape shortens it by five bytes at most.
		if len(leaf)-len(`""`)-5*strings.Count(string(leaf), `\`) > links.Longest {
			return
		}
		text := strings.TrimSpace(leaf.Text())
		if links.Distinctive(text) {
			values = append(values, argumentValue{path.String(), text})
		}
	})
	return values
}

// expect makes an argument's value one to look for, and reports whether it was not already.
func (l *linker) expect(text string) (id valueID, isNew bool) {
	hash := l.hash(text)
	if id, ok := l.ids[hash]; ok {
		return id, false
	}
	id = valueID(len(l.origins))
	l.ids[hash] = id
	l.origins = append(l.origins, origin{frame: l.offered[hash]})
	prefix, bit := prefixOf(text)
	l.starts[bit/64] |= 1 << (bit % 64)
	if !slices.Contains(l.lengths[prefix], uint16(len(text))) {
		l.lengths[prefix] = append(l.lengths[prefix], uint16(len(text)))
	}
	return id, true
}

// usesOf returns the links of a step whose request is at a frame. A value that has none is the client's own from then on.
func (l *linker) usesOf(values []argumentValue, frame int32) []Use {
	uses := []Use{}
	for _, value := range values {
		id, ok := l.ids[l.hash(value.text)]
		if !ok {
			continue // part of it has been masked since it was expected
		}
		first := l.origins[id]
		if !first.before(frame) {
			l.origins[id] = origin{frame: frame}
		} else if first.step != 0 {
			uses = append(uses, Use{Step: int(first.step), From: l.paths[first.path], To: value.path, Value: value.text})
		}
	}
	return uses
}

// offer notes the values that a schema itself offers. Any caller might choose those, so they make no link.
func (l *linker) offer(schema wire.JSON, frame int32) {
	if l == nil {
		return
	}
	links.Leaves(schema, func(path links.Path, leaf wire.JSON) {
		inEnum := len(path) > 1 && path[len(path)-2] == "enum"
		if !inEnum && path.Last() != "default" && path.Last() != "const" {
			return
		}
		hash := l.hash(leaf.Text())
		if l.offered[hash] == 0 {
			l.offered[hash] = frame
		}
		id, expected := l.ids[hash]
		if expected && !l.origins[id].before(frame) {
			l.origins[id] = origin{frame: frame}
		}
	})
}

// record takes in the sightings in a step's result, which is at a frame.
func (l *linker) record(sightings []sighting, frame int32, step int) {
	structured := func(path string) bool { return strings.HasPrefix(path, "structuredContent") }
	for _, seen := range sightings {
		first := l.origins[seen.value]
		// Within one result, structured content is the better source to name.
		better := first.frame == frame && first.step != 0 && structured(seen.path) && !structured(l.paths[first.path])
		if better || !first.before(frame) {
			l.origins[seen.value] = origin{frame: frame, step: int32(step), path: l.pathID(seen.path)}
		}
	}
}

func (l *linker) pathID(path string) int32 {
	id, known := l.pathIDs[path]
	if !known {
		id = int32(len(l.paths))
		l.pathIDs[path] = id
		l.paths = append(l.paths, path)
	}
	return id
}

// find appends a sighting for each expected value that stands in a text as whole words.
func (l *linker) find(sightings []sighting, path links.Path, text string) []sighting {
	if l == nil || len(l.ids) == 0 {
		return sightings
	}
	known := len(sightings)
	links.PlainTexts(text, func(text string) { sightings = l.findIn(sightings, text) })
	if len(sightings) > known {
		name := path.String()
		for i := known; i < len(sightings); i++ {
			sightings[i].path = name
		}
	}
	return sightings
}

func (l *linker) findIn(sightings []sighting, text string) []sighting {
	for start := 0; start+links.Shortest <= len(text); start++ {
		prefix, bit := prefixOf(text[start:])
		if l.starts[bit/64]&(1<<(bit%64)) != 0 {
			sightings = l.findAt(sightings, text[start:], prefix)
		}
		for start < len(text) && links.IsWordByte(text[start]) {
			start++
		}
	}
	return sightings
}

// findAt appends the expected values that a text starts with.
func (l *linker) findAt(sightings []sighting, text string, prefix uint64) []sighting {
	for _, length := range l.lengths[prefix] {
		end := int(length)
		if end > len(text) || end < len(text) && links.IsWordByte(text[end]) && links.IsWordByte(text[end-1]) {
			continue
		}
		if id, ok := l.ids[l.hash(text[:end])]; ok {
			sightings = append(sightings, sighting{value: id})
		}
	}
	return sightings
}
