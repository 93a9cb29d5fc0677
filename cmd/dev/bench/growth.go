package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func init() { benchmarks["growth"] = (*bench).growth }

// shape is one way in which an input can be large.
type shape struct {
	// n is the smaller size, in whatever the shape counts.
	n int
	// cpu does the work at size n, and returns the processor time that the binary spent on it.
	cpu func(b *bench, n int) time.Duration
	// constant says that the cost should not depend on n at all. Otherwise it should be in proportion to n.
	constant bool
}

// shapes holds each shape by name; any file may add its own in an init function.
var shapes = map[string]shape{}

// growth runs every shape at n and at ten times n.
func (b *bench) growth() {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		if !strings.HasPrefix(name, b.shapes) {
			continue
		}
		shape := shapes[name]
		small := shape.cpu(b, shape.n)
		large := shape.cpu(b, 10*shape.n)
		goal := "at most about 10 ×"
		if shape.constant {
			goal = "about 1 ×"
		}
		b.report(fmt.Sprintf("Growth: %s, %d against %d", name, 10*shape.n, shape.n), goal,
			"%.1f × (%s against %s of CPU)", ratio(large, small), brief(large), brief(small))
	}
}

// conversation writes a recording into a folder of its own, and returns its path. After a
// handshake and a list with the tool "lookup", the bodies are sent and received in turns.
func (b *bench) conversation(bodies ...string) string {
	opening := []string{
		`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`,
		`{"jsonrpc":"2.0","id":"a","result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"depot","version":"1"}}}`,
		`{"jsonrpc":"2.0","id":"b","method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":"b","result":{"tools":[{"name":"lookup","inputSchema":{"type":"object"}}]}}`,
	}
	path := filepath.Join(must(os.MkdirTemp(b.dir, "shape-")), "session.jsonl")
	header := target.NewHeader("depot", target.Description{Command: "depot"})
	writer := recording.NewWriter(must(recording.Create(path)), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	clock := time.Now().Add(-time.Hour)
	for i, body := range slices.Concat(opening, bodies) {
		direction := wire.Sent
		if i%2 == 1 {
			direction = wire.Received
		}
		clock = clock.Add(time.Millisecond)
		writer.Append(wire.Frame{Time: clock, Direction: direction, Channel: wire.Stdio, Body: body})
	}
	check(writer.Close(nil))
	return path
}
