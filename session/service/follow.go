package service

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"time"

	"mcpg/session"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// fileCheckInterval is how often a replay's path is looked at.
const fileCheckInterval = 250 * time.Millisecond

// follower keeps a replay in step with the file at its path.
type follower struct {
	*Target
	opened fs.FileInfo
	// ended is the file as it was once its recorder had finished, and refused the last one that could not be opened.
	ended, refused fs.FileInfo
	// server is what the file told of its server when that was last compared with the connection.
	server wire.ServerInfo
}

// statRecording returns nil unless the target is a replay of a file that others can write.
func (t *Target) statRecording() fs.FileInfo {
	if !t.replays || t.uploadDir != "" {
		return nil
	}
	path, _ := recording.SplitPath(t.spec.Path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

func (t *Target) followFile(opened fs.FileInfo, closed <-chan struct{}) {
	f := follower{Target: t, opened: opened}
	ticker := time.NewTicker(fileCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-closed:
			return
		case <-ticker.C:
		}
		if f.reopenIfReplaced() {
			return
		}
		f.catchUpWithHandshake()
	}
}

func isUnchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// reopenIfReplaced moves to another recording at the same path, as a client writes when it is restarted.
// It does so only for a face that shows the target: a script goes on with the file that it opened.
func (f *follower) reopenIfReplaced() bool {
	status := f.log.Status()
	now := f.statRecording()
	if now == nil {
		f.refused = nil
		f.setFileProblem("the file has been deleted or moved, so this is what it held before")
		return false
	}
	if f.ended == nil && status.Indexed && !status.Growing {
		f.ended = now
	}
	isReplaced := !os.SameFile(f.opened, now) || f.ended != nil && !isUnchanged(f.ended, now)
	if !isReplaced {
		f.setFileProblem("")
		return false
	}
	if now.Size() == 0 {
		f.setFileProblem("the file is now empty, so what is shown is out of date")
		return false
	}
	if isUnchanged(f.refused, now) || f.hub.attendants.Load() == 0 {
		return false
	}
	next, err := f.hub.replace(context.Background(), f.Target, f.spec)
	if err != nil {
		f.setFileProblem(fmt.Sprintf("the file has changed and cannot be opened again, so what is shown is out of date: %v", err))
		f.refused = now
		return false
	}
	next.ConnectSoon(context.Background())
	next.warn(fmt.Sprintf("%s has changed, and is shown as it is now", f.spec.Path))
	return true
}

// setFileProblem tells the faces only of a change, since it is called at every look at the file.
func (f *follower) setFileProblem(problem string) {
	f.mu.Lock()
	isNew := problem != f.fileProblem
	f.fileProblem = problem
	f.mu.Unlock()
	if isNew {
		f.hub.touch()
	}
}

// catchUpWithHandshake connects again if the file has told more of its server since the connection was made.
func (f *follower) catchUpWithHandshake() {
	status := f.Status()
	if status.State != session.Ready || !f.hasGrown.Load() {
		return
	}
	recorded, ok := f.RecordedServer()
	if !ok || recorded == f.server {
		return
	}
	f.server = recorded
	isSame := recorded.ServerInfo.Equal(status.Info.ServerInfo)
	for _, surface := range wire.Surfaces {
		isNew := recorded.Capabilities.Get(surface.Capability).Present() && !status.Info.Capabilities.Get(surface.Capability).Present()
		isSame = isSame && !isNew
	}
	if !isSame {
		f.Disconnect()
		f.ConnectSoon(context.Background())
	}
}
