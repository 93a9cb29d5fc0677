package fuzz

import (
	"slices"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

const (
	// deepest is how far arguments nest.
	deepest = 8
	// mostPlaces bounds the work on one tool's schema, however its references multiply.
	mostPlaces = 5000
	// mostForms is how many ways through a place's unions are tried.
	mostForms = 32
)

// place is a position in a tool's arguments, such as a property or an array's items.
type place struct {
	forms []*form
	// role says whether the server may take a value here for a host to contact, or a time to wait.
	role  role
	depth int
	tool  *toolSchema
	// simplestValue is kept once it has been worked out.
	simplestValue wire.JSON
}

// form is one kind of value that a place takes.
type form struct {
	schema.Domain
	at      *place
	members map[string]*place
	items   map[int]*place
}

// toolSchema is what the places of one tool share.
type toolSchema struct {
	inputSchema wire.JSON
	// useExamples is not set for a tool that writes, as its examples may name real things.
	useExamples bool
	places      int
}

func newRoot(tool wire.JSON) *place {
	shared := &toolSchema{inputSchema: tool.Get("inputSchema"), useExamples: wire.EffectOf(tool) == wire.ReadOnly}
	notObject := func(d schema.Domain) bool { return d.Type != "object" }
	domains := slices.DeleteFunc(schema.Domains(shared.inputSchema), notObject)
	if len(domains) == 0 {
		domains = schema.Domains(`{"type":"object"}`)
	}
	root := &place{tool: shared}
	root.addForms(domains)
	return root
}

func (p *place) addForms(domains []schema.Domain) {
	for _, domain := range domains[:min(len(domains), mostForms)] {
		p.forms = append(p.forms, &form{Domain: domain, at: p, members: map[string]*place{}, items: map[int]*place{}})
	}
}

// below returns a place inside this one. Beyond the limits it has no forms, and so gets no values.
func (p *place) below(name string, domains func() []schema.Domain) *place {
	child := &place{tool: p.tool, depth: p.depth + 1}
	p.tool.places++
	if child.depth <= deepest && p.tool.places <= mostPlaces {
		child.addForms(domains())
	}
	child.role = roleOf(name, child.forms)
	return child
}

func (f *form) member(name string) *place {
	if f.members[name] == nil {
		child := f.at.below(name, func() []schema.Domain { return f.Member(name) })
		if child.role == plain && f.at.role.isAddress() && !slices.Contains(f.Names(), name) {
			child.role = f.at.role // as in a map of URLs
		}
		f.members[name] = child
	}
	return f.members[name]
}

func (f *form) item(index int) *place {
	index = min(index, f.TupleLength())
	if f.items[index] == nil {
		child := f.at.below("", func() []schema.Domain { return f.Item(index) })
		if child.role == plain {
			child.role = f.at.role
		}
		f.items[index] = child
	}
	return f.items[index]
}

// formOf returns the form that a value is most like, or nil if none has its type.
func (p *place) formOf(value wire.JSON) *form {
	var first *form
	for _, f := range p.forms {
		if !f.Holds(value) {
			continue
		}
		if f.resembles(value) {
			return f
		}
		if first == nil {
			first = f
		}
	}
	return first
}

// resembles tells the objects of a union apart, by their required members and their tags.
func (f *form) resembles(value wire.JSON) bool {
	if !value.IsObject() {
		return len(f.Values()) == 0 || slices.ContainsFunc(f.Values(), value.Equal)
	}
	required := f.Required()
	for _, name := range f.Names() {
		if !required[name] {
			continue
		}
		member := value.Get(name)
		forms := f.member(name).forms
		isTag := len(forms) == 1 && len(forms[0].Values()) == 1
		if member == "" || isTag && !forms[0].Values()[0].Equal(member) {
			return false
		}
	}
	return true
}

// every reports whether a test holds for a value and for all that is in it. The form is nil for a value of the wrong type.
func (p *place) every(value wire.JSON, holds func(*place, *form, wire.JSON) bool) bool {
	f := p.formOf(value)
	if !holds(p, f, value) {
		return false
	}
	unknown := &place{tool: p.tool, role: p.role}
	for name, member := range value.Members() {
		at := unknown
		if f != nil {
			at = f.member(name)
		}
		if !at.every(member, holds) {
			return false
		}
	}
	for index, item := range slices.Collect(value.Elements()) {
		at := unknown
		if f != nil {
			at = f.item(index)
		}
		if !at.every(item, holds) {
			return false
		}
	}
	return true
}

// isSound reports whether arguments are certain to be what the tool's schema asks for, with its formats.
func (p *place) isSound(arguments wire.JSON) bool {
	problems, whole := schema.Verify(p.tool.inputSchema, arguments)
	return whole && len(problems) == 0 && p.every(arguments, func(_ *place, f *form, value wire.JSON) bool {
		return f == nil || f.hasFormat(value)
	})
}
