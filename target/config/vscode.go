package config

import (
	"fmt"
	"os"
	"strings"
)

// vscodeVariable leaves other clients' forms as they are, a plain ${NAME} among them.
func vscodeVariable(r *reader, text string) (string, int, error) {
	reference, length := cutReference(text, "${")
	if length == 0 {
		return "", 0, nil
	}
	value, known, err := r.editorVariable(reference)
	if known {
		return value, length, err
	}
	if name, ok := strings.CutPrefix(reference, "env:"); ok {
		return r.envOrEmpty(name), length, nil
	}
	switch reference {
	case "cwd":
		return r.workspace, length, nil
	case "file", "fileBasename", "fileDirname", "relativeFile", "selectedText", "execPath":
		return "", length, fmt.Errorf("${%s} has a value only inside the editor", reference)
	}
	if isSet(reference) {
		r.warn("%s: VS Code leaves ${%s} as written; ${env:%s} is the variable's value", r.field, reference, reference)
	}
	return text[:length], length, nil
}

func adjustForVSCode(r *reader, server *Server) {
	server.Command = ExpandHome(server.Command)
	for i, arg := range server.Args {
		server.Args[i] = ExpandHome(arg)
	}
	// An entry's PATH is added to the end of the inherited one.
	for name := range fieldsOf(r.Fields["env"]) {
		own, isGiven := server.Env[name]
		inherited := os.Getenv(name)
		if isGiven && strings.EqualFold(name, "PATH") && inherited != "" {
			server.Env[name] = inherited + string(os.PathListSeparator) + own
		}
	}
}
