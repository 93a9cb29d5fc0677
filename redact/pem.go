package redact

import "strings"

const (
	pemDashes  = "-----"
	pemBegin   = pemDashes + "BEGIN "
	pemEnd     = pemDashes + "END "
	minPEMLine = 16
)

// privateKey finds a PEM private key, whole or cut short, at its first dash.
func (s *scanner) privateKey(text string, start int) int {
	i := privateKeyArmor(text, start, pemBegin)
	if i < 0 {
		return start
	}
	end := start // of the key's last line so far
	for {
		gapStart := i
		i = skipLineBreaks(text, i)
		hasBody := end > start
		armorEnd := privateKeyArmor(text, i, pemEnd)
		if armorEnd >= 0 && hasBody {
			end = armorEnd
			break
		}
		if isPEMHeader(text[i:]) {
			value := skip(text, skip(text, i, nameChar)+1, blank)
			i = skip(text, value, nameChar|delimiter)
			continue
		}
		line := span{i, skip(text, i, base64Std|equals)}
		onOwnLine := !consistsOf(text[gapStart:i], blank)
		length := line.end - line.start
		if length == 0 || length < minPEMLine && !isLastPEMLine(text, line, onOwnLine, hasBody) {
			break
		}
		i = line.end
		end = line.end
	}
	s.add(text, start, end, kindPrivateKey)
	return end
}

// isLastPEMLine reports whether a short line ends a key, rather than being a word after it.
func isLastPEMLine(text string, line span, onOwnLine, hasBody bool) bool {
	next := skipLineBreaks(text, line.end)
	isPadded := text[line.start] == '=' || text[line.end-1] == '='
	switch {
	case hasBody && isPadded:
		return true
	case next == len(text):
		return onOwnLine
	}
	return strings.HasPrefix(text[next:], pemEnd) && (onOwnLine || hasBody)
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
	const maxOtherLines = 4
	begin := strings.LastIndex(line, pemBegin)
	if begin >= 0 && privateKeyArmor(line, begin, pemBegin) >= 0 {
		if !strings.Contains(line[begin:], pemEnd) {
			s.keyLinesLeft = maxOtherLines
		}
		return span{}
	}
	if s.keyLinesLeft == 0 {
		return span{}
	}
	s.keyLinesLeft--
	before, _, isEnd := strings.Cut(line, pemEnd)
	if isEnd {
		line = before
		s.keyLinesLeft = 0
	}
	// A logger may put a prefix before each line.
	end := skipBack(line, len(line), space, len(line))
	start := skipBack(line, end, base64Std|equals, end)
	word := line[start:end]
	if word == "" || !consistsOf(line[:start], blank) && !hasRandomRun(word, minKnownLength) && !strings.HasSuffix(word, "=") {
		return span{}
	}
	if s.keyLinesLeft > 0 || len(word) >= minPEMLine && end == len(line) {
		s.keyLinesLeft = maxOtherLines
	}
	return span{start, end}
}
