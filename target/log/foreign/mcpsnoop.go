package foreign

import (
	"cmp"
	"errors"
	"maps"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// mcpsnoop reads envelopes around the frames of a proxy.
type mcpsnoop struct {
	*capture
	order     reorderer
	sessions  map[string]*sessionCount
	exchange  int64
	exchanges map[string]int64 // the last HTTP request on each connection
}

// sessionCount counts a session's envelopes. Their numbers may be out of order.
type sessionCount struct{ ordinal, seen, highest int64 }

func newMcpsnoop(c *capture) *mcpsnoop {
	c.Tool = "mcpsnoop"
	return &mcpsnoop{
		capture: c, order: reorderer{emit: c.Frame},
		sessions: map[string]*sessionCount{}, exchanges: map[string]int64{},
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
		m.sessions[strings.Clone(id)] = &sessionCount{ordinal: int64(len(m.sessions) + 1)}
	}
	session := m.sessions[id]
	session.seen++
	session.highest = max(session.highest, fields["seq"].Int())

	frame := frameOf(fields["raw"], direction == "c2s", timeOf(fields["ts"]))
	frame.Body = cmp.Or(frame.Body, fields["text"].Str())
	frame.Truncated = fields["truncated"].Bool()
	frame.Conn = strings.TrimSuffix(strconv.FormatInt(session.ordinal, 10)+"/"+fields["conn_id"].Text(), "/")
	if fields["redacted"].Bool() {
		frame.Body = strings.ReplaceAll(frame.Body, "[REDACTED]", "[redacted]")
	}
	switch direction {
	case "stderr":
		frame.Channel = wire.Stderr
	case "c2s", "s2c":
		if fields["transport"].Str() == "http" {
			m.overHTTP(&frame, fields)
		}
	case "meta":
		m.command(fields["raw"].Get("command"))
		return nil
	default:
		m.leaveOutUnknown(direction)
		return nil
	}
	return m.order.add(frame)
}

// overHTTP ties an error status, which has no id, to the last request on its connection.
func (m *mcpsnoop) overHTTP(frame *wire.Frame, fields map[string]wire.JSON) {
	if frame.Direction == wire.Sent {
		m.exchange++
		m.exchanges[frame.Conn] = m.exchange
		frame.Channel = wire.HTTPRequest
		frame.HTTP = &wire.HTTP{Exchange: m.exchange, Headers: headersOf(fields)}
		return
	}
	frame.Channel = wire.HTTPResponse
	frame.HTTP = &wire.HTTP{Status: int(fields["status"].Int()), Headers: headersOf(fields)}
	if frame.Failed() {
		frame.HTTP.Exchange = m.exchanges[frame.Conn]
	}
}

// headersOf returns the few headers that mcpsnoop keeps. A server may have refused a call for one of them.
func headersOf(fields map[string]wire.JSON) map[string]string {
	headers := map[string]string{
		"Mcp-Method":           fields["mcp_method"].Str(),
		"Mcp-Name":             fields["mcp_name"].Str(),
		"Mcp-Protocol-Version": fields["mcp_protocol_version"].Str(),
		"Www-Authenticate":     fields["auth_challenge"].Str(),
	}
	for header := range fields["mcp_param_headers"].Elements() {
		headers[header.Get("name").Str()] = header.Get("value").Str()
	}
	maps.DeleteFunc(headers, func(_, value string) bool { return value == "" })
	return headers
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
