package pushtest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/review/store"
	"mcpg/session/review/store/folder"
	"mcpg/target/wire"
)

func expectReport(t *testing.T, report push.Report, want string) {
	t.Helper()
	got := fmt.Sprintf("%d pushed, %d unchanged, %d failed", report.Pushed, report.Unchanged, report.Failed)
	if got != want {
		t.Errorf("got %s, want %s: %v", got, want, report.Failures)
	}
}

func TestAFolderIsPushedOnce(t *testing.T) {
	c := startCentre(t)
	dir := t.TempDir()
	plain := finished(t, filepath.Join(dir, "team", "a.jsonl"), "a", "marmalade")
	windows := finished(t, filepath.Join(dir, "b.jsonl"), "b", "quince")
	write(windows, "\ufeff"+strings.TrimSpace(strings.ReplaceAll(read(windows), "\n", "\r\n")))
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	unredacted := finished(t, filepath.Join(dir, "c.jsonl"), "c", "PLACE")
	// Without a writer in its header, a file is another tool's.
	write(unredacted, strings.NewReplacer("PLACE", secret, `"writer"`, `"maker"`).Replace(read(unredacted)))
	write(filepath.Join(dir, "notes.txt"), "Not a recording.\n")

	report := c.push("bot", dir)
	expectReport(t, report, "3 pushed, 0 unchanged, 1 failed")
	expectIn(t, report.Failures, "notes.txt")
	expectReport(t, c.push("bot", dir), "0 pushed, 3 unchanged, 1 failed")
	c.expectCopyOf(plain)
	expectIn(t, c.sessions(), `"total":3`)
	if strings.Contains(read(c.copyPath(unredacted)), secret) {
		t.Error("a credential has reached the centre")
	}
}

func TestASessionCanOnlyGrow(t *testing.T) {
	c := startCentre(t)
	path := finished(t, localFile(t), "a", "marmalade")
	whole := read(path)
	write(path, whole[:strings.Index(whole, "\n")+1])
	expectReport(t, c.push("bot", path), "1 pushed, 0 unchanged, 0 failed")
	write(path, whole)
	for _, user := range []string{"eve", "root"} {
		expectIn(t, c.push(user, path).Failures, "another session has that id")
	}
	_, err := c.client("eve").Answers(t.Context(), "a", 1)
	if !errors.Is(err, store.ErrTaken) {
		t.Errorf("asking for another's answers: %v", err)
	}
	expectReport(t, c.push("bot", path), "1 pushed, 0 unchanged, 0 failed")

	edited := localFile(t)
	write(edited, strings.Replace(whole, "marmalade", "gooseberr", 1))
	expectIn(t, c.push("bot", edited).Failures, "a session can only grow")
	_, err = c.client("bot").Append(t.Context(), store.Piece{Session: "a", Data: []byte(read(edited))})
	if !errors.Is(err, store.ErrPosition) {
		t.Errorf("a piece at the start: %v", err)
	}
	c.expectCopyOf(path)

	finished(t, filepath.Join(c.dir, "local.jsonl"), "local", "recorded at the centre")
	c.sessions()
	expectIn(t, c.push("eve", finished(t, localFile(t), "local", "other")).Failures, "another session has that id")
}

func TestOnlyAnAdminBringsSharingAndOwners(t *testing.T) {
	c := startCentre(t)
	public := func(id string) string {
		path := finished(t, localFile(t), id, "marmalade")
		must(folder.WriteSharing(path, store.Sharing{Visibility: store.Public}, "ana"))
		return path
	}
	shareOf := func(id string) string {
		c.sessions()
		for _, row := range must(c.admin().Shares(t.Context(), library.Query{})).Shares {
			if row.SessionID == id {
				return row.Owner + " " + string(row.Visibility)
			}
		}
		return ""
	}
	keepOwners := push.Options{KeepOwners: true}
	expectIn(t, c.push("bot", public("a")).Unshared, "1")
	expectIn(t, shareOf("a"), "bot private")
	_, err := c.client("bot").Push(t.Context(), []string{public("b")}, keepOwners)
	expectIn(t, err, "needs the admin role")

	path := public("b")
	must(c.client("root").Push(t.Context(), []string{path}, keepOwners))
	expectIn(t, shareOf("b"), "ana public")
	expectIn(t, must(c.admin().Audit(t.Context(), store.EventMatch{SessionID: "b"}, library.Query{})), "public")
	must(c.admin().Share(t.Context(), "b", store.Sharing{Visibility: store.Private}))
	must(c.client("root").Push(t.Context(), []string{path}, keepOwners))
	expectIn(t, shareOf("b"), "ana private")
}

func TestTheCentreRefusesBadPushes(t *testing.T) {
	c := startCentre(t)
	lines := read(finished(t, localFile(t), "a", "marmalade"))
	for _, bad := range []struct{ user, method, path, encoding, body, want string }{
		{"nobody", "POST", "push/a", "", lines, "401"},
		{"val", "POST", "push/a", "", lines, "403"},
		{"val", "GET", "push/a/answers", "", "", "403"},
		{"bot", "GET", "review/sessions", "", "", "403"},
		{"bot", "POST", "push/a?owner=ana", "", lines, "403"},
		{"bot", "PUT", "push/a/share", "", `{"visibility":"public"}`, "403"},
		{"bot", "POST", "push/..%2Fa", "", lines, "400 \"../a\" cannot be a session's id"},
		{"bot", "POST", "push/a?size=-1", "", lines, "400 size and sum"},
		{"bot", "POST", "push/a?size=7", "", "\n", "409"},
		{"bot", "POST", "push/a", "", "hello\n", "400 these are not the lines"},
		{"bot", "POST", "push/a", "", lines + "hello\n", "400 these are not the lines"},
		{"bot", "POST", "push/a", "", strings.TrimSpace(lines), "no line end"},
		{"bot", "POST", "push/a", "br", lines, "must be zstd"},
		{"bot", "POST", "push/a", "zstd", lines, "400 cannot read the body"},
	} {
		request := must(http.NewRequestWithContext(t.Context(), bad.method, c.url+"/api/v1/"+bad.path, strings.NewReader(bad.body)))
		request.Header.Set("Authorization", "Bearer "+c.tokens[bad.user])
		request.Header.Set("Content-Encoding", bad.encoding)
		response := must(http.DefaultClient.Do(request))
		message := wire.JSON(must(io.ReadAll(response.Body))).Get("error", "message").Str()
		check(response.Body.Close())
		expectIn(t, fmt.Sprint(response.StatusCode, " ", message), bad.want)
	}
	if _, err := os.Stat(filepath.Join(c.dir, "pushed")); err == nil {
		t.Error("something was stored")
	}
}
