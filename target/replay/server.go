package replay

import "mcpg/target/wire"

// Server returns what the recordings tell of their server so far. A file that is being written may yet tell more.
func (x *Index) Server() (wire.ServerInfo, error) {
	known, err := x.handshake()
	return known.info, err
}
