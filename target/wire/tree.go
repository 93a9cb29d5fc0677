package wire

// A Node is a JSON value with all that it holds, read in one pass. It suits work
// that compares or rebuilds values level by level, which with Members and Elements
// would read each byte once for every level above it.
type Node struct {
	JSON
	Key      string // of the member that it is, if it is one
	Children []Node // an object's members or an array's elements, in their written order
}

// Tree reads a value, or broken text as far as the break.
func (j JSON) Tree() Node {
	s := scanner{text: string(j)}
	root, _ := s.node()
	return root
}

func (s *scanner) node() (Node, error) {
	first := s.peek()
	if first != '{' && first != '[' {
		leaf, err := s.value()
		return Node{JSON: leaf}, err
	}
	var node Node
	start := s.pos
	err := s.container(func(key JSON) error {
		child, err := s.node()
		child.Key = key.Str()
		node.Children = append(node.Children, child)
		return err
	})
	node.JSON = JSON(s.text[start:s.pos])
	return node, err
}

// Rewrite returns a value with each key and scalar put through change. A key comes as a JSON string.
func (j JSON) Rewrite(change func(JSON) JSON) JSON {
	if j == "" {
		return ""
	}
	return j.Tree().rewrite(change)
}

func (n Node) rewrite(change func(JSON) JSON) JSON {
	switch {
	case n.IsObject():
		var object Object
		for _, member := range n.Children {
			key := change(Quote(member.Key)).Text()
			object.Add(key, member.rewrite(change))
		}
		return object.JSON()
	case n.IsArray():
		elements := make([]JSON, len(n.Children))
		for i, element := range n.Children {
			elements[i] = element.rewrite(change)
		}
		return Array(elements)
	}
	return change(n.JSON)
}

// ByKey returns an object's members. Of a repeated key it has the last.
func (n Node) ByKey() map[string]Node {
	members := make(map[string]Node, len(n.Children))
	for _, child := range n.Children {
		members[child.Key] = child
	}
	return members
}
