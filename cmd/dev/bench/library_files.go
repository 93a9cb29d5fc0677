package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const librarySessionBytes = 100_000

const depotTools = `{"tools":[{"name":"lookup","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},` +
	`{"name":"discard","inputSchema":{"type":"object"}}]}`

// library fills a folder with sessions of 100 kB, about 45 steps each. Their text is drawn from 50,000
// words at the frequencies of prose, and every record has an id of its own, so the index has real work.
func (b *bench) library() (dir string, sessions int) {
	dir = filepath.Join(b.dir, "library")
	sessions = b.megabytes * 1e6 / librarySessionBytes
	for n := range sessions {
		writeSession(librarySession(dir, n), n)
	}
	return dir, sessions
}

func librarySession(dir string, n int) string {
	return filepath.Join(dir, fmt.Sprintf("team-%d", n%10), fmt.Sprintf("%05d.jsonl", n))
}

// wordAt spells the word of a rank; the commonest are the shortest.
func wordAt(rank uint64) string {
	const consonants, vowels = "bcfhklmnprtv", "aiou"
	var word []byte
	for rank += 48; rank > 0; rank /= 48 {
		word = append(word, consonants[rank%12], vowels[rank%48/12])
	}
	return string(word)
}

func zipfText(ranks *rand.Zipf, words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(wordAt(ranks.Uint64()) + " ")
	}
	return text.String()
}

// writeSession has one session in five make destructive calls, and a policy block some of those.
func writeSession(path string, n int) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	ranks := rand.NewZipf(random, 1.1, 2, 50_000)
	text := func(words int) string { return zipfText(ranks, words) }
	clock := time.Now().Add(-time.Duration(n) * 10 * time.Minute)
	header := target.NewHeader("depot", target.Description{Command: "depot"})
	header.Agent = fmt.Sprint("agent-", n%40)
	header.RecordedAtMs = clock.UnixMilli()
	file := must(recording.Create(path))
	writer := recording.NewWriter(file, header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	id, size := 0, 0
	exchange := func(method, params, result string, decision policy.Decision) {
		const envelope = 120
		id++
		number := wire.JSON(fmt.Sprint(id))
		request := wire.NewRequest(number, method, wire.JSON(params))
		response := wire.NewResult(number, wire.JSON(result))
		clock = clock.Add(time.Second)
		size = size + len(wire.Quote(string(request+response))) + 2*envelope
		seq := writer.Append(wire.Frame{Time: clock, Direction: wire.Sent, Channel: wire.Stdio, Body: string(request)})
		if decision.Rule != "" {
			writer.Note(decision.Note(policy.Place{Frame: seq}, clock.UnixMilli()))
		}
		writer.Append(wire.Frame{Time: clock.Add(40 * time.Millisecond), Direction: wire.Received, Channel: wire.Stdio, Body: string(response)})
	}
	exchange("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`,
		fmt.Sprintf(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"depot-%d","version":"1"}}`, n%7), policy.Decision{})
	exchange("tools/list", "", depotTools, policy.Decision{})
	for item := random.Uint32(); size < librarySessionBytes; {
		tool := "lookup"
		decision := policy.Decision{}
		next := random.Uint32()
		if n%5 == 0 && id%8 == 0 {
			tool = "discard"
			decision = policy.Decision{Action: []policy.Action{policy.Flag, policy.Block}[n%2], Rule: "discards", Reason: "It cannot be undone"}
		}
		exchange("tools/call", fmt.Sprintf(`{"name":%q,"arguments":{"id":"item_%08x","note":%q}}`, tool, item, text(20)),
			fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":{"next":"item_%08x"}}`, text(290), next), decision)
		item = next
	}
	check(writer.Close(nil))
}
