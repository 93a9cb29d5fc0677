package proxy

import (
	"time"

	"mcpg/target/remote"
)

// frontFile is a library's file that the processes of a Front write. Front.mu guards it.
type frontFile struct {
	*recordingFile
	// users counts its processes, and its place in Front.probed.
	users int
	// newest is the process whose exit code the file ends with.
	newest   *process
	exitCode *int
}

// fileFor returns the file for a client's new process: the one with that client's
// probe, or else a new one. It is nil if everything goes in one file. The caller holds f.mu.
func (f *Front) fileFor(caller remote.Caller) *frontFile {
	if f.single != nil {
		return nil
	}
	probed := f.probed[caller.Key]
	if probed != nil {
		delete(f.probed, caller.Key)
		return probed
	}
	file, err := f.proxy.newFile(caller.Name)
	if err != nil {
		f.proxy.notRecording(err)
	}
	return &frontFile{recordingFile: file, users: 1}
}

// keepForHandshake offers the file of a probe to its client's next process. That may start
// before the probe is answered, as a client waits only so long for a slow server.
func (f *Front) keepForHandshake(caller remote.Caller, file *frontFile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if file == nil || file.users == 0 || f.closed || f.probed[caller.Key] != nil {
		return
	}
	file.users++
	f.probed[caller.Key] = file
}

// probeEnded withdraws that offer: at once if the probe succeeded, and else when no handshake has followed it.
func (f *Front) probeEnded(caller remote.Caller, file *frontFile, succeeded bool) {
	withdraw := func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if file != nil && f.probed[caller.Key] == file {
			f.stopKeeping(caller.Key)
		}
	}
	if succeeded {
		withdraw()
	} else {
		time.AfterFunc(unfiledTime, withdraw)
	}
}

// stopKeeping gives up waiting for a client's handshake. The caller holds f.mu.
func (f *Front) stopKeeping(client string) {
	f.release(f.probed[client])
	delete(f.probed, client)
}

// processEnded ends a process's use of its file.
func (f *Front) processEnded(p *process, exitCode int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.file == nil {
		return
	}
	if p.file.newest == p {
		p.file.exitCode = &exitCode
	}
	f.release(p.file)
}

// release finishes a file once its last user is done. The caller holds f.mu.
func (f *Front) release(file *frontFile) {
	file.users--
	if file.users == 0 {
		f.running.Go(func() { f.proxy.finish(file.recordingFile, file.exitCode) })
	}
}
