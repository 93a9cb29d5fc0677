package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"mcpg/faces/display"
)

// input is text being edited. The inputs of bubbles do not serve: they rewrite
// tabs and control characters, which here are data, and importing them makes
// every command search PATH for clipboard programs as it starts.
type input struct {
	text  string
	caret int // in bytes
}

func (in *input) set(text string) {
	in.text = text
	in.caret = len(text)
}

func (in *input) replace(from, to int, with string) {
	in.text = in.text[:from] + with + in.text[to:]
	in.caret = from + len(with)
}

func (in *input) lineStart(at int) int { return strings.LastIndexByte(in.text[:at], '\n') + 1 }

func (in *input) lineEnd(at int) int {
	line, _, _ := strings.Cut(in.text[at:], "\n")
	return at + len(line)
}

// edit applies a key or a paste, and reports whether the text changed.
func (in *input) edit(msg tea.Msg, multiline bool) bool {
	before := in.text
	switch msg := msg.(type) {
	case tea.PasteMsg:
		pasted := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(msg.Content)
		if !multiline {
			pasted = strings.ReplaceAll(strings.TrimRight(pasted, "\n"), "\n", " ")
		}
		in.replace(in.caret, in.caret, pasted)
	case tea.KeyPressMsg:
		in.press(msg)
	}
	return in.text != before
}

func (in *input) press(pressed tea.KeyPressMsg) {
	head, tail := in.text[:in.caret], in.text[in.caret:]
	_, back := utf8.DecodeLastRuneInString(head)
	_, ahead := utf8.DecodeRuneInString(tail)
	inWord := func(r rune) bool { return !unicode.IsSpace(r) }
	wordStart := len(strings.TrimRightFunc(strings.TrimRightFunc(head, unicode.IsSpace), inWord))
	switch pressed.String() {
	case "left", "ctrl+b":
		in.caret -= back
	case "right", "ctrl+f":
		in.caret += ahead
	case "alt+left", "ctrl+left", "alt+b":
		in.caret = wordStart
	case "alt+right", "ctrl+right", "alt+f":
		in.caret = len(in.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(tail, unicode.IsSpace), inWord))
	case "home", "ctrl+a":
		in.caret = in.lineStart(in.caret)
	case "end", "ctrl+e":
		in.caret = in.lineEnd(in.caret)
	case "backspace", "shift+backspace", "ctrl+h":
		in.replace(in.caret-back, in.caret, "")
	case "delete", "ctrl+d":
		in.replace(in.caret, in.caret+ahead, "")
	case "ctrl+w", "alt+backspace":
		in.replace(wordStart, in.caret, "")
	case "ctrl+u":
		in.replace(in.lineStart(in.caret), in.caret, "")
	case "ctrl+k":
		in.replace(in.caret, in.lineEnd(in.caret), "")
	default:
		in.replace(in.caret, in.caret, pressed.Text)
	}
}

// moveLine moves the caret a line up (-1) or down (1), and reports whether there was one.
func (in *input) moveLine(step int) bool {
	start, end := in.lineStart(in.caret), in.lineEnd(in.caret)
	column := utf8.RuneCountInString(in.text[start:in.caret])
	switch {
	case step < 0 && start > 0:
		start = in.lineStart(start - 1)
	case step > 0 && end < len(in.text):
		start = end + 1
	default:
		return false
	}
	line := []rune(in.text[start:in.lineEnd(start)])
	in.caret = min(start+len(string(line[:min(column, len(line))])), in.lineEnd(start))
	return true
}

// draw wraps the text around the caret, and says which line that is on.
func (in *input) draw(width int, secret bool) (lines []string, caretLine int) {
	const reach = 8 << 10 // more than a screen holds
	show := func(text string) string {
		if secret {
			return strings.Repeat("•", utf8.RuneCountInString(text))
		}
		return strings.ReplaceAll(display.Safe(text), "\t", "⇥")
	}
	head := show(in.text[max(0, in.caret-reach):in.caret])
	tail := show(in.text[in.caret:min(len(in.text), in.caret+reach)])
	under, _ := ansi.FirstGraphemeCluster(tail, ansi.GraphemeWidth)
	if tail == "" || tail[0] == '\n' {
		under = " "
	} else {
		tail = tail[len(under):]
	}
	head = head + selected.paint(under)
	width = max(width, 2)
	return strings.Split(ansi.Hardwrap(head+tail, width, true), "\n"), strings.Count(ansi.Hardwrap(head, width, true), "\n")
}
