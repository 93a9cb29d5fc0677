package api

import (
	"slices"
	"strings"
	"testing"

	"nhooyr.io/websocket" //nolint:staticcheck // a second implementation, to check the server's against

	"mcpg/target/wire"
)

// listen opens a websocket, and returns a function that reads until a message is wanted.
//
//nolint:staticcheck // as above
func (c client) listen(query string) func(wanted func(wire.JSON) bool) wire.JSON {
	conn, _, err := websocket.Dial(c.Context(), c.origin+"/api/v1/ws?token="+c.token+query, nil)
	if err != nil {
		c.Fatal(err)
	}
	conn.SetReadLimit(-1)
	c.Cleanup(func() { _ = conn.CloseNow() })
	return func(wanted func(wire.JSON) bool) wire.JSON {
		for {
			_, message, err := conn.Read(c.Context())
			if err != nil {
				c.Fatal(err)
			}
			if wanted(wire.JSON(message)) {
				return wire.JSON(message)
			}
		}
	}
}

func first(list wire.JSON) wire.JSON {
	return append(slices.Collect(list.Elements()), "")[0]
}

func TestSocketTellsOfQuestions(t *testing.T) {
	c := start(t)
	await := c.listen("")
	answered := make(chan wire.JSON)
	go func() {
		answered <- c.ok("POST", "/api/v1/targets/demo/ops/tools.call", `{"name":"refund_order","arguments":{"id":"ord_7f3a91c2"}}`)
	}()
	question := func(state wire.JSON) wire.JSON { return first(first(state.Get("targets")).Get("pending")) }
	asked := question(await(func(state wire.JSON) bool { return question(state) != "" }))
	listed := first(c.ok("GET", "/api/v1/targets/demo/pending", "").Get("pending"))
	if listed != asked {
		t.Errorf("the route lists %s, and the socket %s", listed, asked)
	}
	c.ok("POST", "/api/v1/targets/demo/pending/"+asked.Get("id").Text(), `{"result":{"action":"accept","content":{"confirm":true}}}`)
	result := <-answered
	if result.Get("result", "structuredContent", "status").Str() != "refunded" {
		t.Errorf("got %s", result)
	}
}

func TestSocketResumesAndWaitsForASlowReader(t *testing.T) {
	c := start(t)
	await := c.listen("&target=demo&after=2")
	// More than a socket's buffers hold goes by while nothing is read.
	for range 24 {
		c.ok("POST", "/api/v1/targets/demo/ops/tools.call", search(strings.Repeat("a b ", 100_000)))
	}
	last := c.ok("GET", "/api/v1/targets/demo", "").Get("log", "last_seq").Int()
	next := int64(3)
	await(func(message wire.JSON) bool {
		for frame := range message.Get("frames").Elements() {
			if seq := frame.Get("seq").Int(); seq != next {
				t.Fatalf("got frame %d, want %d", seq, next)
			}
			next++
		}
		return next > last
	})
}
