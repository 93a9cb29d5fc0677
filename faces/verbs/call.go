package verbs

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) callCommand() *cobra.Command {
	return a.invoking(&cobra.Command{
		Use:   "call TARGET TOOL [KEY=VALUE…]",
		Short: "Call a tool",
		Long: `Call a tool. KEY=VALUE is typed by the tool's schema; KEY:=JSON is sent as it is.
KEY@FILE sends a file's text, or Base64 where the schema asks for that; KEY:=@FILE sends its JSON.
Arguments that the schema would refuse get a warning, and are sent all the same.
A result with isError is printed, and the exit code is 5.
After a TARGET that needs no start and a TOOL, --help describes that tool.`,
		Example: `  mcpg inspector call demo search_products query=grinder max_price=100
  mcpg inspector call demo refund_order id=ord_7f3a91c2 --elicit-stub '{"confirm":true}'
  mcpg inspector call https://example.com/mcp search_products --args @query.json --bearer "$TOKEN" --json`,
	}, wire.Tools, service.OpCallTool)
}

// invoking makes cmd a verb that runs a tool or prompt by name, with typed arguments.
func (a *app) invoking(cmd *cobra.Command, surface wire.Surface, op string) *cobra.Command {
	request := service.Request{Op: op}
	cmd.Args = takes(2, unlimited)
	cmd.ValidArgsFunction = completeInvocation(surface)
	argsFlag := addArgsFlag(cmd)
	save := addSaveFlag(cmd)
	a.helpWithDefinition(cmd, surface)
	return a.connected(cmd, oneShot{
		prepare: func(args []string, options *session.Options) (err error) {
			options.WarnOfShapes = true
			request.WithStderr = !showsStderr(options)
			request.Subject = args[0]
			request.Words = args[1:]
			request.Arguments, request.Files, err = a.readArguments(cmd, *argsFlag, request.Words)
			if err != nil {
				return err
			}
			return save.prepare()
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			return a.invoke(ctx, s, request, save.dir)
		},
	})
}

// invoke makes a call, and prints its outcome. Binary content is saved in saveDir, unless that is empty.
func (a *app) invoke(ctx context.Context, s *session.Session, request service.Request, saveDir string) error {
	request.OnProgress = a.console.progress
	request.OnWarning = func(problem schema.Problem) { a.console.warn(problem.Message) }
	outcome := service.Invoke(ctx, s, request)
	// The time differs from run to run, so only a person at a terminal is shown it.
	if a.console.terminal && !a.json && outcome.DurationMs != nil {
		defer a.console.note("%s", display.StatusLine(outcome))
	}
	if err := outcome.Err(); err != nil {
		return &failedCall{err, outcome.Stderr}
	}
	attachments := service.Attachments(outcome.Result, outcome.Subject)
	var saveErr error
	if saveDir != "" {
		outcome.Saved, saveErr = service.SaveAttachments(saveDir, attachments)
	}
	// The call has been made, so its result is printed even if it could not be saved.
	err := a.printOutcome(service.MethodOf(outcome.Op), outcome)
	if !a.json {
		a.noteAttachments(outcome, len(attachments), saveDir)
	}
	return cmp.Or(saveErr, err)
}

// noteAttachments says where a result's binary content went, or how to get it.
func (a *app) noteAttachments(outcome service.Outcome, count int, saveDir string) {
	for _, path := range outcome.Saved {
		a.console.note("Saved %s", path)
	}
	switch {
	case saveDir != "" && count == 0:
		a.console.note("Nothing was saved: the result has no image, audio or blob.")
	case saveDir == "" && count > 0 && outcome.Op == service.OpReadResource && !screenOf(a.Out).terminal:
		a.console.warn("the output is a summary, not the resource's bytes; --save DIR writes them as a file, and --json has them in Base64")
	}
}

// printOutcome prints a method's result with its warnings, and fails if there is none or it reports an error.
func (a *app) printOutcome(method string, outcome service.Outcome) error {
	if err := outcome.Err(); err != nil {
		return err
	}
	for _, warning := range display.ResultWarnings(outcome) {
		a.console.warn(warning)
	}
	err := a.print(outcome.Answer(), func(screen) string { return display.Result(method, outcome.Result) })
	if err != nil || outcome.Status == service.StatusOK {
		return err
	}
	a.noteStderr(outcome.Stderr)
	return a.reportToolError()
}

// showsStderr reports whether --stderr or --wire prints a server's stderr as it comes.
func showsStderr(options *session.Options) bool { return options.OnWire != nil }

func (a *app) noteStderr(lines string) {
	if lines != "" {
		a.console.note("The end of the server's stderr:\n%s", lines)
	}
}
