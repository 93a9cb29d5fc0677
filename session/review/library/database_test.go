package library

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/review/store/postgres/postgrestest"
)

func TestADatabase(t *testing.T) {
	cluster := postgrestest.Start(t)
	for name, test := range map[string]func(*testing.T, *postgrestest.Cluster){
		"is migrated once by replicas that start together": migratesOnce,
		"of a later version is refused":                    refusesALaterVersion,
		"recovers from a crash":                            recoversFromACrash,
		"takes up what a dead replica left unread":         readsWhatWasLeft,
		"of version 1 opens whole":                         opensVersion1,
	} {
		t.Run(name, func(t *testing.T) { test(t, cluster) })
	}
}

func migratesOnce(t *testing.T, cluster *postgrestest.Cluster) {
	url := must(cluster.NewDatabase())
	var replicas sync.WaitGroup
	for range 6 {
		replicas.Go(func() {
			l, err := Connect(t.Context(), url, Options{})
			if err == nil {
				err = errors.Join(l.Ping(t.Context()), l.Close())
			}
			expect(t, err, "<nil>")
		})
	}
	replicas.Wait()
}

func refusesALaterVersion(t *testing.T, cluster *postgrestest.Cluster) {
	url := must(cluster.NewDatabase())
	check(must(Connect(t.Context(), url, Options{})).Close())
	check(postgrestest.Exec(url, `INSERT INTO mcpg.versions (version) VALUES (999)`))
	_, err := Connect(t.Context(), url, Options{})
	if err == nil || !strings.Contains(err.Error(), "a later mcpg has upgraded it to version 999") {
		t.Errorf("got %v", err)
	}
}

func recoversFromACrash(t *testing.T, cluster *postgrestest.Cluster) {
	c := newReplicas(t, must(cluster.NewDatabase()))
	s := c.record("a", "ana", shop).Call("look", `{}`).Say("before")
	c.push(s, "ana", true)
	check(cluster.Crash())
	_, viewErr := c.out.As(admin).Summary(t.Context(), Query{})
	_, pushErr := c.in.Position(t.Context(), s.ID, "ana")
	// A replica may also start while the database is down.
	c.in = c.connect(Options{})
	c.out = c.in
	for _, err := range []error{viewErr, pushErr, c.in.Ping(t.Context())} {
		expect(t, errors.Is(err, store.ErrUnavailable), "true")
	}
	expect(t, c.out.As(access.User{Name: "ana", Role: access.Viewer}).State().Problem, "the library cannot be read; an admin can see why")

	check(cluster.Resume())
	c.await(c.rows, "[a ana 1 true]")
	c.pushWhole(s.Call("look", `{}`).Say("after"), "ana")
	c.await(c.rows, "[a ana 2 false]")
	expect(t, c.stored(s.ID), c.read("a"))
}

func readsWhatWasLeft(t *testing.T, cluster *postgrestest.Cluster) {
	c := newReplicas(t, must(cluster.NewDatabase()))
	c.in = must(Connect(t.Context(), c.name, Options{}))
	s := c.record("a", "ana", shop)
	for range 3 {
		c.push(s.Call("look", `{}`).Say("more"), "ana", true)
	}
	check(c.in.Close())
	c.await(c.rows, "[a ana 3 true]")
}

func TestRetentionPeriods(t *testing.T) {
	for text, want := range map[string]time.Duration{"90d": 90 * 24 * time.Hour, "2w": 14 * 24 * time.Hour, "36h": 36 * time.Hour, "5s": 5 * time.Second} {
		expect(t, must(ParseAge(text)), want.String())
	}
	for _, text := range []string{"", "0", "0d", "-1d", "-5h", "90", "6m", "1y", "999999999999d", "d"} {
		if age, err := ParseAge(text); err == nil {
			t.Errorf("%q is taken for %v", text, age)
		}
	}
}
