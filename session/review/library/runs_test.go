package library

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"mcpg/session/analysis/timeline"
	"mcpg/session/review/access"
	"mcpg/session/review/reviewtest"
	"mcpg/session/review/store/folder"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// on starts a session of a run.
func (f *fixture) on(run, server, owner string) *reviewtest.Script {
	f.run = run
	f.server = server
	return f.record(run+"-"+server+".jsonl", owner, target.Description{Command: server})
}

// leak writes a run that reads an id in ana's session, and sends it in bo's, which is left open.
func (f *fixture) leak() *reviewtest.Script {
	f.on("leak", "crm", "ana").Call("look", `{}`).Say("inv_8f3a91c2").End()
	return f.on("leak", "mail", "bo").Call("add", `{"body":"Pay inv_8f3a91c2 today"}`).Say("sent")
}

func (f *fixture) runs(r Reader, filter string) string {
	check(r.library.Refresh(f.Context()))
	return each(must(r.Runs(f.Context(), Query{Filter: filter})).Runs, func(run *Run) any {
		return fmt.Sprint(run.RunID, run.Servers, run.Steps, " risk ", run.RiskScore)
	})
}

func (f *fixture) runSteps(r Reader, id string) (steps []string) {
	check(r.RunSteps(f.Context(), id, "", func(step *timeline.Step) error {
		steps = append(steps, fmt.Sprint(step.Step, step.Server, len(step.Uses)))
		return nil
	}))
	return steps
}

func TestARunHasOnlyTheSessionsAndLinksThatTheUserSees(t *testing.T) {
	f := newFixture(t)
	mail := f.leak().End()
	l := f.library()
	expect(t, f.runs(l.As(admin), ""), "leak[crm mail] 2 risk 0")
	expect(t, f.runSteps(l.As(admin), "leak"), "[1crm0 2mail1]")
	expect(t, *must(l.As(admin).Session(t.Context(), mail)).CitationCoverage, "1")

	bo := l.As(access.User{Name: "bo", Role: access.Investigator})
	expect(t, f.runs(bo, ""), "leak[mail] 1 risk 2")
	expect(t, f.runs(bo, "server:crm"), "")
	expect(t, f.runSteps(bo, "leak"), "[1mail0]")
	expect(t, *must(bo.Session(t.Context(), mail)).CitationCoverage, "0")

	_, err := l.As(access.User{Name: "cy", Role: access.Approver}).Run(t.Context(), "leak")
	expect(t, err, `there is no run "leak"`)
}

func TestLinksAreCountedAsARunGrowsAndAfterARestart(t *testing.T) {
	f := newFixture(t)
	mail := f.leak()
	r := f.library().As(admin)
	expect(t, f.runs(r, ""), "leak[crm mail] 2 risk 0")
	mail.Call("add", `{"body":"From nowhere"}`).Say("sent")
	expect(t, f.runs(r, ""), "leak[crm mail] 3 risk 2")
	mail.Call("add", `{"id":"inv_8f3a91c2"}`).Say("sent").End()
	expect(t, f.runs(r, ""), "leak[crm mail] 4 risk 2")
	expect(t, f.runs(f.library().As(admin), ""), "leak[crm mail] 4 risk 2")
}

func TestRunsAreFilteredAndACopyIsARunOfItsOwn(t *testing.T) {
	f := newFixture(t)
	f.leak().End()
	f.on("other", "wiki", "cy").End()
	r := f.library().As(admin)
	expect(t, f.runs(r, "owner:ana,cy"), "other[wiki] 0 risk 0 leak[crm mail] 2 risk 0")
	expect(t, f.runs(r, "server:crm server:mail"), "leak[crm mail] 2 risk 0")
	expect(t, f.files(r, "run:leak -server:crm"), "leak-mail.jsonl")

	f.write("zcopy.jsonl", f.read("leak-crm.jsonl"))
	expect(t, f.runs(r, "run:leak"), "leak[crm mail] 2 risk 0")
	finder := must(folder.NewFinder(f.dir))
	expect(t, len(must(finder.Run("leak")).Files), "2")
	expect(t, must(finder.Run("")).ID, "other")
}

func TestUnmarkedCallsWeighLessThanOneFinding(t *testing.T) {
	f := newFixture(t)
	s := f.on("busy", "shop", "")
	for n := range 4 {
		s.Call("poke", wire.EmptyObject.With("n", wire.Marshal(n))).Say("ok")
	}
	session := must(f.library().As(admin).Session(t.Context(), s.End()))
	expect(t, []any{session.Verdict, session.RiskParts[0], session.NextAction},
		"[stable {unmarked 4 6 4 calls to unmarked tools had no approval} See what the unmarked tool poke did at step 1]")
}

func TestATailedFolderGoesOnToLaterRuns(t *testing.T) {
	f := newFixture(t)
	f.on("old", "wiki", "").Call("look", `{}`).Say("old").End()
	f.leak().End()
	var steps []string
	enough := errors.New("enough")
	err := must(folder.NewFinder(f.dir)).Tail(context.Background(), folder.Tailing{
		Open: recording.Redaction{}.OpenMasked,
		OnStep: func(step *timeline.Step) error {
			steps = append(steps, fmt.Sprint(step.Run, step.Step))
			switch len(steps) {
			case 2:
				f.on("later", "wiki", "").Call("look", `{}`).Say("new").End()
			case 3:
				return enough
			}
			return nil
		},
	})
	expect(t, []any{steps, err}, "[[leak1 leak2 later1] enough]")
}
