// Package policy decides whether a tool call may go ahead. The proxy enforces
// its decisions, and the timeline tries them on old recordings.
package policy

import (
	"errors"
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"mcpg/session/yamlfile"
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
	root, err := yamlfile.Parse(text)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, errors.New("line 1: the file is empty; write at least default: allow")
	}
	p := &Policy{fallback: Allow, ApprovalTimeout: 2 * time.Minute}
	return p, yamlfile.Fields(root, map[string]func(*yaml.Node) error{
		"version":          func(n *yaml.Node) error { return yamlfile.Choice(n, new(string), "1") },
		"default":          func(n *yaml.Node) error { return yamlfile.Choice(n, &p.fallback, Allow, Block) },
		"approval_timeout": func(n *yaml.Node) error { return yamlfile.Duration(n, &p.ApprovalTimeout) },
		"rules":            p.parseRules,
	})
}

func (p *Policy) parseRules(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		return yamlfile.Mistake(list, "rules must be a list")
	}
	for i, node := range list.Content {
		r := rule{name: fmt.Sprintf("rule-%d", i+1)}
		err := yamlfile.Fields(node, map[string]func(*yaml.Node) error{
			"name":        func(n *yaml.Node) error { return yamlfile.Text(n, &r.name) },
			"reason":      func(n *yaml.Node) error { return yamlfile.Text(n, &r.reason) },
			"action":      func(n *yaml.Node) error { return yamlfile.Choice(n, &r.action, Allow, Flag, Block, Approve, Hide) },
			"server":      r.servers.parser("server"),
			"tool":        r.tools.parser("tool"),
			"carries":     r.parseCarries,
			"after":       r.parseAfter,
			"arguments":   r.parseArguments,
			"destructive": r.parseDestructive,
			"rate":        r.parseRate,
		})
		if err != nil {
			return err
		}
		if r.action == "" {
			return yamlfile.Mistake(node, "rule %q has no action; give allow, flag, block, approve or hide", r.name)
		}
		if r.action == Hide && r.dependsOnCall() {
			return yamlfile.Mistake(node, "rule %q hides a tool before it is called, so it cannot have arguments, carries or rate; use block", r.name)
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
	return yamlfile.Entries(node, func(key, value *yaml.Node) error {
		var source string
		if err := yamlfile.Text(value, &source); err != nil {
			return err
		}
		pattern, err := compilePattern(source)
		if err != nil {
			return yamlfile.Mistake(value, "%v", err)
		}
		r.arguments = append(r.arguments, argumentTest{key.Value, pattern})
		return nil
	})
}

func (r *rule) parseDestructive(node *yaml.Node) error {
	r.destructive = new(bool)
	if node.Tag == "!!null" || node.Decode(r.destructive) != nil {
		return yamlfile.Mistake(node, "destructive must be true or false")
	}
	return nil
}

func (r *rule) parseRate(node *yaml.Node) error {
	r.rate = &rate{}
	err := yamlfile.Fields(node, map[string]func(*yaml.Node) error{
		"per": func(n *yaml.Node) error { return yamlfile.Duration(n, &r.rate.per) },
		"calls": func(n *yaml.Node) error {
			if n.Tag != "!!int" || n.Decode(&r.rate.calls) != nil || r.rate.calls < 1 {
				return yamlfile.Mistake(n, "calls must be a whole number, 1 or more")
			}
			return nil
		},
	})
	if err == nil && (r.rate.calls == 0 || r.rate.per == 0) {
		return yamlfile.Mistake(node, "a rate needs both calls and per, as in {calls: 20, per: 10s}")
	}
	return err
}
