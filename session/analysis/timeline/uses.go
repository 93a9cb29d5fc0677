package timeline

import (
	"hash/maphash"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// A value links only if its length is within these.
const (
	shortestLink = 5
	longestLink  = 1024
)

// provenance finds where argument values first appeared. It is told every
// argument first, and then looks for just those in results: its memory grows
// with the arguments, however much the server said.
type provenance struct {
	seed    maphash.Seed
	origins map[uint64]origin // by a value's hash
	// lengths holds, by a value's first bytes, the lengths to try at a word that starts so.
	lengths map[uint64][]uint16
	starts  [1 << 16]bool // a quick test before lengths
	paths   []string
	pathIDs map[string]int32
}

// origin is a value's first appearance. Step 0 means that it came from the
// client itself or from a schema, and frame 0 that it has not appeared yet.
type origin struct {
	frame, step, path int32
}

func newProvenance() *provenance {
	return &provenance{
		seed: maphash.MakeSeed(), origins: map[uint64]origin{}, lengths: map[uint64][]uint16{}, pathIDs: map[string]int32{},
	}
}

func prefixOf(text string) (prefix uint64, slot uint16) {
	prefix = uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 | uint64(text[4])<<32
	return prefix, uint16(prefix * 0x9e3779b97f4a7c15 >> 48)
}

// link is an argument's value that could have come from a result.
type link struct{ path, value string }

func linkable(arguments wire.JSON) (links []link) {
	Leaves(arguments, func(path Path, leaf wire.JSON) {
		// A long value is not worth decoding, and each escape shortens it by five bytes at most.
		if len(leaf)-len(`""`)-5*strings.Count(string(leaf), `\`) > longestLink {
			return
		}
		if text := strings.TrimSpace(leaf.Text()); distinctive(text) {
			links = append(links, link{path.String(), text})
		}
	})
	return links
}

// expect registers a step's arguments as values to look for.
func (p *provenance) expect(links []link) {
	for _, l := range links {
		value := l.value
		p.origins[maphash.String(p.seed, value)] = origin{}
		prefix, slot := prefixOf(value)
		if p.starts[slot] = true; !slices.Contains(p.lengths[prefix], uint16(len(value))) {
			p.lengths[prefix] = append(p.lengths[prefix], uint16(len(value)))
		}
	}
}

// uses returns the links of a step whose request is at a frame.
func (p *provenance) uses(links []link, frame int32) []Use {
	found := []Use{}
	for _, l := range links {
		key := maphash.String(p.seed, l.value)
		switch first := p.origins[key]; {
		case first.frame == 0 || first.frame > frame:
			p.origins[key] = origin{frame: frame}
		case first.step != 0:
			found = append(found, Use{Step: int(first.step), From: p.paths[first.path], To: l.path, Value: l.value})
		}
	}
	return found
}

// discount marks the values that a schema itself offers, which any caller might choose.
func (p *provenance) discount(schema wire.JSON, frame int32) {
	Leaves(schema, func(path Path, leaf wire.JSON) {
		if last := path.Last(); last == "default" || last == "const" || len(path) > 1 && path[len(path)-2] == "enum" {
			p.appear(leaf.Text(), origin{frame: frame}, nil)
		}
	})
}

func (p *provenance) appear(value string, at origin, path Path) {
	key := maphash.String(p.seed, value)
	first, expected := p.origins[key]
	// Within one result, structured content is the better source to name.
	better := first.frame == at.frame && first.step != 0 && len(path) > 0 && path[0] == "structuredContent" &&
		!strings.HasPrefix(p.paths[first.path], "structuredContent")
	if !expected || first.frame != 0 && first.frame <= at.frame && !better {
		return
	}
	name := strings.Clone(path.String())
	id, known := p.pathIDs[name]
	if !known {
		id = int32(len(p.paths))
		p.pathIDs[name], p.paths = id, append(p.paths, name)
	}
	at.path = id
	p.origins[key] = at
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }

// search notes each expected value that stands in text as whole words.
func (p *provenance) search(text string, at origin, path Path) {
	if len(p.origins) == 0 {
		return
	}
	// JSON held in text may spell a value with escapes.
	if strings.Contains(text, `\`) {
		if inner, err := wire.ParseJSON(text); err == nil && !inner.IsString() {
			Leaves(inner, func(_ Path, leaf wire.JSON) { p.search(leaf.Text(), at, path) })
			return
		}
	}
	for start := 0; start+shortestLink <= len(text); {
		if prefix, slot := prefixOf(text[start:]); p.starts[slot] {
			for _, length := range p.lengths[prefix] {
				if end := start + int(length); end == len(text) || end < len(text) && (!isWordByte(text[end]) || !isWordByte(text[end-1])) {
					p.appear(text[start:end], at, path)
				}
			}
		}
		for start < len(text) && isWordByte(text[start]) {
			start++
		}
		start++
	}
}
