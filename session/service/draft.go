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
	// EnteredUnder is the schema whose form State belongs to. It differs from Schema once the server has changed that.
	EnteredUnder *string `json:"entered_under"`
	// FromLog says that the arguments were loaded from the log, where credentials are masked.
	FromLog bool `json:"from_log"`
}

// Composed is what a Draft comes to.
type Composed struct {
	Form  schema.Field `json:"form"`
	State schema.State `json:"state"`
	// Errors leave nothing to send. Warnings are for a person to overrule.
	Errors   []schema.Problem `json:"errors,omitempty"`
	Warnings []schema.Problem `json:"warnings,omitempty"`

	Arguments string `json:"arguments,omitempty"` // indented
	Preview   string `json:"preview,omitempty"`   // Arguments, with dots for what is typed unseen
	Op        string `json:"op,omitempty"`
	Params    string `json:"params,omitempty"`
	Command   string `json:"command,omitempty"`
}

// Compose turns a draft into the operation that it stands for, and gives its
// arguments both as a form's state and as JSON.
func (t *Target) Compose(draft Draft) Composed {
	inputSchema := parseSchema(draft.Schema)
	composed := Composed{Form: schema.Form(inputSchema), State: draft.State}
	arguments := composed.read(draft)
	if composed.Errors != nil {
		return composed
	}
	preview := schema.PreviewArguments(composed.Form, composed.State)
	isQuestion := draft.Surface == ""
	if isQuestion {
		arguments = schema.WithDefaults(inputSchema, arguments)
		preview = schema.WithDefaults(inputSchema, preview)
	}
	composed.Arguments = arguments.Indent()
	composed.Preview = preview.Indent()
	// A recording has the same markers, so there they find their answer.
	if draft.FromLog && !t.replays {
		composed.Warnings = schema.MaskedValues(arguments)
	}
	composed.Warnings = append(composed.Warnings, ArgumentWarnings(inputSchema, arguments)...)
	if isQuestion {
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

// read returns a draft's arguments, and sets the State and Errors that go with them.
func (c *Composed) read(draft Draft) (arguments wire.JSON) {
	if draft.JSON != nil {
		arguments, c.Errors = parseArguments(*draft.JSON)
		c.State = schema.LoadState(c.Form, arguments)
		return arguments
	}
	if draft.EnteredUnder != nil && *draft.EnteredUnder != draft.Schema {
		c.State = schema.Refit(schema.Form(parseSchema(*draft.EnteredUnder)), c.Form, draft.State)
	}
	arguments, c.Errors = schema.BuildArguments(c.Form, c.State)
	return arguments
}

func parseSchema(text string) wire.JSON {
	parsed, _ := wire.ParseJSON(text) // a schema that cannot be read allows anything
	return parsed
}

// useTemplate gives the read of a URI that is not listed the template that it fits, with its variables as the arguments.
func (t *Target) useTemplate(outcome *Outcome) {
	_, isListed := t.listedItem(wire.Resources, outcome.Subject)
	if outcome.Op != OpReadResource || isListed {
		return
	}
	for _, template := range t.ListedItems(wire.Templates.Name) {
		arguments, ok := schema.MatchTemplate(template.Key, outcome.Subject)
		if ok {
			outcome.Template = template.Key
			outcome.Arguments = arguments
			return
		}
	}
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
