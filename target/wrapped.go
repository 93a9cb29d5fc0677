package target

import (
	"cmp"
	"os"
	"slices"
)

// BehindRecorder returns the HTTP server that a config entry leads to, if its command is
// `mcpg inspector record … -- URL`. Any other spec is returned as it is.
func (s Spec) BehindRecorder() Spec {
	count := len(s.Args)
	if count < 4 || s.Args[0] != "inspector" || s.Args[1] != "record" || slices.Index(s.Args, "--") != count-2 {
		return s
	}
	behind := Spec{Name: s.Name, URL: s.Args[count-1], Headers: map[string]string{}, TimeoutMs: s.TimeoutMs, Entry: s.Entry}
	if behind.Validate() != nil {
		return s
	}
	variable := func(name string) string { return cmp.Or(s.Env[name], os.Getenv(name)) }
	for i := 2; i < count-3; i++ {
		value := s.Args[i+1]
		switch s.Args[i] {
		case "--header-env":
			if variable(value) != "" {
				behind.Headers[value] = variable(value)
			}
		case "--bearer-env":
			behind.Bearer = variable(value)
		case "--ca-cert":
			behind.CACert = value
		case "--tls-client-cert":
			behind.TLSClientCert = value
		case "--tls-client-key":
			behind.TLSClientKey = value
		}
	}
	return behind
}
