package redact

import "strings"

// elementValue finds the text of an XML element that has a credential's name.
func (s *scanner) elementValue(text string, n name) int {
	tagStart := skipBack(text, n.start, nameChar|colon, maxNameLength)
	if at(text, tagStart-1) != '<' {
		return n.end
	}
	tagEnd := indexFrom(window(text, n.end, maxReach), n.end, '>')
	if tagEnd < 0 {
		return n.end
	}
	value := attribute(text, span{n.end, tagEnd}, "value")
	if value >= 0 {
		return s.quotedValue(text, value, assignment{name: n, isTight: true})
	}
	return s.elementText(text, tagEnd, n)
}

// elementText scans the text after the opening tag that ends at tagEnd.
func (s *scanner) elementText(text string, tagEnd int, n name) int {
	const cdata = "<![CDATA["
	start := afterInlineTags(text, skip(text, tagEnd+1, space))
	closer := "</"
	end := 0
	if strings.HasPrefix(text[start:], cdata) {
		start += len(cdata)
		closer = "]]>"
		end = start + strings.Index(window(text, start, 4*maxReach)[start:], closer)
	} else {
		end = indexFrom(text, start, '<')
	}
	if end < start || text[tagEnd-1] == '/' || !strings.HasPrefix(text[end:], closer) {
		return n.end
	}
	if !n.coversInText(n.text, strings.TrimSpace(text[start:end])) {
		return n.end
	}
	s.addNamed(text, start, end, n.meaning)
	return end
}

// afterInlineTags skips the tags at i that only style a value, as in <td><code>…</code></td>.
func afterInlineTags(text string, i int) int {
	near := window(text, i, maxReach)
	for at(near, i) == '<' {
		tagName := near[i+1 : skip(near, i+1, letter)]
		end := indexFrom(near, i, '>')
		if end < 0 || !isOneOf(tagName, "code", "kbd", "samp", "tt", "pre", "span", "b", "strong", "i", "em") {
			break
		}
		i = end + 1
	}
	return i
}

// attribute returns the opening quote of an attribute within a tag, or -1.
func attribute(text string, tag span, attributeName string) int {
	i := indexFold(text[tag.start:tag.end], " "+attributeName+"=")
	open := tag.start + i + len(attributeName) + len(" =")
	if i < 0 || !quote.has(at(text, open)) {
		return -1
	}
	return open
}

// pairedValue finds a value whose name is itself the value of another field:
//
//	<add key="ApiKey" value="…"/>    <key>Password</key><string>…</string>
//	- name: DB_PASSWORD              {name: 'password', value: '…'}
//	  value: …
func (s *scanner) pairedValue(text string, n name) int {
	labelStart := skipBack(text, n.start, nameChar|blank, maxNameLength)
	if at(text, labelStart-1) == '>' {
		return s.nextElementText(text, n)
	}
	signEnd := skipBack(text, labelStart, quote|blank, maxNameLength)
	sign := at(text, signEnd-1)
	if sign != ':' && sign != '=' {
		return n.end
	}
	fieldEnd := skipBack(text, signEnd-1, quote|blank, maxNameLength)
	fieldStart := skipBack(text, fieldEnd, nameChar, maxNameLength)
	field := text[fieldStart:fieldEnd]
	if !isNameField(field) && !isOneOf(field, "type", "id") {
		return n.end
	}
	if tag, ok := enclosingTag(text, span{fieldStart, n.end}); ok {
		return s.tagValue(text, tag, n)
	}
	if !isNameField(field) {
		return n.end
	}
	if value, ok := nextValueField(text, afterName(text, n)); ok {
		return s.scanValue(text, assignment{name: value.named(n), valueStart: value.valueStart, isJSON: value.isJSON})
	}
	s.valueOnPreviousLine(text, fieldStart, n)
	return n.end
}

