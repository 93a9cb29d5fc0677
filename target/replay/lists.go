package replay

import (
	"context"
	"slices"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// ListsShownNote is the kind of note that an export from the page or the TUI
// leaves. It says that the latest lists were on show, and the earlier ones were not.
const ListsShownNote = "lists-shown"

// listsShown remembers whether a log had that note when it had so many bytes.
type listsShown struct {
	found bool
	bytes int64
}

func (s *source) hasListsShownNote() bool {
	bytes := s.log.Status().Bytes
	if !s.shown.found && bytes != s.shown.bytes {
		s.shown.bytes = bytes
		for _, err := range s.log.NotesOf(ListsShownNote) {
			s.shown.found = err == nil // a file that cannot be read fails the request later
			break
		}
	}
	return s.shown.found
}

// currentLists leaves out of some equal list requests those that were outdated
// when the recording ended. The replayed handshake is the latest, so the lists
// must be those that came after it. The caller holds the Index's lock.
func currentLists(lists []recordedCall) []recordedCall {
	last := len(lists) - 1
	for last > 0 && !lists[last].isAnswered() {
		last--
	}
	source := lists[last].source
	handshake := source.log.Handshake()
	start := recordedCall{source, max(handshake.Initialize, handshake.Discover)}
	first, _ := slices.BinarySearchFunc(lists, start, inRecordedOrder)
	if first > last || source.hasListsShownNote() {
		first = last
	}
	return lists[first:]
}

// Definition returns a tool or prompt as the latest list that has it gave it, or nothing.
func (x *Index) Definition(ctx context.Context, surface wire.Surface, name string) (wire.JSON, error) {
	if err := x.await(ctx, func() (bool, error) { return false, nil }); err != nil {
		return "", err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, source := range slices.Backward(x.sources) {
		if err := source.readDefinitions(); err != nil {
			return "", err
		}
		definition := source.definitions[familyKey{surface.Method, name}]
		if definition != "" {
			return definition, nil
		}
	}
	return "", nil
}

// readDefinitions takes in the lists of tools and prompts that the log has gained.
func (s *source) readDefinitions() error {
	if s.definitions == nil {
		s.definitions = map[familyKey]wire.JSON{}
	}
	for s.definitionsRead < s.log.CallCount() {
		s.definitionsRead++
		call := s.log.Call(s.definitionsRead)
		for _, surface := range []wire.Surface{wire.Tools, wire.Prompts} {
			if call.Method != surface.Method || call.Outcome != calls.OK {
				continue
			}
			response, err := s.message(call.Response)
			if err != nil {
				return err
			}
			for item := range response.Result.Get(surface.Field).Elements() {
				s.definitions[familyKey{surface.Method, item.Get(surface.Key).Str()}] = item
			}
		}
	}
	return nil
}
