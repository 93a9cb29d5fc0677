// Package reviewtest writes the recordings that the tests of a library read.
package reviewtest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Script writes a recording, a frame every 10 ms.
type Script struct {
	ID, Path string
	Writer   *recording.Writer
	Now      time.Time

	t      testing.TB
	lastID int
	held   approval.Approval // the last
}

// Record starts a session with a server that has the tools look (read-only), add (additive), drop (destructive) and poke (unmarked).
func Record(t testing.TB, path string, header recording.Header) *Script {
	file, fileErr := recording.Create(path)
	redactor, redactorErr := recording.Redaction{}.NewRedactor()
	if err := errors.Join(fileErr, redactorErr); err != nil {
		t.Fatal(err)
	}
	s := &Script{ID: header.ID, Path: path, Writer: recording.NewWriter(file, header, redactor, recording.Hooks{}), Now: time.UnixMilli(header.RecordedAtMs), t: t}
	t.Cleanup(func() { _ = s.Writer.Close(nil) }) // most are closed already
	s.Ask("tools/list", "")
	return s.Answer(`{"tools":[{"name":"look","annotations":{"readOnlyHint":true}},{"name":"add","annotations":{"destructiveHint":false}},` +
		`{"name":"drop","annotations":{"destructiveHint":true}},{"name":"poke"}]}`)
}

// Frame adds a frame, and returns its number.
func (s *Script) Frame(frame wire.Frame) int64 {
	s.Now = s.Now.Add(10 * time.Millisecond)
	frame.Time = s.Now
	frame.Channel = wire.Stdio
	if frame.HTTP != nil {
		frame.Channel = wire.HTTPResponse
	}
	defer s.Writer.Flush() // some sessions are read while they are open
	return s.Writer.Append(frame)
}

func (s *Script) number() wire.JSON { return wire.JSON(fmt.Sprint(s.lastID)) }

// Ask sends a request.
func (s *Script) Ask(method string, params wire.JSON) policy.Place {
	s.lastID++
	return policy.Place{Frame: s.Frame(wire.Frame{Direction: wire.Sent, Body: string(wire.NewRequest(s.number(), method, params))})}
}

func callOf(tool string, arguments wire.JSON) wire.JSON {
	return wire.EmptyObject.With("name", wire.Quote(tool)).With("arguments", arguments)
}

// Call calls a tool.
func (s *Script) Call(tool string, arguments wire.JSON) *Script {
	s.Ask("tools/call", callOf(tool, arguments))
	return s
}

// Answer answers the last request.
func (s *Script) Answer(result wire.JSON) *Script {
	s.Frame(wire.Frame{Direction: wire.Received, Body: string(wire.NewResult(s.number(), result))})
	return s
}

// Say answers the last call with some text.
func (s *Script) Say(words string) *Script {
	return s.Answer(`{"content":[{"type":"text","text":` + wire.Quote(words) + `}]}`)
}

// Refuse answers as the proxy does.
func (s *Script) Refuse() *Script {
	s.Frame(wire.Frame{Direction: wire.Received, Origin: "proxy", Body: string(wire.NewResult(s.number(), `{"content":[],"isError":true}`))})
	return s
}

func (s *Script) judge(action policy.Action, tool string, arguments wire.JSON) policy.Place {
	place := s.Ask("tools/call", callOf(tool, arguments))
	s.Writer.Note(policy.Decision{Action: action, Rule: "rule", Reason: "because"}.Note(place, s.Now.UnixMilli()))
	return place
}

// Block has a policy block a call.
func (s *Script) Block(tool string, arguments wire.JSON) *Script {
	s.judge(policy.Block, tool, arguments)
	return s.Refuse()
}

// Hold has a call to drop held, and with a status other than Open, decided by chloe after 1.5 s.
func (s *Script) Hold(id string, arguments wire.JSON, status approval.Status, reason string) *Script {
	s.held = approval.Approval{ID: id, Place: s.judge(policy.Approve, "drop", arguments), Tool: "drop", Rule: "rule", Status: approval.Open, AskedMs: s.Now.UnixMilli()}
	s.Writer.Note(s.held.Note())
	if status != approval.Open {
		s.Take(approval.Answer{Approve: status == approval.Approved, By: "chloe", Reason: reason, TimeMs: s.held.AskedMs + 1500})
	}
	s.Writer.Flush()
	return s
}

// Take notes the answer to the last held call.
func (s *Script) Take(answer approval.Answer) *Script {
	s.held.Take(answer)
	s.Writer.Note(s.held.Note())
	s.Writer.Flush()
	return s
}

// End finishes the file, and returns the session's id.
func (s *Script) End() string {
	if err := s.Writer.Close(nil); err != nil {
		s.t.Error(err)
	}
	return s.ID
}
