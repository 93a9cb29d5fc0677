package push

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"mcpg/session/review/store"
)

func TestAPieceIsLimitedOnceUnpacked(t *testing.T) {
	t.Setenv("MCPG_INSPECTOR_MAX_LINE_MIB", "1")
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	l := &limits{sessionBytes: sessionBytes, rate: bytesPerSecond}
	for name, c := range map[string]struct {
		at   int64
		text string
		want error
	}{
		"the longest line":   {0, strings.Repeat("x", 1<<20-1) + "\n", nil},
		"a longer line":      {0, strings.Repeat("x", 1<<20) + "\n", ErrTooLarge},
		"too many lines":     {0, strings.Repeat("x\n", 4<<20), ErrTooLarge},
		"a session's end":    {sessionBytes - 2, "x\n", nil},
		"a session too long": {sessionBytes - 1, "x\n", ErrTooLarge},
	} {
		body := bytes.NewReader(packer.EncodeAll([]byte(c.text), nil))
		_, release, err := l.read("bot", Incoming{At: store.Position{Size: c.at}, Body: body, Encoding: "zstd"})
		release()
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestOneUsersRateLeavesOthersAlone(t *testing.T) {
	l := &limits{sessionBytes: sessionBytes, rate: 8}
	read := func(user string) error {
		_, release, err := l.read(user, Incoming{Body: strings.NewReader("x\n")})
		release()
		return err
	}
	first := read("bot")
	second := read("bot")
	other := read("eve")
	if first != nil || !errors.Is(second, ErrBusy) || other != nil {
		t.Errorf("got %v, then %v, and for another user %v", first, second, other)
	}
}

func TestOneUsersPiecesShareTheirMemory(t *testing.T) {
	t.Setenv("MCPG_INSPECTOR_MAX_LINE_MIB", "1")
	l := &limits{sessionBytes: sessionBytes, rate: 1 << 40}
	piece := strings.Repeat("x", 1<<20)
	var releases []func()
	var err error
	for err == nil && len(releases) < 100 {
		var release func()
		_, release, err = l.read("bot", Incoming{Body: strings.NewReader(piece)})
		releases = append(releases, release)
	}
	if !errors.Is(err, ErrBusy) || len(releases) != 66 {
		t.Fatalf("piece %d: %v", len(releases), err)
	}
	releases[0]()
	if _, _, err := l.read("bot", Incoming{Body: strings.NewReader(piece)}); err != nil {
		t.Errorf("after a release: %v", err)
	}
}
