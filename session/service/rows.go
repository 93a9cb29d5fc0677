package service

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// previewBytes is how much of a body a row carries.
const previewBytes = 300

// Row is one frame, as a line of the wire or of the logs. Its text is the
// server's, redacted but not escaped.
type Row struct {
	Position  int            `json:"position"`
	Seq       int64          `json:"seq"`
	TimeMs    int64          `json:"ts_ms"`
	Direction wire.Direction `json:"direction"`
	Channel   wire.Channel   `json:"channel"`
	// Kind is request, response, notification, batch, malformed, stderr, or http
	// for a frame with no message.
	Kind    string `json:"kind"`
	Method  string `json:"method,omitempty"` // for a response, its request's
	Subject string `json:"subject,omitempty"`
	ID      string `json:"id,omitempty"` // as JSON text
	Level   string `json:"level,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// LatencyMs is on both a request and its response, once that has come.
	LatencyMs *float64 `json:"latency_ms,omitempty"`
	// Partner is the position of a request's response, or the other way round.
	Partner int    `json:"partner,omitempty"`
	Status  int    `json:"status,omitempty"` // HTTP
	Problem string `json:"problem,omitempty"`
	// Probe marks the frames of a check, which belong to no call.
	Probe   bool   `json:"probe,omitempty"`
	Bytes   int    `json:"bytes"`
	Preview string `json:"preview"`
}

// Wire returns a page of the log's frames.
func (t *Target) Wire(query Query) (Page[Row], error) { return t.frameRows("wire", query, nil) }

// Logs returns a page of the server's log messages, stderr,
// resource updates and list changes.
func (t *Target) Logs(query Query) (Page[Row], error) { return t.frameRows("logs", query, isLogEntry) }

func isLogEntry(frame wire.Frame) bool {
	if frame.Channel == wire.Stderr {
		return true
	}
	return frame.Direction == wire.Received && strings.Contains(frame.Body, "notifications") &&
		slices.ContainsFunc(frame.Messages(), func(m wire.Message) bool {
			return m.Method == "notifications/message" || m.Method == "notifications/resources/updated" ||
				strings.HasSuffix(m.Method, "/list_changed")
		})
}

func (t *Target) frameRows(view string, query Query, wanted func(wire.Frame) bool) (Page[Row], error) {
	terms, err := filter.Parse(query.Filter, filter.SessionFields)
	if err != nil {
		return Page[Row]{}, err
	}
	var cache *matchCache
	subjectAt, version := t.frameSubjects(terms)
	if !terms.Empty() || wanted != nil {
		cache = t.rowMatches.get(view + version + " " + query.Filter)
	}
	changeable := terms.Uses(filter.Outcome) || terms.Uses(filter.Slower)
	return window(cache, t.log.Len(), func(position int) (bool, bool, error) {
		subject := subjectAt(position)
		matches := terms.Match(subject) && (wanted == nil || wanted(subject.Frame()))
		return matches, changeable && subject.Unsettled() || subject.DecisionOpen, subject.Err
	}, query, t.row)
}

// Frame returns the whole frame at a position, with its row.
func (t *Target) Frame(position int) (wire.Frame, Row, error) {
	if position < 1 || position > t.log.Len() {
		return wire.Frame{}, Row{}, NotFound("there is no frame %d", position)
	}
	frame, err := t.log.Frame(position)
	return frame, t.withCall(describe(position, frame)), err
}

func (t *Target) row(position int) (Row, error) {
	// A large frame stays on screen for many redraws, and is not read for each.
	const large = 256 << 10
	if kept, ok := t.largeRows.Load(position); ok {
		return t.withCall(kept.(Row)), nil
	}
	frame, err := t.log.Frame(position)
	row := describe(position, frame)
	if row.Bytes > large {
		t.largeRows.Store(position, row)
	}
	return t.withCall(row), err
}

// describe fills in what the frame itself tells. It keeps no slice of the body.
func describe(position int, frame wire.Frame) Row {
	row := Row{
		Position: position, Seq: frame.Seq, TimeMs: frame.Time.UnixMilli(), Bytes: len(frame.Body), Kind: "http", Probe: frame.Origin == wire.OriginProbe,
		Direction: wire.Direction(strings.Clone(string(frame.Direction))), Channel: wire.Channel(strings.Clone(string(frame.Channel))),
	}
	preview := frame.Body
	info := frame.HTTP
	if info != nil {
		row.Status = info.Status
		preview = cmp.Or(preview, info.Error, strings.TrimSpace(info.Method+" "+info.URL))
	}
	messages := frame.Messages()
	switch {
	case frame.Channel == wire.Stderr:
		row.Kind = "stderr"
	case len(messages) > 1:
		row.Kind = "batch"
	case len(messages) == 1:
		m := messages[0]
		row.Kind = m.Kind.String()
		row.Method = excerpt(m.Method)
		row.ID = excerpt(string(m.ID))
		if m.Kind != wire.Malformed {
			preview = previewOf(m)
		}
		if m.Method == "notifications/message" {
			row.Level = excerpt(m.Params.Get("level").Str())
		}
	}
	for _, m := range messages {
		row.Problem = cmp.Or(row.Problem, m.Problem)
	}
	row.Preview = excerpt(preview)
	return row
}

func excerpt(text string) string { return strings.Clone(wire.Clip(text, previewBytes)) }

// previewOf is the part of a message that tells it from others of its method.
func previewOf(m wire.Message) string {
	switch {
	case m.Error != "":
		return wire.ParseError(m.Error).Error()
	case m.Method == "notifications/message":
		return m.Params.Get("data").Text()
	case m.Params.Get("arguments") != "":
		return string(m.Params.Get("arguments"))
	}
	for block := range m.Result.Get("content").Elements() {
		text := block.Get("text")
		if text.IsString() {
			return text.Str()
		}
	}
	rest := cmp.Or(m.Result, m.Params).With("_meta", "").With("resultType", "")
	if rest != wire.EmptyObject {
		return string(rest)
	}
	return ""
}

// withCall fills in what the frame's call tells, which may change as the log grows.
func (t *Target) withCall(row Row) Row {
	id := t.log.CallAt(row.Position)
	if id == 0 {
		return row
	}
	call := t.log.Call(id)
	row.Subject = call.Subject
	row.Method = cmp.Or(row.Method, call.Method)
	row.Partner = int(call.Request.Frame)
	switch row.Position {
	case int(call.Request.Frame):
		row.Partner = int(call.Response.Frame)
	case int(call.Response.Frame):
	default:
		return row
	}
	row.Outcome = call.Outcome.String()
	if call.Outcome != calls.Unanswered {
		row.LatencyMs = new(milliseconds(call.Duration()))
	}
	return row
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
