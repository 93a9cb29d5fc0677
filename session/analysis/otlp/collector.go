package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

const (
	protobufType = "application/x-protobuf"

	longestAnswer     = 64 << 10
	longestReason     = 500
	longestRetryAfter = time.Hour
)

// collector is the far end of OTLP/HTTP. One goroutine uses it.
type collector struct {
	url string
	// urlIfNotFound is tried once after a 404, as a custom path may be meant as a base for /v1/traces.
	urlIfNotFound string
	header        http.Header
	protobuf      bool
	gzip          bool
	client        *http.Client
}

// delivery is what came of posting a batch once.
type delivery struct {
	accepted   int    // spans
	problem    string // for people; empty if all went well
	retry      bool   // another try may do better
	retryAfter time.Duration
}

func (c *collector) post(ctx context.Context, batch *Batch) delivery {
	request, err := c.newRequest(ctx, batch)
	if err != nil {
		return delivery{problem: "cannot send spans to the collector: " + err.Error()}
	}
	response, err := c.client.Do(request)
	if err != nil {
		// Unwrapping leaves out the URL, which may hold a key.
		return delivery{problem: fmt.Sprintf("cannot send spans to the collector: %v", errors.Unwrap(err)), retry: true}
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestAnswer)) // the status is what counts
	_ = response.Body.Close()

	if response.StatusCode/100 == 2 {
		return c.acceptance(response, body, batch.Spans)
	}
	if response.StatusCode == http.StatusNotFound && c.urlIfNotFound != "" {
		c.url = c.urlIfNotFound
		c.urlIfNotFound = ""
		return c.post(ctx, batch)
	}
	return c.refusal(response, body)
}

func (c *collector) newRequest(ctx context.Context, batch *Batch) (*http.Request, error) {
	header := c.header.Clone()
	header.Set("Content-Type", "application/json")
	spans := batch.JSON()
	body := []byte(spans)
	if c.protobuf {
		header.Set("Content-Type", protobufType)
		body = encodeMessage(spans, exportRequestFields())
	}
	if c.gzip {
		header.Set("Content-Encoding", "gzip")
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(body) // writing to memory cannot fail
		_ = writer.Close()
		body = packed.Bytes()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header = header
	return request, nil
}

// acceptance reads an ExportTraceServiceResponse, which may tell of a partial success.
func (c *collector) acceptance(response *http.Response, body []byte, spans int) delivery {
	var rejected uint64
	var reason string
	if isProtobuf(response) {
		partial := readField(body, 1).bytes
		rejected = readField(partial, 1).number
		reason = string(readField(partial, 2).bytes)
	} else {
		answer, _ := wire.ParseJSON(string(body)) // an empty body is a whole success
		partial := cmp.Or(answer.Get("partialSuccess"), answer.Get("partial_success"))
		count := cmp.Or(partial.Get("rejectedSpans"), partial.Get("rejected_spans"))
		rejected, _ = strconv.ParseUint(count.Text(), 10, 64)
		reason = cmp.Or(partial.Get("errorMessage"), partial.Get("error_message")).Str()
	}
	result := delivery{accepted: spans - int(min(rejected, uint64(spans)))}
	if rejected > 0 {
		result.problem = "the collector rejected some spans" + c.quote(reason)
	} else if reason != "" {
		result.problem = "the collector took the spans with a warning" + c.quote(reason)
	}
	return result
}

// refusal reads an error status. Its body is a google.rpc.Status, or a gateway's own text.
func (c *collector) refusal(response *http.Response, body []byte) delivery {
	reason := string(body)
	if isProtobuf(response) {
		reason = string(readField(body, 2).bytes)
	} else if strings.Contains(response.Header.Get("Content-Type"), "html") {
		reason = ""
	} else {
		answer, err := wire.ParseJSON(reason)
		if err == nil {
			reason = cmp.Or(answer.Get("message").Str(), reason)
		}
	}
	result := delivery{problem: fmt.Sprintf("cannot send spans to the collector: it answered HTTP %d%s", response.StatusCode, c.quote(reason))}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		result.retry = true
		result.retryAfter = parseRetryAfter(response.Header.Get("Retry-After"), time.Now())
	}
	return result
}

func isProtobuf(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), protobufType)
}

// quote words a collector's reason, if it gave one. A reason may repeat the key that was refused.
func (c *collector) quote(reason string) string {
	redactor, _ := redact.New(nil, nil) // only a pattern can be wrong
	for name := range c.header {
		words := strings.Fields(c.header.Get(name))
		if len(words) > 0 {
			redactor.Learn("header", words[len(words)-1]) // without a scheme such as Bearer
		}
	}
	reason = strings.Join(strings.Fields(redactor.Text(reason)), " ")
	if reason == "" {
		return ""
	}
	return ": " + wire.Clip(reason, longestReason)
}

// parseRetryAfter reads a number of seconds or a date. Anything else is no delay.
func parseRetryAfter(value string, now time.Time) time.Duration {
	var delay time.Duration
	seconds, secondsErr := strconv.ParseUint(value, 10, 31)
	date, dateErr := http.ParseTime(value)
	if secondsErr == nil {
		delay = time.Duration(seconds) * time.Second
	} else if dateErr == nil {
		delay = date.Sub(now)
	}
	return min(max(delay, 0), longestRetryAfter)
}
