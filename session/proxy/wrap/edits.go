package wrap

import (
	"cmp"
	"strings"

	"mcpg/target/config"
	"mcpg/target/wire"
)

// The edits in this file come in pairs, and each removal takes away exactly the
// bytes that its insertion added. That is why unwrap needs no copy of the file.

// quote writes words as JSON strings, which TOML and YAML read the same way.
func quote(words ...string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = string(wire.Quote(word))
	}
	return quoted
}

func bracketed(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func replace(n *node, text string) edit { return edit{n.start, n.end, text} }

// reword changes a key or a simple word, and keeps whichever quotes it has.
func (d *document) reword(n *node, word string) edit {
	return replace(n, strings.Replace(d.written(n), n.text, word, 1))
}

// insertItems adds items to a list, before the one at a position.
func (d *document) insertItems(l *node, position int, items []string) edit {
	if len(l.items) == 0 {
		return edit{l.start + 1, l.start + 1, strings.Join(items, ", ")}
	}
	at := l.items[position].start
	if !l.dashed {
		return edit{at, at, strings.Join(items, ", ") + "," + cmp.Or(d.breakBefore(at), " ")}
	}
	nextItem := d.newline + d.text[d.lineStart(at):at]
	return edit{at, at, strings.Join(items, nextItem) + nextItem}
}

// removeItems takes the first items off a list. Comments among them stay.
func (d *document) removeItems(l *node, count int) []edit {
	var edits []edit
	for i, item := range l.items[:count] {
		if l.dashed {
			edits = append(edits, d.removeDashedItem(item))
			continue
		}
		comma, hasComma := d.commaAfter(item.end)
		switch {
		case i+1 < len(l.items) && strings.TrimSpace(d.text[item.end:l.items[i+1].start]) == ",":
			edits = append(edits, edit{item.start, l.items[i+1].start, ""})
		case hasComma:
			edits = append(edits, replace(item, ""), edit{comma, comma + 1, ""})
		default:
			edits = append(edits, replace(item, ""))
		}
	}
	return edits
}

func (d *document) removeDashedItem(item *node) edit {
	dash := strings.LastIndexByte(d.text[:item.start], '-')
	end := d.lineEnd(item.end)
	comment := strings.TrimLeft(d.text[item.end:end], " \t")
	if comment != "" {
		return edit{dash, end - len(comment), ""}
	}
	if end == len(d.text) {
		return edit{dash - len(d.breakBefore(dash)), end, ""}
	}
	return edit{d.lineStart(dash), end + strings.IndexByte(d.text[end:], '\n') + 1, ""}
}

// insertList adds a member whose value is a list, after another member.
func (d *document) insertList(after *member, key string, items []string) edit {
	var pair string
	switch d.format {
	case config.JSON:
		pair = quote(key)[0] + ": " + bracketed(items)
	case config.TOML:
		pair = d.text[after.start:after.key.start] + key + " = " + bracketed(items) // a dotted key needs the same first parts
	case config.YAML:
		pair = key + ": " + bracketed(items)
	}
	if !after.ownLine {
		return edit{after.value.end, after.value.end, "," + cmp.Or(d.breakBefore(after.start), " ") + pair}
	}
	// The first member of an item in a YAML list has the item's dash before it.
	newLine := d.newline + strings.ReplaceAll(d.text[d.lineStart(after.start):after.start], "-", " ")
	if d.format == config.YAML {
		// Between brackets, a word without quotes could not hold a comma or a brace.
		nextItem := newLine + "  - "
		pair = key + ":" + nextItem + strings.Join(items, nextItem)
	}
	at := d.lineEnd(after.value.end)
	return edit{at, at, newLine + pair}
}

// removeMember takes a member out of an object that has others.
func (d *document) removeMember(parent *node, m *member) []edit {
	previous, next := parent.neighbours(m)
	end := m.value.end
	comma, hasComma := d.commaAfter(end)
	lineBreak := d.breakBefore(m.start)
	switch {
	case m.ownLine && lineBreak != "":
		return []edit{{m.start - len(lineBreak), end, ""}}
	case m.ownLine && next != nil:
		return []edit{{m.start, next.start, ""}}
	case previous != nil && strings.TrimSpace(d.text[previous.value.end:m.start]) == ",":
		return []edit{{previous.value.end, end, ""}}
	case hasComma:
		return []edit{{m.start - len(lineBreak), end, ""}, {comma, comma + 1, ""}}
	case previous != nil:
		comma, _ = d.commaAfter(previous.value.end)
		return []edit{{comma, comma + 1, ""}, {m.start, end, ""}}
	}
	return nil
}
