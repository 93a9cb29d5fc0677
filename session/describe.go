package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// Found is a definition, with the list that has it.
type Found struct {
	Surface wire.Surface
	Item    wire.JSON
}

// Find returns the tool and the prompt that have a name. If there is
// neither, it returns the resource and the template with that URI or name.
func (s *Session) Find(ctx context.Context, name string) ([]Found, error) {
	var keys []string
	var listErr error
	for _, surfaces := range [][]wire.Surface{{wire.Tools, wire.Prompts}, {wire.Resources, wire.Templates}} {
		var found []Found
		for _, surface := range surfaces {
			// Some servers have tools without declaring them.
			offered := slices.Contains(s.Offered(), surface)
			if !offered && surface != wire.Tools {
				continue
			}
			items, err := s.Known(ctx, surface)
			if err != nil && offered && !surface.Lacking(err) {
				listErr = cmp.Or(listErr, fmt.Errorf("%s: %w", surface.Method, err))
			}
			for _, item := range items {
				keys = append(keys, item.Get(surface.Key).Str())
			}
			named := itemNamed(surface, items, name)
			if named != "" {
				found = append(found, Found{surface, named})
			}
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	// The name may be in the list that could not be had.
	if err := cmp.Or(ctx.Err(), listErr); err != nil {
		return nil, err
	}
	advice := "see them with the list verb"
	closest := schema.Closest(name, keys)
	if closest != "" {
		advice = fmt.Sprintf("did you mean %q?", closest)
	}
	return nil, fault.New(fault.Usage, "%q is not among the server's tools, prompts, resources or templates; %s", name, advice)
}

// itemNamed finds an item by its key, or else by its name, which for a resource is another field.
func itemNamed(surface wire.Surface, items []wire.JSON, name string) wire.JSON {
	for _, field := range []string{surface.Key, "name"} {
		for _, item := range items {
			if item.Get(field).IsString() && item.Get(field).Str() == name {
				return item
			}
		}
	}
	return ""
}
