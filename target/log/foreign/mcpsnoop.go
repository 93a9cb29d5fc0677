package foreign

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// mcpsnoop reads envelopes around the frames of a proxy.
type mcpsnoop struct {
	*capture
	order     reorderer
	sessions  map[string]*snooped
	exchange  int64
	exchanges map[string]int64 // the last HTTP request on each connection
}

// snooped counts a session's envelopes. Their numbers may be out of order.
type snooped struct{ ordinal, seen, highest int64 }

func newMcpsnoop(c *capture) *mcpsnoop {
	c.Tool = "mcpsnoop"
	return &mcpsnoop{
		capture: c, order: reorderer{emit: c.Frame},
		sessions: map[string]*snooped{}, exchanges: map[string]int64{},
	}
}

func (m *mcpsnoop) add(record wire.JSON) error {
	fields := make(map[string]wire.JSON, 12)
	for key, value := range record.Members() {
		fields[key] = value
	}
	direction := fields["direction"].Str()
	if direction == "" {
		return errors.New(`it has no "direction"`)
	}
	if !m.wants(fields["server_label"].Str()) {
		return nil
	}
	id := fields["session_id"].Text()
	if m.sessions[id] == nil {
		m.sessions[strings.Clone(id)] = &snooped{ordinal: int64(len(m.sessions) + 1)}
	}
	session := m.sessions[id]
	session.seen, session.highest = session.seen+1, max(session.highest, fields["seq"].Int())

	frame := frameOf(fields["raw"], direction == "c2s", timeOf(fields["ts"]))
	frame.Body, frame.Truncated = cmp.Or(frame.Body, fields["text"].Str()), fields["truncated"].Bool()
	frame.Conn = strings.TrimSuffix(strconv.FormatInt(session.ordinal, 10)+"/"+fields["conn_id"].Text(), "/")
	if fields["redacted"].Bool() {
		frame.Body = strings.ReplaceAll(frame.Body, "[REDACTED]", "[redacted]")
	}
	switch direction {
	case "stderr":
		frame.Channel = wire.Stderr
	case "c2s", "s2c":
		if fields["transport"].Str() == "http" {
			m.overHTTP(&frame, int(fields["status"].Int()), fields["auth_challenge"].Str())
		}
	case "meta":
		m.command(fields["raw"].Get("command"))
		return nil
	default:
		return nil
	}
	return m.order.add(frame)
}

// overHTTP ties an error status, which has no id, to the last request on its connection.
func (m *mcpsnoop) overHTTP(frame *wire.Frame, status int, challenge string) {
	if frame.Direction == wire.Sent {
		m.exchange++
		m.exchanges[frame.Conn] = m.exchange
		frame.Channel, frame.HTTP = wire.HTTPRequest, &wire.HTTP{Exchange: m.exchange}
		return
	}
	frame.Channel, frame.HTTP = wire.HTTPResponse, &wire.HTTP{Status: status}
	if frame.Failed() {
		frame.HTTP.Exchange = m.exchanges[frame.Conn]
	}
	if challenge != "" {
		frame.HTTP.Headers = map[string]string{"Www-Authenticate": challenge}
	}
}

func (m *mcpsnoop) finish() error {
	var lost int64
	for _, session := range m.sessions {
		lost += max(0, session.highest-session.seen)
	}
	if lost > 0 {
		m.warn("has gaps in its seq: %d of its frames went missing", lost)
	}
	return m.order.flush()
}
