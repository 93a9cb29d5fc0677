package verbs

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"sync"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/library"
	"mcpg/session/review/notify"
	"mcpg/session/review/push"
)

// notifyFlags are the flags with which serve tells a webhook of held and blocked calls.
type notifyFlags struct{ webhook, publicURL string }

func (f *notifyFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.webhook, "notify", "", "post each held and each blocked call to the webhook at `URL`, in Slack's form")
	cmd.Flags().StringVar(&f.publicURL, "public-url", "", "the `URL` at which people reach this library, for links; its host is allowed")
}

// publicHost returns the host of --public-url, or "" without that flag.
func (f *notifyFlags) publicHost() (string, error) {
	if f.publicURL == "" {
		return "", nil
	}
	address, err := url.Parse(f.publicURL)
	if err != nil || !push.IsURL(f.publicURL) || address.Host == "" || address.RawQuery != "" {
		return "", errors.New("--public-url takes an address such as https://mcpg.example.com")
	}
	return address.Host, nil
}

// startNotifying runs until stop. ownURL is for the links, unless there is a public one.
func (a *app) startNotifying(ctx context.Context, f notifyFlags, lib *library.Library, ownURL string) (stop func(), err error) {
	if lib == nil {
		return nil, errors.New("--notify tells of a library's calls; add --library")
	}
	webhook, err := notify.ParseWebhook(f.webhook)
	if err != nil {
		return nil, err
	}
	warn := func(text string) { a.console.warn(display.Line(text)) }
	notifier := &notify.Notifier{Library: lib, Webhook: webhook, Page: cmp.Or(f.publicURL, ownURL), Warn: warn}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { notifier.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}, nil
}
