package schema

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"mcpg/target/wire"
)

// example is a generated schema, with a way to make values that fit it.
type example struct {
	schema wire.JSON
	value  func() wire.JSON
}

type generator struct{ *rand.Rand }

func (g generator) oneOf(values ...wire.JSON) func() wire.JSON {
	return func() wire.JSON { return values[g.IntN(len(values))] }
}

func (g generator) any(depth int) example {
	leaves := []example{
		{`{"type":"string"}`, g.oneOf(`""`, `"a\nb"`, `"a\r\nb"`, `" 5 "`, `"null"`, `"[redacted] said hi"`)},
		{`{"type":"number"}`, g.oneOf(`0`, `-1.10`, `1e3`)},
		{`{"type":"integer"}`, g.oneOf(`0`, `9007199254740993`)},
		{`{"type":"boolean"}`, g.oneOf(`true`, `false`)},
		{`{"enum":["",1,"1"]}`, g.oneOf(`""`, `1`, `"1"`)},
		{`{}`, g.oneOf(`null`, `[]`, `{"a":[1]}`)},
	}
	if depth == 0 || g.IntN(3) == 0 {
		return leaves[g.IntN(len(leaves))]
	}
	switch g.IntN(4) {
	case 0:
		return g.object(depth - 1)
	case 1:
		return g.list(g.any(depth - 1))
	case 2:
		return g.union(g.any(depth-1), example{`{"type":"null"}`, g.oneOf(wire.Null)})
	default:
		return g.union(g.any(depth-1), g.any(depth-1))
	}
}

func (g generator) list(item example) example {
	return example{`{"type":"array","items":` + item.schema + `}`, func() wire.JSON {
		var items []wire.JSON
		for range g.IntN(4) {
			items = append(items, item.value())
		}
		return wire.Array(items)
	}}
}

func (g generator) union(a, b example) example {
	return example{`{"anyOf":[` + a.schema + `,` + b.schema + `]}`, func() wire.JSON { return g.oneOf(a.value(), b.value())() }}
}

// object has a tag, as the kinds of a union do.
func (g generator) object(depth int) example {
	tag := wire.Quote("t" + strconv.Itoa(g.IntN(100)))
	properties := wire.EmptyObject.With("tag", `{"const":`+tag+`}`)
	members := make([]example, 1+g.IntN(3))
	for i := range members {
		members[i] = g.any(depth)
		properties = properties.With("p"+strconv.Itoa(i), members[i].schema)
	}
	return example{`{"type":"object","required":["tag"],"properties":` + properties + `}`, func() wire.JSON {
		value := wire.EmptyObject.With("tag", tag)
		for i, member := range members {
			if g.IntN(4) > 0 {
				value = value.With("p"+strconv.Itoa(i), member.value())
			}
		}
		return value
	}}
}

// Whatever is put in a form comes out of it unchanged: also under another schema, and after a change of schema.
func TestGeneratedFormsKeepEveryValue(t *testing.T) {
	for seed := range uint64(300) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		own, other := g.object(3), g.object(3)
		form, otherForm := Form(own.schema), Form(other.schema)
		value := own.value()
		state := LoadState(form, value)
		check := func(how string, form Field, state State) {
			got, problems := BuildArguments(form, state)
			if !got.Equal(value) {
				t.Fatalf("seed %d, %s: got %s, %v; want %s\n%s", seed, how, got, problems, value, own.schema)
			}
		}
		check("loaded", form, state)
		check("loaded in another form", otherForm, LoadState(otherForm, value))
		check("refitted", otherForm, Refit(form, otherForm, state))
	}
}
