// Package verbs is the command line: one file for each verb. A verb reads its
// arguments, asks the session layer, and prints.
package verbs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"mcpg/target/base/version"
)

// Streams are the process's standard streams.
type Streams struct {
	In, Out, Err *os.File
}

// app is what every verb shares.
type app struct {
	Streams
	json    bool
	console *console
}

// stopSignals end a verb in good order. One that was ignored at start, as under nohup, stays so.
func stopSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

// Main runs a command line and returns its exit code.
func Main(args []string, streams Streams) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	// A closed pipe must fail the write, not end the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := &app{Streams: streams, console: newConsole(streams.Err)}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	// A flag that fails to parse hides those after it.
	end := slices.Index(args, "--")
	if end >= 0 {
		args = args[:end]
	}
	a.json = a.json || slices.Contains(args, "--json")
	return a.exit(err)
}

const targetHelp = `A TARGET is one of:
  stdio:COMMAND ARG…   a server to start; quote the whole of it
  http(s)://…          Streamable HTTP, or HTTP+SSE
  recording:PATH       a replay, with the server gone
  config:FILE#NAME     a server from an MCP client's config; mcpg inspector clients lists them
  @NAME                a server that mcpg inspector connect keeps open
  {"url":…}            JSON with url, command or path
  demo                 a small built-in server`

// Groups of verbs in the help.
const (
	groupAsk    = "ask"
	groupBrowse = "browse"
)

func (a *app) rootCommand() *cobra.Command {
	inspector := &cobra.Command{
		Use:   "inspector",
		Short: "Inspect, record and replay MCP servers",
		Long:  "Show what passes between an MCP client and server, and replay it with the server gone.\n\n" + targetHelp,
		Example: `  mcpg inspector list demo
  mcpg inspector call 'stdio:npx mcp-server-everything' get-sum a=2 b=3 --record session.jsonl
  mcpg inspector call recording:session.jsonl get-sum a=2 b=3`,
		Args: cobra.ArbitraryArgs, RunE: helpOrUnknown,
	}
	inspector.PersistentFlags().BoolVar(&a.json, "json", false, "print one line of JSON, and errors as JSON on stderr")
	addGroup(inspector, groupAsk, "Ask a server:",
		a.listCommand(), a.describeCommand(), a.callCommand(), a.readCommand(), a.promptCommand(), a.completeCommand(),
		a.sendCommand(), a.infoCommand(), a.watchCommand(),
	)
	addGroup(inspector, "connection", "Keep a server open between commands:", a.connectCommand(), a.connectionsCommand(), a.disconnectCommand(), a.holdCommand())
	addGroup(inspector, groupBrowse, "Work in a browser or a terminal:", a.serveCommand(), a.tuiCommand())
	addGroup(inspector, "record", "Record and investigate a real client:",
		a.clientsCommand(), a.wrapCommand(), a.unwrapCommand(),
		a.recordCommand(), a.mockCommand(), a.timelineCommand(), a.approveCommand(), a.exportCommand(),
	)
	addGroup(inspector, "review", "Review a library of recordings:", a.reviewCommand(), a.searchCommand(), a.pushCommand(), a.shareCommand(), a.userCommand())
	addGroup(inspector, "access", "Sign in to a protected server:", a.authCommand(), a.loginCommand(), a.logoutCommand())
	addGroup(inspector, "gate", "Gate CI:", a.checkCommand(), a.testCommand(), a.snapshotCommand(), a.diffCommand(), a.rerunCommand(), a.shrinkCommand(), a.fuzzCommand(), a.benchCommand())
	inspector.AddCommand(a.completionCommand())

	root := &cobra.Command{
		Use: "mcpg", Short: "Tools for the Model Context Protocol", Version: version.Name(),
		Example: "  mcpg inspector list demo", Args: cobra.ArbitraryArgs, RunE: helpOrUnknown,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	root.FParseErrWhitelist.UnknownFlags, inspector.FParseErrWhitelist.UnknownFlags = true, true
	root.AddCommand(inspector)
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if slices.ContainsFunc(cmd.Flags().Args(), isBareProgram) {
			return fmt.Errorf("%w; if it is the server's, quote the whole target: 'stdio:COMMAND ARG…'", err)
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	return root
}

func isBareProgram(arg string) bool {
	return strings.HasPrefix(arg, "stdio:") && !strings.Contains(arg, " ")
}

func init() { cobra.EnableCommandSorting = false }

func addGroup(parent *cobra.Command, id, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, command := range commands {
		command.GroupID = id
		parent.AddCommand(command)
	}
}

func helpOrUnknown(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	inspector, _, err := cmd.Root().Find([]string{"inspector"})
	if err != nil {
		return err
	}
	inspector.SuggestionsMinimumDistance = 2
	advice := "see mcpg inspector --help"
	meant := inspector.SuggestionsFor(args[0])
	if len(meant) > 0 {
		advice = "did you mean mcpg inspector " + meant[0] + "?"
	}
	return fmt.Errorf("unknown command %q; %s", args[0], advice)
}

// unlimited is the most arguments of a verb that takes any number.
const unlimited = 1 << 30

// takes checks the number of arguments, and shows the verb's usage if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		problem := "too few arguments"
		switch {
		case len(args) > most && most > 0 && strings.HasPrefix(args[0], "stdio:"):
			problem = "too many arguments (quote the whole target, as in 'stdio:COMMAND ARG')"
		case len(args) > most:
			problem = "too many arguments"
		case len(args) >= least:
			return nil
		}
		return errors.New(problem + "; usage: " + cmd.UseLine())
	}
}
