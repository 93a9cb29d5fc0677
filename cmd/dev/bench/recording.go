package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const prose = `The carrier collected "parcel 12" from the north depot, and expects to deliver it before noon. `

// recording returns a file of about the given size, written by the product's
// own writer: a handshake, a list with the tool "lookup", and then calls whose
// request and response each have about frameBytes. Call n has the arguments
// {"id":"item_%08d","note":…}, and its result names the next call's id.
func (b *bench) recording(megabytes, frameBytes int) string {
	path := filepath.Join(b.dir, fmt.Sprintf("%d-mb-%d.jsonl", megabytes, frameBytes))
	_, err := os.Stat(path)
	if err == nil {
		return path
	}
	file := must(recording.Create(path))
	writer := recording.NewWriter(file, target.NewHeader("depot", target.Description{Command: "depot"}), must(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	clock := time.Now().Add(-24 * time.Hour)
	exchange := func(id int, method, params, result string) {
		number := wire.JSON(fmt.Sprint(id))
		for i, body := range []wire.JSON{wire.NewRequest(number, method, wire.JSON(params)), wire.NewResult(number, wire.JSON(result))} {
			clock = clock.Add(40 * time.Millisecond)
			writer.Append(wire.Frame{Time: clock, Direction: []wire.Direction{wire.Sent, wire.Received}[i], Channel: wire.Stdio, Body: string(body)})
		}
	}
	exchange(-2, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`,
		`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"depot","version":"1"}}`)
	exchange(-1, "tools/list", "", `{"tools":[{"name":"lookup","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`)
	note := noteOf(frameBytes)
	for n := 0; n%100 != 0 || must(file.Stat()).Size() < int64(megabytes)*1e6; n++ {
		exchange(n, "tools/call", fmt.Sprintf(`{"name":"lookup","arguments":{"id":"item_%08d","note":%s}}`, n, note),
			fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"structuredContent":{"next":"item_%08d"}}`, note, n+1))
		if n%100 == 99 {
			writer.Flush()
		}
	}
	check(writer.Close(nil))
	return path
}

// noteOf returns the JSON string that fills out a frame.
func noteOf(frameBytes int) wire.JSON {
	const envelope = 130
	return wire.Quote(strings.Repeat(prose, frameBytes/len(prose)+1)[:max(frameBytes-envelope, 0)])
}
