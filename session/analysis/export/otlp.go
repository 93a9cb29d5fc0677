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
func writeSpans(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	var audit audit
	var tracers []otlp.Tracer
	var resources []wire.JSON
	for i, session := range run {
		tracers = append(tracers, otlp.Tracer{Header: session.Log.Header(), Payloads: options.Payloads})
		resources = append(resources, tracers[i].Resource())
		audit.session = i
		audit.addAttributes(0, resources[i])
	}

	var batch otlp.Batch
	flush := func() error {
		_, err := io.WriteString(out, string(batch.JSON())+"\n")
		batch = otlp.Batch{}
		return err
	}
	_, err := walk(ctx, run, options, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		span, err := spanOf(run[step.Session].Log, tracers[step.Session], step)
		if err != nil {
			return err
		}
		audit.session = step.Session
		audit.addAttributes(step.Step, span)
		audit.add(span.Get("status"), redact.Place{Step: step.Step, Path: "status"})
		if batch.Bytes >= otlp.BatchBytes {
			err = flush()
		}
		batch.Add(resources[step.Session], span)
		return err
	})
	if err != nil {
		return Secrets{}, err
	}
	return audit.secrets(), flush()
}

func spanOf(log *recording.Log, tracer otlp.Tracer, step *timeline.Step) (wire.JSON, error) {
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
	return tracer.Begin(step.InSession, call, request, log.Handshake().Version).End(step, endMicros), nil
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
