package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

// drive does what a user would in a scenario. All protocol behaviour is the session's.
func drive(scenario, serverURL string) (err error) {
	ctx := context.Background()
	// The suite passes what a user would know, such as a client's id or the calls to make.
	given := wire.JSON(os.Getenv("MCP_CONFORMANCE_CONTEXT"))
	options := session.Options{
		SignIn: browse, Stubs: session.Stubs{Elicitation: wire.EmptyObject},
		OnWarning: func(text string) { fmt.Fprintln(os.Stderr, "warning:", text) },
		OnWire:    func(frame wire.Frame) { fmt.Fprintln(os.Stderr, frame.Direction, frame.Body) },
	}
	if scenario == "sep-2322-client-request-state" {
		options.Stubs.Elicitation = `{"confirmed":true}`
	}
	s, err := session.New(ctx, target.Spec{URL: serverURL}, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	err = tryEverything(ctx, s, scenario, given)
	if !session.NeedsLogin(err) {
		return err
	}
	request := oauth.Request{
		ClientID: given.Get("client_id").Str(), ClientSecret: given.Get("client_secret").Str(), Key: given.Get("private_key_pem").Str(),
		ClientCredentials: strings.HasPrefix(scenario, "auth/client-credentials"), Visit: browse,
	}
	if scenario == "auth/basic-cimd" {
		request.MetadataURL = "https://conformance-test.local/client-metadata.json" // an id that the suite expects; nothing fetches it
	}
	if _, err := s.Login(ctx, request); err != nil {
		return err
	}
	return tryEverything(ctx, s, scenario, given)
}

// browse stands in for a person: the suite's issuers redirect without asking.
func browse(address string) {
	response, err := http.Get(address)
	if err != nil {
		fmt.Fprintln(os.Stderr, "browser:", err)
		return
	}
	_ = response.Body.Close()
}

// tryEverything connects, and calls, reads or gets each thing that the server lists.
func tryEverything(ctx context.Context, s *session.Session, scenario string, given wire.JSON) error {
	if err := s.Connect(ctx); err != nil {
		return err
	}
	var failures []error
	for _, surface := range s.Offered() {
		items, err := s.List(ctx, surface)
		if err != nil && surface.Name == wire.Tools.Name {
			return err
		}
		switch surface.Name {
		case wire.Tools.Name:
			for _, call := range toolCalls(scenario, given, items) {
				_, err := s.CallTool(ctx, call)
				// That scenario lists tools which a client must refuse to call.
				if scenario != "http-invalid-tool-headers" {
					failures = append(failures, err)
				}
			}
		case wire.Resources.Name:
			for _, item := range items {
				_, err := s.Read(ctx, item.Get("uri").Str(), nil)
				failures = append(failures, err)
			}
		case wire.Prompts.Name:
			for _, item := range items {
				_, err := s.GetPrompt(ctx, session.Invocation{Name: item.Get("name").Str()})
				failures = append(failures, err)
			}
		}
	}
	return errors.Join(failures...)
}

// toolCalls are those that the scenario prescribes, or else one of each tool.
func toolCalls(scenario string, given wire.JSON, tools []wire.JSON) (calls []session.Invocation) {
	for call := range given.Get("toolCalls").Elements() {
		calls = append(calls, session.Invocation{Name: call.Get("name").Str(), Arguments: call.Get("arguments")})
	}
	if len(calls) > 0 || scenario == "json-schema-ref-no-deref" {
		return calls
	}
	for _, tool := range tools {
		call := session.Invocation{Name: tool.Get("name").Str()}
		switch {
		case scenario == "tools_call":
			call.Arguments = `{"a":5,"b":3}`
		case scenario == "http-invalid-tool-headers":
			call.Arguments = `{"region":"us-west1"}`
		case call.Name == "json_schema_2020_12_tool":
			// The suite checks that the schema came through whole by having it sent back to another tool.
			call = session.Invocation{Name: "json_schema_echo", Arguments: wire.EmptyObject.With("schema", tool.Get("inputSchema"))}
		case call.Name == "json_schema_echo":
			continue
		}
		calls = append(calls, call)
	}
	return calls
}
