package schema

import (
	"net/url"
	"strconv"
	"strings"
)

// resource is a schema with an address of its own: the root, or one with an $id.
// References inside it start from that address. Nothing is ever fetched.
type resource struct {
	address        *url.URL
	root           *node
	anchors        map[string]*node
	dynamicAnchors map[string]*node
}

// resources finds the resources of a document by their address, and by their root.
type resources struct {
	byAddress map[string]*resource
	byRoot    map[*node]*resource
}

// resources lists the document's resources when they are first needed.
func (d *document) resources() *resources {
	if d.listed != nil {
		return d.listed
	}
	d.listed = &resources{byAddress: map[string]*resource{}, byRoot: map[*node]*resource{}}
	// A schema without an $id has no address, so one that nothing else has stands in.
	outermost := d.listed.add(&url.URL{Scheme: "https", Host: "schema.invalid", Path: "/"}, d.root)
	text := string(d.root.raw)
	if strings.Contains(text, `"$id"`) || strings.Contains(text, `nchor"`) {
		d.listResources(d.root, outermost)
	}
	return d.listed
}

func (r *resources) add(address *url.URL, root *node) *resource {
	added := &resource{address: address, root: root, anchors: map[string]*node{}, dynamicAnchors: map[string]*node{}}
	r.byAddress[address.String()] = added
	r.byRoot[root] = added
	return added
}

// listResources notes the addresses and anchors in a schema that lies within a resource.
func (d *document) listResources(schema *node, within *resource) {
	if !schema.json().IsObject() || !d.spend(1) {
		return
	}
	id := schema.value("$id")
	idIgnored := d.draft7 && schema.get("$ref") != nil
	if id.IsString() && !idIgnored {
		address, anchor := within.locate(id.Str())
		if address != nil && *address != *within.address {
			within = d.listed.add(address, schema)
		}
		if anchor != "" { // as draft-07 spells $anchor
			within.anchors[anchor] = schema
		}
	}
	name := schema.value("$anchor")
	if name.IsString() {
		within.anchors[name.Str()] = schema
	}
	name = schema.value("$dynamicAnchor")
	if name.IsString() {
		within.anchors[name.Str()] = schema
		within.dynamicAnchors[name.Str()] = schema
	}
	for _, keyword := range schema.keys() {
		for _, part := range subschemas(keyword, schema.get(keyword)) {
			d.listResources(part, within)
		}
	}
}

// locate returns the address and the fragment that a reference inside the resource stands for, or nil.
func (r *resource) locate(reference string) (address *url.URL, fragment string) {
	place, fragment, _ := strings.Cut(reference, "#")
	// A stray % is taken as it is, as by generators that do not escape their keys.
	unescaped, err := url.PathUnescape(fragment)
	if err == nil {
		fragment = unescaped
	}
	if place == "" {
		return r.address, fragment
	}
	address, err = r.address.Parse(place)
	if err != nil {
		return nil, ""
	}
	return address, fragment
}

// resourceOf returns the innermost resource around a schema.
func (d *document) resourceOf(schema *node) *resource {
	listed := d.resources()
	for ; schema != nil; schema = schema.parent {
		if found, ok := listed.byRoot[schema]; ok {
			return found
		}
	}
	return listed.byRoot[d.root]
}

// resolve follows a schema's reference under a keyword such as $ref. It gives nil if that leads out of the document, or to nothing.
func (d *document) resolve(schema *node, keyword string) *node {
	address, fragment := d.resourceOf(schema).locate(schema.value(keyword).Str())
	if address == nil {
		return nil
	}
	found := d.resources().byAddress[address.String()]
	switch {
	case found == nil:
		return nil
	case fragment == "" || fragment[0] == '/':
		return followPointer(found.root, fragment)
	}
	return found.anchors[fragment]
}

// hasBrokenRef reports whether a schema has a $ref that cannot be followed.
func (d *document) hasBrokenRef(schema *node) bool {
	return schema.value("$ref").IsString() && d.resolve(schema, "$ref") == nil
}

func followPointer(at *node, pointer string) *node {
	for _, segment := range strings.Split(pointer, "/")[1:] {
		index, err := strconv.Atoi(segment)
		if err == nil && index >= 0 && index < len(at.list()) {
			at = at.list()[index]
		} else {
			at = at.get(strings.ReplaceAll(strings.ReplaceAll(segment, "~1", "/"), "~0", "~"))
		}
	}
	return at
}

// dynamicScope lists the resources with dynamic anchors that validation has passed through, innermost first.
// Equal lists are one value, so a scope can be part of a map's key.
type dynamicScope struct {
	resource *resource
	outer    *dynamicScope
}

// enter returns the scope inside a schema.
func (v *validator) enter(scope *dynamicScope, schema *node) *dynamicScope {
	entered := v.resourceOf(schema)
	if len(entered.dynamicAnchors) == 0 {
		return scope
	}
	for s := scope; s != nil; s = s.outer {
		if s.resource == entered {
			return scope
		}
	}
	inner := dynamicScope{entered, scope}
	if v.scopes[inner] == nil {
		v.scopes[inner] = &inner
	}
	return v.scopes[inner]
}

// resolveDynamic follows a schema's $dynamicRef. If it leads to a dynamic anchor, the outermost of that name in scope counts.
func (v *validator) resolveDynamic(schema *node) *node {
	target := v.resolve(schema, "$dynamicRef")
	_, name, _ := strings.Cut(schema.value("$dynamicRef").Str(), "#")
	if name == "" || target.value("$dynamicAnchor").Str() != name {
		return target
	}
	for s := v.scope; s != nil; s = s.outer {
		if outer, ok := s.resource.dynamicAnchors[name]; ok {
			target = outer
		}
	}
	return target
}
