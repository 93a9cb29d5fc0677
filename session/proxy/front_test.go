package proxy

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpg/target"
	"mcpg/target/remote"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func quirkyCommand(t *testing.T, habits ...string) target.Spec {
	return target.Spec{Command: testkit.Quirky(t), Args: habits}
}

// serveCommand serves a rig's stdio server over HTTP, and returns its URL and what finishes its files.
func (r *rig) serveCommand(processes int) (url string, stop func()) {
	front := must(r.NewFront(io.Discard))
	front.maxProcesses = processes
	server := httptest.NewServer(front)
	stop = sync.OnceFunc(func() {
		server.CloseClientConnections()
		server.Close()
		front.Close()
	})
	r.t.Cleanup(stop)
	return server.URL, stop
}

// frontClient is one session with a Front, or with no id a stateless client.
type frontClient struct {
	t       *testing.T
	url, id string
}

func startSession(t *testing.T, url string) frontClient {
	return frontClient{t, url, post(t, url, handshake).Header.Get(remote.SessionHeader)}
}

func (c frontClient) post(body string) *http.Response {
	return post(c.t, c.url, body, remote.SessionHeader, c.id, "Accept", "application/json, text/event-stream")
}

func (c frontClient) ask(body string) wire.JSON {
	return wire.JSON(must(io.ReadAll(c.post(body).Body)))
}

func (c frontClient) end() {
	request := must(http.NewRequestWithContext(c.t.Context(), http.MethodDelete, c.url, http.NoBody))
	request.Header.Set(remote.SessionHeader, c.id)
	_ = must(http.DefaultClient.Do(request)).Body.Close()
}

func nextEvent(stream *bufio.Reader) wire.JSON {
	for {
		data, ok := strings.CutPrefix(must(stream.ReadString('\n')), "data: ")
		if ok {
			return wire.JSON(strings.TrimSpace(data))
		}
	}
}

func TestEachSessionOfAFrontHasAProcessAndAFile(t *testing.T) {
	r := newRig(t, quirkyCommand(t), "rules: [{name: hidden, tool: task, action: hide}]", inLibrary)
	url, stop := r.serveCommand(2)
	first, second := startSession(t, url), startSession(t, url)
	count := toolCall("1", "count", "{}")
	first.ask(count)
	expect(t, "the first's count", textOf(first.ask(count)), "2")
	expect(t, "the second's count", textOf(second.ask(count)), "1")
	expect(t, "a hidden tool is listed", strings.Contains(string(first.ask(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)), `"task"`), false)
	expectIn(t, first.ask(toolCall("3", "task", "{}")), "Blocked")

	expect(t, "over the limit", post(t, url, handshake).StatusCode, http.StatusServiceUnavailable)
	first.end()
	expect(t, "an ended session", first.post(count).StatusCode, http.StatusNotFound)
	expect(t, "the third's count", textOf(startSession(t, url).ask(count)), "1")
	stop()
	expect(t, "files", len(r.files()), 3)
}

func TestAFrontOutlivesAServerThatDies(t *testing.T) {
	url, _ := newRig(t, quirkyCommand(t), "", nil).serveCommand(2)
	dying, other := startSession(t, url), startSession(t, url)
	expectIn(t, dying.ask(toolCall("1", "die", "{}")), "the server ended before it answered")
	expect(t, "its session", dying.post(toolCall("2", "count", "{}")).StatusCode, http.StatusNotFound)
	expect(t, "another session", textOf(other.ask(toolCall("1", "count", "{}"))), "1")
}

func TestAFrontCarriesQuestionsAndTheirAnswers(t *testing.T) {
	url, _ := newRig(t, quirkyCommand(t), "", nil).serveCommand(1)
	client := startSession(t, url)
	stream := bufio.NewReader(client.post(toolCall("1", "roots", "{}")).Body)
	answer := wire.NewResult(nextEvent(stream).Get("id"), `{"roots":[{"uri":"file:///srv"}]}`)
	expect(t, "status", client.post(string(answer)).StatusCode, http.StatusAccepted)
	expectIn(t, nextEvent(stream), "file:///srv")
}

func TestStatelessClientsOfAFrontMayUseTheSameIDs(t *testing.T) {
	url, _ := newRig(t, quirkyCommand(t, "modern"), "", nil).serveCommand(1)
	client := frontClient{t: t, url: url}
	slow := bufio.NewReader(client.post(statelessCall("7", "slow", `{"n":1}`)).Body)
	quick := client.ask(statelessCall("7", "echo", `{"a":1}`))
	expect(t, "the quick answer", string(quick.Get("id"))+textOf(quick), `7{"a":1}`)
	expect(t, "progress", nextEvent(slow).Get("params", "progressToken").Str(), "mine")
	answer := nextEvent(slow)
	expect(t, "the slow answer", string(answer.Get("id"))+textOf(answer), "7finished")
}

func TestAFrontStartsNothingForWhatItCannotRead(t *testing.T) {
	r := newRig(t, quirkyCommand(t), "", inLibrary)
	url, _ := r.serveCommand(1)
	for _, body := range []string{"", "[]", "{}", "not json", handshake + handshake} {
		expect(t, "the status of "+body, post(t, url, body).StatusCode, http.StatusBadRequest)
	}
	expect(t, "a header that differs", post(t, url, handshake, "Mcp-Method", "ping").StatusCode, http.StatusBadRequest)
	expect(t, "files", len(r.files()), 0)
}

func TestARefusedProbeIsInTheFileOfTheSessionThatFollows(t *testing.T) {
	refusing := shell(`while read -r line; do case $line in
		*discover*) echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no such method"}}';;
		*) printf '%s"result":{}}\n' "${line%%\"method\"*}";;
	esac; done`)
	r := newRig(t, refusing, "", inLibrary)
	url, stop := r.serveCommand(2)
	const client = `{"name":"prober","version":"1"}`
	probe := `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/clientInfo":` + client + `}}}`
	expectIn(t, frontClient{t: t, url: url}.ask(probe), "no such method")
	greeted := post(t, url, `{"jsonrpc":"2.0","id":2,"method":"initialize","params":{"clientInfo":`+client+`}}`)
	frontClient{t, url, greeted.Header.Get(remote.SessionHeader)}.ask(toolCall("3", "count", "{}"))
	stop()
	files := must(filepath.Glob(filepath.Join(r.options.Library, "*.jsonl")))
	expect(t, "files", len(files), 1)
	recorded := string(must(os.ReadFile(files[0])))
	expectIn(t, recorded, "no such method")
	expectIn(t, recorded, "tools/call")
}
