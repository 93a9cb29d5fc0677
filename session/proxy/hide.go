package proxy

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/wire"
)

// hiddenNote tells a reader of the recording, which has the server's own list, what the client was not shown.
type hiddenNote struct {
	Note   string   `json:"note"`
	TimeMs int64    `json:"ts_ms"`
	Tools  []string `json:"tools"`
}

// hidesTools reports whether the server's frames must go through withoutHiddenTools.
func (c *connection) hidesTools() bool { return c != nil && c.enforcer.policy.HidesTools() }

// withoutHiddenTools returns a server's frame as the client is to see it. It goes by
// the shape of a result and not by its id, so that no list gets past it under another.
func (c *connection) withoutHiddenTools(file *recordingFile, body string) string {
	var hidden []string
	var shown []wire.JSON
	promised := false
	for _, m := range wire.Parse(strings.TrimPrefix(body, "\uFEFF")) {
		greeting := c.announcingChanges(m.Result)
		if greeting != m.Result {
			promised = true
			m.Raw = m.Raw.With("result", greeting)
		}
		tools := m.Result.Get("tools")
		if !tools.IsArray() || m.Result.Get("content") != "" {
			shown = append(shown, m.Raw)
			continue
		}
		kept, left := c.sortTools(file, tools)
		hidden = append(hidden, left...)
		shown = append(shown, m.Raw.With("result", m.Result.With("tools", wire.Array(kept))))
	}
	if hidden == nil && !promised {
		return body
	}
	if file != nil && hidden != nil {
		file.Note(wire.Marshal(hiddenNote{"hidden", time.Now().UnixMilli(), hidden}))
	}
	if strings.HasPrefix(strings.TrimSpace(body), "[") {
		return string(wire.Array(slices.DeleteFunc(shown, func(m wire.JSON) bool { return m == "" })))
	}
	return string(shown[0])
}

func (c *connection) sortTools(file *recordingFile, tools wire.JSON) (kept []wire.JSON, hidden []string) {
	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	e.run.judge(file, e.now(), func(now policy.Call) {
		for tool := range tools.Elements() {
			if e.judge.Hides(tool, now) {
				hidden = append(hidden, tool.Get("name").Str())
			} else {
				kept = append(kept, tool)
				c.noteShown(tool)
			}
		}
	})
	return kept, hidden
}

// lineRewriter passes on each line once it is whole and has been rewritten. A line over the limit passes as it comes.
type lineRewriter struct {
	out       io.Writer
	limit     int
	rewrite   func(line string) string
	partial   []byte
	oversized bool
}

func (w *lineRewriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, piece...)
		line, complete := bytes.CutSuffix(w.partial, []byte("\n"))
		w.oversized = w.oversized || len(line) > w.limit
		if complete && !w.oversized {
			w.partial = append([]byte(w.rewrite(string(line))), '\n')
		}
		if complete || w.oversized {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
		w.oversized = w.oversized && !complete
	}
	return len(p), nil
}

func (w *lineRewriter) flush() error {
	partial := w.partial
	w.partial = nil
	if len(partial) == 0 {
		return nil
	}
	_, err := w.out.Write(partial)
	return err
}

// mayListTools reports whether the response to an exchange needs its hidden tools taken out.
func (x *exchange) mayListTools() bool {
	isList := func(m wire.Message) bool { return m.Method == "tools/list" }
	return x.policed.hidesTools() && (x.request.Method == http.MethodGet || slices.ContainsFunc(x.sent.Messages(), isList))
}

// holdBackBody reads a response that is no stream to its end, so that it is recorded before the
// client has any of it, and takes hidden tools out. One over the limit then goes on as it comes.
func (x *exchange) holdBackBody(response *http.Response) {
	limit := int64(x.handler.proxy.options.MaxFrameBytes)
	upstream := response.Body
	body, err := io.ReadAll(io.LimitReader(upstream, limit+1))
	if err != nil {
		response.Body = heldBody{io.MultiReader(bytes.NewReader(body), failingReader{err}), upstream}
		return
	}
	if int64(len(body)) > limit {
		response.Body = heldBody{io.MultiReader(bytes.NewReader(body), upstream), upstream}
		return
	}
	if x.mayListTools() {
		body = x.bodyWithoutHiddenTools(response, body, limit)
	}
	response.Body = heldBody{bytes.NewReader(body), upstream}
}

func (x *exchange) bodyWithoutHiddenTools(response *http.Response, body []byte, limit int64) []byte {
	decoder, err := decoded(encodingOf(response.Header), bytes.NewReader(body))
	if err != nil {
		return body
	}
	plain, err := io.ReadAll(io.LimitReader(decoder, limit))
	if err != nil {
		return body
	}
	shown := x.policed.withoutHiddenTools(x.file, string(plain))
	if shown == string(plain) {
		return body
	}
	response.ContentLength = int64(len(shown))
	response.Header.Set("Content-Length", strconv.Itoa(len(shown)))
	response.Header.Del("Content-Encoding")
	return []byte(shown)
}

type heldBody struct {
	io.Reader
	io.Closer
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }
