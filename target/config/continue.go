package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// continueVariable reads ${{ secrets.NAME }} from the .env files that Continue
// looks in, and then from the environment.
func continueVariable(r *reader, text string) (string, int, error) {
	if !strings.HasPrefix(text, "${{") {
		return commonVariable(r, text) // its JSON files are in Claude's shape
	}
	inside, length := cutReference(text, "${")
	if length == 0 {
		return "", 0, nil
	}
	reference := strings.Trim(inside, "{} ")
	name, isSecret := strings.CutPrefix(reference, "secrets.")
	if !isSecret {
		return "", length, fmt.Errorf("${{ %s }} has a value only inside Continue", reference)
	}
	for _, folder := range []string{r.workspace, filepath.Join(r.workspace, ".continue"), ExpandHome("~/.continue")} {
		text, _ := fileText(filepath.Join(folder, ".env")) // each file is optional
		secrets, _ := parseEnvFile(text)
		if value, ok := secrets[name]; ok {
			return value, length, nil
		}
	}
	value, err := requireEnv(name)
	return value, length, err
}

func adjustForContinue(r *reader, server *Server) {
	server.StartupTimeout = r.duration("connectionTimeout", time.Millisecond)
	if server.URL != "" {
		server.Headers = r.addPairs(server.Headers, "requestOptions.headers", r.Fields["requestOptions"].Get("headers"))
	}
}
