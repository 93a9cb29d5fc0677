// Package proxy stands between a real client and its server, and records what
// passes. Without a policy neither side can tell that it is there.
package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"mcpg/redact"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Options say what a proxy records, where, and what it lets through.
type Options struct {
	// Output is one file for everything; Library is a folder for a file per session. Give one.
	Output, Library string
	Agent, Owner    string
	// Server is the name that the client's config gives the server. wrap always sets it.
	Server string
	// Run is the id that the sessions of one agent share. Without it each session is a run of its own.
	Run           string
	Policy        *policy.Policy
	Redaction     recording.Redaction
	MaxFrameBytes int
	Centre        Centre // nil unless the files are pushed

	// OnWire, if set, gets each frame, redacted, with the path of its file.
	OnWire func(path string, frame wire.Frame)
	// Watch, if set, gives the hooks that follow each new file.
	Watch func(recording.Header) recording.Hooks
	// OnNotice gets what the operator must know: a held call, a full disk, a deleted file.
	OnNotice func(string)
}

// Proxy records the clients of one server.
type Proxy struct {
	spec     target.Spec
	options  Options
	enforcer *enforcer // nil without a policy
	roster   *roster   // nil without a library or a run
	// diskFailed makes sure that a full disk is told of once, however many files it breaks.
	diskFailed sync.Once
}

// ErrLibraryURL means that a recorder was given a URL for its folder. The URL is not quoted, as it may hold a password.
var ErrLibraryURL = errors.New("--library is a folder on this machine; to reach a team's library, add --push with the URL that its serve printed")

// New checks the options, and returns a proxy for a live target.
func New(spec target.Spec, options Options) (*Proxy, error) {
	if (options.Output == "") == (options.Library == "") {
		return nil, errors.New("say where to record: either -o FILE or --library DIR")
	}
	if strings.Contains(options.Library, "://") {
		return nil, ErrLibraryURL
	}
	if options.Output == "-" {
		return nil, errors.New("a recording cannot go to stdout; give -o a file")
	}
	if spec.Kind() == target.Recording {
		return nil, errors.New("a recording has no traffic to record; serve it with mock")
	}
	if _, err := options.Redaction.NewRedactor(); err != nil {
		return nil, err
	}
	options.MaxFrameBytes = cmp.Or(options.MaxFrameBytes, wire.DefaultMaxFrameBytes)
	p := &Proxy{spec: spec, options: options}
	if options.Policy != nil {
		p.enforcer = newEnforcer(options.Policy, p.serverName(), options.OnNotice)
	}
	return p, nil
}

// serverName is the name that the recorder or the client's config gives the server, if either does.
func (p *Proxy) serverName() string {
	if p.options.Server == "" && p.spec.Entry.Source != "" {
		return p.spec.Name
	}
	return p.options.Server
}

// joinRun makes the sessions from here on part of a run. It comes before any traffic, and leaveRun after all of it.
func (p *Proxy) joinRun(run string) {
	p.leaveRun()
	p.options.Run = run
	p.roster = newRoster(p.options.Library, run)
	if p.enforcer != nil {
		p.enforcer.run = watchRun(p.options.Policy, p.options.Library, run, p.roster)
	}
}

func (p *Proxy) leaveRun() {
	if p.enforcer != nil {
		p.enforcer.run.close()
	}
}

// recordingFile is one recording being written.
type recordingFile struct {
	*recording.Writer
	id        string // in its header
	redactor  *redact.Redactor
	roster    *roster
	firstPath string         // Locate gives the current one
	inbox     approval.Inbox // used by the enforcer's poll alone
	// follower is set if the file is pushed, to the centre at centreURL.
	follower  Follower
	centreURL string
}

// record appends a frame that is about to be passed on, and returns its number.
// If a policy watches the run, its recorder can read the frame when this returns.
func (f *recordingFile) record(frame wire.Frame) int64 {
	seq := f.Append(frame)
	if frame.Channel != wire.Stderr && f.roster.isWatched() {
		f.Flush()
	}
	return seq
}

