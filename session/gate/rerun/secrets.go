package rerun

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpg/redact"
)

// Secrets holds the values behind a recording's markers, by KIND:N.
type Secrets map[string]string

// ParseSecrets reads words of the form KIND:N=VALUE, where VALUE may be ${env:NAME}.
// An error does not quote a word, which may be a credential that lost its name.
func ParseSecrets(words []string) (Secrets, error) {
	secrets := Secrets{}
	for _, word := range words {
		name, value, found := strings.Cut(word, "=")
		markers := markersIn("[redacted:" + name + "]")
		if !found || len(markers) != 1 || markers[0].name != name {
			return nil, errors.New("--secret takes KIND:N=VALUE; for the marker [redacted:password:1], write password:1=VALUE or 'password:1=${env:NAME}'")
		}
		if strings.HasPrefix(value, "${env:") && strings.HasSuffix(value, "}") {
			variable := value[len("${env:") : len(value)-1]
			value = os.Getenv(variable)
			if value == "" {
				return nil, fmt.Errorf("--secret %s: the variable %s is not set, or is empty", name, variable)
			}
		}
		if value == "" {
			return nil, fmt.Errorf("--secret %s has no value", name)
		}
		secrets[name] = value
	}
	return secrets, nil
}

// CheckUsed reports a secret that no request of the scripts has a marker for, which is most likely mistyped.
func (s Secrets) CheckUsed(scripts ...*Script) error {
	known := map[string]bool{}
	for _, script := range scripts {
		maps.Copy(known, script.markers)
	}
	delete(known, "")
	for _, name := range slices.Sorted(maps.Keys(s)) {
		switch {
		case known[name]:
		case len(known) == 0:
			return fmt.Errorf("--secret %s: no recorded request has a marker", name)
		default:
			const mostShown = 10
			names := slices.Sorted(maps.Keys(known))
			return fmt.Errorf("--secret %s: no recorded request has that marker; they have %s", name, strings.Join(names[:min(len(names), mostShown)], ", "))
		}
	}
	return nil
}

// marker stands for a masked value. The bare marker of other tools has no name.
type marker struct{ text, name string }

func markersIn(text string) []marker {
	var markers []marker
	for _, found := range redact.Markers(text) {
		m := marker{text: strings.Clone(text[found.Start:found.End])}
		if found.Kind != "" {
			m.name = fmt.Sprintf("%s:%d", found.Kind, found.N)
		}
		markers = append(markers, m)
	}
	return markers
}

// replaceMarkers puts what replacement gives in the place of each marker.
func replaceMarkers(text string, replacement func(marker) string) string {
	var out strings.Builder
	for _, m := range markersIn(text) {
		before, after, _ := strings.Cut(text, m.text)
		out.WriteString(before + replacement(m))
		text = after
	}
	return out.String() + text
}
