package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/target/remote"
	"mcpg/target/wire"
)

const postTimeout = 10 * time.Second

// Webhook takes messages as Slack's incoming webhooks do. Its path is a secret, so no error has it.
type Webhook struct{ address *url.URL }

// ParseWebhook checks a webhook's URL.
func ParseWebhook(text string) (Webhook, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return Webhook{}, errors.New("--notify takes the http or https URL of a webhook")
	}
	return Webhook{address}, nil
}

// refusedError is an answer other than success.
type refusedError struct {
	host       string
	status     int
	retryAfter time.Duration
}

func (e refusedError) Error() string {
	return fmt.Sprintf("the webhook at %s answered HTTP %d", e.host, e.status)
}

// refusesThisMessage reports whether the webhook will never take the message, though it may take others.
func refusesThisMessage(err error) bool {
	refused, _ := errors.AsType[refusedError](err)
	return slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, refused.status)
}

// retryAfter returns how long a webhook has asked to be left alone.
func retryAfter(err error) time.Duration {
	refused, _ := errors.AsType[refusedError](err)
	return refused.retryAfter
}

func (w Webhook) post(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body := wire.EmptyObject.With("text", wire.Quote(text)).With("unfurl_links", "false")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.String(), strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the post into a GET, whose success means nothing.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return errors.New(remote.Explain(w.address, err))
	}
	_ = response.Body.Close() // only the status matters
	if response.StatusCode/100 == 2 {
		return nil
	}
	const mostSeconds = 600
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without it, the usual pause holds
	return refusedError{w.address.Host, response.StatusCode, time.Duration(min(seconds, mostSeconds)) * time.Second}
}
