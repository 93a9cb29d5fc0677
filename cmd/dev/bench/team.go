package main

import (
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"mcpg/session/review/access"
	"mcpg/session/review/push"
	"mcpg/session/review/store/postgres/postgrestest"
)

// team is a database with two replicas, and a load balancer that takes them in turn.
type team struct {
	*bench
	database *postgrestest.Cluster
	users    access.File
	admin    string // a token
	replicas [2]*servedLibrary
	balancer *httptest.Server
}

// startTeam returns nil on a machine without PostgreSQL. The database syncs each commit, as it does by default.
func (b *bench) startTeam() *team {
	database, err := postgrestest.New("shared_buffers=2GB", "max_wal_size=8GB", "random_page_cost=1.1")
	if errors.Is(err, postgrestest.ErrNotInstalled) {
		log.Print(err)
		return nil
	}
	check(err)
	t := &team{bench: b, database: database, users: access.File(filepath.Join(must(os.MkdirTemp(b.dir, "team-")), "users.yaml"))}
	t.admin = must(t.users.Add(access.User{Name: "root", Role: access.Admin}))
	var origins []*url.URL
	for i := range t.replicas {
		t.replicas[i] = t.startReplica("0")
		origins = append(origins, must(url.Parse(t.replicas[i].origin)))
	}
	var turn atomic.Uint32
	t.balancer = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(origins[turn.Add(1)%2]) },
		Transport:    &http.Transport{MaxIdleConnsPerHost: 256},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	return t
}

func (t *team) startReplica(bind string) *servedLibrary {
	return t.serve(t.admin, "--library", t.database.URL, "--access", string(t.users), "--bind", bind)
}

func (t *team) killReplica(i int) {
	check(t.replicas[i].server.Process.Kill())
	_ = t.replicas[i].server.Wait() // it tells of the kill
}

func (t *team) restartReplica(i int) {
	t.replicas[i] = t.startReplica(strings.TrimPrefix(t.replicas[i].origin, "http://"))
}

// stop returns the most memory that a replica has had, in MiB.
func (t *team) stop() (peak float64) {
	defer func() { check(t.database.Remove()) }()
	t.balancer.Close()
	for _, replica := range t.replicas {
		replica.stop()
		peak = max(peak, peakMiB(replica.server.ProcessState))
	}
	return peak
}

func pushClient(origin, token string) *push.Client {
	return must(push.NewClient(push.Settings{URL: origin, Token: token}))
}
