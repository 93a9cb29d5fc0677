package verbs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"golang.org/x/term"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

// interview puts a server's elicitations to the person at the terminal.
type interview struct {
	console *console
	lines   func() <-chan string
	turn    sync.Mutex
}

// terminalAsker returns nil unless there is a person to ask.
func (a *app) terminalAsker() session.Asker {
	if !term.IsTerminal(int(a.In.Fd())) || !term.IsTerminal(int(a.Err.Fd())) {
		return nil
	}
	// Reading starts with the first question, and on a goroutine, as a read cannot be cancelled.
	lines := sync.OnceValue(func() <-chan string {
		typed := make(chan string)
		go func() {
			defer close(typed)
			for scanner := bufio.NewScanner(a.In); scanner.Scan(); {
				typed <- scanner.Text()
			}
		}()
		return typed
	})
	return (&interview{console: a.console, lines: lines}).ask
}

func (i *interview) ask(ctx context.Context, question wire.Question) (wire.JSON, error) {
	if question.Method != wire.Elicitation {
		return "", session.ErrNobodyToAsk
	}
	i.turn.Lock()
	defer i.turn.Unlock()
	i.console.line(i.console.paint(bold, "The server asks: ") + display.Safe(question.Params.Get("message").Str()))
	result, err := i.elicit(ctx, question.Params)
	if errors.Is(err, io.EOF) {
		return session.ElicitationResult("cancel", ""), nil
	}
	return result, err
}

func (i *interview) elicit(ctx context.Context, params wire.JSON) (content wire.JSON, err error) {
	confirm := "Send this answer?"
	if params.Get("mode").Str() == "url" {
		i.console.line("  " + display.Line(params.Get("url").Str()))
		confirm = "Will you open this link?"
	} else {
		content, err = i.fill(ctx, params.Get("requestedSchema"))
		if err != nil {
			return "", err
		}
	}
	for {
		reply, err := i.read(ctx, confirm+" [Y]es, [n]o, [c]ancel: ")
		if err != nil {
			return "", err
		}
		switch strings.ToLower(strings.TrimSpace(reply)) {
		case "", "y", "yes":
			return session.ElicitationResult("accept", content), nil
		case "n", "no":
			return session.ElicitationResult("decline", ""), nil
		case "c", "cancel":
			return session.ElicitationResult("cancel", ""), nil
		}
	}
}

// fill asks for each field until its answer is valid.
func (i *interview) fill(ctx context.Context, requested wire.JSON) (wire.JSON, error) {
	content := schema.WithDefaults(requested, wire.EmptyObject)
	for _, field := range schema.Form(requested).Children {
		if field.Description != "" {
			i.console.note("  %s", field.Description)
		}
		for {
			reply, err := i.read(ctx, "  "+fieldLabel(field)+": ")
			if err != nil {
				return "", err
			}
			filled, problem := enter(requested, content, field, reply)
			if problem == "" {
				content = filled
				break
			}
			i.console.warn(problem)
		}
	}
	return content, nil
}

func enter(requested, content wire.JSON, field schema.Field, reply string) (filled wire.JSON, problem string) {
	var words []string
	short := strings.ToLower(strings.TrimSpace(reply))
	switch {
	case reply == "":
	case field.Control == schema.ControlBoolean && (short == "y" || short == "yes"):
		words = []string{field.Name + "=true"}
	case field.Control == schema.ControlBoolean && (short == "n" || short == "no"):
		words = []string{field.Name + "=false"}
	case field.Control == schema.ControlMultiChoice:
		for choice := range strings.SplitSeq(reply, ",") {
			words = append(words, field.Name+"="+strings.TrimSpace(choice))
		}
	default:
		words = []string{field.Name + "=" + reply}
	}
	if words != nil {
		content = content.With(field.Name, "")
	}
	filled, err := schema.Arguments(requested, content, words)
	if err != nil {
		return "", "that is not a valid " + string(field.Control)
	}
	for _, found := range schema.Validate(requested, filled) {
		if found.Path == field.Name || strings.HasPrefix(found.Path, field.Name+".") {
			return "", found.Message
		}
	}
	return filled, ""
}

func fieldLabel(field schema.Field) string {
	var values []string
	for _, option := range field.Options {
		values = append(values, wire.JSON(option.Value).Text())
	}
	kind := cmp.Or(strings.Join(values, "|"), field.Format, string(field.Control))
	switch field.Control {
	case schema.ControlBoolean:
		kind = "y|n"
	case schema.ControlMultiChoice:
		kind = "any of " + strings.Join(values, ", ")
	}
	if field.Default != "" {
		kind += "; default " + field.Default
	} else if !field.Required {
		kind += "; optional"
	}
	return display.Line(cmp.Or(field.Title, field.Name) + " (" + kind + ")")
}

func (i *interview) read(ctx context.Context, prompt string) (string, error) {
	i.console.write(prompt, false)
	select {
	case line, open := <-i.lines():
		if open {
			return line, nil
		}
		i.console.line("")
		return "", io.EOF
	case <-ctx.Done():
		i.console.line("")
		return "", ctx.Err()
	}
}
