package wire

import "strconv"

// A Walker goes through all of a value in one pass. Recursion with Members and
// Elements would read each byte once for every level above it.
type Walker struct {
	// Enter, if set, is asked about each member of an object, and passes over those that it refuses.
	// object is where that object starts in the value's text, and first is the member's first byte.
	Enter func(object int, key string, first byte) bool
	// Leaf, if set, gets each string and number, with the keys and indexes that
	// lead to it. The path is good only during the call.
	Leaf func(path []string, leaf JSON)
}

// Walk goes through a value, or through broken text as far as the break.
func (w Walker) Walk(value JSON) {
	if value == "" {
		return
	}
	s := scanner{text: string(value)}
	_ = w.walk(&s, make([]string, 0, 8))
}

func (w Walker) walk(s *scanner, path []string) error {
	first := s.peek()
	if first != '{' && first != '[' {
		leaf, err := s.value()
		if err == nil && w.Leaf != nil && (leaf.IsString() || leaf.IsNumber()) {
			w.Leaf(path, leaf)
		}
		return err
	}
	start := s.pos
	path = append(path, "")
	last := len(path) - 1
	index := 0
	return s.container(func(key JSON) error {
		if first == '[' {
			path[last] = strconv.Itoa(index)
			index++
			return w.walk(s, path)
		}
		path[last] = key.Str()
		if w.Enter != nil && !w.Enter(start, path[last], s.peek()) {
			_, err := s.value()
			return err
		}
		return w.walk(s, path)
	})
}
