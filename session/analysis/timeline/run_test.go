package timeline

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func twoServers(t *testing.T) (crm, mail *script) {
	now := new(time.UnixMilli(1_790_000_000_000))
	return newScriptOn(t, "crm", now), newScriptOn(t, "mail", now)
}

func walkTogether(t *testing.T, scripts ...*script) (steps []string, summary Summary) {
	var run Run
	for _, s := range scripts {
		run = append(run, Alone(s.log())...)
	}
	summary = must(WalkRun(t.Context(), run, Options{}, func(step *Step) error {
		steps = append(steps, fmt.Sprint(step.Step, step.Server, uses(step)))
		return nil
	}))
	return steps, summary
}

func TestARunIsMergedByTimeAndLinkedAcrossServers(t *testing.T) {
	crm, mail := twoServers(t)
	crm.call("find", "{}")(text("Invoice inv_8f3a91c2 for bo@x.io"))
	mail.call("send", `{"to":"bo@x.io","body":"Please pay inv_8f3a91c2 today"}`)(text("sent"))
	slow := crm.call("find", `{"id":"inv_8f3a91c2"}`)
	mail.call("send", `{"body":"Guessing inv_00c0ffee"}`)(text("sent"))
	slow(text("inv_00c0ffee"))

	steps, summary := walkTogether(t, mail, crm)
	expect(t, steps, "[1crm[] 2mail[{1 content.0.text to bo@x.io} {1 content.0.text body inv_8f3a91c2}] 3crm[{1 content.0.text id inv_8f3a91c2}] 4mail[]]")
	expect(t, summary.Scope.Flows, "[{crm find mail send false 1 2 [bo@x.io inv_8f3a91c2]}]")
	expect(t, []any{summary.Server, summary.Integrity, len(summary.Sessions), summary.Tools[0].Server}, "[mail, crm whole 2 crm]")
}

func TestWhatLinksFromInsideAnArgument(t *testing.T) {
	for name, c := range map[string]struct {
		result   wire.JSON
		argument string
		want     string
	}{
		"an id in a URL":         {text("inv_8f3a91c2"), "https://x.io/?q=inv_8f3a91c2", "inv_8f3a91c2"},
		"JSON in a string":       {text("Harbour Café"), `{"to":"Harbour Caf\u00e9"}`, "Harbour Café"},
		"a very long text":       {text("inv_8f3a91c2"), strings.Repeat("so on ", 9000) + "inv_8f3a91c2", "inv_8f3a91c2"},
		"a name that was whole":  {`{"slug":"acme-corp"}`, "Ask acme-corp first", "acme-corp"},
		"prose on both sides":    {text("A follow-up is due"), "Send the follow-up now", ""},
		"part of a longer id":    {text("inv_8f3a91c2"), "Pay inv_8f3a91c25 now", ""},
		"another file's marker":  {text("[redacted:token:1]"), "key [redacted:token:1] here", ""},
		"only the whole, if any": {text("/srv/a/inv_81.pdf"), "/srv/a/inv_81.pdf", "/srv/a/inv_81.pdf"},
	} {
		t.Run(name, func(t *testing.T) {
			crm, mail := twoServers(t)
			crm.call("find", "{}")(c.result)
			mail.call("send", wire.EmptyObject.With("body", wire.Quote(c.argument)))(text("sent"))
			_, summary := walkTogether(t, crm, mail)
			var values []string
			for _, flow := range summary.Scope.Flows {
				values = append(values, flow.Values...)
			}
			expect(t, strings.Join(values, "|"), c.want)
		})
	}
}

