package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcpg/session/yamlfile"
	"mcpg/target/base/glob"
)

// globs is a condition on a name. A nil one fits any.
type globs []string

// fit reports whether a name fits. Unless it must do so exactly, letter case is
// ignored, as a lenient server might ignore it.
func (g globs) fit(name string, exactly bool) bool {
	if g == nil || slices.ContainsFunc(g, func(pattern string) bool { return glob.Match(pattern, name) }) {
		return true
	}
	if exactly {
		return false
	}
	loose := strings.ToLower(strings.TrimSpace(name))
	return slices.ContainsFunc(g, func(pattern string) bool { return glob.Match(strings.ToLower(pattern), loose) })
}

// mayFit is fit for a name that is empty if it is not known. That doubt counts against the call.
func (g globs) mayFit(name string, exactly bool) bool {
	if name == "" {
		return g == nil || !exactly
	}
	return g.fit(name, exactly)
}

// parser returns the function that reads the field called "server" or "tool".
func (g *globs) parser(field string) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		patterns := []*yaml.Node{node}
		if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
			patterns = node.Content
		}
		*g = make(globs, len(patterns))
		for i, pattern := range patterns {
			if err := yamlfile.Text(pattern, &(*g)[i]); err != nil {
				return err
			}
			if strings.ContainsAny((*g)[i], `?[]{}()|^$\`) {
				return yamlfile.Mistake(pattern, "in a %s's name only * is special; for several %[1]ss write a list, as in %[1]s: [a, b]", field)
			}
		}
		return nil
	}
}

// source names the earlier calls that a carries or an after looks at.
type source struct {
	servers, tools globs
	// exactly is set in an allow rule, where doubt means that the condition does not hold.
	exactly bool
	// followsValues is set if a carries uses the source.
	followsValues bool
}

func parseSource(node *yaml.Node) (*source, error) {
	s := &source{}
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return nil, yamlfile.Mistake(node, `name the earlier calls by server, tool or both, as in {server: crm, tool: "find_*"}`)
	}
	return s, yamlfile.Fields(node, map[string]func(*yaml.Node) error{
		"server": s.servers.parser("server"),
		"tool":   s.tools.parser("tool"),
	})
}

// shareSource returns the policy's one source that is equal to s, so that rules which look at the same results keep them once.
func (p *Policy) shareSource(s *source, action Action, followsValues bool) *source {
	if s == nil {
		return nil
	}
	s.exactly = action == Allow
	at := slices.IndexFunc(p.sources, func(other *source) bool {
		return other.exactly == s.exactly && slices.Equal(other.servers, s.servers) && slices.Equal(other.tools, s.tools)
	})
	if at < 0 {
		p.sources = append(p.sources, s)
	} else {
		s = p.sources[at]
	}
	s.followsValues = s.followsValues || followsValues
	return s
}

// LooksAtRun reports whether a rule has carries or after, which need a History.
func (p *Policy) LooksAtRun() bool { return len(p.sources) > 0 }
