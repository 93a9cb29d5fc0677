package redact

import "strings"

const (
	pemDashes  = "-----"
	pemBegin   = pemDashes + "BEGIN "
	pemEnd     = pemDashes + "END "
	minPEMLine = 16
)

// privateKey matches a PEM private key, whole or cut short, at its first dash.
func privateKey(text string, start int) (span, string) {
	i := privateKeyArmor(text, start, pemBegin)
	if i < 0 {
		return span{}, ""
	}
	end := -1
	for {
		gapStart := i
		i = skipLineBreaks(text, i)
		if armorEnd := privateKeyArmor(text, i, pemEnd); armorEnd >= 0 && end >= 0 {
			return span{start, armorEnd}, kindPrivateKey
		}
		if isPEMHeader(text[i:]) {
			i = skip(text, skip(text, i, nameChar)+1, blank)
			i = skip(text, i, nameChar|delimiter)
			continue
		}
		lineEnd := skip(text, i, base64Std|equals)
		next := skipLineBreaks(text, lineEnd)
		onOwnLine := !consistsOf(text[gapStart:i], blank)
		isLast := next == len(text) && onOwnLine || strings.HasPrefix(text[next:], pemEnd) && (onOwnLine || end >= 0) ||
			end >= 0 && at(text, i) == '=' || end >= 0 && lineEnd > i && text[lineEnd-1] == '='
		if lineEnd == i || lineEnd-i < minPEMLine && !isLast {
			break
		}
		i, end = lineEnd, lineEnd
	}
	if end < 0 {
		return span{}, ""
	}
	return span{start, end}, kindPrivateKey
}

// privateKeyArmor returns the end of a private key's BEGIN or END line at
// start, or -1.
func privateKeyArmor(text string, start int, opening string) int {
	if !strings.HasPrefix(text[start:], opening) {
		return -1
	}
	end := skip(text, start+len(opening), upper|digit|blank)
	if !strings.Contains(text[start:end], "PRIVATE KEY") || !strings.HasPrefix(text[end:], pemDashes) {
		return -1
	}
	return end + len(pemDashes)
}

func isPEMHeader(line string) bool {
	return strings.HasPrefix(line, "Proc-Type:") || strings.HasPrefix(line, "DEK-Info:") || strings.HasPrefix(line, "Version:")
}

// skipLineBreaks skips white space, and line breaks that are spelt as escapes.
func skipLineBreaks(text string, i int) int {
	for {
		i = skip(text, i, space)
		if at(text, i) != '\\' || at(text, i+1) != 'n' && at(text, i+1) != 'r' {
			return i
		}
		i += 2
	}
}

// followPrivateKey tracks a key that arrives a line at a time, and returns the
// part of line that belongs to it. A few other lines may come in between.
func (s *scanner) followPrivateKey(line string) span {
	const grace = 4
	if begin := strings.LastIndex(line, pemBegin); begin >= 0 && privateKeyArmor(line, begin, pemBegin) >= 0 {
		if !strings.Contains(line[begin:], pemEnd) {
			s.keyGrace = grace
		}
		return span{}
	}
	if s.keyGrace == 0 {
		return span{}
	}
	s.keyGrace--
	if before, _, isEnd := strings.Cut(line, pemEnd); isEnd {
		line, s.keyGrace = before, 0
	}
	// A logger may put a prefix before each line.
	end := skipBack(line, len(line), space, len(line))
	start := skipBack(line, end, base64Std|equals, end)
	word := line[start:end]
	if word == "" || !consistsOf(line[:start], blank) && !hasRandomRun(word, minKnownLength) && !strings.HasSuffix(word, "=") {
		return span{}
	}
	if s.keyGrace > 0 || len(word) >= minPEMLine && end == len(line) {
		s.keyGrace = grace
	}
	return span{start, end}
}
