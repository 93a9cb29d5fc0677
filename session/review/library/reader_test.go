package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store/folder"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func steps(t *testing.T, r Reader, id, filter string) (text string, err error) {
	err = r.Steps(t.Context(), id, filter, func(step *timeline.Step) error {
		text += string(step.JSON())
		return nil
	})
	return text, err
}

func TestAViewerLearnsNoPayload(t *testing.T) {
	f := newFixture(t)
	s := f.record("s.jsonl", "ana", target.Description{URL: "https://shop.example/canaryPath?q=canaryQuery"})
	s.Call("look", `{"canaryKey":"canaryArgument"}`).Answer(`{"content":[],"structuredContent":{"canaryField":"canary_8f3a91c2\u200b"}}`)
	s.Ask("resources/read", `{"uri":"file:///canaryURI"}`)
	s.Answer(`{"contents":[{"text":"canaryText\u200b"}]}`)
	s.Call("drop", `{"canaryPlace":"canary_8f3a91c2","path":"/canaryTarget"}`)
	s.Frame(wire.Frame{Direction: wire.Received, Body: `{"jsonrpc":"2.0","id":4,"error":{"code":1,"message":"canaryError"}}`})
	s.Hold("no", `{"id":"canaryDenied"}`, approval.Denied, "canaryReason").Refuse().Hold("maybe", `{"id":"canaryHeld"}`, approval.Open, "")
	l := f.library()
	everything := func(role access.Role, filter string) string {
		r := l.As(access.User{Name: "ana", Role: role})
		return fmt.Sprint(views(t, r, Query{Filter: filter}), must(steps(t, r, s.ID, filter)), must(r.OpenApprovals(t.Context())))
	}

	seen, shown := everything(access.Viewer, ""), everything(access.Investigator, "")
	if strings.Contains(seen, "canary") || !strings.Contains(seen, `"status":"denied"`) {
		t.Errorf("a viewer sees %s", seen)
	}
	for _, word := range strings.Fields("Key Argument Field URI Text Place Target Error Denied Reason Held") {
		if !strings.Contains(shown, "canary"+word) {
			t.Errorf("an investigator does not see canary%s", word)
		}
	}
	// A filter answers a right guess as it does a wrong one.
	for _, form := range []string{"%s", "-%s", "%s*", "tool:*%s*", "-tool:*%s*", "%sReason", "%sHeld"} {
		right, wrong := fmt.Sprintf(form, "canary"), fmt.Sprintf(form, "parrot")
		if everything(access.Viewer, right) != everything(access.Viewer, wrong) {
			t.Errorf("the filter %s tells a viewer something", right)
		}
		if everything(access.Investigator, right) == everything(access.Investigator, wrong) {
			t.Errorf("the filter %s tells an investigator nothing", right)
		}
	}

	viewer := l.As(access.User{Name: "ana", Role: access.Viewer})
	_, searched := viewer.Recollect(t.Context(), "canary", Query{})
	_, decided := viewer.Decide(t.Context(), "maybe", true, "")
	_, shared := viewer.Share(t.Context(), s.ID, Sharing{Visibility: Public})
	for _, err := range []error{searched, decided, shared, viewer.WithTarget(t.Context(), s.ID, nil)} {
		if !errors.Is(err, access.ErrForbidden) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	f.write("s.jsonl", f.read("s.jsonl")+"canaryBroken\n{}\n")
	_, err := steps(t, viewer, s.ID, "")
	expect(t, err, "the recording can no longer be read")
}

func TestWhatAUserMayNotSeeChangesNothingForThem(t *testing.T) {
	f := newFixture(t)
	f.saying("own.jsonl", "ana", "kettle")
	f.saying("shared.jsonl", "ben", "kettle")
	f.saying("public.jsonl", "", "kettle")
	must(folder.WriteSharing(f.path("shared.jsonl"), Sharing{Visibility: Shared, SharedWith: []string{"ana"}}, "root"))
	must(folder.WriteSharing(f.path("public.jsonl"), Sharing{Visibility: Public}, "root"))
	l := f.library()
	ana := l.As(access.User{Name: "ana", Role: access.Approver})
	everything := func() string {
		check(l.Refresh(t.Context()))
		return fmt.Sprint(views(t, ana, Query{}), ana.State(), wire.Marshal(must(ana.Recollect(t.Context(), "kettle zeppelin", Query{}))))
	}
	before := everything()
	expect(t, f.files(ana, ""), "public.jsonl shared.jsonl own.jsonl")

	f.write("notes.txt", "not a recording")
	f.saying("unowned.jsonl", "", "kettle")
	hidden := f.record("hidden.jsonl", "ben", target.Description{Command: "other"}).Block("drop", `{"a":"zeppelin"}`).Hold("maybe", `{}`, approval.Open, "")
	must(folder.WriteSharing(f.path("hidden.jsonl"), Sharing{Visibility: Shared, SharedWith: []string{"anastasia"}}, "root"))
	expect(t, everything(), before)

	_, row := ana.Session(t.Context(), hidden.ID)
	_, listed := steps(t, ana, hidden.ID, "")
	_, decided := ana.Decide(t.Context(), "maybe", true, "")
	for _, err := range []error{row, listed, decided, ana.WithTarget(t.Context(), hidden.ID, nil)} {
		if !errors.Is(err, service.ErrNotFound) {
			t.Errorf("got %v, want not found", err)
		}
	}
	revision := ana.State().Revision
	must(l.As(admin).Share(t.Context(), hidden.ID, Sharing{Visibility: Shared, SharedWith: []string{"ana"}}))
	expect(t, []any{f.search(ana, "zeppelin"), ana.State().Revision != revision}, "[hidden.jsonl true]")
}

func TestANewRecordingInheritsNothingFromItsName(t *testing.T) {
	f := newFixture(t)
	first := f.saying("s.jsonl", "ben", "kettle")
	must(folder.WriteSharing(f.path("s.jsonl"), Sharing{Visibility: Public}, "root"))
	ana := f.library().As(access.User{Name: "ana", Role: access.Investigator})

	// The recorder moves the first file aside, and the library has yet to notice.
	f.saying("s.jsonl", "ben", "kettle secret")
	_, listed := steps(t, ana, first, "")
	for _, err := range []error{listed, ana.WithTarget(t.Context(), first, nil)} {
		if !errors.Is(err, service.ErrNotFound) {
			t.Errorf("got %v, want not found", err)
		}
	}
	expect(t, must(ana.Recollect(t.Context(), "kettle", Query{})).TopSession.Matches, "[]")
	expect(t, f.files(ana, "id:"+first), "s.1.jsonl")

	// A review file that is left behind.
	check(os.Remove(f.path("s.1.jsonl")))
	f.saying("s.1.jsonl", "ben", "another secret")
	expect(t, f.files(ana, ""), "")
}

func TestReviewFiles(t *testing.T) {
	frozen := filepath.Join(testkit.Root(), "testdata", "frozen", "recording-v1.jsonl")
	answer, _, err := approval.Find(frozen, "k3x7qa2mw5ne")
	expect(t, []any{answer.ID, answer.Approve, answer.By, answer.Reason, answer.TimeMs, err}, "[k3x7qa2mw5ne false chloe Wrong customer 1798235549000 <nil>]")

	review := string(must(os.ReadFile(frozen + recording.ReviewSuffix)))
	for text, want := range map[string]string{
		review: "{shared [ana zoë]} 0",
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(review)): "{shared [ana zoë]} 0",
		review + `{"note":"share","visibility":"private",}`:                                   "{private []} 1",
		"\ufeff" + strings.ReplaceAll(review, "\n", "\r\n"):                                   "{shared [ana zoë]} 0",
		review + `{"note":"share","visibility":"pub`:                                          "{shared [ana zoë]} 0",
		review + `{"note":"share","version":1,"visibility":"public"}`:                         "{public []} 0",
		review + `{"note":"share","version":1,"visibility":"everyone"}`:                       "{private []} 1",
		review + `{"note":"share","version":2,"visibility":"public"}`:                         "{private []} 1",
		review + `{"note":"share","visibility":"shared","shared_with":[7]}`:                   "{private []} 1",
	} {
		f := newFixture(t)
		f.write("s.jsonl", string(must(os.ReadFile(frozen))))
		f.write("s.jsonl.review", text)
		list := must(f.library().As(admin).Sessions(t.Context(), Query{}))
		expect(t, fmt.Sprint(list.Sessions[0].Sharing, len(list.Unreadable)), want)

		// What is set next stands, unless the file is of a later version.
		must(folder.WriteSharing(f.path("s.jsonl"), Sharing{Visibility: Shared, SharedWith: []string{"ben"}}, "root"))
		sharing, err := folder.ReadSharing(f.path("s.jsonl"), list.Sessions[0].SessionID)
		if !strings.Contains(text, `"version":2`) {
			expect(t, []any{sharing, err}, "[{shared [ben]} <nil>]")
		}
	}
}
