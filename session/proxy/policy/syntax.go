package policy

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

func documents(text string) (found []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		found = append(found, document)
	}
}

// syntaxMistake gives the line by which a text has gone wrong. The YAML reader
// names no line, or one near the start of the list that the mistake is in.
func syntaxMistake(text string, problem error) error {
	lines := strings.SplitAfter(text, "\n")
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, err := documents(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == problem.Error()
	})
	return fmt.Errorf("line %d: %s; check the indentation and brackets, and quote a value that has punctuation, as in '*_file'",
		at+1, yamlPrefix.ReplaceAllString(problem.Error(), ""))
}
