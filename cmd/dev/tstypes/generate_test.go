package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"mcpg/session/service"
)

const repository = "../../.."

func TestTheGeneratedTypesAreFresh(t *testing.T) {
	files, err := generate(repository, bodies)
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(repository, outputDir)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || string(got) != want {
			t.Errorf("%s/%s is stale: run make web, and commit the result", outputDir, name)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != len(files) {
		t.Errorf("%s has %d files, want %d: run make web (%v)", outputDir, len(entries), len(files), err)
	}
}

func TestTypesFollowTheirJSON(t *testing.T) {
	files, err := generate(repository, []reflect.Type{reflect.TypeFor[service.View](), reflect.TypeFor[service.Page[typeParameter]]()})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct{ file, text string }{
		{"session.ts", `export type State = "idle" | "connecting" | "ready" | "failed";`},
		{"service.ts", `import type * as session from "./session";`},
		{"service.ts", "/** View is a target's state at one moment. */\nexport interface View {\n  id: string;"},
		{"service.ts", "export interface Pending extends wire.Question {"},
		{"service.ts", "  error?: Failure;\n"},
		{"service.ts", "  capabilities?: unknown;\n"},
		{"service.ts", "export interface Page<T> {"},
		{"service.ts", "  rows: T[];\n"},
	} {
		if !strings.Contains(files[want.file], want.text) {
			t.Errorf("%s lacks %q", want.file, want.text)
		}
	}
}

func TestATypeWithNoJSONIsRefused(t *testing.T) {
	_, err := generate(repository, []reflect.Type{reflect.TypeFor[service.Page[func()]]()})
	if err == nil || !strings.Contains(err.Error(), "func() has no TypeScript type") {
		t.Errorf("got %v", err)
	}
}
