package wrap

import (
	"maps"
	"slices"

	"mcpg/target/config"
)

// editor returns the edits for one entry, or why it is left alone.
type editor func(placed) ([]edit, error)

// version is a config file's text at one moment, parsed.
type version struct {
	*document
	file *config.File
}

func parseVersion(path, text string) (version, error) {
	file, err := config.Parse(path, text)
	if err != nil || len(file.Entries) == 0 {
		return version{document: &document{text: text}, file: file}, err
	}
	d, err := parseDocument(text, file.Format)
	return version{document: d, file: file}, err
}

// entryEdits are the edits that change one entry, which is known by its position in the file's entries.
type entryEdits struct {
	position int
	edits    []edit
}

// soundEdits returns those of the changes that pass the check, and the text that they make.
// Nearly always they all do. If not, halving finds the ones at fault.
func (v version) soundEdits(changes []entryEdits, wrapping bool) ([]entryEdits, string) {
	if len(changes) == 0 {
		return nil, v.text
	}
	text, sound := v.tryEdits(changes, wrapping)
	if sound {
		return changes, text
	}
	if len(changes) == 1 {
		return nil, v.text
	}
	half := len(changes) / 2
	first, _ := v.soundEdits(changes[:half], wrapping)
	second, _ := v.soundEdits(changes[half:], wrapping)
	kept := slices.Concat(first, second)
	text, sound = v.tryEdits(kept, wrapping)
	if !sound {
		return nil, v.text
	}
	return kept, text
}

// tryEdits makes changes in memory, and reads the result back. Every entry must
// lead to the server that it did, and a wrapped one must unwrap to the same bytes.
func (v version) tryEdits(changes []entryEdits, wrapping bool) (text string, sound bool) {
	var edits []edit
	changed := map[int]bool{}
	for _, change := range changes {
		edits = append(edits, change.edits...)
		changed[change.position] = true
	}
	text, err := v.apply(edits)
	if err != nil {
		return "", false
	}
	after, err := parseVersion(v.file.Path, text)
	if err != nil || len(after.file.Entries) != len(v.file.Entries) {
		return "", false
	}
	for i, old := range v.file.Entries {
		entry := after.file.Entries[i]
		if changed[i] && (commandOf(entry).isWrapped() != wrapping || !slices.Equal(destination(old), destination(entry))) {
			return "", false
		}
		if !changed[i] && !maps.Equal(old.Fields, entry.Fields) {
			return "", false
		}
	}
	if !wrapping {
		return text, true
	}
	// A wrapped entry that was edited by hand may not unwrap as it is. It still takes a new setting.
	var lasting []edit
	for _, change := range changes {
		if v.refusesUnwrap(change.position) {
			lasting = append(lasting, change.edits...)
		}
	}
	return text, after.unwrapped(changed, nil) == v.unwrapped(changed, lasting)
}

// refusesUnwrap reports whether the entry at a position is wrapped, and unwrap would leave it alone.
func (v version) refusesUnwrap(position int) bool {
	entry := v.place(v.file.Entries[position])
	_, err := unwrap(entry)
	return entry.command.isWrapped() && err != nil
}

// unwrapped returns the text with the recorder taken out of the entries at some positions, and other edits made.
func (v version) unwrapped(positions map[int]bool, others []edit) string {
	all := slices.Clone(others)
	for position := range positions {
		edits, _ := unwrap(v.place(v.file.Entries[position])) // one that is not wrapped stays as it is
		all = append(all, edits...)
	}
	text, _ := v.apply(all) // a failure gives "", which no file with entries equals
	return text
}
