package calls

import (
	"slices"
	"testing"

	"mcpg/target/wire"
)

func onStdio(direction wire.Direction, conn string) *wire.Frame {
	return &wire.Frame{Direction: direction, Channel: wire.Stdio, Conn: conn}
}

func posted(client, conn string, exchange int64) *wire.Frame {
	return &wire.Frame{Direction: wire.Sent, Channel: wire.HTTPRequest, Client: client, Conn: conn, HTTP: &wire.HTTP{Exchange: exchange}}
}

func replied(conn string, exchange int64) *wire.Frame {
	return &wire.Frame{Direction: wire.Received, Channel: wire.HTTPResponse, Conn: conn, HTTP: &wire.HTTP{Exchange: exchange}}
}

var (
	sent     = onStdio(wire.Sent, "")
	received = onStdio(wire.Received, "")
)

func expect(t *testing.T, got *Request[string], want string) {
	t.Helper()
	name := ""
	if got != nil {
		name = got.Value
	}
	if name != want {
		t.Errorf("found the request %q, want %q", name, want)
	}
}

func TestAnIDCountsWithinAConnectionAndADirection(t *testing.T) {
	var p Pending[string]
	p.Add(sent, "ping", "1", "the client's")
	p.Add(received, "ping", "1", "the server's")
	p.Add(onStdio(wire.Sent, "2"), "ping", "1", "reconnected")

	expect(t, p.Answered(received, "1"), "the client's")
	expect(t, p.Answered(sent, "1"), "the server's")
	expect(t, p.Cancelled(sent, "1"), "the client's")
	expect(t, p.Cancelled(received, "1"), "the server's")
	expect(t, p.Answered(onStdio(wire.Received, "2"), "1"), "reconnected")
	expect(t, p.Answered(onStdio(wire.Received, "3"), "1"), "")
	expect(t, p.Answered(received, `"1"`), "")
}

func TestAReusedIDMeansTheNewestRequest(t *testing.T) {
	var p Pending[string]
	first := p.Add(sent, "ping", "1", "first")
	second := p.Add(sent, "ping", "1", "second")
	third := p.Add(sent, "ping", "1", "third")

	p.Remove(second)
	p.Remove(second)
	expect(t, p.Answered(received, "1"), "third")
	p.Remove(third)
	expect(t, p.Answered(received, "1"), "first")
	p.Remove(first)
	expect(t, p.Answered(received, "1"), "")
}

func TestTheOwnExchangeComesBeforeTheNewest(t *testing.T) {
	var p Pending[string]
	p.Add(posted("", "s", 1), "ping", "1", "older")
	p.Add(posted("", "s", 2), "ping", "1", "newer")

	expect(t, p.Answered(replied("s", 1), "1"), "older")
	expect(t, p.Answered(replied("s", 1), "null"), "older")
	expect(t, p.During(replied("s", 1)), "older")
	expect(t, p.Answered(replied("s", 9), "1"), "newer")
	expect(t, p.During(replied("s", 9)), "newer")
}

func TestAClientWithoutASessionCancelsFromAnotherConnection(t *testing.T) {
	var p Pending[string]
	p.Add(posted("ana", "a", 1), "tools/call", "1", "ana's")
	p.Add(posted("bob", "b", 2), "tools/call", "1", "bob's")

	expect(t, p.Cancelled(posted("ana", "c", 3), "1"), "ana's")
	expect(t, p.Cancelled(posted("eve", "d", 4), "1"), "")
	expect(t, p.Answered(replied("c", 3), "1"), "")
}

func TestAnAnswerWithoutAnIDIsForALoneRequest(t *testing.T) {
	var p Pending[string]
	p.Add(sent, "server/discover", "1", "discover")
	expect(t, p.Answered(received, "null"), "discover")

	initialize := p.Add(sent, "initialize", "2", "initialize")
	expect(t, p.Answered(received, "null"), "")
	p.Remove(initialize)

	p.Add(sent, "subscriptions/listen", "3", "listen")
	slow := p.Add(sent, "tools/call", "4", "slow")
	expect(t, p.Answered(received, ""), "slow")

	p.Add(sent, "tools/call", "5", "next")
	expect(t, p.Answered(received, "null"), "")
	p.Interrupt(slow)
	expect(t, p.Answered(received, "null"), "next")
	expect(t, p.Answered(received, "4"), "slow")
}

func TestNothingIsKeptOfRemovedRequests(t *testing.T) {
	var p Pending[string]
	batch := posted("ana", "s", 1)
	for _, id := range []string{"1", "2", "2"} {
		p.Add(batch, "ping", id, id)
	}
	var ids []string
	for r := range p.InExchange(replied("s", 1)) {
		ids = append(ids, r.Value)
		p.Remove(r)
	}
	if !slices.Equal(ids, []string{"1", "2", "2"}) {
		t.Errorf("the exchange has the requests %q", ids)
	}
	if left := len(p.byID) + len(p.byClientID) + len(p.byOwnID) + len(p.byExchange) + len(p.inFlight); left != 0 {
		t.Errorf("%d keys are left", left)
	}
}
