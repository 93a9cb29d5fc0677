package foreign

import (
	"cmp"
	"errors"
	"strconv"

	"mcpg/target/wire"
)

// mcporter reads JSON-RPC messages that each have an added _meta.
type mcporter struct {
	*capture
	starts map[string]int // how often each server was started, as ids begin again then
}

func newMcporter(c *capture) *mcporter {
	c.Tool = "mcporter"
	return &mcporter{c, map[string]int{}}
}

func (m *mcporter) add(record wire.JSON) error {
	meta := record.Get("_meta")
	server := meta.Get("server").Str()
	direction := meta.Get("dir").Str()
	method := record.Get("method").Str()
	switch {
	case direction == "":
		return errors.New(`it has no "_meta" with a "dir"`)
	case !m.wants(server):
	case direction == "send", direction == "recv":
		frame := frameOf(record.With("_meta", ""), direction == "send", timeOf(meta.Get("ts")))
		frame.Conn = server + "/" + strconv.Itoa(m.starts[server])
		return m.Frame(frame)
	case method == "$transport/start":
		m.starts[server]++
	case method != "$transport/close":
		m.leaveOutUnknown(cmp.Or(method, direction))
	}
	return nil
}

func (*mcporter) finish() error { return nil }
