package otlp

import (
	"fmt"
	"testing"
	"time"

	"mcpg/target/wire"
)

func TestARefusedCallAndItsRetryShareAStep(t *testing.T) {
	var got []string
	stream := Tracer{}.stream(func(span wire.JSON) {
		for attribute := range span.Get("attributes").Elements() {
			if key := attribute.Get("key").Str(); key == "mcpg.step" || key == "mcpg.outcome" {
				for _, value := range attribute.Get("value").Members() {
					got = append(got, value.Text())
				}
			}
		}
	})
	for i, status := range []int{401, 401, 200, 200} {
		exchange, now := int64(i+1), time.Unix(int64(i+1), 0)
		stream.Frame(wire.Frame{
			Time: now, Direction: wire.Sent, Channel: wire.HTTPRequest, HTTP: &wire.HTTP{Exchange: exchange},
			Body: string(wire.NewRequest("1", "tools/call", `{"name":"ship"}`)),
		})
		stream.Frame(wire.Frame{
			Time: now, Direction: wire.Received, Channel: wire.HTTPResponse, HTTP: &wire.HTTP{Exchange: exchange, Status: status},
			Body: string(wire.NewResult("1", "{}")),
		})
	}
	if want := "[1 transport_error 1 transport_error 1 ok 2 ok]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
