// Package apps reads MCP Apps, the pages that servers offer for their tools' results, and says what one may do.
package apps

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// The extension's name, and the one type of page that it defines.
const (
	Extension = "io.modelcontextprotocol/ui"
	MimeType  = "text/html;profile=mcp-app"
)

// App is a server's page, with what it asks of its host.
type App struct {
	URI     string   `json:"uri"`
	HTML    string   `json:"html"`
	Domains []Domain `json:"domains"`
	// Permissions are the browser features that it asks for, such as camera. None is granted.
	Permissions []string `json:"permissions"`
	// DisplayModes are those that the resource declares. The running app may declare its own.
	DisplayModes []string `json:"display_modes"`
	// Warnings say why it may not work here as it does in another host.
	Warnings []string `json:"warnings"`
}

// URIOf returns the app that a tool names, under the extension's key or its deprecated one, or "".
func URIOf(tool wire.JSON) string {
	meta := tool.Get("_meta")
	return cmp.Or(meta.Get("ui", "resourceUri").Str(), meta.Get("ui/resourceUri").Str())
}

// MayCall reports whether a tool's visibility lets an app call it.
func MayCall(tool wire.JSON) bool {
	visibility := tool.Get("_meta", "ui", "visibility")
	return visibility == "" || visibility == "null" || slices.Contains(stringsOf(visibility), "app")
}

// Read makes an App of the result of reading uri. listed is the resource's entry in the server's
// list, if it has one. pageHost is the HOST:PORT of the page that will show it.
func Read(uri string, result, listed wire.JSON, pageHost string) (App, error) {
	content := contentOf(uri, result)
	if content == "" {
		return App{}, fmt.Errorf("the server answered for %s with no contents", uri)
	}
	declaredType := content.Get("mimeType").Str()
	if !isAppType(declaredType) {
		return App{}, fmt.Errorf("%s has the mimeType %q, and an app's must be %q", uri, wire.Clip(declaredType, 100), MimeType)
	}
	html, err := htmlOf(content)
	if err != nil {
		return App{}, fmt.Errorf("%s %w", uri, err)
	}
	meta := cmp.Or(content.Get("_meta", "ui"), listed.Get("_meta", "ui"))
	app := App{URI: uri, HTML: html, Permissions: []string{}, Warnings: []string{}}
	app.DisplayModes = stringsOf(meta.Get("availableDisplayModes"))
	for permission := range meta.Get("permissions").Members() {
		app.Permissions = append(app.Permissions, permission)
	}
	app.Domains, err = domainsOf(meta.Get("csp"), pageHost)
	return app, err
}

// contentOf prefers the content with the URI that was asked for to the first.
func contentOf(uri string, result wire.JSON) wire.JSON {
	var first wire.JSON
	for content := range result.Get("contents").Elements() {
		if content.Get("uri").Str() == uri {
			return content
		}
		first = cmp.Or(first, content)
	}
	return first
}

func isAppType(declared string) bool {
	mediaType, parameters, err := mime.ParseMediaType(declared)
	return err == nil && mediaType == "text/html" && parameters["profile"] == "mcp-app"
}

func htmlOf(content wire.JSON) (string, error) {
	html := content.Get("text").Str()
	if html == "" {
		decoded, err := base64.StdEncoding.DecodeString(content.Get("blob").Str())
		if err != nil {
			return "", fmt.Errorf("has a blob that is not base64: %w", err)
		}
		html = string(decoded)
	}
	if html == "" {
		return "", errors.New("has neither text nor a blob")
	}
	return strings.TrimPrefix(html, "\uFEFF"), nil
}

func stringsOf(list wire.JSON) []string {
	values := []string{}
	for value := range list.Elements() {
		values = append(values, value.Text())
	}
	return values
}
