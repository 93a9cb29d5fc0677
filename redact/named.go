package redact

import "strings"

const (
	maxNameLength = 64
	// maxReach bounds how far a finder looks for something that may not be there.
	maxReach = 256
)

// A name is a word in plain text that says "credential", such as DB_PASSWORD.
type name struct {
	span
	meaning
	text string
}

// namedAround finds the value that belongs to the name around offset i, and
// returns how far it has read.
func (s *scanner) namedAround(text string, i int, resume *progress) int {
	start := skipBack(text, i, nameChar, maxNameLength)
	end := skip(window(text, i, maxNameLength), i, nameChar)
	n := name{span: span{start, end}, text: text[start:end]}
	n.meaning = s.classifyInText(text, n.span)
	if strings.HasSuffix(n.text, "-password-stdin") || n.text == "chpasswd" {
		s.pipedPassword(text, n)
		return end
	}
	if !n.namesCredential() || strings.HasSuffix(text[:start], markerPrefix+":") {
		return end
	}
	if start >= resume[findColumns] {
		resume[findColumns] = max(s.columnValues(text, n), s.insertedValues(text, n))
	}
	return max(end, s.valueOf(text, n))
}

// customNamed finds the values of the user's own names, which have no cues.
func (s *scanner) customNamed(text string) {
	tableEnd := 0
	for i := 0; i < len(text); {
		start := skipUntil(text, i, nameChar)
		i = skip(text, start, nameChar)
		n := name{span: span{start, i}, text: text[start:i]}
		if s.isCustomName(n.text) && !strings.HasSuffix(text[:start], markerPrefix+":") {
			n.meaning = meaning{strong, kindCustom}
			if start >= tableEnd {
				tableEnd = max(s.columnValues(text, n), s.insertedValues(text, n))
			}
			i = max(i, s.valueOf(text, n))
		}
	}
}

// classifyInText classifies a name that may be the last word of a label such as "API key".
func (s *scanner) classifyInText(text string, word span) meaning {
	if text[word.start:word.end] == "sig" && at(text, word.start-1) == '&' {
		return meaning{strong, kindSecret} // of a signed URL
	}
	isVerdict := strings.HasPrefix(text[word.start:], "PASS:")
	isVerb := hasPrefixFold(text[word.start:], "pass ") && (letter | quote).has(at(text, word.end+1)) && at(text, word.start-1) != '<'
	isType := strings.Count(text[skipBack(text, word.start, alnum|colon, maxNameLength):word.start], "::") > 1 && at(text, word.end) == '"'
	if isVerdict || isVerb || isType {
		return meaning{}
	}
	m := s.classify(text[word.start:word.end])
	if m.strength != vague || at(text, word.start-1) != ' ' {
		return m
	}
	label := s.classify(text[max(0, word.start-maxNameLength):word.end])
	switch label.strength {
	case strong:
		// Prose has "the API key: see below", so the value must still look like one.
		return meaning{vague, label.kind}
	case ordinary, opaque:
		return label
	}
	return m
}

// valueOf tries each way in which a value may belong to n, and returns how far it has read.
func (s *scanner) valueOf(text string, n name) int {
	found := len(s.hits)
	for _, find := range [...]func(*scanner, string, name) int{
		(*scanner).assignedValue,
		(*scanner).elementValue,
		(*scanner).pairedValue,
		(*scanner).adjacentValue,
		(*scanner).stringInStatement,
	} {
		end := find(s, text, n)
		if end > n.end || len(s.hits) > found {
			return end
		}
	}
	return n.end
}

// afterName skips what closes a name: quotes, a bracket, Markdown's emphasis, or
// the marks of an optional field or an array.
func afterName(text string, n name) int {
	const maxClosers = 4
	i := n.end
	for i < n.end+maxClosers && strings.IndexByte("\"'`[]*?", at(text, i)) >= 0 {
		isOpeningQuote := quote.has(text[i]) && alnum.has(at(text, i+1))
		if isOpeningQuote {
			break
		}
		i++
	}
	return i
}

// isQuoted reports whether the name, or a label that ends with it, is a string.
func (n name) isQuoted(text string) bool {
	labelStart := skipBack(text, n.start, nameChar|blank, maxNameLength)
	closer := at(text, n.end)
	return quote.has(closer) && at(text, labelStart-1) == closer
}

// doubted returns the name for a place where it is not sure that a value follows,
// so that only a value which looks like a credential is taken for one.
func (n name) doubted() name {
	if n.strength > vague && n.kind != kindCustom {
		n.strength = vague
	}
	return n
}
