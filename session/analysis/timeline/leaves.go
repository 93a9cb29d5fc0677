package timeline

import (
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// Path is the keys and indexes that lead to a value.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

// Last returns the path's last key, or "" for the value as a whole.
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Leaves visits the strings and numbers in a value, apart from protocol
// metadata and binary content. The path is good only during the visit.
func Leaves(value wire.JSON, visit func(path Path, leaf wire.JSON)) {
	leaves(value, make(Path, 0, 8), visit)
}

func leaves(value wire.JSON, path Path, visit func(Path, wire.JSON)) {
	switch {
	case value.IsString(), value.IsNumber():
		visit(path, value)
	case value.IsArray():
		index := 0
		for element := range value.Elements() {
			leaves(element, append(path, strconv.Itoa(index)), visit)
			index++
		}
	default:
		for key, member := range value.Members() {
			binary := (key == "data" || key == "blob") && member.IsString() && value.Get("mimeType") != ""
			if key != "_meta" && !binary {
				leaves(member, append(path, key), visit)
			}
		}
	}
}
