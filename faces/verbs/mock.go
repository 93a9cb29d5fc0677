package verbs

import (
	"context"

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
	var matching replay.Options
	var redaction recording.Redaction
	server := &mock.Server{Report: func(line string) { a.console.line("mcpg: " + display.Line(line)) }}
	cmd := &cobra.Command{
		Use:   "mock REC…",
		Short: "Serve recordings as an MCP server",
		Long: `Answer any client from the recordings of one server, over stdio or HTTP, in either era. Each client has
its own place among equal calls. A request that was not recorded gets a JSON-RPC error that names it.` + recordingHelp,
		Example: `  mcpg inspector mock session.jsonl
  mcpg inspector mock monday.jsonl tuesday.jsonl --ask --ignore request_id
  mcpg inspector mock session.jsonl --listen 7848 --pace --strict`,
		Args: takes(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := matching.Validate(); err != nil {
				return err
			}
			return a.withRecordings(ctx, args, redaction, func(logs []*recording.Log) (err error) {
				server.Index, err = replay.NewIndex(matching, logs...)
				if err != nil {
					return err
				}
				if err := server.Index.CheckOneServer(); err != nil {
					return err
				}
				for _, log := range logs {
					go func() { _ = log.Follow(ctx) }() // the log keeps the error, and every request reports it
				}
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
	cmd.Flags().BoolVar(&server.Ask, "ask", false, "put the recorded questions to the client; an answer that was not recorded is a miss")
	cmd.Flags().BoolVar(&server.Strict, "strict", false, "refuse what the specification has a server refuse")
	cmd.Flags().IntVar(&server.MaxFrameBytes, "max-frame-bytes", wire.DefaultMaxFrameBytes, "refuse a frame of more than `N` bytes")
	addMatchFlags(cmd, &matching)
	addRedactionFlags(cmd.Flags(), &redaction)
	return cmd
}

// withRecordings is withRecording for several REC arguments.
func (a *app) withRecordings(ctx context.Context, texts []string, redaction recording.Redaction, work func([]*recording.Log) error) error {
	if len(texts) == 0 {
		return work(nil)
	}
	return a.withRecording(ctx, texts[0], redaction, func(first *recording.Log) error {
		return a.withRecordings(ctx, texts[1:], redaction, func(rest []*recording.Log) error {
			return work(append([]*recording.Log{first}, rest...))
		})
	})
}
