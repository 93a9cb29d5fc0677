package export

import (
	"context"
	"errors"
	"io"

	"mcpg/redact"
	"mcpg/session/analysis/otlp"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// writeSpans writes a span for each step, in OTLP's file format: an export request to a line.
func writeSpans(ctx context.Context, log *recording.Log, options Options, out io.Writer) (Secrets, error) {
	tracer := otlp.Tracer{Header: log.Header(), Payloads: options.Payloads}
	version := log.Handshake().Version
	resource := tracer.Resource()
	var audit audit
	audit.addAttributes(0, resource)

	var batch otlp.Batch
	flush := func() error {
		_, err := io.WriteString(out, string(batch.JSON())+"\n")
		batch = otlp.Batch{}
		return err
	}
	_, err := walk(ctx, log, options, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		span, err := spanOf(log, tracer, version, step)
		if err != nil {
			return err
		}
		audit.addAttributes(step.Step, span)
		audit.add(span.Get("status"), redact.Place{Step: step.Step, Path: "status"})
		if batch.Bytes >= otlp.BatchBytes {
			err = flush()
		}
		batch.Add(resource, span)
		return err
	})
	if err != nil {
		return Secrets{}, err
	}
	return audit.secrets(), flush()
}

func spanOf(log *recording.Log, tracer otlp.Tracer, version string, step *timeline.Step) (wire.JSON, error) {
	if step.TimeMs == 0 {
		return "", errors.New("a span needs the time of day, and this file does not have it; --format steps has the durations")
	}
	call := log.Call(step.Call)
	request, err := log.Frame(int(call.Request.Frame))
	if err != nil {
		return "", err
	}
	var endMicros int64
	if step.DurationMs != nil {
		endMicros = log.Final(step.Call).EndMicros
	}
	return tracer.Begin(step.Step, call, request, version).End(step, endMicros), nil
}

// addAttributes takes the attributes of a span or a resource, each under its key.
func (a *audit) addAttributes(step int, owner wire.JSON) {
	for attribute := range owner.Get("attributes").Elements() {
		key := attribute.Get("key").Str()
		value := attribute.Get("value", "stringValue")
		payload := wire.JSON(value.Str())
		if payload.IsObject() {
			a.add(payload, redact.Place{Step: step, Path: key})
		} else {
			// The key stays beside the value, as it may say that this is an id.
			a.addStep(step, wire.EmptyObject.With(key, value))
		}
	}
}
