// Package postgrestest runs a PostgreSQL cluster in a temporary folder, for tests and benchmarks.
package postgrestest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNotInstalled means that this machine has no PostgreSQL server.
var ErrNotInstalled = errors.New("PostgreSQL is not installed; on Debian, install postgresql")

// quit is the signal at which PostgreSQL stops without a checkpoint.
const quit = syscall.SIGQUIT

// Cluster is a server that listens only on a socket in its own folder.
type Cluster struct {
	// URL names its first database.
	URL string

	programs, dir string
	settings      []string
	server        *exec.Cmd
	databases     atomic.Int32
}

// Start returns a cluster that is removed when the test ends. Without PostgreSQL the test is skipped, unless CI is set.
func Start(t testing.TB) *Cluster {
	t.Helper()
	cluster, err := New("fsync=off", "shared_buffers=32MB")
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Remove(); err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// New makes and starts a cluster, with settings such as "fsync=off".
func New(settings ...string) (*Cluster, error) {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if found == nil {
		return nil, ErrNotInstalled
	}
	// The name is short, as a socket's path must be, and not below a folder that only root may enter.
	dir, err := os.MkdirTemp("/tmp", "mcpg-pg-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{programs: filepath.Dir(found[len(found)-1]), dir: dir, settings: settings}
	c.URL = c.urlOf("postgres")
	if err := c.create(); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

func (c *Cluster) urlOf(database string) string {
	return "postgres://mcpg@/" + database + "?host=" + url.QueryEscape(c.dir) + "&port=5432"
}

func (c *Cluster) create() error {
	initdb, err := c.serverCommand("initdb", "-A", "trust", "-U", "mcpg", "-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return c.Resume()
}

func (c *Cluster) serverCommand(program string, arguments ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(c.programs, program), slices.Concat([]string{"-D", filepath.Join(c.dir, "data")}, arguments)...)
	cmd.Dir = c.dir
	return cmd, confine(cmd, c.dir)
}

// Client returns a command of one of PostgreSQL's clients, such as pg_dump.
func (c *Cluster) Client(program string, arguments ...string) *exec.Cmd {
	return exec.Command(filepath.Join(c.programs, program), arguments...)
}

// Resume starts the server, and waits until it answers.
func (c *Cluster) Resume() error {
	arguments := []string{"-h", "", "-k", c.dir, "-p", "5432"}
	for _, setting := range c.settings {
		arguments = append(arguments, "-c", setting)
	}
	server, err := c.serverCommand("postgres", arguments...)
	if err != nil {
		return err
	}
	logPath := filepath.Join(c.dir, "log")
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	server.Stderr = log
	if err := errors.Join(server.Start(), log.Close()); err != nil {
		return err
	}
	c.server = server
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if Exec(c.URL, "SELECT") == nil {
			return nil
		}
	}
	said, _ := os.ReadFile(logPath)
	return fmt.Errorf("PostgreSQL has not started:\n%s", said)
}

// Crash stops the server at once, so that it has to recover when it is resumed.
func (c *Cluster) Crash() error {
	if c.server == nil {
		return nil
	}
	server := c.server
	c.server = nil
	return errors.Join(server.Process.Signal(quit), server.Wait())
}

// Remove stops the server, and removes its files.
func (c *Cluster) Remove() error { return errors.Join(c.Crash(), os.RemoveAll(c.dir)) }

// NewDatabase returns the URL of another, empty database.
func (c *Cluster) NewDatabase() (string, error) {
	name := fmt.Sprint("library", c.databases.Add(1))
	return c.urlOf(name), Exec(c.URL, "CREATE DATABASE "+name)
}

// Exec runs some statements on a connection of their own.
func Exec(url, statements string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}
