package redact

import "strings"

// maxHeadingLength bounds the first line of a table.
const maxHeadingLength = 4 * maxReach

// columnValues finds the cells under a heading in CSV, TSV, Markdown or the
// output of a database's shell.
func (s *scanner) columnValues(text string, n name) int {
	divider, ok := dividerAround(text, n)
	if !ok {
		return n.end
	}
	start := lineStart(text, n.start, maxHeadingLength)
	end := lineEnd(text, n.end, maxHeadingLength)
	heading := text[start:end]
	if !newline.has(at(text, end)) || !isHeading(heading, divider) {
		return end
	}
	var columns []name // by position; most name no credential
	for _, cell := range splitRow(nil, text, span{start, end}, divider) {
		title := text[cell.start:cell.end]
		columns = append(columns, name{text: title, meaning: s.classify(title)})
	}

	found := len(s.hits)
	var cells []span
	for row := skip(text, end, newline); row < len(text); row = skip(text, end, newline) {
		rowEnd := skipUntil(text, row, newline)
		isRule := strings.Trim(text[row:rowEnd], "-+|:= ") == ""
		cells = splitRow(cells[:0], text, span{row, rowEnd}, divider)
		if !isRule && len(cells) != len(columns) {
			break
		}
		// A row that names a credential may be a heading itself, or a name and its value.
		if !isRule && s.scanRow(text, cells, columns) && len(s.hits) == found {
			break
		}
		end = rowEnd
	}
	return end
}

// scanRow masks the cells under credentials' headings, and reports whether one
// of them is such a name itself.
func (s *scanner) scanRow(text string, cells []span, columns []name) (hasName bool) {
	for i, cell := range cells {
		column := columns[i]
		value := text[cell.start:cell.end]
		switch {
		case !column.namesCredential():
		case isIdentifier(value) && s.classify(value).namesCredential():
			hasName = true
		case column.coversCell(value):
			s.addNamed(text, cell.start, cell.end, column.meaning)
		}
	}
	return hasName
}

// coversCell judges a cell under the heading n. Tables in manuals hold words there,
// so a word counts only under a heading that says "password".
func (n name) coversCell(value string) bool {
	if n.kind != kindPassword || len(value) < 6 || classesIn(value)&space != 0 || isTypeName(value) || isCode(value) {
		n = n.doubted()
	}
	return n.coversInText(n.text, value)
}

// dividerAround returns the character that parts n from a neighbouring cell.
func dividerAround(text string, n name) (byte, bool) {
	after := at(text, skip(window(text, n.end, maxReach), n.end, quote|spaceChar))
	before := at(text, skipBack(text, n.start, nameChar|quote|spaceChar, maxReach)-1)
	for _, c := range [...]byte{after, before} {
		if c == '|' || c == ',' || c == '\t' || c == ';' {
			return c, true
		}
	}
	// Columns that are lined up with spaces have their titles in capitals.
	isPadded := strings.HasPrefix(text[n.end:], "  ") || strings.HasSuffix(text[:n.start], "  ")
	return ' ', isPadded && isUpperSnake(n.text)
}

// isHeading reports whether line holds nothing but titles and dividers.
func isHeading(line string, divider byte) bool {
	if divider == ' ' {
		return consistsOf(line, upper|separator) && strings.Contains(strings.TrimSpace(line), "  ")
	}
	if divider != '|' {
		// A list in a program is indented, has a space after each comma, or ends with one.
		isList := blank.has(at(line, 0)) || at(line, len(line)-1) == divider || strings.Contains(line, string(divider)+" ")
		if isList {
			return false
		}
	}
	for i := range len(line) {
		if line[i] != divider && !(nameChar | quote | spaceChar).has(line[i]) {
			return false
		}
	}
	return divider != '|' || !strings.Contains(line, "||") && classesIn(line)&quote == 0
}

// splitRow appends the cells of a row, without the space and quotes around each.
func splitRow(cells []span, text string, row span, divider byte) []span {
	line := text[:row.end]
	for start := row.start; start <= row.end; {
		start = skip(line, start, spaceChar)
		from := start
		if at(line, start) == '"' {
			from = closingQuote(line, start)
		}
		end := cellEnd(line, from, divider)
		cell := span{start, skipBack(line, end, spaceChar, end-start)}
		if cell.end-cell.start >= 2 && quote.has(line[cell.start]) && line[cell.end-1] == line[cell.start] {
			cell = span{cell.start + 1, cell.end - 1}
		}
		cells = append(cells, cell)
		start = end + 1
	}
	return cells
}

// cellEnd returns the offset of the next divider. A single space divides nothing.
func cellEnd(line string, from int, divider byte) int {
	end := indexOrEnd(line, from, divider)
	for divider == ' ' && end < len(line) && at(line, end+1) != ' ' {
		end = indexOrEnd(line, end+1, divider)
	}
	return end
}
