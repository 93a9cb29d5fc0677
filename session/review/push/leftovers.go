package push

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// mark is a hidden file beside a recording that has yet to reach a centre in full. It holds
// the recording's name. Only marked files are left over: others were never meant for that centre.
type mark struct{ path, recording string }

func markPrefix(centre string) string {
	sum := sha256.Sum256([]byte(centre))
	return fmt.Sprintf(".mcpg-push-%x-", sum[:6])
}

func markOf(centre, recordingPath, id string) mark {
	folder, name := filepath.Split(recordingPath)
	return mark{filepath.Join(folder, markPrefix(centre)+id), name}
}

// A mark that cannot be set leaves the file to the push verb. One that cannot be cleared costs a needless request.
func (m mark) set()   { _ = os.WriteFile(m.path, []byte(m.recording), 0o600) }
func (m mark) clear() { _ = os.Remove(m.path) }

// sendLeftovers sends the marked files whose recorders have ended, one after the other.
func (s *Sender) sendLeftovers() {
	entries, _ := os.ReadDir(s.folder) // a folder that is not there yet has none
	prefix := markPrefix(s.URL())
	for _, entry := range entries {
		id, isMark := strings.CutPrefix(entry.Name(), prefix)
		if isMark && store.PlainID(id) {
			s.sendLeftover(filepath.Join(s.folder, entry.Name()), id)
		}
		if s.leftOver.Load() > 0 {
			return
		}
	}
}

func (s *Sender) sendLeftover(markPath, id string) {
	name, err := os.ReadFile(markPath)
	if err != nil || len(name) == 0 {
		return
	}
	file, err := recording.OpenByID(filepath.Join(s.folder, filepath.Base(string(name))), id)
	if errors.Is(err, recording.ErrGone) {
		mark{path: markPath}.clear()
	}
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }() // it was only read
	if recording.IsBeingWritten(file.Name()) {
		return
	}
	info, err := file.Stat()
	if err != nil {
		return
	}
	leftover := s.newStream(id)
	leftover.growth = recording.Growth{ID: id, Path: file.Name(), Size: info.Size()}
	leftover.run(file)
}
