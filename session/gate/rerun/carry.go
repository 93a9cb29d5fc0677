package rerun

import (
	"strconv"
	"strings"
	"unicode"

	"mcpg/target/wire"
)

// counterpart finds in actual what stands where value stood in recorded. path
// is the dotted path of the string or number that was, or held, the value.
func counterpart(recorded, actual wire.JSON, path, value string) (string, bool) {
	if path == "" {
		return within(recorded, actual, value)
	}
	for key, was := range entries(recorded) {
		rest, ok := strings.CutPrefix(path, key)
		if ok && (rest == "" || rest[0] == '.') {
			if found, ok := counterpart(was, entry(actual, key), strings.TrimPrefix(rest, "."), value); ok {
				return found, true
			}
		}
	}
	return "", false
}

// entries yields an object's members, or an array's elements by index.
func entries(value wire.JSON) func(func(string, wire.JSON) bool) {
	if value.IsObject() {
		return value.Members()
	}
	return func(yield func(string, wire.JSON) bool) {
		index := 0
		for element := range value.Elements() {
			if !yield(strconv.Itoa(index), element) {
				return
			}
			index++
		}
	}
}

func entry(value wire.JSON, want string) wire.JSON {
	for key, found := range entries(value) {
		if key == want {
			return found
		}
	}
	return ""
}

// within looks anywhere in recorded, and through JSON held in text.
func within(recorded, actual wire.JSON, value string) (string, bool) {
	was, is := recorded.Embedded(), actual.Embedded()
	if was != "" && is != "" {
		recorded, actual = was, is
	}
	switch {
	case recorded.IsObject() || recorded.IsArray():
		for key, was := range entries(recorded) {
			if !strings.Contains(string(was), value) && !strings.Contains(string(was), `\`) {
				continue
			}
			if found, ok := within(was, entry(actual, key), value); ok {
				return found, true
			}
		}
		return "", false
	case !actual.IsString() && !actual.IsNumber():
		return "", false
	case strings.TrimSpace(recorded.Text()) == value:
		return strings.TrimSpace(actual.Text()), true
	}
	return inText(recorded.Text(), actual.Text(), value)
}

// inText finds a value's counterpart by the text around it: the longest stretch
// before it that both texts have, and the character after it.
func inText(recorded, actual, value string) (string, bool) {
	const longestLead = 64
	before, after, ok := strings.Cut(recorded, value)
	if !ok {
		return "", false
	}
	if strings.Contains(actual, value) {
		return value, true
	}
	rest, found := actual, before == ""
	for length := min(len(before), longestLead); length > 0 && !found; length-- {
		lead := before[len(before)-length:]
		// The same lead may come several times; the value follows the same one of them.
		count := strings.Count(before, lead)
		if strings.Count(actual, lead) >= count && (length > 2 || length == len(before)) {
			rest = strings.SplitN(actual, lead, count+1)[count]
			found = true
		}
	}
	if !strings.ContainsFunc(value, unicode.IsSpace) {
		end := strings.IndexFunc(rest, unicode.IsSpace)
		if end >= 0 {
			rest = rest[:end]
		}
	}
	if after != "" {
		// The value itself may hold the character that ends it, as a file name holds a full stop.
		stop := after[:1]
		parts := strings.SplitN(rest, stop, strings.Count(value, stop)+2)
		rest = strings.Join(parts[:min(len(parts), strings.Count(value, stop)+1)], stop)
	}
	return rest, found && rest != ""
}
