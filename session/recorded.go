package session

import "mcpg/target/wire"

// RecordedServer returns what a replay's file tells of its server so far. It is false for any other target.
func (s *Session) RecordedServer() (wire.ServerInfo, bool) {
	if s.replayIndex == nil {
		return wire.ServerInfo{}, false
	}
	info, err := s.replayIndex.Server()
	return info, err == nil // the log keeps the error
}
