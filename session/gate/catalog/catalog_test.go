package catalog

import (
	"path/filepath"
	"slices"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func TestFrozenSnapshot(t *testing.T) {
	frozen, err := Read(filepath.Join(testkit.Root(), "testdata", "frozen", "snapshot-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	want := []Change{{"prompts", "reply_to_customer", Removed, true, "the prompt was removed"}}
	if report := Diff(frozen, Snapshot{frozen.JSON.With("prompts", "[]")}, false); report.OK || !slices.Equal(report.Changes, want) {
		t.Errorf("got %+v", report)
	}
}

func TestToolChanges(t *testing.T) {
	for _, c := range []struct {
		before, after, detail string
		breaking              bool
	}{
		{`"annotations":{"readOnlyHint":true}`, `"annotations":{}`, "the tool is no longer read-only", true},
		{`"description":"a"`, `"description":"b"`, `description changed from "a" to "b"`, false},
		{`"outputSchema":{"properties":{"n":{}}}`, `"outputSchema":{"properties":{}}`, "output field n was removed", true},
		{`"inputSchema":{"properties":{}}`, `"inputSchema":{"properties":{"n":{}},"required":["n"]}`, "argument n is new, and required", true},
	} {
		with := func(members string) Snapshot { return Snapshot{wire.JSON(`{"tools":[{"name":"t",` + members + `}]}`)} }
		report := Diff(with(c.before), with(c.after), false)
		if !slices.Equal(report.Changes, []Change{{"tools", "t", Changed, c.breaking, c.detail}}) || report.OK == c.breaking || Diff(with(c.before), with(c.after), true).OK {
			t.Errorf("%s: got %+v", c.detail, report)
		}
	}
}

func TestAListThatWasNotRecordedIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	take := func(spec target.Spec, record string, surfaces ...wire.Surface) (Snapshot, error) {
		s, err := session.New(t.Context(), spec, session.Options{Record: record})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = s.Close() }()
		if err := s.Connect(t.Context()); err != nil {
			t.Fatal(err)
		}
		return Take(t.Context(), s, surfaces)
	}
	live, _ := take(target.Spec{Demo: true}, path, wire.Tools)
	if replayed, err := take(target.Spec{Path: path}, "", wire.Tools); err != nil || replayed != live {
		t.Errorf("the replay gives %v, %v", replayed, err)
	}
	if _, err := take(target.Spec{Path: path}, "", wire.Surfaces...); !fault.Is(err, fault.NotRecorded) {
		t.Errorf("got %v", err)
	}
}
