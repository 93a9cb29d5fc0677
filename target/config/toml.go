package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mcpg/target/wire"
)

// decodeTOML returns the file's mcp_servers table, and none of its other settings.
func decodeTOML(text string) (wire.JSON, error) {
	var file struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(text), &file)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return "", fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err != nil {
		return "", err
	}
	servers := map[string]wire.JSON{}
	for name, table := range file.Servers {
		// An entry with inf or nan, which JSON lacks, becomes null and fails alone.
		encoded, _ := json.Marshal(table)
		servers[name] = wire.JSON(encoded)
	}
	return wire.EmptyObject.With("mcp_servers", wire.Marshal(servers)), nil
}
