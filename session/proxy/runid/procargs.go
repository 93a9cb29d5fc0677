package runid

import (
	"encoding/binary"
	"strings"
)

// parseProcargs reads a command line as macOS gives it: the number of words,
// the program's path, padding, the words, and then the environment.
func parseProcargs(data []byte) []string {
	const countSize = 4
	if len(data) < countSize {
		return nil
	}
	count := int(binary.LittleEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[countSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(count, len(words))]
}
