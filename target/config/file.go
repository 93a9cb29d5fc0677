package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// MaxFileBytes is the size of the largest config file that is read.
const MaxFileBytes = 64 << 20

// Format is the syntax of a config file.
type Format int

// The formats. JSON may have comments and trailing commas.
const (
	JSON Format = iota
	TOML
	YAML
)

// File is a client's config file.
type File struct {
	Path    string // as it was given
	Format  Format
	Client  *Client
	Entries []Entry // sorted by name
	// InProject says that the file is kept with a project, and so may be shared.
	InProject bool
	empty     bool
}

// Open reads the config file at path. It may have no entries.
func Open(path string) (*File, error) {
	if err := CheckSize(path); err != nil {
		return nil, err
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// CheckSize refuses a file that is too large to be a config.
func CheckSize(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Size() > MaxFileBytes {
		return fmt.Errorf("%s is larger than %d MiB, the most that is read of a config", path, MaxFileBytes>>20)
	}
	return nil
}

// Parse reads text as the contents of the file at path, whose name tells the format and the client.
func Parse(path, text string) (*File, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file := &File{Path: path, Format: formatOf(path), empty: strings.TrimSpace(text) == ""}
	var root wire.JSON
	if !file.empty {
		root, err = decode(file.Format, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	top := fieldsOf(root)
	origin := originOf(absolute, file.Format, top)
	file.Client = origin.client
	file.InProject = origin.inProject
	file.Entries = entriesOf(top, origin)
	return file, nil
}

// NeedEntries returns an error if the file names no server.
func (f *File) NeedEntries() error {
	switch {
	case len(f.Entries) > 0:
		return nil
	case f.empty:
		return fmt.Errorf("%s is empty", f.Path)
	case f.Format == TOML:
		return fmt.Errorf("%s: no servers under [mcp_servers.NAME]", f.Path)
	case f.Format == YAML:
		return fmt.Errorf("%s: no servers under mcpServers or extensions", f.Path)
	}
	return fmt.Errorf("%s: no servers under mcpServers, servers, mcp.servers, mcp, context_servers or projects.*.mcpServers", f.Path)
}

func formatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return TOML
	case ".yaml", ".yml":
		return YAML
	}
	return JSON
}

// decode turns any format into JSON, so that one reader serves them all.
func decode(format Format, text string) (wire.JSON, error) {
	switch format {
	case TOML:
		return decodeTOML(text)
	case YAML:
		return decodeYAML(text)
	default:
	}
	if nestsTooDeeply(text) {
		return "", fmt.Errorf("it is nested more than %d levels deep", deepestJSON)
	}
	// hujson wants a final line comment to end in a newline.
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return wire.ParseJSON(string(standard))
}

// deepestJSON keeps hujson, which has no limit of its own, from overflowing the stack.
const deepestJSON = 1000

// nestsTooDeeply counts the brackets that are outside strings and comments.
func nestsTooDeeply(text string) bool {
	depth := 0
	closer := "" // what ends the string or comment that i is in
	for i := 0; i < len(text) && depth <= deepestJSON; i++ {
		rest := text[i:]
		switch {
		case closer == `"` && text[i] == '\\':
			i++
		case closer != "" && strings.HasPrefix(rest, closer):
			i += len(closer) - 1
			closer = ""
		case closer != "":
		case text[i] == '"':
			closer = `"`
		case strings.HasPrefix(rest, "//"):
			closer = "\n"
		case strings.HasPrefix(rest, "/*"):
			closer = "*/"
			i++
		case text[i] == '[', text[i] == '{':
			depth++
		case text[i] == ']', text[i] == '}':
			depth--
		}
	}
	return depth > deepestJSON
}