func TestALiveRunEqualsOneReadWholeHoweverLateItsFilesAreRead(t *testing.T) {
	restarts := 0
	for seed := range uint64(2) {
		crm, mail := twoServers(t)
		run := slices.Concat(Alone(openLog(t, crm.path)), Alone(openLog(t, mail.path)))
		pieces := NewOutline(run)
		advance := func() {
			err := pieces.Advance(t.Context())
			if errors.Is(err, ErrStartAgain) {
				restarts++
				pieces = NewOutline(run)
				err = pieces.Advance(t.Context())
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		random := rand.New(rand.NewPCG(seed, 2))
		value := func() string { return fmt.Sprintf("inv_%06d", random.IntN(12)) }
		finish := func() {}
		busySession(crm, random, func() {
			switch random.IntN(8) {
			case 0:
				finish()
				answer := mail.call("send", wire.EmptyObject.With("body", wire.Quote("Pay "+value())))
				finish = func() { answer(text(value())) }
			case 1:
				crm.catchUp(run[0].Log)
				advance()
			case 2:
				mail.catchUp(run[1].Log)
				advance()
			case 3:
				crm.catchUp(run[0].Log)
				mail.catchUp(run[1].Log)
				advance()
				whole := NewOutline(run)
				crm.advance(whole)
				if got, want := describeOutline(pieces), describeOutline(whole); !slices.Equal(got, want) {
					t.Fatalf("seed %d\n got %s\nwant %s", seed, got, want)
				}
			}
		})
	}
	if restarts == 0 {
		t.Error("no file was read late, so this tests little")
	}
}

func TestATailShowsEachStepOnceWhenItEnds(t *testing.T) {
	crm, mail := twoServers(t)
	tail := NewTail(recording.Redaction{}.OpenMasked, Options{})
	defer tail.Close()
	shown := func(scripts ...*script) (steps []string) {
		var files []File
		for _, s := range scripts {
			s.writer.Flush()
			files = append(files, File{Path: s.path})
		}
		must(tail.Advance(t.Context(), files, func(step *Step) error {
			steps = append(steps, fmt.Sprint(step.Step, step.Server, len(step.Uses)))
			return nil
		}))
		return steps
	}
	crm.call("find", "{}")(text("inv_8f3a91c2"))
	slow := crm.call("slow", "{}")
	expect(t, shown(crm), "[1crm0]")
	mail.call("send", `{"body":"Pay inv_8f3a91c2"}`)(text("sent"))
	expect(t, shown(crm, mail), "[3mail1]")
	slow(text("ok"))
	expect(t, shown(crm, mail), "[2crm0]")
	expect(t, shown(crm, mail), "[]")
}

func TestASessionIsNotMergedWithItself(t *testing.T) {
	file := File{Path: newScript(t).path}
	_, err := Open(t.Context(), []File{file, file}, recording.Redaction{}.OpenMasked)
	if err == nil || !strings.Contains(err.Error(), "count twice") {
		t.Errorf("got %v", err)
	}
}

func TestRulesAcrossServersCanBeTriedOnARun(t *testing.T) {
	crm, mail := twoServers(t)
	mail.call("send", `{"body":"Guessing inv_8f3a91c2"}`)(text("sent"))
	crm.call("find", "{}")(text("Invoice inv_8f3a91c2"))
	mail.call("send", `{"body":"Please pay inv_8f3a91c2 today"}`)(text("sent"))
	mail.call("send", `{"body":"Good morning"}`)(text("sent"))
	mail.call("purge", "{}")(text("done"))
	rules := must(policy.Parse(`rules:
  - {server: mail, tool: purge, action: hide}
  - {server: mail, carries: {server: crm}, action: block}
  - {server: mail, after: {server: crm}, action: flag}`))
	var decisions []string
	must(WalkRun(t.Context(), append(Alone(crm.log()), Alone(mail.log())...), Options{Policy: rules}, func(step *Step) error {
		decisions = append(decisions, step.Decision)
		return nil
	}))
	want := []string{"allowed", "allowed", "blocked", "flagged", "blocked"}
	if !slices.Equal(decisions, want) {
		t.Errorf("got %v, want %v", decisions, want)
	}
}
