package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"mcpg/target/wire"
)

func init() { benchmarks["carries"] = (*bench).carries }

// carries races a recorder with a carries rule against one with no policy, in a run
// that has made many calls to the rule's source.
func (b *bench) carries() {
	const earlierSteps, rounds, calls = 100_000, 40, 250
	library := filepath.Join(b.dir, "carries")
	policy := filepath.Join(b.dir, "carries.yaml")
	check(os.WriteFile(policy, []byte("rules: [{server: mail, carries: {server: crm}, action: block}]"), 0o600))
	start := func(run, server string, flags ...string) *relay {
		args := append([]string{"record", "--library", library, "--run", run, "--server", server}, flags...)
		return startRelay(b.inspector(append(args, "--", b.build("./testdata/trivial"))...))
	}
	plain := start("unwatched", "mail")
	guarded := start("watched", "mail", "--policy", policy)
	crm := start("watched", "crm")
	invoice := func(n int) wire.JSON {
		return wire.JSON(fmt.Sprintf(`{"name":"echo","arguments":{"id":"inv_%08x","note":"Order %d of customer c%d@example.com is open"}}`, uint32(n)*2654435761, n, n%5000))
	}
	for n := range earlierSteps {
		crm.ask("tools/call", invoice(n))
	}
	guarded.ask("tools/call", echoParams(200)) // it reads the last of those
	idle := race([]*relay{plain, guarded}, 200, rounds, calls)

	// Here each call finds a new result to read.
	var plainTimes, guardedTimes []time.Duration
	for n := range rounds * calls {
		crm.ask("tools/call", invoice(earlierSteps+n))
		guardedTimes = append(guardedTimes, guarded.ask("tools/call", echoParams(200)))
		plainTimes = append(plainTimes, plain.ask("tools/call", echoParams(200)))
	}
	busy := []time.Duration{median(plainTimes), median(guardedTimes)}
	crm.stop()
	plain.stop()
	peak := guarded.stop()
	b.report("A `carries` rule after 100,000 steps, added to a 200 B call", "200 µs", "%s (%s against %s), %.0f MiB",
		brief(idle[1]-idle[0]), brief(idle[1]), brief(idle[0]), peak)
	b.report("The same, with a new result before each call", "200 µs", "%s (%s against %s)", brief(busy[1]-busy[0]), brief(busy[1]), brief(busy[0]))
}
