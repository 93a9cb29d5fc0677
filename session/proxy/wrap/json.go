package wrap

import "github.com/tailscale/hujson"

func (d *document) parseJSON() (*node, error) {
	// hujson wants a final line comment to end in a newline.
	value, err := hujson.Parse([]byte(d.text + "\n"))
	if err != nil {
		return nil, err
	}
	return jsonNode(value), nil
}

func jsonNode(value hujson.Value) *node {
	n := &node{}
	switch parsed := value.Value.(type) {
	case hujson.Literal:
		n.kind = scalar
		n.text = parsed.String()
	case *hujson.Array:
		n.kind = list
		for _, element := range parsed.Elements {
			n.items = append(n.items, jsonNode(element))
		}
	case *hujson.Object:
		n = newObject()
		for _, pair := range parsed.Members {
			n.add(&member{start: pair.Name.StartOffset, key: jsonNode(pair.Name), value: jsonNode(pair.Value)})
		}
	}
	n.start = value.StartOffset
	n.end = value.EndOffset
	return n
}
