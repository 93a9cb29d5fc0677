package verbs

import (
	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/proxy/guard"
	"mcpg/session/proxy/mock"
	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

func (a *app) mockCommand() *cobra.Command {
	var listen listenFlags
	var match string
	var redaction recording.Redaction
	server := &mock.Server{OnMiss: func(err error) { a.console.line("mcpg: " + display.Line(err.Error())) }}
	cmd := &cobra.Command{
		Use:   "mock REC",
		Short: "Serve a recording as an MCP server",
		Long: `Answer any client from a recording, over stdio or HTTP, in either era. Each client has its
own place among equal calls. A request that was not recorded gets a JSON-RPC error that names it.` + recordingHelp,
		Example: `  mcpg inspector mock session.jsonl
  mcpg inspector mock session.jsonl --listen 7848 --pace`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := replay.Match(match).Validate(); err != nil {
				return err
			}
			return a.withRecording(ctx, args[0], redaction, func(log *recording.Log) error {
				go func() { _ = log.Follow(ctx) }() // the log keeps the error, and every request reports it
				server.Tape = replay.NewTape(log, replay.Match(match))
				if listen.address == "" {
					return server.ServeStdio(ctx, a.In, a.Out)
				}
				listener, err := guard.Listen(listen.address)
				if err != nil {
					return err
				}
				return a.serveMCP(ctx, listener, listen, "Serving the recording", "/mcp", server.Handler())
			})
		},
	}
	listen.add(cmd)
	cmd.Flags().BoolVar(&server.Pace, "pace", false, "keep the recorded delays")
	cmd.Flags().IntVar(&server.MaxFrameBytes, "max-frame-bytes", wire.DefaultMaxFrameBytes, "refuse a frame of more than `N` bytes")
	addMatchFlag(cmd, &match)
	addRedactionFlags(cmd.Flags(), &redaction)
	return cmd
}
