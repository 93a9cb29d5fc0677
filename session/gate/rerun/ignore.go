package rerun

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mcpg/target/wire"
)

// ignores is what may differ between two answers.
type ignores struct {
	// paths holds the patterns of each step, and at 0 those of all.
	paths map[int]wire.PathPatterns
	texts TextPatterns
}

func parseIgnores(options Options) (ignores, error) {
	texts, err := ParseTextPatterns(options.IgnoreText)
	if err != nil {
		return ignores{}, err
	}
	parsed := ignores{paths: map[int]wire.PathPatterns{}, texts: texts}
	for _, text := range options.Ignore {
		step, pattern, err := parseIgnore(text)
		if err != nil {
			return ignores{}, err
		}
		parsed.paths[step] = append(parsed.paths[step], pattern)
	}
	return parsed, nil
}

// parseIgnore reads PATH or STEP:PATH. The path may start at the response.
func parseIgnore(text string) (step int, pattern wire.PathPattern, err error) {
	number, path, hasColon := strings.Cut(text, ":")
	step, err = strconv.Atoi(number)
	if !hasColon || err != nil {
		step, path = 0, text
	} else if step < 1 {
		return 0, nil, fmt.Errorf("--ignore %s: steps are numbered from 1", text)
	}
	pattern, err = wire.ParseAnswerPath(path)
	return step, pattern, err
}

func (i ignores) pathsOf(step int) wire.PathPatterns { return slices.Concat(i.paths[0], i.paths[step]) }

// TextPatterns match text that varies from run to run.
type TextPatterns []*regexp.Regexp

// ParseTextPatterns reads the values of --ignore-text.
func ParseTextPatterns(texts []string) (TextPatterns, error) {
	var patterns TextPatterns
	for _, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("--ignore-text: %w", err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// Blank puts a placeholder for each match, so that text which is there on one side only still differs.
func (patterns TextPatterns) Blank(text string) string {
	for _, pattern := range patterns {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			if match == "" {
				return ""
			}
			return "…"
		})
	}
	return text
}

// blankValue is Blank for a string, or for a number that was part of one.
func (patterns TextPatterns) blankValue(at place, value wire.JSON) wire.JSON {
	isText := value.IsString() || value.IsNumber() && at.inText
	if !isText {
		return value
	}
	blanked := patterns.Blank(value.Text())
	if blanked == value.Text() {
		return value
	}
	return wire.Quote(blanked)
}

// hideAll reports whether the ignores cover everything that a step's answer says.
func (i ignores) hideAll(step int, answer wire.JSON) bool {
	paths := i.pathsOf(step)
	if len(paths)+len(i.texts) == 0 {
		return false
	}
	hidden, shown := i.survey(place{ignored: paths}, answer)
	return hidden && !shown
}

// survey reports whether any of a value is ignored, and whether any of it is compared.
func (i ignores) survey(at place, value wire.JSON) (hidden, shown bool) {
	if at.ignored.CoverAll() {
		return true, false
	}
	isSaid := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	blanked := i.texts.blankValue(at, value)
	if blanked != value && !strings.ContainsFunc(blanked.Str(), isSaid) {
		return true, false
	}
	if value.Embedded() != "" {
		value = value.Embedded()
		at.inText = true
	}
	if !value.IsObject() && !value.IsArray() {
		return false, true
	}
	for key, part := range entries(value) {
		// These only label what is said.
		if slices.Contains([]string{"type", "mimeType", "uri", "role", "isError", "annotations", "_meta"}, key) {
			continue
		}
		partHidden, partShown := i.survey(at.below(key), part)
		if partShown {
			return hidden, true
		}
		hidden = hidden || partHidden
	}
	return hidden, false
}
