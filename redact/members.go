package redact

import "strings"

// This file gives the strings and numbers of a JSON value their meaning: from their
// key, from the string before them, from a sibling, or from a table's heading.

// A record holds the members of an object that say what another member is.
type record struct {
	// label is the meaning of "password" in {"name":"password","value":"…"}.
	label meaning
	// isForm is set if the object describes typing into a page's field.
	isForm bool
	// value and text are the members of those names, until a label turns up.
	value, text span
}

// A list holds what the earlier items of an array say of the later ones.
type list struct {
	index     int    // of the current item
	previous  string // the last string
	shortFlag passwordFlag
}

// maxColumns bounds the headings that are remembered of a table in JSON.
const maxColumns = 256

func (s *scanner) stringValue(text string, value span) {
	current := s.top()
	m := current.meaning
	if current.isArray {
		item := text[value.start:value.end]
		if m.strength == ordinary {
			m = s.itemMeaning(item)
		}
		s.noteItem(item)
	} else {
		s.noteMember(text, value)
		current = s.top()
		if current.place.protects(current.key) {
			return
		}
	}
	s.stringUnder(m, text, value)
}

// keyMeaning returns what a key, and the names above it, say of its value. A user's
// own name covers all that is under it, but a built-in one may head a record, as the
// authorization of a payment does.
func (s *scanner) keyMeaning(owner meaning, key string) meaning {
	if owner.kind == kindCustom || owner.namesCredential() && isOneOf(key, "value", "old", "new", "current") {
		return owner
	}
	m := s.classify(key)
	if m.namesCredential() && m.kind != kindCustom && strings.Count(key, "::") > 1 {
		return meaning{} // a type, such as AWS::ApiGateway::ApiKey
	}
	holdsSecrets := owner.namesCredential() && (owner.kind == kindSecret || owner.kind == kindAPIKey)
	if m.strength == ordinary && holdsSecrets && !namesProperty(lastWord(key)) {
		return meaning{qualified, owner.kind} // {"secrets":{"stripe":"…"}}
	}
	return m
}

// itemMeaning returns what the items before it say of a string in an array, as in
// ["--token","…"] and ["x-api-key","…"], or what the heading of its column says.
func (s *scanner) itemMeaning(item string) meaning {
	current := s.top()
	previous := current.previous
	switch {
	case at(item, 0) == '-':
	case current.shortFlag.takesPassword(previous):
		return meaning{strong, kindPassword}
	case takesValue(previous):
		m := s.classifySetting(previous)
		if m.coversSetting(item) {
			return m
		}
	case current.index == 1:
		m := s.classify(previous)
		if m.namesCredential() && (isGeneratedToken(item) || m.kind == kindAuthorization && looksLikeCredential(item, m.kind)) {
			return m
		}
	}
	if current.isRow && current.index < len(s.columns) {
		column := name{meaning: s.columns[current.index]}
		if column.namesCredential() && column.coversCell(item) {
			return column.meaning
		}
	}
	return meaning{}
}

func (s *scanner) noteItem(item string) {
	current := s.top()
	current.previous = item
	if len(item) > maxNameLength {
		current.previous = ""
	} else if flag, ok := passwordFlagOf(item); ok {
		current.shortFlag = flag
	}
	if !current.isRow && isOneOf(current.key, "columns", "headers", "header", "column_names", "columnNames") && current.index < maxColumns {
		s.columns = append(s.columns[:min(current.index, len(s.columns))], s.classify(item))
	}
}

// noteMember notes a member that labels another or may be labelled by one, and
// scans the value under its label once both are there.
func (s *scanner) noteMember(text string, member span) {
	current := s.top()
	content := text[member.start:member.end]
	var label meaning
	switch key := current.key; {
	case current.inSchema:
		return
	case key == "text":
		current.text = member
	case isValueField(key):
		current.value = member
	case key == "element" || key == "selector" || key == "locator":
		current.isForm = true
		label = s.classifyLabel(content)
	case key == "ref" || key == "target" || key == "uid":
		current.isForm = true
		label = s.form.fields[content]
		if strings.ContainsAny(content, "#[(=") {
			label = s.classifyLabel(content) // a selector in place of a reference
		}
	case key == "type" && content == "password":
		label = meaning{strong, kindPassword}
	case isNameField(key) && (current.inFields || key == "label"):
		current.isForm = current.isForm || current.inFields
		label = s.classifyLabel(content)
	case isNameField(key):
		label = s.classify(content)
	default:
		return
	}
	if label.namesCredential() && label.strength > current.label.strength {
		current.label = label
	}
	if current.label.namesCredential() {
		s.labelledValues(text)
	}
}

// labelledValues scans the members of the current object that its label covers.
func (s *scanner) labelledValues(text string) {
	current := s.top()
	found := current.record
	current.value = span{}
	if found.isForm {
		current.text = span{}
	} else {
		found.text = span{}
	}
	for _, value := range [...]span{found.value, found.text} {
		content := jsonEscapes.decode(text[value.start:value.end])
		// A checkbox named "Show password" has the value "true".
		if isLiteral(content) {
			continue
		}
		if found.isForm && found.label.covers(content) {
			s.form.typed = remember(s.form.typed, content, found.label)
		}
		s.stringUnder(found.label, text, value)
	}
}

// stringUnder scans the inside of a JSON string whose name has the meaning m.
func (s *scanner) stringUnder(m meaning, text string, value span) {
	// JSON within a string is a file or a page that a message carries.
	isCarried := s.decoding > 0
	key := s.top().key
	find := func(content string) {
		switch {
		case m.strength == opaque:
			s.knownValues(content)
			s.customPatterns(content)
		case !m.namesCredential() || m.kind != kindCustom && isCaptionOf(key, content):
			s.content(content)
		case isCarried && m.coversInText(key, content), !isCarried && m.covers(content):
			s.addWhole(content, m, isCarried)
		default:
			s.content(content)
		}
	}
	first := len(s.hits)
	raw := text[value.start:value.end]
	switch {
	case strings.IndexByte(raw, '\\') < 0:
		find(raw)
	case s.decoding == maxDecoding:
		// Too deep to look into, and so not known to be harmless.
		s.add(raw, 0, len(raw), kindSecret)
	default:
		if !s.decoded(raw, jsonEscapes, find) {
			find(raw) // its escapes are all malformed
		}
	}
	s.shift(first, value.start)
}

// addWhole reports a named value, as the kind of its shape if it has one.
func (s *scanner) addWhole(value string, m meaning, isCarried bool) {
	s.shapes(value)
	added := s.addNamed(value, 0, len(value), m)
	if added == nil || m.strength != strong {
		return
	}
	// A password that a message itself gives is one even if it is made of words.
	if !isCarried && m.isChosenByPeople() && !isPlainWord(added.value) && !isSentence(added.value, m.kind) {
		added.learnable = true
	}
}

func (s *scanner) numberValue(text string, value span) {
	current := s.top()
	if current.place.protects(current.key) {
		return
	}
	first := len(s.hits)
	number := text[value.start:value.end]
	m := current.meaning
	// A table of constants has "COOKIE":57 and "ERROR_BAD_PASSWORD":86.
	isCredential := m.kind == kindCustom || m.kind == kindPassword && (s.decoding == 0 || len(number) >= 4) || len(number) >= 6
	if m.strength == strong && isCredential {
		s.addNamed(text, value.start, value.end, m)
	} else if len(number) >= minKnownLength && s.known.kinds[number] != "" {
		s.add(text, value.start, value.end, s.known.kinds[number])
	}
	if len(s.hits) > first {
		s.hits[first].quote = `"`
	}
}
