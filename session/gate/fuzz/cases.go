package fuzz

import (
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"slices"

	"mcpg/target/wire"
)

// cases yields arguments for a tool: the simplest, then those with one part at or beyond an edge, and then
// random ones. It ends only if nothing more can be made. The same seed, name and count give the same cases.
func cases(root *place, tool string, seed uint64, count int) iter.Seq[wire.JSON] {
	// drawsForNew is how many random draws may be repeats, or unfit to send, before a repeat will do.
	const drawsForNew = 10
	name := fnv.New64a()
	_, _ = name.Write([]byte(tool)) // it cannot fail
	random := rand.New(rand.NewPCG(seed, name.Sum64()))

	return func(yield func(wire.JSON) bool) {
		seen := map[uint64]bool{}
		isNew := func(arguments wire.JSON) bool {
			fingerprint := arguments.Fingerprint()
			repeated := seen[fingerprint]
			seen[fingerprint] = true
			return !repeated && arguments.IsObject() && root.mayBeSent(arguments)
		}
		// A quarter of the calls is left for random cases, which alone combine edges.
		planned := count - count/4
		for _, arguments := range slices.Concat([]wire.JSON{root.simplest(), root.fullest()}, root.edges(2*count)) {
			if planned == 0 || !isNew(arguments) {
				continue
			}
			planned--
			if !yield(arguments) {
				return
			}
		}
		for {
			arguments := root.random(random)
			for draws := 1; !isNew(arguments) && draws < drawsForNew; draws++ {
				arguments = root.random(random)
			}
			if !root.mayBeSent(arguments) {
				arguments = root.simplest()
			}
			if !root.mayBeSent(arguments) || !yield(arguments) {
				return
			}
		}
	}
}

// edges returns up to limit values for a place, each the simplest but for one part. The most telling come first.
func (p *place) edges(limit int) []wire.JSON {
	var lists [][]wire.JSON
	for _, f := range p.forms {
		lists = append(lists, f.edges(limit))
	}
	if p.depth > 0 {
		wrong := []wire.JSON{wire.Null, `"a"`, "1", "[]", "{}", "true"}
		lists = append(lists, slices.DeleteFunc(wrong, func(value wire.JSON) bool { return p.formOf(value) != nil }))
	}
	return interleave(lists, limit)
}

func (f *form) edges(limit int) []wire.JSON {
	switch {
	case len(f.Values()) > 0:
		return f.scalarEdges()
	case f.Type == "object":
		return f.objectEdges(limit)
	case f.Type == "array":
		return f.arrayEdges(limit)
	}
	return append(f.examples(), f.scalarEdges()...)
}

func (f *form) scalarEdges() []wire.JSON {
	listed := f.Values()
	switch {
	case len(listed) > 0 && f.Type == "string":
		return interleave([][]wire.JSON{listed, {`"unlisted"`, `""`}}, len(listed)+2)
	case len(listed) > 0:
		return append(listed, "-12345")
	case f.Type == "string":
		return f.textEdges()
	case f.Type == "number" || f.Type == "integer":
		return f.numberEdges()
	case f.Type == "boolean":
		return []wire.JSON{"true", "false"}
	}
	return []wire.JSON{wire.Null}
}

func (f *form) objectEdges(limit int) []wire.JSON {
	simplest := f.simplest()
	names := f.Names()
	names = names[:min(len(names), limit)]
	own := []wire.JSON{simplest, wire.EmptyObject}
	var lists [][]wire.JSON
	if f.at.depth <= optionalDepth {
		// A map has no names, so any key shows what it does with its values.
		if len(names) == 0 && f.Keyword("additionalProperties").IsObject() {
			names = []string{"key"}
		}
		for _, name := range names {
			values := f.member(name).edges(min(limit, 2*limit/len(names)))
			values = slices.Insert(values, min(2, len(values)), "") // which leaves it out
			for i, value := range values {
				values[i] = simplest.With(name, value)
			}
			lists = append(lists, values)
		}
	}
	own = append(own, simplest.With(unlistedKey, wire.Null))
	return interleave(append(lists, own), limit)
}

func (f *form) arrayEdges(limit int) []wire.JSON {
	least, most := f.counts("Items", mostItems)
	lengths := []int{0, manyItems, max(least, 2)}
	if most >= 0 {
		lengths = []int{0, most, most + 1, min(most, max(least, 2))}
	}
	if least > 0 {
		lengths = append(lengths, least, least-1)
	}
	own := f.examples()
	for _, length := range lengths {
		own = append(own, f.arrayOf(length))
	}
	lists := [][]wire.JSON{own}
	items := slices.Collect(f.simplest().Elements())
	if len(items) > 0 && f.Keyword("uniqueItems").Bool() {
		lists = append(lists, []wire.JSON{wire.Array(append(slices.Clone(items), items[0]))})
	}
	varied := min(len(items), max(f.TupleLength(), 1))
	for index := range varied {
		values := f.item(index).edges(limit / varied)
		for i, value := range values {
			changed := slices.Clone(items)
			changed[index] = value
			values[i] = wire.Array(changed)
		}
		lists = append(lists, values)
	}
	return interleave(lists, limit)
}

// interleave takes the first of each list, then the second of each, and so on, up to limit.
func interleave(lists [][]wire.JSON, limit int) []wire.JSON {
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	var mixed []wire.JSON
	for rank := range longest {
		for _, list := range lists {
			if rank < len(list) && len(mixed) < limit {
				mixed = append(mixed, list[rank])
			}
		}
	}
	return mixed
}
