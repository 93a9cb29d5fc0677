package access

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpg/testdata/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func frozen() string {
	return string(must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "frozen", "access-v1.yaml"))))
}

func fileOf(t *testing.T, text string) File {
	path := filepath.Join(t.TempDir(), "users.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return File(path)
}

func (f File) text() string { return string(must(os.ReadFile(string(f)))) }

func TestTheFrozenFileReadsHoweverItIsSaved(t *testing.T) {
	windows := strings.ReplaceAll(frozen(), "\n", "\r\n")
	for _, text := range []string{frozen(), "\ufeff" + windows, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))} {
		f := fileOf(t, text)
		if got := fmt.Sprint(must(f.Identify("ana-token")), must(f.Identify("zoe-token"))); got != "{ana admin} {zoë viewer}" {
			t.Errorf("got %s", got)
		}
		for _, token := range []string{"", "ana", hashOf("ana-token")} {
			if _, err := f.Identify(token); !errors.Is(err, ErrUnknownToken) {
				t.Errorf("the token %q: %v", token, err)
			}
		}
		// An edit keeps the comments, and leaves no token.
		token := must(f.Add(User{"007", Approver}))
		if user, mode := must(f.Identify(token)), must(os.Stat(string(f))).Mode(); user != (User{"007", Approver}) || mode != 0o600 || strings.Contains(f.text(), token) {
			t.Errorf("%v, %v:\n%s", user, mode, f.text())
		}
		must(f.Remove("007"))
		if !strings.HasPrefix(f.text(), frozen()+"removed:\n") || must(f.Removals())["007"].IsZero() {
			t.Errorf("after adding and removing a user:\n%s", f.text())
		}
	}
}

func TestABadFileNamesItsFaultAndIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"version: 1", "version: 2", "version 2, and this mcpg reads up to version 1"},
		{"version: 1", "", `does not say "version: 1"`},
		{"role: viewer", "role: boss", `user 2: there is no role "boss"`},
		{"role: viewer", "rol: viewer", "line 9"},
		{"name: zoë", "name: ana", `user 2: the name "ana" is taken`},
		{hashOf("zoe-token"), "zoe-token", "user 2: token_sha256 must be"},
		{hashOf("zoe-token"), hashOf("ana-token"), "user 2: ana has the same token"},
		{"users:", "users:\n  -", "user 1: the entry is empty"},
	} {
		text := strings.Replace(frozen(), c.old, c.replacement, 1)
		f := fileOf(t, text)
		_, read := f.Identify("ana-token")
		_, added := f.Add(User{"ben", Viewer})
		if !strings.Contains(fmt.Sprint(read), c.want) || !strings.Contains(fmt.Sprint(added), c.want) || f.text() != text {
			t.Errorf("got %v and %v, want %s", read, added, c.want)
		}
	}
}

func TestAFileOverTheLimitIsAnErrorAndNotEmpty(t *testing.T) {
	f := fileOf(t, frozen())
	if err := os.Truncate(string(f), 257<<20); err != nil {
		t.Fatal(err)
	}
	_, listed := f.Users()
	_, added := f.Add(User{"ben", Viewer})
	const want = "larger than the limit of 256 MiB"
	if !strings.Contains(fmt.Sprint(listed), want) || !strings.Contains(fmt.Sprint(added), want) {
		t.Errorf("got %v and %v, want %s", listed, added, want)
	}
}

func TestEditsAtOnceAllStand(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "new", "users.yaml"))
	var adding sync.WaitGroup
	for n := range 8 {
		adding.Go(func() { must(f.Add(User{fmt.Sprint("user: ", n), Viewer})) })
	}
	if adding.Wait(); len(must(f.Users())) != 8 {
		t.Errorf("got\n%s", f.text())
	}
}

func TestRenewingKeepsAUserAndRemovingLeavesNoAudience(t *testing.T) {
	f := fileOf(t, frozen())
	must(f.AddWithAudience(User{"ci", Recorder}, Audience{With: []string{"ana", "zoë"}}))
	_, token, err := f.Renew("ana")
	_, old := f.Identify("ana-token")
	if err != nil || must(f.Identify(token)).Name != "ana" || !errors.Is(old, ErrUnknownToken) || len(must(f.Removals())) > 0 {
		t.Errorf("%v, %v:\n%s", err, old, f.text())
	}
	must(f.Remove("ana"))
	if fmt.Sprint(must(f.AudienceOf("ci"))) != "{false [zoë]}" {
		t.Errorf("got\n%s", f.text())
	}
}
