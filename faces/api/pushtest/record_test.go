package pushtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/library"
	"mcpg/testdata/testkit"
)

func localFile(t *testing.T) string { return filepath.Join(t.TempDir(), "s.jsonl") }

func TestALiveSessionArrivesRedactedAndAsTheTokensUsers(t *testing.T) {
	c := startCentre(t)
	a := c.startAgent(localFile(t), "")
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	a.echo(1, secret)
	a.echo(1, strings.Repeat("longer than a piece ", 1<<16))
	c.awaitCopyOf(a.path)
	expectIn(t, c.sessions(), `"live":true`)
	a.end()
	c.expectCopyOf(a.path)
	testkit.Eventually(t, "the session is whole", func() bool { return strings.Contains(string(c.sessions()), `"live":false,"integrity":"whole"`) })
	expectIn(t, c.sessions(), `"owner":"bot"`)
	if strings.Contains(read(c.copyPath(a.path)), secret) {
		t.Error("a credential has reached the centre")
	}
	if left := must(os.ReadDir(filepath.Dir(a.path))); len(left) != 1 {
		t.Errorf("beside the recording there is %v", left)
	}
}

func TestNoFaultOfTheNetworkLosesOrDoublesALine(t *testing.T) {
	for name, fault := range map[string]network{
		"the request is lost": down,
		"the reply is lost": func(_ http.ResponseWriter, r *http.Request, centre http.Handler) {
			centre.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		},
		"the body is cut": func(w http.ResponseWriter, r *http.Request, centre http.Handler) {
			r.Body = io.NopCloser(io.LimitReader(r.Body, r.ContentLength/2))
			centre.ServeHTTP(w, r)
		},
		"a gateway has no replica":   func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) },
		"something else answers 200": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { must(io.WriteString(w, "{}")) },
	} {
		t.Run(name, func(t *testing.T) {
			c := startCentre(t)
			a := c.startAgent(localFile(t), "")
			c.awaitCopyOf(a.path)
			c.use(fault)
			a.echo(20, "during")
			a.awaitNotice("cannot push")
			a.echo(20, "still")
			c.use(sound)
			a.awaitNotice("again")
			a.end()
			c.expectCopyOf(a.path)
		})
	}
}

func TestACentreThatHangsDoesNotHoldTrafficUp(t *testing.T) {
	c := startCentre(t)
	var hanging atomic.Bool
	release := make(chan struct{})
	c.use(func(w http.ResponseWriter, r *http.Request, centre http.Handler) {
		hanging.Store(true)
		<-release
		centre.ServeHTTP(w, r)
	})
	a := c.startAgent(localFile(t), "")
	testkit.Eventually(t, "a request hangs", hanging.Load)
	a.echo(200, strings.Repeat("x", 10_000))
	close(release)
	c.awaitCopyOf(a.path)
}

func TestACentreThatRestartsOrIsRestoredCatchesUp(t *testing.T) {
	c := startCentre(t)
	a := c.startAgent(localFile(t), "")
	c.awaitCopyOf(a.path)
	backup := read(c.copyPath(a.path))
	c.restart(func() { a.echo(5, "while it restarts") })
	c.awaitCopyOf(a.path)
	c.restart(func() { write(c.copyPath(a.path), backup) })
	a.echo(5, "after the restore")
	a.end()
	c.expectCopyOf(a.path)
}

func TestTheNextRecorderSendsOnlyWhatWasLeftOver(t *testing.T) {
	c := startCentre(t)
	dir := t.TempDir()
	private := finished(t, filepath.Join(dir, "private.jsonl"), "private", "never meant for the team")
	first := c.startAgent(filepath.Join(dir, "first.jsonl"), "")
	c.awaitCopyOf(first.path)
	c.use(down)
	first.echo(3, "left over")
	first.end()
	first.awaitNotice("some lines have not reached")

	c.use(sound)
	c.startAgent(filepath.Join(dir, "second.jsonl"), "")
	c.awaitCopyOf(first.path)
	if c.hasCopyOf(private) {
		t.Error("a file that was recorded without --push was sent")
	}
}

const holdCount = "rules: [{name: confirm, tool: count, action: approve}]\n"

func (c *centre) awaitHeld() library.Approval {
	var open []library.Approval
	testkit.Eventually(c, "a call is on the board", func() bool {
		open = must(c.admin().OpenApprovals(c.Context()))
		return len(open) == 1
	})
	return open[0]
}

func TestOnlyTheCentreAnswersAHeldCall(t *testing.T) {
	c := startCentre(t)
	a := c.startAgent(localFile(t), holdCount)
	a.send("tools/call", `{"name":"count","arguments":{"order":9007199254740993}}`)
	held := c.awaitHeld()
	expectIn(t, held.Arguments, `{"order":9007199254740993}`)
	_, err := approval.Decide(t.Context(), a.path, approval.Answer{ID: held.ID, Approve: true, By: "the agent"})
	expectIn(t, err, "is answered only at "+c.url)
	// The agent can write the file in which a local answer would stand.
	write(a.path+".review", `{"approval":{"id":"`+held.ID+`","approve":true,"by":"the agent"}}`+"\n")

	must(c.admin().Decide(t.Context(), held.ID, false, "Wrong order"))
	expectIn(t, a.answer(), "Wrong order")

	a.send("tools/call", `{"name":"count"}`)
	decided := must(c.admin().Decide(t.Context(), c.awaitHeld().ID, true, ""))
	expectIn(t, decided.DecidedBy, "root")
	expectIn(t, a.answer(), `"text":"1"`)
}

func TestAHeldCallIsDeniedAtItsTimeoutIfTheCentreIsDown(t *testing.T) {
	c := startCentre(t)
	c.use(down)
	a := c.startAgent(localFile(t), "approval_timeout: 1s\n"+holdCount)
	a.send("tools/call", `{"name":"count"}`)
	expectIn(t, a.answer(), "nobody approved it within 1s")
}

func TestAnApprovalOfOtherArgumentsIsADenial(t *testing.T) {
	c := startCentre(t)
	c.use(down)
	a := c.startAgent(localFile(t), holdCount)
	a.send("tools/call", `{"name":"count","arguments":{"table":"orders"}}`)
	a.awaitNotice("holding count")
	file := must(os.OpenFile(a.path, os.O_WRONLY, 0))
	must(file.WriteAt([]byte("drafts"), int64(strings.Index(read(a.path), "orders"))))
	check(file.Close())
	c.use(sound)

	held := c.awaitHeld()
	expectIn(t, held.Arguments, "drafts")
	decided, err := c.admin().Decide(t.Context(), held.ID, true, "")
	if err == nil && decided.Status == approval.Approved {
		t.Error("the approver is told that the call was approved")
	}
	expectIn(t, a.answer(), "is not the one that was held")
}
