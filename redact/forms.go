package redact

import "strings"

// maxFormEntries bounds each of a formMemory's maps.
const maxFormEntries = 1024

// A formMemory follows an agent that fills in a web page. A browser tool names a
// field by a reference from an earlier snapshot, and echoes what was typed.
type formMemory struct {
	fields map[string]meaning // the credentials' fields, by reference
	typed  map[string]meaning // what was typed into them
}

// remember adds an entry to one of a formMemory's maps, which starts afresh when full.
func remember(entries map[string]meaning, key string, m meaning) map[string]meaning {
	if entries == nil || len(entries) >= maxFormEntries {
		entries = map[string]meaning{}
	}
	entries[strings.Clone(key)] = m
	return entries
}

// classifyLabel returns the meaning of a field's caption, description or selector,
// such as "Password input field" or "#login-password".
func (s *scanner) classifyLabel(label string) meaning {
	label = label[:min(len(label), maxReach)]
	var best meaning
	for start := skipUntil(label, 0, alnum); start < len(label); {
		end := skip(label, start, alnum)
		word := label[start:end]
		m := s.classify(label[:end])
		switch {
		case isOneOf(word, "pin", "passcode", "otp", "cvv", "cvc", "passwort", "kennwort") || hasAnyPrefix(label[start:], "mot de passe", "Mot de passe", "contraseña", "Contraseña"):
			best = meaning{strong, kindPassword}
		case isOneOf(word, "search", "email", "username", "hint") && best.strength == ordinary && !strings.Contains(label[end:], "assword"):
			return meaning{}
		case best.namesCredential() && isOneOf(word, "hint", "name", "length", "id", "label", "description", "email"):
			return meaning{}
		case m.namesCredential() && m.strength > best.strength && m.kind != kindCookie:
			best = m
		}
		start = skipUntil(label, end, alnum)
	}
	return best
}

// formField scans a line of an accessibility snapshot. from is after its role:
//
//   - textbox "Password" [active] [ref=e6]: value
//     uid=1_5 textbox "Password" value="value"
func (s *scanner) formField(text string, from int) int {
	end := lineEnd(text, from, 4*maxReach)
	line := text[:end]
	var m meaning
	i := from
	if at(line, i) == '"' {
		i = closingQuote(line, from)
		m = s.classifyLabel(line[from+1 : i])
		i = min(i+1, end)
	}
	attributes, value := splitField(line, i)
	reference := fieldReference(line, from, attributes)
	if reference != "" {
		if m.namesCredential() {
			s.form.fields = remember(s.form.fields, reference, m)
		} else {
			delete(s.form.fields, reference) // another page has taken the reference
		}
	}
	s.fieldValue(text, value, m)
	return end
}

// splitField parts the rest of a snapshot's line into the field's attributes and its value.
func splitField(line string, from int) (attributes string, value span) {
	rest := line[from:]
	start := len(line)
	colon := strings.Index(rest, ": ")
	attribute := strings.Index(rest, ` value="`)
	if colon >= 0 && !strings.Contains(rest[:colon], `="`) {
		start = from + colon + len(": ")
	} else if attribute >= 0 {
		start = from + attribute + len(" value=")
	}
	value = span{start, len(line)}
	c := at(line, start)
	if c == '"' || c == '\'' {
		value = span{start + 1, closingQuote(line, start)}
	}
	return line[from:start], value
}

// fieldReference returns the ref among a field's attributes, or the uid before its role.
func fieldReference(line string, roleEnd int, attributes string) string {
	_, rest, found := strings.Cut(attributes, "[ref=")
	if !found {
		_, rest, _ = strings.Cut(line[lineStart(line, roleEnd, maxNameLength):roleEnd], "uid=")
	}
	return rest[:skip(rest, 0, base64URL)]
}

// typedText scans a call that types into a field, whose name is text[start:open]:
//
//	page.getByLabel('Password').fill('value')
//	page.fill('#password', 'value')
func (s *scanner) typedText(text string, start, open int) int {
	line := window(text, open, 4*maxReach)
	if !quote.has(at(line, open)) {
		return open
	}
	value := span{open + 1, closingQuote(line, open)}
	label := lastString(text[lineStart(text, start, maxReach):start])
	comma := min(value.end+1, len(line))
	second := skip(line, min(comma+1, len(line)), blank)
	if at(line, comma) == ',' && quote.has(at(line, second)) {
		label = line[value.start:value.end]
		value = span{second + 1, closingQuote(line, second)}
	}
	if value.end < len(line) {
		s.fieldValue(text, value, s.classifyLabel(label))
	}
	return value.end
}

// lastString returns what the last pair of quotes in code holds.
func lastString(code string) string {
	end := strings.LastIndexAny(code, "'\"`")
	if end < 0 {
		return ""
	}
	return code[strings.LastIndexByte(code[:end], code[end])+1 : end]
}

// fieldValue reports the value of a form's field if its label has the meaning of
// a credential, or if it was typed into such a field before.
func (s *scanner) fieldValue(text string, where span, m meaning) {
	value := jsonEscapes.decode(strings.ReplaceAll(text[where.start:where.end], `\'`, "'"))
	if typed, ok := s.form.typed[value]; ok {
		m = typed
	} else if !m.coversInText("password", value) || strings.Trim(value, "•●") == "" {
		return
	}
	added := s.addNamed(text, where.start, where.end, m)
	if added != nil && m.kind == kindPassword {
		added.value = strings.Clone(value)
	}
}
