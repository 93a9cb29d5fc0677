package redact

import "strings"

// identifiedBy finds the password in IDENTIFIED [WITH plugin] BY '…'. from is after its first word.
func (s *scanner) identifiedBy(text string, from int) int {
	line := text[:lineEnd(text, from, maxNameLength)]
	by := indexFold(line[from-1:], " by ")
	if by < 0 {
		return from
	}
	start := skip(text, from-1+by+len(" by "), blank)
	n := name{span: span{from, from}, meaning: meaning{strong, kindPassword}, text: "password"}
	// Prose has "identified by 'name'" too.
	if !followsAccountStatement(text, from) {
		return from
	}
	if quote.has(at(text, start)) {
		return s.quotedValue(text, start, assignment{name: n, isTight: true})
	}
	if !strings.HasSuffix(text[:from], "IDENTIFIED ") {
		n = n.doubted()
	}
	return s.bareValue(text, assignment{name: n, valueStart: start, isTight: true})
}

// isSQLPassword recognises the keyword in CREATE USER bob WITH PASSWORD '…'.
func isSQLPassword(text string, n name) bool {
	return isOneOf(n.text, "password") && followsAccountStatement(text, n.start)
}

func followsAccountStatement(text string, i int) bool {
	return containsAnyFold(text[max(0, i-maxReach):i], "create user", "alter user", "create role", "alter role", "grant ", "create login", "alter login")
}

// insertedValues finds the values of a credential's column in INSERT INTO t (…) VALUES (…), (…).
func (s *scanner) insertedValues(text string, n name) int {
	const listChar = nameChar | quote | space | delimiter
	near := window(text, n.end, maxHeadingLength)
	listEnd := skip(near, n.end, listChar)
	keyword := skip(near, min(listEnd+1, len(near)), space)
	if at(near, listEnd) != ')' || !hasPrefixFold(near[keyword:], "values") {
		return listEnd
	}
	listStart := skipBack(text, n.start, listChar, maxHeadingLength)
	var columns []name
	for title := range strings.SplitSeq(text[listStart:listEnd], ",") {
		title = strings.Trim(title, " \t\r\n\"`")
		columns = append(columns, name{text: title, meaning: s.classify(title)})
	}
	rowsStart := skip(text, keyword+len("values"), space)
	end := rowsStart
	for at(text, end) == '(' {
		end = skip(text, s.insertedRow(text, end+1, columns), space|delimiter)
	}
	return end
}

// insertedRow scans the values that begin at i, and returns the offset after their parenthesis.
func (s *scanner) insertedRow(text string, i int, columns []name) int {
	column, depth := 0, 1
	for ; i < len(text) && depth > 0; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		case ',':
			if depth == 1 {
				column++
			}
		case '\'', '"':
			end := closingQuote(text, i)
			value := text[i+1 : end]
			if column < len(columns) && columns[column].coversInText(columns[column].text, value) {
				s.addNamed(text, i+1, end, columns[column].meaning)
			}
			i = end
		}
	}
	return min(i, len(text))
}
