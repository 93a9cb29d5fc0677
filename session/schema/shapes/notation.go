package shapes

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcpg/target/wire"
)

// source defines each shape before it is used:
//
//	Name = shape             a definition
//	Name @REVISION = shape   one that replaces it in that revision
//	"text"                   exactly this string
//	[shape]                  an array
//	shape | shape            either
//	{ a: shape, b?: shape }  an object that needs a, may have b, and may have any other member
//	{ ...Name, *: shape }    one with Name's members too, whose other members have this shape
//
// The names in lower case are those of scalars.go.
//
//go:embed shapes.txt
var source string

// A shape is what a JSON value must look like. Exactly one of its groups of fields is set.
type shape struct {
	scalar *scalar

	literal wire.JSON

	element *shape

	alternatives []*shape

	isObject bool
	fields   []field
	others   *shape // of members that are not among the fields; nil allows any
}

type field struct {
	key      string
	required bool
	shape    *shape
}

// parsed holds the definitions of each revision that has been used.
var parsed sync.Map

// definitionsOf returns the shapes of a revision by name. An unknown revision has those of the latest of its era.
func definitionsOf(revision string) map[string]*shape {
	if wire.IsModern(revision) {
		revision = wire.Modern
	} else if !slices.Contains(wire.Revisions, revision) {
		revision = wire.LatestLegacy
	}
	if known, ok := parsed.Load(revision); ok {
		return known.(map[string]*shape)
	}
	definitions := parse(source, revision)
	parsed.Store(revision, definitions)
	return definitions
}

// parser reads the notation. It panics at a mistake, as its only input is part of the program.
type parser struct {
	tokens      []string
	definitions map[string]*shape
}

func parse(text, revision string) map[string]*shape {
	p := parser{tokens: tokenize(text), definitions: map[string]*shape{}}
	for name, s := range scalars() {
		p.definitions[name] = &shape{scalar: s}
	}
	for len(p.tokens) > 0 {
		name := p.next()
		applies := true
		if p.accept("@") {
			applies = p.next() == revision
		}
		p.expect("=")
		defined := p.union()
		if applies {
			p.definitions[name] = defined
		}
	}
	return p.definitions
}

func tokenize(text string) []string {
	spacer := strings.NewReplacer(
		"{", " { ", "}", " } ", "[", " [ ", "]", " ] ", ",", " , ", "?", " ? ", ": ", " : ", "...", " ... ", "@", " @ ",
	)
	var tokens []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") {
			tokens = append(tokens, strings.Fields(spacer.Replace(line))...)
		}
	}
	return tokens
}

func (p *parser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		panic(fmt.Sprintf("shapes.txt: %q is missing before %q", token, p.tokens[:min(5, len(p.tokens))]))
	}
}

func (p *parser) union() *shape {
	alternatives := []*shape{p.single()}
	for p.accept("|") {
		alternatives = append(alternatives, p.single())
	}
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return &shape{alternatives: alternatives}
}

func (p *parser) single() *shape {
	token := p.next()
	switch {
	case token == "{":
		return p.object()
	case token == "[":
		element := p.union()
		p.expect("]")
		return &shape{element: element}
	case strings.HasPrefix(token, `"`):
		return &shape{literal: wire.JSON(token)}
	}
	named, ok := p.definitions[token]
	if !ok {
		panic(fmt.Sprintf("shapes.txt: %q is not defined", token))
	}
	return named
}

func (p *parser) object() *shape {
	object := &shape{isObject: true}
	for !p.accept("}") {
		switch {
		case p.accept("..."):
			included := p.single()
			object.fields = append(object.fields, included.fields...)
			object.others = included.others
		case p.accept("*"):
			p.expect(":")
			object.others = p.union()
		default:
			key := strings.Trim(p.next(), `"`)
			optional := p.accept("?")
			p.expect(":")
			object.fields = append(object.fields, field{key: key, required: !optional, shape: p.union()})
		}
		p.accept(",")
	}
	return object
}
