package otlp

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func oneSpan() *Batch {
	var batch Batch
	batch.Add("{}", `{"name":"ship"}`)
	return &batch
}

func TestTheEndpointIsReadAsOpenTelemetryReadsIt(t *testing.T) {
	for _, c := range []struct{ flag, general, traces, want string }{
		{"", "", "", "http://localhost:4318/v1/traces"},
		{"http://a:1", "http://b", "http://c", "http://a:1/v1/traces"},
		{"http://a/v1/traces/", "", "", "http://a/v1/traces"},
		{"http://a/ingest?k=1", "", "", "http://a/ingest?k=1"},
		{"", "http://b/otlp/", "", "http://b/otlp/v1/traces"},
		{"", "http://b", "http://c/spans", "http://c/spans"},
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", c.general)
		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", c.traces)
		got, err := newCollector(c.flag, func(string) {})
		if err != nil || got.url != c.want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestSettingsThatCannotBeFollowedAreNamed(t *testing.T) {
	for setting, value := range map[string]string{
		"PROTOCOL": "grpc", "TIMEOUT": "5s", "COMPRESSION": "zstd", "CERTIFICATE": "absent.pem", "CLIENT_KEY": "absent.pem", "ENDPOINT": "host:4317",
	} {
		t.Run(setting, func(t *testing.T) {
			name := "OTEL_EXPORTER_OTLP_TRACES_" + setting
			t.Setenv(name, value)
			var told string
			_, err := newCollector("", func(text string) { told = text })
			if !strings.Contains(fmt.Sprint(told, err), name) {
				t.Errorf("told %q, and failed with %v", told, err)
			}
		})
	}
}

func TestACollectorsReasonIsShown(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=hunter2hunter2")
	for _, c := range []struct {
		status            int
		contentType, body string
		accepted          int
		want              string
	}{
		{400, "application/json", `{"code":3,"message":"span too old"}`, 0, "HTTP 400: span too old"},
		{401, "text/plain", "no such\nteam hunter2hunter2", 0, "HTTP 401: no such team [redacted:header:1]"},
		{400, protobufType, "\x08\x03\x12\x03bad", 0, "HTTP 400: bad"},
		{400, protobufType, "\x12\xff", 0, "HTTP 400"},
		{200, "application/json", `{"partialSuccess":{"rejectedSpans":"9","errorMessage":"quota"}}`, 0, "rejected some spans: quota"},
		{200, "application/json", `{"partialSuccess":{"errorMessage":"old schema"}}`, 1, "a warning: old schema"},
		{200, protobufType, "\x0a\x09\x08\x01\x12\x05quota", 0, "rejected some spans: quota"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		collector, err := newCollector(server.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := collector.post(t.Context(), oneSpan())
		server.Close()
		if got.retry || got.accepted != c.accepted || !strings.HasSuffix(got.problem, c.want) {
			t.Errorf("%q: got %+v, want %s", c.body, got, c.want)
		}
	}
}

func TestABaseURLAndAPrivateCertificateAreFollowed(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /otlp/v1/traces", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewTLSServer(routes)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", path)
	collector, err := newCollector(server.URL+"/otlp", nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := collector.post(t.Context(), oneSpan()); got != (delivery{accepted: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestRetryAfterHoldsEvenWhileClosing(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		posts.Add(1)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	notices := make(chan string, 2)
	sender, err := NewSender(server.URL, false, func(text string) { notices <- text })
	if err != nil {
		t.Fatal(err)
	}
	sender.add("{}", `{"name":"ship"}`)
	<-notices
	sender.Close()
	if last := <-notices; posts.Load() != 1 || !strings.Contains(last, "missed 1 ") {
		t.Errorf("%d posts, and then %q", posts.Load(), last)
	}
	now := time.Unix(1e9, 0)
	if got := parseRetryAfter(now.Add(time.Minute).UTC().Format(http.TimeFormat), now); got != time.Minute {
		t.Errorf("a date a minute ahead reads as %s", got)
	}
}
