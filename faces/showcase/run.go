package showcase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/store/folder"
	"mcpg/target/log/recording"
)

// run is one agent at work.
type run struct {
	agent
	id     string
	policy *policy.Policy
	// upstreams are the URLs of the servers, by name.
	upstreams map[string]string
	// settle says that the run has finished, or waits for a person. Only the first call counts.
	settle func(error)

	dir        string // where its recorders write
	stepStarts []time.Time
	cleanups   []func() error
}

// playInto leaves the run's recordings in a library.
func (r *run) playInto(ctx context.Context, dir string) (err error) {
	if r.ago == 0 {
		r.dir = dir
		return r.play(ctx)
	}
	r.dir, err = os.MkdirTemp("", "mcpg-demo-run-")
	if err != nil {
		return err
	}
	err = r.play(ctx)
	if err == nil {
		err = r.moveTo(ctx, dir)
	}
	return errors.Join(err, os.RemoveAll(r.dir))
}

func (r *run) atEnd(cleanup func() error) { r.cleanups = append(r.cleanups, cleanup) }

func (r *run) play(ctx context.Context) (err error) {
	defer func() {
		for _, cleanup := range slices.Backward(r.cleanups) {
			err = errors.Join(err, cleanup())
		}
	}()
	sessions := map[string]*mcp.ClientSession{}
	for _, server := range r.servers() {
		sessions[server], err = r.connect(ctx, server)
		if err != nil {
			return fmt.Errorf("%s, with %s: %w", r.name, server, err)
		}
	}
	for _, next := range r.steps {
		r.stepStarts = append(r.stepStarts, time.Now().Truncate(time.Microsecond))
		if err := r.take(ctx, sessions[next.server], next); err != nil {
			return fmt.Errorf("%s, at %s: %w", r.name, next.tool, err)
		}
	}
	return nil
}

func (r *run) take(ctx context.Context, session *mcp.ClientSession, next step) error {
	if next.arguments == "" {
		_, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: next.tool})
		return err
	}
	answered := make(chan error, 1)
	go func() {
		_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: next.tool, Arguments: json.RawMessage(next.arguments)})
		answered <- err
	}()
	for {
		select {
		case err := <-answered:
			return err
		case <-time.After(approval.PollInterval):
		}
		path, id, err := r.waiting(ctx)
		switch {
		case id == "":
		case next.verdict == nil:
			r.settle(nil)
			return <-answered
		default:
			_, err = approval.Decide(ctx, path, approval.Answer{ID: id, Approve: next.verdict.approve, By: next.verdict.by, Reason: next.verdict.reason})
		}
		if err != nil {
			return err
		}
	}
}

// eachRecording opens the run's recordings in turn.
func (r *run) eachRecording(visit func(path string, log *recording.Log) error) error {
	finder, err := folder.NewFinder(r.dir)
	if err != nil {
		return err
	}
	found, err := finder.Run(r.id)
	if err != nil {
		return err
	}
	for _, file := range found.Files {
		log, err := recording.Redaction{}.OpenRecording(file.Path)
		if err != nil {
			return err
		}
		if err := errors.Join(visit(file.Path, log), log.Close()); err != nil {
			return err
		}
	}
	return nil
}

// waiting returns the agent's open approval, if it has one, and the file that it is in.
func (r *run) waiting(ctx context.Context) (path, id string, err error) {
	err = r.eachRecording(func(file string, log *recording.Log) error {
		if err := log.Index(ctx); err != nil {
			return err
		}
		approvals, err := approval.Read(log)
		last := len(approvals) - 1
		if last >= 0 && approvals[last].Status == approval.Open {
			path = file
			id = approvals[last].ID
		}
		return err
	})
	return path, id, err
}

// moveTo puts the finished recordings in a library, at the run's time in the past.
func (r *run) moveTo(ctx context.Context, dir string) error {
	clock := pastClock{ago: r.ago, stepStarts: r.stepStarts}
	return r.eachRecording(func(_ string, log *recording.Log) error {
		header := log.Header()
		path := filepath.Join(dir, r.name+"-"+header.Server+"-"+header.ID+".jsonl")
		err := clock.backdate(ctx, log, path)
		if err == nil && r.sharing.Visibility != "" {
			_, err = folder.WriteSharing(path, r.sharing, r.owner)
		}
		return err
	})
}
