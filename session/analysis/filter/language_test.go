package filter

import (
	"strings"
	"testing"
	"time"
)

type slowDelete struct{}

func (slowDelete) Values(field Field) []string {
	return map[Field][]string{Tool: {"Delete_Invoice"}, Server: {"a,b"}, Run: {"shop://x?ids=1"}, Outcome: {"tool_error"}}[field]
}
func (slowDelete) Duration() time.Duration { return time.Second }
func (slowDelete) Time() time.Time         { return time.Date(2020, 3, 1, 12, 0, 0, 0, time.Local) }
func (slowDelete) Text() string            { return "No such invoice at https://example.com" }

func TestQueries(t *testing.T) {
	for query, want := range map[string]bool{
		"": true, "tool:delete_*": true, "tool:delete": false, "-tool:*invoice": false, "outcome:*error slower:200ms": true,
		"slower:1s": false, `"such invoice"`: true, `"invoice such"`: false, "invoice such -found": true, "https://example": true,
		"until:2020-03-01": true, "since:2020-03-02": false, "since:7d": false,
		"tool:get,delete_*": true, "-tool:get,delete_*": false, "tool:get,put": false, "outcome:ok,tool_error": true,
		`"status:blocked"`: false, "mailto:ana": false, "localhost:3000": false, `c:\temp`: false, "12:30": false, "error:": false,
		"user:ana": false, "-repo:shop": true, "read:org": false, "runtime:node": false, "error:timeout": false, "order_id:7": false,
		"server:a,b": true, `tool:"get,delete_*"`: false, `tool:"a b","delete_*"`: true, "run:shop://x?ids=2,3": false, "run:shop://y,shop://x*": true,
	} {
		if f, err := Parse(query, LibraryFields); err != nil || f.Match(slowDelete{}) != want {
			t.Errorf("%s: want %v; error %v", query, want, err)
		}
	}
	for query, want := range map[string]string{
		`"open`: "never closed", "tool:": "must follow", "slower:5": "duration", "outcome:okay": "choose from", "agent:a": "library",
		"outcome:ok,eror": "choose from", "status:blocked": "write outcome:blocked or decision:blocked", "-Tol:x": "no field Tol; choose from tool, method",
	} {
		if _, err := Parse(query, SessionFields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}
