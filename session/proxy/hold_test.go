//go:build unix

package proxy

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const shipWithProgress = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ship","_meta":{"progressToken":"p"}}}`

func TestADecisionIsInTheFileBeforeItsCallArrives(t *testing.T) {
	// For each call, the server answers with the file's last line.
	r := newRig(t, target.Spec{}, rules+"  - {name: watch, tool: look, action: flag}\n", nil)
	r.spec = shell(`while read -r call; do tail -n 1 "` + r.path + `"; done`)
	client := r.relay()
	expect(t, "an allowed call", client.ask(toolCall("1", "fine", "{}")).Get("decision"), `"allowed"`)
	expect(t, "a flagged call", client.ask(toolCall("2", "look", "{}")).Get("decision"), `"flagged"`)
	client.send(toolCall("3", "ship", "{}"))
	must(r.decide(r.heldID(), true))
	expect(t, "an approved call", client.next().Get("status"), `"approved"`)
	client.close()
}

func TestACallThatCannotBeRecordedIsNotHeld(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	client := newRig(t, cat, rules, func(o *Options) { o.Output = "/dev/full" }).relay()
	expectIn(t, client.ask(toolCall("1", "ship", "{}")), "the recording cannot be written: no space left")
	client.close()
}

func TestAReasonReachesNoFileUnmasked(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	client.send(toolCall("1", "ship", `{"password":"kitten"}`))
	decided := must(approval.Decide(t.Context(), r.path, approval.Answer{ID: r.heldID(), By: "lead", Reason: "kitten is too weak"}))
	expectIn(t, client.next(), "denied by lead: [redacted:password:1] is too weak")
	client.close()
	expectIn(t, decided.Reason, "] is too weak")
	for _, path := range []string{r.path, r.path + recording.ReviewSuffix} {
		text := string(must(os.ReadFile(path)))
		expect(t, path+" has the password", strings.Contains(text, "kitten"), false)
		expectIn(t, text, "] is too weak")
	}
}

func TestAnAnswerOfTheFirstReleaseIsTaken(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	client.send(toolCall("1", "ship", "{}"))
	entry := `{"note":"approval","version":1,"id":"` + r.heldID() + `","approve":false,"by":"ana","reason":"not today","ts_ms":1}`
	if err := os.WriteFile(r.path+recording.ReviewSuffix, []byte("\n"+entry+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectIn(t, client.next(), "denied by ana: not today")
	client.close()
}

func TestAHeldCallCanBeApprovedAfterItsFileIsMovedAside(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	call := toolCall("1", "ship", "{}")
	client.send(call)
	id := r.heldID()
	second := r.relay()
	second.ask(sentinel)
	must(approval.Decide(t.Context(), r.path, approval.Answer{ID: id, Approve: true, By: "lead"}))
	expect(t, "the released call", client.next(), wire.JSON(call))
	client.close()
	second.close()
}

func TestAHeldCallCanBeApprovedAfterItsFolderIsDeleted(t *testing.T) {
	r := newRig(t, cat, rules, func(o *Options) { o.Output = filepath.Join(filepath.Dir(o.Output), "sub", "s.jsonl") })
	path := r.options.Output
	client := r.relay()
	call := toolCall("1", "ship", "{}")
	client.send(call)
	id := r.heldID()
	_ = os.RemoveAll(filepath.Dir(path)) // it fails if the recorder is quick to start its new file
	expectIn(t, <-r.notices, "was deleted")
	client.ask(toolCall("2", "fine", "{}"))
	must(r.decide(id, true))
	expect(t, "the released call", client.next(), wire.JSON(call))
	client.close()
	expect(t, "steps", story(t, path), "ship flagged unanswered ask unanswered; fine flagged unanswered unanswered")
}

func TestProgressRisesAndStaysBelowAServersZero(t *testing.T) {
	client := newRig(t, cat, rules, nil).relay()
	first := client.ask(shipWithProgress).Get("params", "progress").Float()
	second := client.next().Get("params", "progress").Float()
	if first >= second || second >= 0 {
		t.Errorf("progress went from %v to %v", first, second)
	}
	client.close()
}

func TestASignalEndsAProxyWhoseClientHasStoppedReading(t *testing.T) {
	// The first line shows that the server has written more than the client's pipe holds.
	r := newRig(t, shell(`yes | head -c 1000000 | tr -d '\n' | fold -w 1000; cat`), rules, nil)
	client := r.relay()
	client.next()
	client.send(shipWithProgress)
	r.heldID()
	client.signals <- syscall.SIGTERM
	<-client.code
	log := openLog(t, r.path)
	expect(t, "integrity", must(log.Integrity()), recording.Whole)
	expect(t, "the hold's end", must(approval.Read(log))[0].Reason, "the client or the recorder went away")
}

func TestACallPastTheLimitOfHeldCallsIsBlocked(t *testing.T) {
	client := newRig(t, cat, rules, func(o *Options) { o.OnNotice = func(string) {} }).relay()
	for id := range maxHeldCalls {
		client.send(toolCall(strconv.Itoa(id), "ship", "{}"))
	}
	expectIn(t, client.ask(toolCall(`"over"`, "ship", "{}")), "the limit of 1000 held calls")
	expect(t, "other traffic", client.ask(sentinel), sentinel)
	_ = client.in.Close()
	for range maxHeldCalls {
		expectIn(t, client.next(), "went away")
	}
	<-client.code
}

func TestABatchPastTheLimitIsRefusedOnlyUnderAPolicy(t *testing.T) {
	batch := "[" + strings.Repeat(sentinel+",", wire.MaxBatch) + sentinel + "]"
	for rules, want := range map[string]string{rules: "a batch of more than 10000 messages", "": batch} {
		t.Run("", func(t *testing.T) {
			client := newRig(t, cat, rules, nil).relay()
			go client.send(batch)
			expectIn(t, client.next(), want)
			client.close()
		})
	}
}

func TestACopyMadeDuringAHoldDoesNotSayThatTheCallWasBlocked(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	client.send(toolCall("1", "ship", "{}"))
	r.heldID()
	written := string(must(os.ReadFile(r.path)))
	client.close()
	for ending, want := range map[string]string{
		"": "ship blocked blocked ask", // as a killed recorder leaves it
		`{"note":"end","ts_ms":1,"frames":1,"source":"incomplete"}` + "\n": "ship flagged unanswered ask unanswered",
	} {
		path := filepath.Join(t.TempDir(), "copy.jsonl")
		if err := os.WriteFile(path, []byte(written+ending), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, "steps", story(t, path), want)
	}
}
