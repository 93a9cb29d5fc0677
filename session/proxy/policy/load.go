// Package policy decides whether a tool call may go ahead. The proxy enforces
// its decisions, and the timeline tries them on old recordings.
package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"mcpg/session/schema"
	"mcpg/target/base/textfile"
)

// Action is what a rule does with a call.
type Action string

// The actions.
const (
	Allow   Action = "allow"
	Flag    Action = "flag"
	Block   Action = "block"
	Approve Action = "approve"
	// Hide leaves a tool out of tools/list. The decision on a call to it is Block.
	Hide Action = "hide"
)

// Policy is a loaded policy file.
type Policy struct {
	ApprovalTimeout time.Duration

	fallback Action
	rules    []rule
	sources  []*source // of the rules' carries and after
}

type rule struct {
	name, reason   string
	action         Action
	servers, tools globs
	carries, after *source
	arguments      []argumentTest
	destructive    *bool
	rate           *rate
}

type argumentTest struct {
	path    string
	pattern pattern
}

type rate struct {
	calls int
	per   time.Duration
}

// Load reads a policy file. Anything in it that is not understood is an error
// that gives its line, since a rule that is skipped lets calls through.
func Load(path string) (*Policy, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	policy, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", path, err)
	}
	return policy, nil
}

// Parse reads the text of a policy.
func Parse(text string) (*Policy, error) {
	found, err := documents(text)
	if err != nil {
		return nil, syntaxMistake(text, err)
	}
	if len(found) == 0 {
		return nil, errors.New("line 1: the file is empty; write at least default: allow")
	}
	for _, extra := range found[1:] {
		if extra.Content[0].Tag != "!!null" {
			return nil, mistake(extra, "a policy is one YAML document, and a second starts here")
		}
	}
	p := &Policy{fallback: Allow, ApprovalTimeout: 2 * time.Minute}
	return p, fields(found[0].Content[0], map[string]func(*yaml.Node) error{
		"version":          func(n *yaml.Node) error { return choice(n, new(string), "1") },
		"default":          func(n *yaml.Node) error { return choice(n, &p.fallback, Allow, Block) },
		"approval_timeout": func(n *yaml.Node) error { return duration(n, &p.ApprovalTimeout) },
		"rules":            p.parseRules,
	})
}

func (p *Policy) parseRules(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		return mistake(list, "rules must be a list")
	}
	for i, node := range list.Content {
		r := rule{name: fmt.Sprintf("rule-%d", i+1)}
		if err := fields(node, map[string]func(*yaml.Node) error{
			"name":        func(n *yaml.Node) error { return scalar(n, &r.name) },
			"reason":      func(n *yaml.Node) error { return scalar(n, &r.reason) },
			"action":      func(n *yaml.Node) error { return choice(n, &r.action, Allow, Flag, Block, Approve, Hide) },
			"server":      r.servers.parser("server"),
			"tool":        r.tools.parser("tool"),
			"carries":     r.parseCarries,
			"after":       r.parseAfter,
			"arguments":   r.parseArguments,
			"destructive": r.parseDestructive,
			"rate":        r.parseRate,
		}); err != nil {
			return err
		}
		if r.action == "" {
			return mistake(node, "rule %q has no action; give allow, flag, block, approve or hide", r.name)
		}
		if r.action == Hide && r.dependsOnCall() {
			return mistake(node, "rule %q hides a tool before it is called, so it cannot have arguments, carries or rate; use block", r.name)
		}
		r.carries = p.shareSource(r.carries, r.action, true)
		r.after = p.shareSource(r.after, r.action, false)
		p.rules = append(p.rules, r)
	}
	return nil
}

func (r *rule) parseCarries(node *yaml.Node) (err error) {
	r.carries, err = parseSource(node)
	return err
}

func (r *rule) parseAfter(node *yaml.Node) (err error) {
	r.after, err = parseSource(node)
	return err
}

func (r *rule) parseArguments(node *yaml.Node) error {
	return entries(node, func(key, value *yaml.Node) error {
		var source string
		if err := scalar(value, &source); err != nil {
			return err
		}
		pattern, err := compilePattern(source)
		if err != nil {
			return mistake(value, "%v", err)
		}
		r.arguments = append(r.arguments, argumentTest{key.Value, pattern})
		return nil
	})
}

func (r *rule) parseDestructive(node *yaml.Node) error {
	r.destructive = new(bool)
	if node.Tag == "!!null" || node.Decode(r.destructive) != nil {
		return mistake(node, "destructive must be true or false")
	}
	return nil
}

func (r *rule) parseRate(node *yaml.Node) error {
	r.rate = &rate{}
	err := fields(node, map[string]func(*yaml.Node) error{
		"per": func(n *yaml.Node) error { return duration(n, &r.rate.per) },
		"calls": func(n *yaml.Node) error {
			if n.Tag != "!!int" || n.Decode(&r.rate.calls) != nil || r.rate.calls < 1 {
				return mistake(n, "calls must be a whole number, 1 or more")
			}
			return nil
		},
	})
	if err == nil && (r.rate.calls == 0 || r.rate.per == 0) {
		return mistake(node, "a rate needs both calls and per, as in {calls: 20, per: 10s}")
	}
	return err
}

func mistake(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...))
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func entries(node *yaml.Node, visit func(key, value *yaml.Node) error) error {
	node = resolved(node)
	if node.Kind != yaml.MappingNode {
		return mistake(node, "expected names with values, as in {name: value}")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		if seen[pair[0].Value] {
			return mistake(pair[0], "%q is given twice", pair[0].Value)
		}
		seen[pair[0].Value] = true
		if err := visit(pair[0], resolved(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func fields(node *yaml.Node, known map[string]func(*yaml.Node) error) error {
	return entries(node, func(key, value *yaml.Node) error {
		if parse, ok := known[key.Value]; ok {
			return parse(value)
		}
		names := slices.Sorted(maps.Keys(known))
		if meant := schema.Closest(key.Value, names); meant != "" {
			return mistake(key, "unknown field %q; did you mean %q?", key.Value, meant)
		}
		return mistake(key, "unknown field %q; the fields here are %s", key.Value, strings.Join(names, ", "))
	})
}

func scalar(node *yaml.Node, into *string) error {
	node = resolved(node)
	if node.Kind != yaml.ScalarNode || node.Value == "" {
		return mistake(node, "expected some text here; quote it if it has punctuation")
	}
	*into = node.Value
	return nil
}

func choice[T ~string](node *yaml.Node, into *T, allowed ...T) error {
	if !slices.Contains(allowed, T(node.Value)) {
		return mistake(node, "%q is not one of %v", node.Value, allowed)
	}
	*into = T(node.Value)
	return nil
}

func duration(node *yaml.Node, into *time.Duration) (err error) {
	*into, err = time.ParseDuration(node.Value)
	if err != nil || *into <= 0 {
		return mistake(node, "%q is not a length of time, such as 30s or 2m", node.Value)
	}
	return nil
}
