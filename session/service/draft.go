package service

import (
	"cmp"
	"strings"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// Draft is a form as it has been filled in so far. JSON is held as text.
type Draft struct {
	// Surface and Key name the item that the form is for. A question's form has neither.
	Surface string `json:"surface"`
	Key     string `json:"key"`
	Schema  string `json:"schema"`
	// The arguments are JSON if that is set, and else what State stands for.
	State schema.State `json:"state"`
	JSON  *string      `json:"json"`
}

// Composed is what a Draft comes to.
type Composed struct {
	Form  schema.Field `json:"form"`
	State schema.State `json:"state"`
	// Errors leave nothing to send. Warnings are for a person to overrule.
	Errors   []schema.Problem `json:"errors,omitempty"`
	Warnings []schema.Problem `json:"warnings,omitempty"`

	Arguments string `json:"arguments,omitempty"` // indented
	Op        string `json:"op,omitempty"`
	Params    string `json:"params,omitempty"`
	Command   string `json:"command,omitempty"`
}

// Compose turns a draft into the operation that it stands for, and gives its
// arguments both as a form's state and as JSON.
func (t *Target) Compose(draft Draft) Composed {
	inputSchema, _ := wire.ParseJSON(draft.Schema) // a schema that cannot be read allows anything
	composed := Composed{Form: schema.Form(inputSchema), State: draft.State}
	var arguments wire.JSON
	if draft.JSON == nil {
		arguments, composed.Errors = schema.BuildArguments(composed.Form, draft.State)
	} else {
		arguments, composed.Errors = parseArguments(*draft.JSON)
	}
	if composed.Errors != nil {
		return composed
	}
	if draft.JSON != nil {
		composed.State = schema.LoadState(composed.Form, arguments)
	}
	if draft.Surface == "" {
		arguments = schema.WithDefaults(inputSchema, arguments)
	}
	composed.Arguments = arguments.Indent()
	composed.Warnings = ArgumentWarnings(inputSchema, arguments)
	if draft.Surface == "" {
		return composed
	}
	op, params, err := Operation(draft.Surface, draft.Key, arguments)
	if err != nil {
		composed.Errors = []schema.Problem{{Message: err.Error()}}
		return composed
	}
	composed.Op = op
	composed.Params = string(params)
	composed.Command = t.Command(op, params)
	return composed
}

// Operation returns what Start takes to use an item of a surface, given by their names.
func Operation(surface, key string, arguments wire.JSON) (op string, params wire.JSON, err error) {
	switch surface {
	case wire.Tools.Name:
		op = OpCallTool
	case wire.Prompts.Name:
		op = OpGetPrompt
	case wire.Templates.Name:
		op = OpReadResource
		key, err = schema.ExpandTemplate(key, arguments)
	default:
		op = OpReadResource
	}
	return op, Params(op, key, arguments), err
}

// Params returns the params of an operation on a tool, prompt or URI.
func Params(op, subject string, arguments wire.JSON) wire.JSON {
	if strings.HasPrefix(op, "resources.") {
		return wire.EmptyObject.With("uri", wire.Quote(subject))
	}
	return wire.EmptyObject.With("name", wire.Quote(subject)).With("arguments", arguments)
}

func parseArguments(text string) (wire.JSON, []schema.Problem) {
	arguments, err := wire.ParseJSON(cmp.Or(strings.TrimRight(text, " \t\r\n"), "{}"))
	if err != nil {
		return "", []schema.Problem{{Message: "the arguments are " + err.Error()}}
	}
	if !arguments.IsObject() {
		return "", []schema.Problem{{Message: "the arguments must be a JSON object"}}
	}
	return arguments.Compact(), nil
}
