package guard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyOwnHostsAndOriginsPass(t *testing.T) {
	listener, err := Listen("0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if !IsLoopback(listener) || !strings.HasPrefix(URL(listener), "http://127.0.0.1:") {
		t.Fatalf("a bare port listens on %v", listener.Addr())
	}
	guard := New(listener, []string{"inspector.example:8443"})
	for _, c := range []struct {
		host, origin string
		allowed      bool
	}{
		{"127.0.0.1:7846", "", true},
		{"LOCALHOST:9000", "http://localhost:9000", true},
		{"[::1]:7846", "http://[::1]:7846", true},
		{"inspector.example", "https://inspector.example", true},
		{"rebound.example:7846", "", false},
		{"localhost.rebound.example", "", false},
		{"192.0.2.1:7846", "", false},
		{"127.0.0.1:7846", "http://127.0.0.1:3000", false},
		{"127.0.0.1:7846", "null", false},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		if request.Host = c.host; c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		if err := guard.Check(request); (err == nil) != c.allowed {
			t.Errorf("Host %q, Origin %q: got %v, want allowed = %v", c.host, c.origin, err, c.allowed)
		}
	}
}
