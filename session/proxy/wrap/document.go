package wrap

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcpg/target/config"
)

// document is the text of a config file, and where its values are.
type document struct {
	text   string
	format config.Format
	root   *node
	// newline is the file's first line end, which added lines copy.
	newline string
}

func parseDocument(text string, format config.Format) (*document, error) {
	d := &document{text: text, format: format, newline: "\n"}
	firstLine, _, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(firstLine, "\r") {
		d.newline = "\r\n"
	}
	var err error
	switch format {
	case config.JSON:
		d.root, err = d.parseJSON()
	case config.TOML:
		d.root, err = d.parseTOML()
	case config.YAML:
		d.root, err = d.parseYAML()
	}
	return d, err
}

// edit replaces a range of the text. All that lies outside edits stays byte for byte.
type edit struct {
	start, end int
	text       string
}

func (d *document) apply(edits []edit) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		if e.start < copied || e.end < e.start || e.end > len(d.text) {
			return "", errors.New("two edits overlap")
		}
		out.WriteString(d.text[copied:e.start])
		out.WriteString(e.text)
		copied = e.end
	}
	out.WriteString(d.text[copied:])
	return out.String(), nil
}

// written returns a value as the file spells it.
func (d *document) written(n *node) string { return d.text[n.start:n.end] }

// skipBlank returns the first offset from at that is neither white space nor in a comment.
func (d *document) skipBlank(at int) int {
	for at < len(d.text) {
		rest := d.text[at:]
		switch {
		case strings.ContainsRune(" \t\r\n", rune(rest[0])):
			at++
		case d.format != config.JSON && rest[0] == '#', d.format == config.JSON && strings.HasPrefix(rest, "//"):
			at = d.lineEnd(at)
		case d.format == config.JSON && strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			at += len("/*") + len(comment) + len("*/")
		default:
			return at
		}
	}
	return len(d.text)
}

func (d *document) commaAfter(end int) (at int, found bool) {
	at = d.skipBlank(end)
	return at, strings.HasPrefix(d.text[at:], ",")
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd returns the offset of the \n or \r\n that ends a line.
func (d *document) lineEnd(at int) int {
	line, _, _ := strings.Cut(d.text[at:], "\n")
	return at + len(strings.TrimSuffix(line, "\r"))
}

// breakBefore returns the line end and indentation just before an offset, or "" if the line has other text there.
func (d *document) breakBefore(at int) string {
	before := strings.TrimRight(d.text[:at], " \t")
	if !strings.HasSuffix(before, "\n") {
		return ""
	}
	return d.text[len(strings.TrimSuffix(before[:len(before)-1], "\r")):at]
}
