package wrap

import "strconv"

type kind int

const (
	// opaque is a value that is not edited, such as a YAML alias. Its end may be unknown.
	opaque kind = iota
	scalar
	list
	object
)

// node is a value in a config file, with its place in the text. The three
// formats are parsed to nodes, so that one set of edits serves them all.
type node struct {
	kind       kind
	start, end int    // offsets in the text
	text       string // a scalar's value, without quotes or escapes
	// dashed marks a YAML list that has an item on each line, and no brackets.
	dashed  bool
	items   []*node
	members []*member
	byKey   map[string]*member
}

// member is a key and its value.
type member struct {
	start      int // before the key, or before the first part of a dotted TOML key
	key, value *node
	// ownLine marks a member that ends with its line, and not with a comma or brace.
	ownLine bool
}

func newObject() *node { return &node{kind: object, byKey: map[string]*member{}} }

// add appends a member. Of two with one key the later counts, as it does for the clients.
func (n *node) add(m *member) {
	n.members = append(n.members, m)
	n.byKey[m.key.text] = m
}

// find follows keys and list positions down from n. It returns nil if they lead nowhere.
func (n *node) find(path []string) *node {
	for _, step := range path {
		position, err := strconv.Atoi(step)
		switch {
		case n.byKey[step] != nil:
			n = n.byKey[step].value
		case err == nil && position >= 0 && position < len(n.items):
			n = n.items[position]
		default:
			return nil
		}
	}
	return n
}

// neighbours returns the members on either side of m, or nil.
func (n *node) neighbours(m *member) (previous, next *member) {
	for i, other := range n.members {
		if other == m && i > 0 {
			previous = n.members[i-1]
		}
		if other == m && i+1 < len(n.members) {
			next = n.members[i+1]
		}
	}
	return previous, next
}
