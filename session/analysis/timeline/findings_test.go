package timeline

import "testing"

func TestEveryMarkerButASettingsIsACredential(t *testing.T) {
	s := newScript(t)
	s.call("a", `{"n":1}`)(text("see /mcp?team=[redacted:setting:1]"))
	s.call("a", `{"n":2}`)(text("see /mcp?team=[redacted:setting:1] with [redacted:api_key:2]"))
	got, _ := s.walk(Options{}, reasons)
	expect(t, got, "[] [credential]")
}
