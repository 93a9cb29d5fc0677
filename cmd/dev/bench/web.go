package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"

	"mcpg/target/log/recording"
	"mcpg/web"
)

func init() { benchmarks["web"] = benchWeb }

// benchWeb measures the page in Chromium, by way of web/test/bench.ts.
func benchWeb(b *bench) {
	var size int64
	for _, name := range []string{"index.html", "app.js", "style.css", "icon.svg"} {
		size += must(fs.Stat(web.Files, "dist/"+name)).Size()
	}
	b.report("Page: first load, uncompressed", "under 250 kB", "%d kB", size/1000)

	chromium, noChromium := exec.LookPath("chromium")
	_, noNode := exec.LookPath("node")
	if noNode != nil || noChromium != nil {
		b.report("Page in a browser", "", "not measured: Node or Chromium is missing")
		return
	}
	path := b.recording(37, 200) // a little over 100,000 frames
	log := must(recording.Redaction{}.OpenRecording(path))
	check(log.Index(context.Background()))
	frames := log.Len()
	check(log.Close())

	var output bytes.Buffer
	cmd := exec.Command("node", "web/test/run.mjs", "bench.ts", path, strconv.Itoa(frames))
	cmd.Env = append(os.Environ(), "MCPG="+b.mcpg, "CHROMIUM="+chromium)
	cmd.Stdout = &output
	run(cmd)
	var ms struct{ Launch, BusyLaunch, Frames, Text, Rows float64 }
	check(json.Unmarshal(output.Bytes(), &ms))
	b.report("Page: launch to rendered catalog", "400 ms", "%.0f ms in an idle browser; %.0f ms in one still setting up its profile", ms.Launch, ms.BusyLaunch)
	b.report(fmt.Sprintf("Page: longest task, scrolling and filtering %d frames", frames), "under 200 ms", "%s", longestTask(ms.Frames))
	b.report("Page: longest task, a 10 MB text result", "under 200 ms", "%s", longestTask(ms.Text))
	b.report("Page: longest task, a 10 MB structured result", "under 200 ms", "%s", longestTask(ms.Rows))
}

// longestTask words a figure from the browser, which reports no task below 50 ms.
func longestTask(ms float64) string {
	if ms == 0 {
		return "under 50 ms"
	}
	return fmt.Sprintf("%.0f ms", ms)
}
