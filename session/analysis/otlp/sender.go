package otlp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"mcpg/target/wire"
)

const (
	// Spans gather for gatherDelay. Past mostBatches waiting, new ones are dropped.
	gatherDelay = 200 * time.Millisecond
	mostBatches = 16

	requestTimeout = 10 * time.Second
	longestBackoff = 30 * time.Second
	// closeLimit is how long an ending recorder waits for its collector.
	closeLimit = time.Second
)

// Sender posts spans to a collector over OTLP/HTTP, from a goroutine of its own.
type Sender struct {
	url      string
	header   http.Header
	payloads bool
	notice   func(string)

	mu      sync.Mutex
	waiting []*Batch
	unsent  int // spans that were added and have not been accepted

	wake, closing, done chan struct{}
	abort               context.CancelFunc
}

// NewSender starts sending to the collector at endpoint, with the headers that
// OpenTelemetry's variables name. notice is told when spans cannot be delivered.
func NewSender(endpoint string, payloads bool, notice func(string)) (*Sender, error) {
	address, err := url.Parse(endpoint)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, errors.New("--otlp-endpoint takes the URL of a collector's OTLP/HTTP port, such as http://localhost:4318")
	}
	const tracesPath = "/v1/traces"
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), tracesPath) + tracesPath
	header := http.Header{}
	for _, variable := range []string{"OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"} {
		for name, value := range settings(variable) {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("%s holds a header that is not valid; it takes NAME=VALUE,NAME=VALUE", variable)
			}
			header.Set(name, value)
		}
	}
	header.Set("Content-Type", "application/json")
	ctx, abort := context.WithCancel(context.Background())
	s := &Sender{
		url: address.String(), header: header, payloads: payloads, notice: notice, abort: abort,
		wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go s.run(ctx)
	return s, nil
}

func (s *Sender) add(resource, span wire.JSON) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsent++
	if len(s.waiting) == 0 || s.waiting[len(s.waiting)-1].Bytes >= BatchBytes {
		if len(s.waiting) == mostBatches {
			return
		}
		s.waiting = append(s.waiting, &Batch{})
	}
	s.waiting[len(s.waiting)-1].Add(resource, span)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Sender) take() (batch *Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) > 0 {
		batch = s.waiting[0]
		s.waiting = slices.Delete(s.waiting, 0, 1)
	}
	return batch
}

// pause waits, and reports whether the sender is still open.
func (s *Sender) pause(delay time.Duration) bool {
	select {
	case <-s.closing:
		return false
	case <-time.After(delay):
		return true
	}
}

func (s *Sender) run(ctx context.Context) {
	defer close(s.done)
	failing := false
	for open := true; open; {
		select {
		case <-s.wake:
		case <-s.closing:
		}
		open = s.pause(gatherDelay)
		for batch := s.take(); batch != nil; batch = s.take() {
			for backoff := time.Second; ; backoff = min(2*backoff, longestBackoff) {
				again, err := s.post(ctx, batch)
				if err != nil && !failing && ctx.Err() == nil {
					s.notice(fmt.Sprintf("cannot send spans to the collector: %v; traffic still flows, and is recorded", err))
				}
				if failing = err != nil; !again || !open {
					break
				}
				open = s.pause(backoff)
			}
		}
	}
}

// post sends a batch once. If that fails, it reports whether another try may do better.
func (s *Sender) post(ctx context.Context, batch *Batch) (again bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, strings.NewReader(string(batch.JSON())))
	if err != nil {
		return false, err
	}
	request.Header = s.header.Clone()
	// A redirect would carry the headers, which are often credentials, to another host.
	client := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return true, errors.Unwrap(err) // without the URL, which may hold a key
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status is what counts
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		retryable := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
		return slices.Contains(retryable, response.StatusCode), fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	parsed, _ := wire.ParseJSON(string(answer))
	rejected := wire.JSON(parsed.Get("partialSuccess", "rejectedSpans").Text()).Int()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsent -= batch.Spans - int(rejected)
	return false, nil
}

// Close sends what waits, if that is quick, and tells of the spans that never arrived.
func (s *Sender) Close() {
	close(s.closing)
	limit := time.AfterFunc(closeLimit, s.abort)
	<-s.done
	limit.Stop()
	s.abort()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsent > 0 {
		s.notice(fmt.Sprintf("the collector missed %d of the spans; export --format otlp makes them again from the recording", s.unsent))
	}
}
