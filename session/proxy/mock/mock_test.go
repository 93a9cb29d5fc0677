package mock

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

func TestBadRequests(t *testing.T) {
	handler := (&Server{Index: &replay.Index{}, MaxFrameBytes: 1000}).Handler()
	for _, tt := range []struct {
		body string
		id   wire.JSON
		code int64
	}{
		{``, `null`, wire.CodeParseError},
		{`junk`, `null`, wire.CodeParseError},
		{`[{"id":1}`, `null`, wire.CodeParseError},
		{`7`, `null`, wire.CodeInvalidRequest},
		{`[ ]`, `null`, wire.CodeInvalidRequest},
		{`{"jsonrpc":"2.0","id":"a","method":5}`, `"a"`, wire.CodeInvalidRequest},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `null`, wire.CodeInvalidRequest},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(tt.body)))
		got := wire.JSON(response.Body.String())
		if response.Code != http.StatusBadRequest || got.Get("id") != tt.id || got.Get("error", "code").Int() != tt.code {
			t.Errorf("%s: got %d %s", tt.body, response.Code, got)
		}
	}
}
