package scenario

import (
	"cmp"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"mcpg/session/yamlfile"
	"mcpg/target/wire"
)

// fields holds the function that reads each field of a mapping.
type fields = map[string]func(*yaml.Node) error

// parser notes the variables in what it reads.
type parser struct {
	uses []use
}

// takeUses returns the variables since the last call.
func (p *parser) takeUses() []use {
	uses := p.uses
	p.uses = nil
	return uses
}

// Parse reads the text of a scenario. Whatever it does not understand is an error
// that gives the line, since a part that is skipped would let a test pass.
func Parse(path, text string) (*File, error) {
	file := &File{Path: path}
	if err := new(parser).file(file, text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (p *parser) file(file *File, text string) error {
	root, err := yamlfile.Parse(text)
	if err != nil {
		return err
	}
	if root == nil {
		return errors.New("there are no tests: the file is empty")
	}
	// A later version's fields would only confuse.
	err = yamlfile.Entries(root, func(key, value *yaml.Node) error {
		if key.Value == "version" && value.Value != "1" {
			return yamlfile.Mistake(value, "this mcpg reads scenarios of version 1, not %q", value.Value)
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = yamlfile.Fields(root, fields{
		"version": func(*yaml.Node) error { return nil },
		"target":  func(node *yaml.Node) error { return p.target(file, node) },
		"roots":   func(node *yaml.Node) error { return p.roots(file, node) },
		"tests":   func(node *yaml.Node) error { return p.tests(file, node) },
	})
	if err == nil && len(file.Tests) == 0 {
		return yamlfile.Mistake(root, "there are no tests; list them under tests:")
	}
	return err
}

func (p *parser) target(file *File, node *yaml.Node) error {
	err := p.value(node, &file.target)
	file.targetLine = node.Line
	file.targetUses = p.takeUses()
	if err == nil && !file.target.IsString() && !file.target.IsObject() {
		return yamlfile.Mistake(node, "expected a target, such as stdio:node server.js")
	}
	return err
}

func (p *parser) roots(file *File, node *yaml.Node) error {
	for _, item := range yamlfile.OneOrMore(node) {
		var root string
		if err := p.text(item, &root); err != nil {
			return err
		}
		file.roots = append(file.roots, root)
	}
	file.rootUses = p.takeUses()
	return nil
}

func (p *parser) tests(file *File, list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode || len(list.Content) == 0 {
		return yamlfile.Mistake(list, "there are no tests; tests must be a list, each with a name and steps")
	}
	for index, node := range list.Content {
		test := Test{Name: fmt.Sprintf("test %d", index+1), Line: node.Line}
		err := yamlfile.Fields(node, fields{
			"name":  func(node *yaml.Node) error { return yamlfile.Text(node, &test.Name) },
			"steps": func(node *yaml.Node) error { return p.steps(&test, node) },
		})
		if err != nil {
			return err
		}
		if len(test.steps) == 0 {
			return yamlfile.Mistake(node, "this test has no steps")
		}
		file.Tests = append(file.Tests, test)
	}
	return nil
}

func (p *parser) steps(test *Test, list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return yamlfile.Mistake(list, "steps must be a list, as in - call: TOOL")
	}
	captured := map[string]bool{}
	noteInputs := func(uses []use) {
		for _, used := range uses {
			if !captured[used.name] {
				test.inputs = append(test.inputs, used)
			}
		}
	}
	for _, node := range list.Content {
		s, expectedUses, err := p.step(node)
		if err != nil {
			return err
		}
		// A step's expectations can use its own captures, and its request cannot.
		noteInputs(p.takeUses())
		for _, c := range s.captures {
			captured[c.name] = true
		}
		noteInputs(expectedUses)
		test.steps = append(test.steps, s)
	}
	return nil
}

// step also returns the variables in the step's expectations.
func (p *parser) step(node *yaml.Node) (step, []use, error) {
	s := step{line: node.Line, outcomeLine: node.Line, outcomes: []outcome{outcomeOK}, check: checkResult}
	var expecting parser
	verb := func(name string) func(*yaml.Node) error {
		return func(node *yaml.Node) error { return p.subject(&s, name, node) }
	}
	err := yamlfile.Fields(node, fields{
		verbCall: verb(verbCall), verbRead: verb(verbRead), verbPrompt: verb(verbPrompt), verbList: verb(verbList),
		"arguments":  func(node *yaml.Node) error { return p.arguments(&s, node) },
		"as_written": func(node *yaml.Node) error { return yamlfile.Bool(node, &s.asWritten) },
		"answers":    func(node *yaml.Node) error { return p.answers(&s, node) },
		"within":     s.parseWithin,
		"outcome":    s.parseOutcomes,
		"check": func(node *yaml.Node) error {
			return yamlfile.Choice(node, &s.check, checkNone, checkResult, checkMessages)
		},
		"capture": s.parseCaptures,
		"expect":  func(node *yaml.Node) error { return expecting.expectations(&s, node) },
	})
	switch {
	case err != nil:
	case s.verb == "":
		err = yamlfile.Mistake(node, "a step needs one of call, read, prompt and list")
	case s.arguments != "" && (s.verb == verbRead || s.verb == verbList):
		err = yamlfile.Mistake(node, "%s takes no arguments", s.verb)
	}
	return s, expecting.uses, err
}

func (p *parser) subject(s *step, verb string, node *yaml.Node) error {
	if s.verb != "" {
		return yamlfile.Mistake(node, "a step does one thing, and this has both %s and %s; start the next step with a dash", s.verb, verb)
	}
	s.verb = verb
	if verb != verbList {
		return p.text(node, &s.subject)
	}
	var names []string
	for _, surface := range wire.Surfaces {
		names = append(names, surface.Name)
	}
	return yamlfile.Choice(node, &s.subject, names...)
}

func (p *parser) arguments(s *step, node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return yamlfile.Mistake(node, "arguments must be names with values, as in {name: value}")
	}
	return p.value(node, &s.arguments)
}

func (p *parser) answers(s *step, node *yaml.Node) error {
	list := func(node *yaml.Node, into *wire.JSON) error {
		return p.value(&yaml.Node{Kind: yaml.SequenceNode, Content: yamlfile.OneOrMore(node)}, into)
	}
	return yamlfile.Fields(node, fields{
		"sampling": func(node *yaml.Node) error { return list(node, &s.sampling) },
		"elicit": func(node *yaml.Node) error {
			for _, answer := range yamlfile.OneOrMore(node) {
				if answer.Kind != yaml.MappingNode {
					return yamlfile.Mistake(answer, "expected the form's values, as in {confirm: true}, or {action: decline}")
				}
			}
			return list(node, &s.elicit)
		},
	})
}

func (s *step) parseWithin(node *yaml.Node) error {
	s.withinLine = node.Line
	return yamlfile.Duration(node, &s.within)
}

func (s *step) parseOutcomes(node *yaml.Node) error {
	items := yamlfile.OneOrMore(node)
	if len(items) == 0 {
		return yamlfile.Mistake(node, "the list of outcomes is empty")
	}
	s.outcomeLine = node.Line
	s.outcomes = make([]outcome, len(items))
	for i, item := range items {
		err := yamlfile.Choice(item, &s.outcomes[i], outcomeOK, outcomeToolError, outcomeProtocolError, outcomeRefused)
		if err != nil {
			return err
		}
	}
	return nil
}

// value reads a value that may hold variables.
func (p *parser) value(node *yaml.Node, into *wire.JSON) (err error) {
	*into, err = yamlfile.JSON(node)
	if err != nil {
		return err
	}
	return p.noteVariables(node)
}

// text reads a text that may hold variables.
func (p *parser) text(node *yaml.Node, into *string) error {
	return cmp.Or(yamlfile.Text(node, into), p.noteVariables(node))
}

func (p *parser) noteVariables(node *yaml.Node) error {
	parts, err := splitTemplate(node.Value)
	if err != nil {
		return yamlfile.Mistake(node, "%v", err)
	}
	for _, part := range parts {
		if part.isVariable {
			p.uses = append(p.uses, use{part.text, node.Line})
		}
	}
	for _, child := range node.Content {
		if err := p.noteVariables(child); err != nil {
			return err
		}
	}
	return nil
}
