package wire

// The protocol revisions that mark an era's edge.
const (
	// LatestLegacy is the last revision that opens with initialize.
	LatestLegacy = "2025-11-25"
	// Modern is the first stateless revision.
	Modern = "2026-07-28"
)

// Revisions lists the protocol revisions that mcpg speaks, newest first.
var Revisions = []string{Modern, LatestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}

// IsModern reports whether a revision belongs to the stateless era.
func IsModern(revision string) bool { return revision >= Modern }

// Keys of _meta in the stateless era.
const (
	MetaVersion        = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities   = "io.modelcontextprotocol/clientCapabilities"
	MetaClientInfo     = "io.modelcontextprotocol/clientInfo"
	MetaLogLevel       = "io.modelcontextprotocol/logLevel"
	MetaServerInfo     = "io.modelcontextprotocol/serverInfo"
	MetaSubscriptionID = "io.modelcontextprotocol/subscriptionId"
)

// LogLevels are the levels that a server can be asked to log at, least severe first.
var LogLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// ClientName returns the name that a request's params give their client, in either era.
func ClientName(params JSON) string {
	name := params.Get("_meta", MetaClientInfo, "name").Str()
	if name != "" {
		return name
	}
	return params.Get("clientInfo", "name").Str()
}

// ServerInfo is what a server says of itself in either era's handshake.
type ServerInfo struct {
	ProtocolVersion string `json:"protocolVersion"`
	ServerInfo      JSON   `json:"serverInfo"`
	Capabilities    JSON   `json:"capabilities"`
	Instructions    string `json:"instructions"`
}

// ParseServerInfo reads the result of initialize or server/discover. The
// latter names no single version, so ProtocolVersion is then left empty.
func ParseServerInfo(result JSON) ServerInfo {
	info := ServerInfo{
		ProtocolVersion: result.Get("protocolVersion").Str(),
		ServerInfo:      result.Get("serverInfo"),
		Capabilities:    result.Get("capabilities"),
		Instructions:    result.Get("instructions").Str(),
	}
	if info.ServerInfo == "" {
		info.ServerInfo = result.Get("_meta", MetaServerInfo)
	}
	return info
}
