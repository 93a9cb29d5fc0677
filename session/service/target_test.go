package service

import (
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func added(t *testing.T, options session.Options, spec target.Spec) *Target {
	hub := NewHub(options)
	t.Cleanup(func() { _ = hub.Close() })
	return succeed(hub.Add(t.Context(), spec))
}

func TestChoicesBecomeEachQuestionsOwnAnswer(t *testing.T) {
	for _, c := range []struct {
		method string
		choice Choice
		want   wire.JSON
	}{
		{wire.Elicitation, Choice{"accept", `{"n":1.10}`}, `{"result":{"action":"accept","content":{"n":1.10}}}`},
		{wire.Elicitation, Choice{Action: "cancel"}, `{"result":{"action":"cancel"}}`},
		{wire.Roots, Choice{"accept", `{"roots":[{"uri":"/my files#1"},{"uri":"s3://b","name":"b"}]}`}, `{"result":{"roots":[{"uri":"file:///my%20files%231"},{"uri":"s3://b","name":"b"}]}}`},
		{wire.Roots, Choice{"accept", `{}`}, `{"result":{"roots":[]}}`},
		{wire.Sampling, Choice{Action: "decline"}, `{"error":{"code":-1,"message":"The user declined"}}`},
	} {
		got := wire.Marshal(succeed(c.choice.replyTo(c.method)))
		if !got.Equal(c.want) {
			t.Errorf("%s %v: got %s, want %s", c.method, c.choice, got, c.want)
		}
	}
}

func TestACopiedCommandKeepsTheTargetsSettings(t *testing.T) {
	demo := added(t, session.Options{}, target.Spec{Demo: true, ProtocolVersion: "2025-06-18", TimeoutMs: 900})
	const want = "mcpg inspector call demo list_orders --protocol-version 2025-06-18 --timeout-ms 900"
	got := demo.Command("tools.call", `{"name":"list_orders"}`)
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFurtherMaskingAppliesToOurOwnRecordings(t *testing.T) {
	replayed := added(t, session.Options{Redaction: recording.Redaction{Patterns: []string{"quirky://[a-z]+"}}}, target.Spec{Path: "../../testdata/frozen/recording-v1.jsonl"})
	var exported strings.Builder
	copied := succeed(replayed.Export(t.Context(), ExportRequest{}, &exported))
	if copied.Frames == 0 || strings.Contains(exported.String(), "quirky://note") {
		t.Errorf("exported %s", exported.String())
	}
}

func TestAListInAFollowedRecordingRenewsTheCatalog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	writer := recording.NewWriter(succeed(recording.Create(path)), target.NewHeader("shop", target.Description{}), succeed(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	defer func() { _ = writer.Close(nil) }()
	followed := added(t, session.Options{}, target.Spec{Path: path})
	writer.Append(wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: string(wire.NewRequest("1", "tools/list", ""))})
	writer.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stdio, Body: string(wire.NewResult("1", `{"tools":[]}`))})
	for changed := followed.hub.Changed(); followed.View().Catalog == 0; changed = followed.hub.Changed() {
		<-changed
	}
	view := followed.View()
	if view.Catalog != 1 || view.Log.Frames != 2 {
		t.Errorf("the catalog is at %d after %d frames", view.Catalog, view.Log.Frames)
	}
}
