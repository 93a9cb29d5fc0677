// Package demo is a small server to try the inspector on: the back office of a
// shop that sells coffee equipment. Its data lives in memory, for one session.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve runs the server on a pair of streams until its input ends.
func Serve(in io.ReadCloser, out io.WriteCloser) {
	// However the session ends, its client sees the streams close.
	_ = NewServer().Run(context.Background(), &mcp.IOTransport{Reader: in, Writer: out, MaxLineLength: -1})
}

const (
	policyURI   = "shop://policies/returns"
	orderPrefix = "shop://orders/"
)

const returnsPolicy = `# Returns

- Unused goods can be returned within 30 days for a full refund.
- Grinders and machines carry a two-year warranty.
- Coffee is perishable, and is refunded only if it arrived damaged.
`

// NewServer returns a server with a shop of its own.
func NewServer() *mcp.Server {
	shop := newShop()
	shop.server = mcp.NewServer(&mcp.Implementation{Name: "demo-shop", Title: "Demo shop", Version: "1.0.0"}, &mcp.ServerOptions{
		Instructions:       "The back office of a coffee equipment shop. Find an order with list_orders before you change it.",
		CompletionHandler:  shop.complete,
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	shop.server.AddReceivingMiddleware(conform)
	shop.addTools()
	shop.server.AddResource(&mcp.Resource{
		URI: policyURI, Name: "returns-policy", Description: "What can be returned, and when", MIMEType: "text/markdown",
	}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return contents(policyURI, "text/markdown", returnsPolicy), nil
	})
	shop.server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: orderPrefix + "{id}", Name: "order", Description: "One order, by its id", MIMEType: "application/json",
	}, shop.readOrder)
	shop.server.AddPrompt(&mcp.Prompt{
		Name: "reply_to_customer", Description: "Draft a reply to a customer about their order",
		Arguments: []*mcp.PromptArgument{
			{Name: "id", Description: "The order's id", Required: true},
			{Name: "tone", Description: "friendly, formal or apologetic"},
		},
	}, shop.replyToCustomer)
	return shop.server
}

func contents(uri, mimeType, text string) *mcp.ReadResourceResult {
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: mimeType, Text: text}}}
}

func (s *shop) readOrder(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	found, err := s.order(strings.TrimPrefix(request.Params.URI, orderPrefix))
	if err != nil {
		return nil, mcp.ResourceNotFoundError(request.Params.URI)
	}
	text, err := json.MarshalIndent(found, "", "  ")
	return contents(request.Params.URI, "application/json", string(text)), err
}

func (s *shop) replyToCustomer(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	found, err := s.order(request.Params.Arguments["id"])
	if err != nil {
		return nil, invalidParams(err.Error())
	}
	tone := request.Params.Arguments["tone"]
	if tone == "" {
		tone = "friendly"
	}
	text := fmt.Sprintf("Write a short reply to %s about order %s (%s), which is %s. Keep the tone %s.",
		found.Customer, found.ID, found.Product, found.Status, tone)
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}

func (s *shop) complete(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	var choices []string
	switch request.Params.Argument.Name {
	case "tone":
		choices = []string{"friendly", "formal", "apologetic"}
	case "id":
		for _, found := range s.ordersWhere(func(order) bool { return true }) {
			choices = append(choices, found.ID)
		}
	}
	values := []string{}
	for _, choice := range choices {
		if strings.HasPrefix(choice, request.Params.Argument.Value) {
			values = append(values, choice)
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values, Total: len(values)}}, nil
}
