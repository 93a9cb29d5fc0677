package library

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"mcpg/session/review/reviewtest"
	"mcpg/session/review/store"
	"mcpg/session/review/store/postgres/postgrestest"
)

// centre is a library that takes pushes. What goes in through one replica is read through another.
type centre struct {
	*fixture
	// A folder has one process, so there these are the same.
	in, out *Library
	name    string
}

// contract is what every store must do.
var contract = map[string]func(*centre){
	"a session can only grow":           aSessionCanOnlyGrow,
	"a piece sent together goes once":   aPieceSentTogetherGoesOnce,
	"any bytes survive":                 anyBytesSurvive,
	"what is no recording is listed":    whatIsNoRecordingIsListed,
	"a silent recorder's session ends":  aSilentSessionEnds,
	"a live timeline grows":             aLiveTimelineGrows,
	"a session replays":                 aSessionReplays,
	"a masked value stays masked":       aMaskedValueStaysMasked,
	"a held call is answered":           aHeldCallIsAnswered,
	"views are those of the files":      viewsAreThoseOfTheFiles,
	"live views are those of the files": liveViewsAreThoseOfTheFiles,
	"a deleted session is gone":         aDeletedSessionIsGone,
	"retention deletes what is old":     retentionDeletesWhatIsOld,
	"the audit log says who did what":   theAuditLogSaysWhoDidWhat,
	"keys are shared and expire":        keysAreSharedAndExpire,
}

func TestContractOfAFolder(t *testing.T) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			c := &centre{fixture: newFixture(t), name: t.TempDir()}
			c.in = c.connect(Options{LiveFor: time.Hour})
			c.out = c.in
			test(c)
		})
	}
}

func TestContractOfPostgreSQL(t *testing.T) {
	cluster := postgrestest.Start(t)
	for name, test := range contract {
		t.Run(name, func(t *testing.T) { test(newReplicas(t, must(cluster.NewDatabase()))) })
	}
}

func newReplicas(t *testing.T, url string) *centre {
	c := &centre{fixture: newFixture(t), name: url}
	c.in = c.connect(Options{LiveFor: time.Hour})
	c.out = c.connect(Options{LiveFor: time.Hour})
	return c
}

// connect opens the centre's store once more, and watches it until the test ends.
func (c *centre) connect(options Options) *Library {
	l := must(Connect(c.Context(), c.name, options))
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { l.Watch(ctx) })
	c.Cleanup(func() {
		stop()
		watching.Wait()
		check(l.Close())
	})
	return l
}

// push sends what the centre lacks of a script's file.
func (c *centre) push(s *reviewtest.Script, owner string, live bool) {
	s.Writer.Flush()
	at := must(c.in.Position(c.Context(), s.ID, owner))
	data := must(os.ReadFile(s.Path))[at.Size:]
	must(c.in.Append(c.Context(), store.Piece{Session: s.ID, Owner: owner, At: at, Data: data, Live: live}))
}

// pushWhole ends a script, pushes it, and returns its id.
func (c *centre) pushWhole(s *reviewtest.Script, owner string) string {
	s.End()
	c.push(s, owner, false)
	return s.ID
}

// await looks at each change of the library until it sees what is wanted, so it also tests that changes are told.
func (c *centre) await(look func() any, want string) {
	c.Helper()
	deadline := time.After(time.Minute)
	for {
		changed := c.out.Changed()
		got := fmt.Sprint(look())
		if got == want {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			c.Fatalf("\n got %s\nwant %s", got, want)
		}
	}
}

// rows lists the agent, owner, steps and liveness of each session.
func (c *centre) rows() any {
	list, err := c.out.As(admin).Sessions(c.Context(), Query{})
	if err != nil {
		return err
	}
	return each(list.Sessions, func(s *Session) any { return []any{s.Agent, s.Owner, s.StepCount, s.Live} })
}

// stored returns a session's bytes as the store has them.
func (c *centre) stored(id string) string {
	path, release, err := c.out.store.Lend(c.Context(), must(c.out.store.Entry(c.Context(), admin, id)))
	check(err)
	defer release()
	return string(must(os.ReadFile(path)))
}
