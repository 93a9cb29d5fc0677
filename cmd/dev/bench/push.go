package main

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"time"
)

func init() { benchmarks["push"] = (*bench).push }

// push races a recorder that pushes against one that does not. The centre is on this machine, and takes a folder.
func (b *bench) push() {
	const rounds, calls = 100, 500
	dir := must(os.MkdirTemp(b.dir, "centre-"))
	centre := b.serveLibrary(dir)
	defer centre.stop()
	relays := []*relay{b.recorder("unpushed"), b.recorder("pushed", "--push", centre.origin, "--token", "bench")}
	medians := race(relays, 200, rounds, calls)
	for _, r := range relays {
		r.stop()
	}
	copies := must(filepath.Glob(filepath.Join(dir, "pushed", "*.jsonl")))
	if len(copies) != 1 || !bytes.Equal(must(os.ReadFile(copies[0])), must(os.ReadFile(filepath.Join(b.dir, "pushed.jsonl")))) {
		log.Panic("the centre's copy is not the file")
	}
	cpuPerCall := func(r *relay) time.Duration { return cpuTime(r.cmd.ProcessState) / (rounds * calls) }
	b.report("`record --push`, round trip of 200 B", "1.10 ×", "%.2f × `record` (%s against %s); %s of CPU against %s",
		ratio(medians[1], medians[0]), brief(medians[1]), brief(medians[0]), brief(cpuPerCall(relays[1])), brief(cpuPerCall(relays[0])))
}