// named gives the assignment of a "value" field the meaning of the name that it is paired with.
func (a assignment) named(n name) name {
	n.span = a.span
	return n
}

// enclosingTag returns the inside of the XML tag that holds an attribute.
func enclosingTag(text string, attribute span) (span, bool) {
	from := max(0, attribute.start-maxReach)
	open := strings.LastIndexAny(text[from:attribute.start], "<>")
	end := indexFrom(window(text, attribute.end, 4*maxReach), attribute.end, '>')
	return span{from + open, end}, open >= 0 && text[from+open] == '<' && end >= 0
}

// tagValue scans the value attribute of a tag, or else its text.
func (s *scanner) tagValue(text string, tag span, n name) int {
	open := attribute(text, tag, "value")
	if open >= 0 {
		return max(n.end, s.quotedValue(text, open, assignment{name: n, isTight: true}))
	}
	next := skip(text, tag.end+1, space)
	if hasPrefixFold(text[next:], "<value>") {
		return s.elementText(text, next+len("<value"), n)
	}
	// A page's <label id="password"> holds a caption.
	return s.elementText(text, tag.end, n.doubted())
}

// nextElementText scans the element after the one whose text is n.
func (s *scanner) nextElementText(text string, n name) int {
	near := window(text, n.end, maxReach)
	closer := skip(near, n.end, colon|blank)
	if !strings.HasPrefix(near[closer:], "</") {
		return n.end
	}
	closerEnd := skip(near, closer+len("</"), nameChar|colon)
	opener := skip(near, min(closerEnd+1, len(near)), space)
	openerEnd := indexFrom(near, opener, '>')
	if at(near, opener) != '<' {
		return s.wordAt(text, opener, n.doubted()) // <b>Password:</b> …
	}
	if openerEnd < 0 {
		return n.end
	}
	if !isOneOf(near[opener+1:openerEnd], "value", "string") || !isNameField(near[closer+len("</"):closerEnd]) {
		n = n.doubted() // perhaps the next heading of a table
	}
	return s.elementText(text, openerEnd, n)
}

// nextValueField parses a field named "value" that comes next in the same record.
func nextValueField(text string, from int) (assignment, bool) {
	near := window(text, from, maxReach)
	start := skip(near, from, space|delimiter|quote)
	end := skip(near, start, nameChar)
	if end > start && text[start] != '-' && !isValueField(near[start:end]) && !isNameField(near[start:end]) {
		// One other field may stand between the two.
		start = skip(near, skipUntil(near, end, newline|delimiter), space|delimiter|quote)
		end = skip(near, start, nameChar)
	}
	if !isValueField(near[start:end]) {
		return assignment{}, false
	}
	return parseAssignment(text, name{span: span{start, end}})
}

// valueOnPreviousLine scans a YAML item that has its value before its name.
func (s *scanner) valueOnPreviousLine(text string, fieldStart int, n name) {
	const opener = "- value: "
	previousEnd := skipBack(text, fieldStart, space, maxReach)
	start := skip(text, lineStart(text, previousEnd, maxReach), blank)
	if start < previousEnd && strings.HasPrefix(text[start:previousEnd], opener) {
		s.scanValue(text[:previousEnd], assignment{name: n, valueStart: start + len(opener)})
	}
}

// isNameField reports whether a field of this name holds the name of a pair.
func isNameField(field string) bool {
	switch field {
	case "name", "Name", "NAME", "key", "Key", "KEY", "header", "field", "label", "variable", "setting", "property", "param",
		"parameter", "ParameterKey", "ParameterName", "OptionName", "option_name", "Variable_name":
		return true
	}
	return false
}

// isValueField reports whether a field of this name holds the value of a pair.
func isValueField(field string) bool {
	switch field {
	case "value", "Value", "VALUE", "val", "ParameterValue", "option_value", "defaultValue", "stringValue",
		"old", "new", "oldValue", "newValue", "old_value", "new_value":
		return true
	}
	return false
}
