package config

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// geminiVariable reads $NAME, ${NAME} and ${NAME:-default}, and on Windows %NAME% in "env".
func geminiVariable(r *reader, text string) (string, int, error) {
	inEnv := strings.HasPrefix(r.field, "env.")
	reference, length := cutShellReference(text)
	if length == 0 && inEnv && runtime.GOOS == "windows" {
		reference, length = cutPercentReference(text)
	}
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	switch {
	case !isVariableName(name):
		return "", 0, nil
	case isSet(name):
		return os.Getenv(name), length, nil
	case hasFallback:
		return fallback, length, nil
	case inEnv:
		return r.envOrEmpty(name), length, nil
	}
	_, unset := requireEnv(name)
	value, err := r.keepUnset(text[:length], unset)
	return value, length, err
}

// cutShellReference is cutReference for $NAME and ${NAME}.
func cutShellReference(text string) (inside string, length int) {
	if text[0] != '$' {
		return "", 0
	}
	name := leadingWord(text[1:])
	if name == "" {
		return cutReference(text, "${")
	}
	return name, 1 + len(name)
}

// cutPercentReference is cutReference for %NAME%.
func cutPercentReference(text string) (inside string, length int) {
	name := leadingWord(text[1:])
	if name == "" || !strings.HasPrefix(text, "%"+name+"%") {
		return "", 0
	}
	return name, len(name) + 2
}

// adjustForGemini withholds the inherited variables whose names suggest a credential.
func adjustForGemini(_ *reader, server *Server) {
	if server.Command == "" {
		return
	}
	parts := strings.Fields("TOKEN SECRET PASSWORD PASSWD KEY AUTH CREDENTIAL CREDS PRIVATE CERT")
	whole := strings.Fields("CLIENT_ID DB_URI CONNECTION_STRING DATABASE_URL SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID AWS_DEFAULT_REGION " +
		"AZURE_CLIENT_ID AZURE_TENANT_ID GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_ACCOUNT FIREBASE_PROJECT_ID")
	for _, name := range inheritedNames() {
		upper := strings.ToUpper(name)
		hasPart := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(upper, part) })
		if hasPart || slices.Contains(whole, upper) {
			server.Withheld = append(server.Withheld, name)
		}
	}
}

// applyGeminiLists disables the servers that mcp.excluded names, or that mcp.allowed does not.
func applyGeminiLists(entries []Entry, mcp Fields) {
	allowed := nameSet(mcp["allowed"])
	for i, entry := range entries {
		if len(allowed) > 0 && !allowed[entry.Key] {
			entries[i].offSwitch = "mcp.allowed"
		}
	}
	switchOff(entries, mcp["excluded"], "mcp.excluded")
}
