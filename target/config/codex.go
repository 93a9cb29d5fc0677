package config

import (
	"cmp"
	"os"
	"runtime"
	"strings"
	"time"
)

// The variables that Codex passes to a server unasked.
const (
	codexUnixVariables = "HOME LOGNAME PATH SHELL USER __CF_USER_TEXT_ENCODING LANG LC_ALL TERM TMPDIR TZ"

	codexWindowsVariables = "PATH PATHEXT SHELL COMSPEC SYSTEMROOT SYSTEMDRIVE WINDIR USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH " +
		"PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP TMPDIR POWERSHELL PWSH"

	codexCertificateVariables = "CODEX_CA_CERTIFICATE SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS " +
		"GIT_SSL_CAINFO CARGO_HTTP_CAINFO PIP_CERT BUNDLE_SSL_CA_CERT npm_config_cafile NPM_CONFIG_CAFILE"
)

func adjustForCodex(r *reader, server *Server) {
	server.Timeout = r.duration("tool_timeout_sec", time.Second)
	server.TimeoutSparesStartup = server.Timeout != 0
	server.StartupTimeout = cmp.Or(r.duration("startup_timeout_sec", time.Second), r.duration("startup_timeout_ms", time.Millisecond))
	if server.URL != "" {
		r.addCodexCredentials(server)
		return
	}
	var asked []string
	for item := range r.Fields["env_vars"].Elements() {
		asked = append(asked, cmp.Or(item.Str(), item.Get("name").Str()))
	}
	server.Withheld = withheldByCodex(runtime.GOOS, inheritedNames(), asked)
}

func withheldByCodex(goos string, inherited, asked []string) []string {
	defaults := codexUnixVariables
	fold := func(name string) string { return name }
	if goos == "windows" {
		defaults = codexWindowsVariables
		fold = strings.ToUpper
	}
	passed := map[string]bool{}
	for _, name := range append(strings.Fields(defaults+" "+codexCertificateVariables), asked...) {
		passed[fold(name)] = true
	}
	var withheld []string
	for _, name := range inherited {
		if !passed[fold(name)] {
			withheld = append(withheld, name)
		}
	}
	return withheld
}

// inheritedNames returns the names of this process's variables.
func inheritedNames() []string {
	var names []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return names
}

func (r *reader) addCodexCredentials(server *Server) {
	const bearerField, headersField = "bearer_token_env_var", "env_http_headers"
	variable := r.text(bearerField)
	if variable != "" {
		token, err := requireEnv(variable)
		r.fail(bearerField, err)
		server.Bearer = token
	}
	for name, variable := range r.addPairs(nil, headersField, r.Fields[headersField]) {
		// Codex treats these headers as optional: no value, no header.
		value := os.Getenv(variable)
		if value != "" {
			server.Headers = withPair(server.Headers, name, value)
		}
	}
}
