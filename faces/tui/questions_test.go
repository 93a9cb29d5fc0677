package tui

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/target/wire"
)

// askingServer has one tool, which asks a question and reports the answer.
func askingServer(t *testing.T, question mcp.InputRequest) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "asker"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		answer, answered := request.Params.InputResponses["q"]
		if !answered {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": question}}, nil, nil
		}
		reply := wire.Marshal(answer)
		text := fmt.Sprintf("heard <%s%s>", reply.Get("action").Str(), reply.Get("content", "text").Str())
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
	listening := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(listening.Close)
	return listening.URL
}

//nolint:staticcheck // sampling is deprecated, and servers still ask for it
func TestSamplingIsAnsweredOrDeclined(t *testing.T) {
	address := askingServer(t, &mcp.CreateMessageParams{
		SystemPrompt: "Be brief.", MaxTokens: 10, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "Name a colour."}}},
	})
	bothWays(t, []string{address}, func(d *driver) {
		d.press("enter enter")
		d.see("system: Be brief.", "user: Name a colour.")
		d.press("teal enter")
		d.see("heard <teal>")
		d.press(".")
		d.see("Name a colour.")
		d.press("esc d")
		d.see("declined")
	})
}

func TestURLElicitationShowsItsLink(t *testing.T) {
	const link = "https://shop.example/connect?id=7"
	address := askingServer(t, &mcp.ElicitParams{Mode: "url", Message: "Connect your account.", URL: link})
	bothWays(t, []string{address}, func(d *driver) {
		d.press("enter enter")
		d.see("Connect your account.", link)
		d.press("esc y")
		d.see(fmt.Sprintf("Copied %d B", len(link)))
		d.press("x")
		d.see("heard <cancel>")
		d.press(".")
		d.see(link)
		d.press("enter")
		d.see("heard <accept>")
	})
}
