package config

import (
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// ignored lists the keys that change how a client runs a server, and have no
// effect here. A dot separates a key from one inside it.
var ignored = []struct{ keys, consequence string }{
	{"sandboxEnabled sandbox", "the server runs with no sandbox"},
	{"headersHelper http_headers_helper", "the helper is not run; give its headers with --header"},
	{"enabled_tools disabled_tools includeTools excludeTools disabledTools available_tools", "all of the server's tools are listed and can be called"},
	{"environment_id experimental_environment remote", "the server starts on this machine"},
	{"authProviderType targetAudience targetServiceAccount apiKey", "no such credential is sent; give one with --bearer"},
	{
		"oauth_resource oauth.authServerMetadataUrl oauth.authorizationUrl oauth.tokenUrl oauth.audiences",
		"signing in follows the server's own metadata",
	},
	{"requestOptions.caBundlePath requestOptions.verifySsl", "certificates are checked; trust one with --ca-cert"},
	{"requestOptions.proxy requestOptions.clientCertificate socket", "the connection is made without it"},
}

// ignoredKeys returns a warning for each key of the entry that matters and is not honoured.
func (r *reader) ignoredKeys() []string {
	var warnings []string
	for _, group := range ignored {
		for key := range strings.FieldsSeq(group.keys) {
			path := strings.Split(key, ".")
			if asksForSomething(key, r.Fields[path[0]].Get(path[1:]...)) {
				warnings = append(warnings, fmt.Sprintf("%s is not honoured: %s", key, group.consequence))
			}
		}
	}
	return warnings
}

// asksForSomething reports whether a key's value differs from leaving the key out.
func asksForSomething(key string, value wire.JSON) bool {
	switch key {
	case "requestOptions.verifySsl":
		return value == "false"
	case "enabled_tools", "includeTools":
		return value.Present() // an empty list allows no tool
	}
	return value.Present() && !slices.Contains([]wire.JSON{"false", "[]", "{}", `""`, `"local"`}, value.Compact())
}
