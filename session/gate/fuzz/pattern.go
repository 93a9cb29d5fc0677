package fuzz

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// foreignSyntax finds what ECMA-262 has and Go's parser lacks: a simple lookaround, which is dropped, and \uXXXX.
var foreignSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(\?<?[=!](?:[^()]|\([^()]*\))*\)|\\u([0-9a-fA-F]{4})`)
})

// fromPattern returns a text that is likely to match the form's pattern. An open repeat is taken about
// that many times. With no source of randomness, each choice is the plainest.
func (f *form) fromPattern(random *rand.Rand, repeats int) string {
	pattern := foreignSyntax().ReplaceAllStringFunc(f.Keyword("pattern").Str(), func(found string) string {
		digits, isEscape := strings.CutPrefix(found, `\u`)
		if isEscape {
			return `\x{` + digits + `}`
		}
		return ""
	})
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "a"
	}
	writer := patternWriter{random: random, repeats: repeats}
	writer.write(parsed)
	return writer.text.String()
}

type patternWriter struct {
	random  *rand.Rand
	repeats int
	text    strings.Builder
	steps   int
}

func (w *patternWriter) choose(count int) int {
	if w.random == nil {
		return 0
	}
	return w.random.IntN(count)
}

func (w *patternWriter) write(node *syntax.Regexp) {
	w.steps++
	switch node.Op {
	case syntax.OpLiteral:
		w.text.WriteString(string(node.Rune))
	case syntax.OpCharClass:
		w.writeOneOf(node.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w.writeOneOf([]rune{'a', 'z'})
	case syntax.OpAlternate:
		w.write(node.Sub[w.choose(len(node.Sub))])
	case syntax.OpStar:
		w.repeat(node.Sub[0], 0, -1)
	case syntax.OpPlus:
		w.repeat(node.Sub[0], 1, -1)
	case syntax.OpQuest:
		w.repeat(node.Sub[0], 0, w.choose(2))
	case syntax.OpRepeat:
		w.repeat(node.Sub[0], node.Min, node.Max)
	default:
		for _, part := range node.Sub {
			w.write(part)
		}
	}
}

func (w *patternWriter) repeat(node *syntax.Regexp, least, most int) {
	times := max(least, w.repeats) + w.choose(4)
	if most >= 0 {
		times = min(times, most)
	}
	for ; times > 0 && w.steps < longestText && w.text.Len() < longestText; times-- {
		w.write(node)
	}
}

// writeOneOf takes a letter or a digit if the ranges have one, so that a wide class does not spell a path or a command.
func (w *patternWriter) writeOneOf(ranges []rune) {
	var allowed []rune
	for _, candidate := range "abcdefxyz0123456789ABCDEFXYZ_- " {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= candidate && candidate <= pair[1] {
				allowed = append(allowed, candidate)
			}
		}
	}
	if len(allowed) > 0 {
		w.text.WriteRune(allowed[w.choose(len(allowed))])
	} else if len(ranges) > 0 {
		w.text.WriteRune(ranges[0])
	}
}
