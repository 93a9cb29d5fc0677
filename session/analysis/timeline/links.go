package timeline

import (
	"hash/maphash"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// linker finds where argument values first appeared. It is told the arguments
// first, and then looks for just those in results: its memory grows with the
// arguments, however much the servers said.
//
// A nil one finds none. It knows nothing of logs.
type linker struct {
	seed maphash.Seed
	// Only expect changes these three, so that find can run on many goroutines.
	ids map[uint64]valueID // by a value's hash
	// lengths holds, by a value's first bytes, the lengths to try at a word that starts so.
	lengths map[uint64][]uint16
	// starts has a bit for each key of lengths, which is quicker to test.
	starts [1 << 16 / 64]uint64

	origins []origin // by valueID
	// offered holds, by a value's hash, when a tool's schema first offered it.
	offered   map[uint64]moment
	sources   []source
	sourceIDs map[source]int32
}

type valueID int32

// origin is a value's first appearance. Step 0 means that it came from the
// client itself or from a schema, and the zero moment that it has not appeared yet.
type origin struct {
	at           moment
	step, source int32
	// whole says that the result had it as a value, and not only inside a text.
	whole bool
}

// source is a place in the results of a tool.
type source struct{ server, tool, path string }

// before reports whether the value had appeared by a moment.
func (o origin) before(at moment) bool { return o.at.frame != 0 && o.at.notAfter(at) }

// argumentValue is a value in a step's arguments that could have come from a result.
type argumentValue struct {
	path, text string
	hash       uint64
	// inside says that it is a part of the argument, and weak that prose could hold it by chance.
	inside, weak bool
}

// sighting is an expected value in a result.
type sighting struct {
	value valueID
	whole bool
	path  string
}

func newLinker() *linker {
	return &linker{
		seed:      maphash.MakeSeed(),
		ids:       map[uint64]valueID{},
		lengths:   map[uint64][]uint16{},
		offered:   map[uint64]moment{},
		sourceIDs: map[source]int32{},
	}
}

// hash is equal for equal values. Each file numbers its own redaction
// markers, so a value with one equals nothing in another session.
func (l *linker) hash(text string, session int) uint64 {
	hash := maphash.String(l.seed, text)
	if session > 0 && redact.IsMasked(text) {
		return hash + uint64(session)
	}
	return hash
}

// prefixOf returns the first links.Shortest bytes of a text, and their bit in linker.starts.
func prefixOf(text string) (prefix uint64, bit uint16) {
	text = text[:links.Shortest]
	prefix = uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 | uint64(text[4])<<32
	return prefix, uint16(prefix * 0x9e3779b97f4a7c15 >> 48)
}

// valuesIn returns each distinctive argument, followed by the distinctive values inside it.
func (l *linker) valuesIn(arguments wire.JSON, session int) (values []argumentValue) {
	links.Leaves(arguments, func(path links.Path, leaf wire.JSON) {
		argument := strings.TrimSpace(leaf.Text())
		name := ""
		add := func(text string, inside, weak bool) {
			if name == "" {
				name = path.String()
			}
			values = append(values, argumentValue{path: name, text: text, hash: l.hash(text, session), inside: inside, weak: weak})
		}
		if links.Distinctive(argument) {
			add(argument, false, false)
		}
		links.PlainTexts(argument, func(plain string) {
			links.Candidates(plain, func(text string, weak bool) {
				if len(text) < len(argument) {
					add(text, true, weak)
				}
			})
		})
	})
	return values
}

// expect makes an argument's value one to look for, and reports whether it was not already.
func (l *linker) expect(value argumentValue) (id valueID, isNew bool) {
	if id, ok := l.ids[value.hash]; ok {
		return id, false
	}
	id = valueID(len(l.origins))
	l.ids[value.hash] = id
	l.origins = append(l.origins, origin{at: l.offered[value.hash]})
	prefix, bit := prefixOf(value.text)
	l.starts[bit/64] |= 1 << (bit % 64)
	length := uint16(len(value.text))
	if !slices.Contains(l.lengths[prefix], length) {
		l.lengths[prefix] = append(l.lengths[prefix], length)
	}
	return id, true
}

// usesOf returns the links of a request to a server. A value that has none is the client's own from then on.
func (l *linker) usesOf(values []argumentValue, request moment, server string) []Use {
	type link struct {
		step, source int32
		to           string
	}
	uses := []Use{}
	linkedInside := map[link]bool{}
	var linkedWhole *argumentValue // the last argument that linked as a whole, which says all about its parts
	for i, value := range values {
		id, ok := l.ids[value.hash]
		if !ok {
			continue // part of it has been masked since it was expected
		}
		first := l.origins[id]
		if !first.before(request) {
			l.origins[id] = origin{at: request}
			continue
		}
		if first.step == 0 || value.weak && !first.whole {
			continue
		}
		found := link{first.step, first.source, value.path}
		switch {
		case !value.inside:
			linkedWhole = &values[i]
		case linkedInside[found], linkedWhole != nil && linkedWhole.path == value.path:
			continue
		default:
			linkedInside[found] = true
		}
		from := l.sources[first.source]
		use := Use{Step: int(first.step), From: from.path, To: value.path, Value: value.text, Inside: value.inside, tool: from.tool}
		if from.server != server {
			use.Server = from.server
		}
		uses = append(uses, use)
	}
	return uses
}

// offer notes the values that a schema itself offers. Any caller might choose those, so they make no link.
func (l *linker) offer(schema wire.JSON, at moment) {
	if l == nil {
		return
	}
	links.Leaves(schema, func(path links.Path, leaf wire.JSON) {
		inEnum := len(path) > 1 && path[len(path)-2] == "enum"
		if !inEnum && path.Last() != "default" && path.Last() != "const" {
			return
		}
		hash := l.hash(leaf.Text(), int(at.session))
		earlier, known := l.offered[hash]
		if !known || !earlier.notAfter(at) {
			l.offered[hash] = at
		}
		id, expected := l.ids[hash]
		if expected && !l.origins[id].before(at) {
			l.origins[id] = origin{at: at}
		}
	})
}

// record takes in the sightings in the result of a step. from lacks only its path.
func (l *linker) record(sightings []sighting, at moment, step int, from source) {
	structured := func(path string) bool { return strings.HasPrefix(path, "structuredContent") }
	for _, seen := range sightings {
		first := &l.origins[seen.value]
		from.path = seen.path
		switch {
		case !first.before(at):
			*first = origin{at: at, step: int32(step), source: l.sourceID(from), whole: seen.whole}
		case first.at == at && int(first.step) == step:
			first.whole = first.whole || seen.whole
			// Within one result, structured content is the better source to name.
			if structured(seen.path) && !structured(l.sources[first.source].path) {
				first.source = l.sourceID(from)
			}
		}
	}
}

func (l *linker) sourceID(from source) int32 {
	id, known := l.sourceIDs[from]
	if !known {
		id = int32(len(l.sources))
		l.sourceIDs[from] = id
		l.sources = append(l.sources, from)
	}
	return id
}

// find appends a sighting for each expected value that stands as whole words in a text of a session.
func (l *linker) find(sightings []sighting, path links.Path, text string, session int) []sighting {
	if l == nil || len(l.ids) == 0 {
		return sightings
	}
	known := len(sightings)
	links.PlainTexts(text, func(text string) { sightings = l.findIn(sightings, text, session) })
	if len(sightings) > known {
		name := path.String()
		for i := known; i < len(sightings); i++ {
			sightings[i].path = name
		}
	}
	return sightings
}

func (l *linker) findIn(sightings []sighting, text string, session int) []sighting {
	for start := 0; start+links.Shortest <= len(text); start++ {
		prefix, bit := prefixOf(text[start:])
		if l.starts[bit/64]&(1<<(bit%64)) != 0 {
			sightings = l.findAt(sightings, text, start, l.lengths[prefix], session)
		}
		for start < len(text) && links.IsWordByte(text[start]) {
			start++
		}
	}
	return sightings
}

// findAt appends the expected values that start at a place in a text.
func (l *linker) findAt(sightings []sighting, text string, start int, lengths []uint16, session int) []sighting {
	for _, length := range lengths {
		end := start + int(length)
		if end > len(text) || end < len(text) && links.IsWordByte(text[end]) && links.IsWordByte(text[end-1]) {
			continue
		}
		if id, ok := l.ids[l.hash(text[start:end], session)]; ok {
			sightings = append(sightings, sighting{value: id, whole: links.StandsAlone(text, start, end)})
		}
	}
	return sightings
}
