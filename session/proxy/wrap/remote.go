package wrap

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/config"
	"mcpg/target/oauth"
)

// A remote entry is wrapped by renaming its keys where they stand. Its URL key
// becomes the command, and its headers become variables, which the client
// expands as before and which ps does not show.

// Codex's keys for the variable that holds a token, and for those that a command inherits.
const (
	bearerVariableKey = "bearer_token_env_var"
	inheritedKey      = "env_vars"
)

// refuseRemote returns why a recorder could not stand in for the client's own connection, if it could not.
func refuseRemote(p placed) error {
	keys := strings.Fields("headersHelper http_headers_helper env_http_headers authProviderType requestOptions apiKey oauth_resource socket")
	keys = append(keys, p.Keys.Command, "args", inheritedKey, "url", "httpUrl", "serverUrl")
	if p.Client() == config.Codex {
		keys = append(keys, "oauth", "auth") // Codex refuses a file that has them beside a command
	}
	for _, key := range keys {
		if key != p.URLKey() && p.Fields[key] != "" {
			return fmt.Errorf("its %s cannot be carried over to a recorder", key)
		}
	}
	url := p.Fields[p.URLKey()].Str()
	headers := p.Fields[p.Keys.Headers]
	switch {
	case !strings.HasPrefix(strings.ToLower(url), "http") && (strings.Contains(url, "://") || !p.Expands(url)), p.Fields["type"].Str() == "ws":
		return errors.New("its URL is not an HTTP one")
	case p.Fields[p.Keys.Env] != "" && !isEmptyObject(headers):
		return fmt.Errorf("it has both %s and %s; remove %[2]s, which is where the headers would go", p.Keys.Headers, p.Keys.Env)
	case p.Client() == config.Goose && strings.Contains(url+string(headers), "$"):
		return errors.New("its variables are ones that Goose expands only for a URL")
	}
	return nil
}

func (r Recorder) wrapRemote(p placed) ([]edit, error) {
	if err := refuseRemote(p); err != nil {
		return nil, err
	}
	url, err := p.member(p.URLKey(), scalar)
	if err != nil {
		return nil, err
	}
	edits := []edit{p.reword(url.key, p.Keys.Command)}
	flags := wasNote(p.Keys.Command, p.URLKey())

	if transport, ok := p.object.byKey["type"]; ok {
		edits = append(edits, p.reword(transport.value, p.Keys.Stdio))
		flags = append(flags, wasNote("type", transport.value.text)...)
	}
	if p.Fields[p.Keys.Headers].IsObject() && p.Fields[p.Keys.Env] == "" {
		headers := p.object.byKey[p.Keys.Headers]
		if headers == nil {
			return nil, errLayout
		}
		edits = append(edits, p.reword(headers.key, p.Keys.Env))
		flags = append(flags, wasNote(p.Keys.Env, p.Keys.Headers)...)
		for name := range p.Fields[p.Keys.Headers].Members() {
			flags = append(flags, headerEnvFlag, name)
		}
	}
	if bearer, ok := p.object.byKey[bearerVariableKey]; ok {
		edits = append(edits, p.reword(bearer.key, inheritedKey), replace(bearer.value, "["+p.written(bearer.value)+"]"))
		flags = append(flags, bearerEnvFlag, bearer.value.text)
	}

	program := quote(r.Program)
	words := append(r.words(p.Key, flags...), p.written(url.value))
	if p.Keys.Args == "" {
		return append(edits, replace(url.value, bracketed(append(program, words...)))), nil
	}
	return append(edits, replace(url.value, program[0]), p.insertList(url, p.Keys.Args, words)), nil
}

func unwrapRemote(p placed, words *member, urlKey string) ([]edit, error) {
	command := p.object.byKey[p.Keys.Command]
	if command == nil || len(p.command.server()) != 1 {
		return nil, errors.New(`it had a URL, but has more than a URL after "--"`)
	}
	url := words.value.items[len(words.value.items)-1]
	edits := []edit{p.reword(command.key, urlKey), replace(command.value, p.written(url))}
	if words != command {
		edits = append(edits, p.removeMember(p.object, words)...)
	}

	oldTransport, hadTransport := p.command.was("type")
	transport := p.object.byKey["type"]
	if hadTransport && transport != nil {
		edits = append(edits, p.reword(transport.value, oldTransport))
	}
	headersKey, hadHeaders := p.command.was(p.Keys.Env)
	env := p.object.byKey[p.Keys.Env]
	if hadHeaders && env != nil {
		headers := p.command.values(headerEnvFlag)
		for name := range p.Fields[p.Keys.Env].Members() {
			if !slices.Contains(headers, name) {
				return nil, fmt.Errorf("its variable %s would be sent as a header; remove it first", name)
			}
		}
		edits = append(edits, p.reword(env.key, headersKey))
	}
	inherited := p.object.byKey[inheritedKey]
	if p.command.value(bearerEnvFlag) != "" && inherited != nil {
		if len(inherited.value.items) != 1 {
			return nil, fmt.Errorf("its %s must hold only the token's variable", inheritedKey)
		}
		edits = append(edits, p.reword(inherited.key, bearerVariableKey), replace(inherited.value, p.written(inherited.value.items[0])))
	}
	return edits, nil
}

// loginCommand returns the command that signs in to a remote entry's server, or
// "" if the entry brings a credential or a login is saved. No server is asked.
func loginCommand(entry config.Entry) string {
	if !entry.IsRemote() || entry.Fields[bearerVariableKey].Present() || entry.Fields["oauth"] == "false" {
		return ""
	}
	redactor := newRedactor()
	for name, value := range entry.Fields[entry.Keys.Headers].Members() {
		if redact.NamesCredential(name) || redact.IsCredentialHeader(name, redactor.RequestHeader(name, value.Text())) {
			return ""
		}
	}
	url := entry.Server().URL
	if url == "" {
		url = entry.Fields[entry.URLKey()].Str()
	}
	if redact.HoldsCredential(redactor.URL(url)) || hasSavedLogin(url) {
		return ""
	}
	words := []string{"mcpg", "inspector", "login", newRedactor().Text(url)}
	client := entry.OAuthClient()
	if client.ID != "" {
		words = append(words, "--client-id", client.ID)
	}
	if client.RedirectURI != "" {
		words = append(words, "--redirect-uri", client.RedirectURI)
	}
	if len(client.Scopes) > 0 {
		words = append(words, "--scope", strings.Join(client.Scopes, " "))
	}
	return target.ShellJoin(words)
}

func hasSavedLogin(url string) bool {
	endpoint, err := target.Spec{URL: url}.Endpoint()
	if err != nil {
		return false
	}
	account := oauth.NewAccount(oauth.Config{Endpoint: endpoint, Learn: func(string, string) {}})
	saved, _ := account.Saved() // login says what is wrong with a file that cannot be read
	return saved != nil
}
