package redact

import (
	"slices"
	"strings"
)

// flagValues finds `--password x` in a printed command line.
func (s *scanner) flagValues(text string) {
	for i := indexFrom(text, 0, '-'); i >= 0; {
		next := i + 1
		if (at(text, next) == '-' || at(text, next) == 'u') && (i == 0 || space.has(text[i-1])) {
			next = skip(text, i, nameChar)
			name := text[i:next]
			if name == "-u" || name == "--user" {
				s.login(text, next)
			} else if m := s.classify(name); m.strength >= vague && at(text, next) == ' ' && at(text, next+1) != '-' && takesValue(name) {
				next = s.assignedValue(text, assignment{meaning: m, name: name, valueStart: next + 1, isSpaced: true})
			}
		} else if at(text, next) == 'p' && blank.has(at(text, i-1)) {
			next = s.mysqlPassword(text, next+1)
		}
		i = indexFrom(text, next, '-')
	}
}

// login finds the password in the user:password that follows curl's flag at flagEnd.
func (s *scanner) login(text string, flagEnd int) {
	const reach = 200
	if !strings.Contains(text[max(0, flagEnd-reach):flagEnd], "curl ") {
		return // to other programs it is user:group
	}
	start := skip(text, flagEnd, blank|quote)
	s.userInfo(text, start, skipUntil(text, start, space|quote))
}

// mysqlPassword finds what is glued to the -p of a MySQL client, and returns its end.
func (s *scanner) mysqlPassword(text string, start int) int {
	const reach = 200
	command := text[max(0, start-reach):start]
	command = command[strings.LastIndexAny(command, "\n;|&")+1:]
	if !slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return isOneOf(word[strings.LastIndexAny(word, "/`'\"")+1:], "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump")
	}) {
		return start
	}
	end := skipUntil(text, start, space|quote)
	end = skipBack(text, end, delimiter, end-start)
	if mark := at(text, start); mark == '\'' || mark == '"' {
		start++
		end = skipUntil(text, start, quote|newline)
	}
	if value := text[start:end]; !isPlaceholder(value) && !opensPhrase(value) && !consistsOf(value, digit|trigger) {
		s.addNamed(text, start, end, meaning{strong, kindPassword})
	}
	return end
}
