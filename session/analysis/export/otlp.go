package export

import (
	"context"
	"errors"
	"io"

	"mcpg/session/analysis/otlp"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
)

// spans writes a span for each step, in OTLP's file format: an export request to a line.
func spans(ctx context.Context, log *recording.Log, options Options, out io.Writer) error {
	tracer, version := otlp.Tracer{Header: log.Header(), Payloads: options.Payloads}, log.Handshake().Version
	resource := tracer.Resource()
	var batch otlp.Batch
	flush := func() error {
		_, err := io.WriteString(out, string(batch.JSON())+"\n")
		batch = otlp.Batch{}
		return err
	}
	_, err := walk(ctx, log, options, func(step *timeline.Step) error {
		if step.TimeMs == 0 {
			return errors.New("a span needs the time of day, and this file does not have it; --format steps has the durations")
		}
		call := log.Call(step.Call)
		frame, err := log.Frame(int(call.Request.Frame))
		if err == nil && batch.Bytes >= otlp.BatchBytes {
			err = flush()
		}
		if err != nil {
			return err
		}
		var end int64
		if step.DurationMs != nil {
			end = log.Final(step.Call).EndMicros
		}
		batch.Add(resource, tracer.Begin(step.Step, call, frame, version).End(step, end))
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
