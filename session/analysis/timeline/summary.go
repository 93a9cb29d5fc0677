package timeline

import (
	"cmp"
	"strings"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Summary is the steps of a session or a run in figures. For several sessions, Integrity is that
// of the least sound, and Agent, Server and ProtocolVersion list each that there is.
type Summary struct {
	Steps   int `json:"steps"`
	Flagged int `json:"flagged"`
	Blocked int `json:"blocked"`
	Errors  int `json:"errors"`
	// Unanswered counts the steps that reached the server and have no answer, as after a crash. They are not among the Errors.
	Unanswered int                 `json:"unanswered,omitempty"`
	Integrity  recording.Integrity `json:"integrity"`
	// Gap is why the recording is incomplete, if there is just one.
	Gap recording.Gap `json:"-"`

	Agent           string `json:"agent,omitempty"`
	Server          string `json:"server,omitempty"`
	ProtocolVersion string `json:"protocol_version,omitempty"`
	RunID           string `json:"runId,omitempty"`
	// Sessions is absent for a single one, as is the Server of a Reach, a ToolStats and a Finding.
	Sessions []SessionSummary `json:"sessions,omitempty"`
	// StartedMs and DurationMs span the steps. They are absent where the log has no times.
	StartedMs  int64   `json:"started_ms,omitempty"`
	DurationMs float64 `json:"duration_ms,omitempty"`

	Scope Scope       `json:"scope"`
	Tools []ToolStats `json:"tools"`
	// Findings are about tool definitions, which a model reads whether or not it calls the tool.
	Findings []Finding `json:"findings"`
	// UnreadBatches counts the batches over the size limit, whose calls are not among the steps.
	UnreadBatches int `json:"unread_batches,omitempty"`
}

// SessionSummary is one session of a run.
type SessionSummary struct {
	SessionID string              `json:"sessionId"`
	Server    string              `json:"server"`
	Steps     int                 `json:"steps"`
	Integrity recording.Integrity `json:"integrity"`
}

// Scope is what a session read, and what it may have changed. Stopped calls are in neither.
type Scope struct {
	Read    []Reach `json:"read"`
	Changed []Reach `json:"changed"`
	// Flows say what left which server, and where it went.
	Flows []Flow `json:"flows,omitempty"`
}

// Reach is the use of one tool, resource or prompt.
type Reach struct {
	Server string `json:"server,omitempty"`
	Method string `json:"method"`
	Name   string `json:"name"`
	Calls  int    `json:"calls"`
	// Targets are the first few paths, ids and the like that its calls named.
	Targets []string `json:"targets,omitempty"`
}

// ToolStats are the figures of one tool. Percentiles are by nearest rank, over the
// calls whose duration is known, and absent if there is none.
type ToolStats struct {
	Server string   `json:"server,omitempty"`
	Tool   string   `json:"tool"`
	Calls  int      `json:"calls"`
	Errors int      `json:"errors"`
	P50Ms  *float64 `json:"p50_ms,omitempty"`
	P95Ms  *float64 `json:"p95_ms,omitempty"`
	Bytes  int      `json:"bytes"`
}

// Finding is something suspect about a tool.
type Finding struct {
	Server  string `json:"server,omitempty"`
	Finding string `json:"finding"`
	Tool    string `json:"tool"`
	Why     string `json:"why"`
}

// Parties returns who was talking: each as the recorder was told, or else by its
// own name. A server that gave none is named as the target was called.
func Parties(log *recording.Log) (agent, server string, err error) {
	handshake := log.Handshake()
	header := log.Header()
	// In the stateless era every request names its client, and any result may name its server.
	id := cmp.Or(handshake.Initialize, handshake.Discover, min(log.CallCount(), 1))
	if id == 0 {
		return header.Agent, cmp.Or(header.Server, header.Target.Name), nil
	}
	request, err := log.Message(log.Call(id).Request)
	ending, endErr := log.Ending(id)
	agent = cmp.Or(header.Agent, wire.ClientName(request.Params))
	server = cmp.Or(header.Server, wire.ParseServerInfo(ending.Result).ServerInfo.Get("name").Str(), header.Target.Name)
	return strings.Clone(agent), strings.Clone(server), cmp.Or(err, endErr)
}