// newFile starts a recording. A client's name, if known, helps to name a library's
// file. If the file cannot be made, the error comes with a recording that keeps nothing.
func (p *Proxy) newFile(client string) (*recordingFile, error) {
	redactor, err := p.options.Redaction.NewRedactor()
	if err != nil {
		return nil, err
	}
	p.spec.LearnHeldCredentials(redactor)
	header := target.NewHeader(p.spec.Name, p.spec.Describe(redactor))
	header.Agent = p.options.Agent
	header.Server = p.serverName()
	header.Run = p.options.Run
	header.Owner = cmp.Or(p.options.Owner, header.Owner)
	path := p.options.Output
	if path == "" {
		label := p.label(client, redactor)
		path = filepath.Join(p.options.Library, time.Now().UTC().Format("20060102-150405")+"-"+label+"-"+header.ID+".jsonl")
	}
	out := recording.Discard
	created, err := recording.Create(path)
	if err == nil {
		out = created
	} else if errors.Is(err, syscall.ENOSPC) || p.worksUnrecorded() {
		// A full disk, or a library that a wrapped server cannot write, must not keep the client from its server.
		p.notRecording(err)
		err = nil
	}
	file := &recordingFile{id: header.ID, redactor: redactor, roster: p.roster, firstPath: path}
	hooks := p.hooks(header, path)
	if p.options.Centre != nil {
		file.follower = p.options.Centre.Follow()
		file.centreURL = p.options.Centre.URL()
		hooks.Grew = file.follower.Grew
	}
	file.Writer = recording.NewWriter(out, header, redactor, hooks)
	p.roster.add(path)
	return file, err
}

// worksUnrecorded reports whether the server is to run even if the library cannot be
// written. A wrapped one is, unless a policy needs the file for its decisions and approvals.
func (p *Proxy) worksUnrecorded() bool {
	return p.options.Server != "" && p.options.Library != "" && p.options.Policy == nil
}

// label returns the part of a library file's name that says whose session it holds.
func (p *Proxy) label(client string, redactor *redact.Redactor) string {
	agent := cmp.Or(p.options.Agent, client)
	if agent == "" || p.options.Server == "" {
		return fileLabel(redactor.Text(cmp.Or(agent, p.options.Server, p.spec.Name)))
	}
	return fileLabel(redactor.Text(agent)) + "-" + fileLabel(redactor.Text(p.options.Server))
}

func (p *Proxy) hooks(header recording.Header, path string) recording.Hooks {
	var hooks recording.Hooks
	if p.options.Watch != nil {
		hooks = p.options.Watch(header)
	}
	hooks.Failed = func(err error) { p.stoppedRecording(path, err) }
	hooks.Lost = p.options.OnNotice
	if p.options.OnWire != nil {
		watch := hooks.Frame
		hooks.Frame = func(frame wire.Frame) {
			p.options.OnWire(path, frame)
			if watch != nil {
				watch(frame)
			}
		}
	}
	return hooks
}

func (p *Proxy) stoppedRecording(path string, err error) {
	p.roster.markIncomplete()
	p.diskFailed.Do(func() {
		p.options.OnNotice(fmt.Sprintf("cannot write %s: %v; traffic still flows, but the recording is incomplete", path, fault.Cause(err)))
	})
}

// notRecording tells of a file that could not be made. The error names it.
func (p *Proxy) notRecording(err error) {
	p.roster.markIncomplete()
	p.diskFailed.Do(func() { p.options.OnNotice(err.Error() + "; traffic still flows, but it is not recorded") })
}

func (p *Proxy) finish(file *recordingFile, exitCode *int) {
	if err := file.Close(exitCode); err != nil {
		p.stoppedRecording(file.firstPath, err)
	}
}

// fileLabel makes a name, which a client may have chosen, fit to be part of a file's.
func fileLabel(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	label := cmp.Or(strings.ToLower(strings.Join(words, "-")), "session")
	return label[:min(len(label), 40)]
}
