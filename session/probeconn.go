package session

import (
	"context"
	"errors"
	"strconv"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// ProbeConn is a connection beside the session's own, for raw frames that could
// disturb it. They are logged as probes, and are no part of its calls.
type ProbeConn struct {
	// Target is for sending and closing. Frames are read with Receive.
	Target  target.Target
	session *Session
	label   string
}

// Live reports whether there is a server behind the session, which can be probed.
func (s *Session) Live() bool { return s.replayIndex == nil }

// DialProbe dials a live target again, with the same credentials. No handshake is made.
func (s *Session) DialProbe() (*ProbeConn, error) {
	if s.Held() {
		return nil, errors.New("a connection that is shared takes no probes; give the server's own target")
	}
	to, err := target.Dial(s.spec, userAgent(), s.options.MaxFrameBytes)
	if err != nil {
		return nil, s.explain(err)
	}
	return &ProbeConn{Target: to, session: s, label: "probe-" + strconv.FormatInt(s.lastID.Add(1), 10)}, nil
}

// Receive logs and returns the next frame; see target.Target.
func (p *ProbeConn) Receive() (wire.Frame, error) {
	frame, err := p.Target.Receive()
	writer := p.session.writer
	if err == nil && writer != nil {
		frame.Conn, frame.Origin = p.label, wire.OriginProbe
		writer.Append(frame)
	}
	return frame, p.session.explain(err)
}

// ConnLabel returns the Conn of the frames of the present connection.
func (s *Session) ConnLabel() (string, error) {
	c, err := s.connection()
	if err != nil {
		return "", err
	}
	return c.label, nil
}

// WholeLog is Log, once all that the file now holds has been indexed. It fails if the log lacks frames.
func (s *Session) WholeLog(ctx context.Context) (*recording.Log, error) {
	log := s.Log()
	if log == nil {
		return nil, errors.New("the session keeps no log")
	}
	err := log.Index(ctx)
	stopped := log.Status().Stopped
	if stopped != nil {
		return nil, stopped
	}
	warning := log.Status().Warning
	if warning != "" && s.options.Browse {
		s.warn("%s", warning)
	}
	return log, err
}

// Redact masks a result as a recording of this session would hold it.
func (s *Session) Redact(result wire.JSON) wire.JSON {
	return wire.JSON(s.redactor.Frame(string(wire.NewResult("1", result)))).Get("result")
}
