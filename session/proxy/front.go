package proxy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"mcpg/session/proxy/guard"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

const (
	// maxProcesses limits the servers that a Front runs at once.
	maxProcesses = 64
	// At that limit a new session ends one that has been idle for replaceableAfter. Without one it is refused.
	replaceableAfter = 5 * time.Minute
)

var errTooManyProcesses = errors.New("the limit of servers running at once has been reached")

// Front serves a stdio server over Streamable HTTP. Each session gets a process, as does each
// client of the stateless era, and a relay records and polices it as it does any stdio session.
type Front struct {
	proxy   *Proxy
	stderr  io.Writer
	single  *recordingFile // set if everything goes in one file
	callers remote.Callers
	running sync.WaitGroup

	maxProcesses               int
	idleTime, replaceableAfter time.Duration
	toldOfLimit                sync.Once

	mu      sync.Mutex
	byKey   map[string]*process
	probed  map[string]*frontFile // by the client whose probe may yet be followed by a handshake
	started int
	closed  bool
}

// NewFront returns the handler for a stdio target. The servers' stderr goes to stderr. Close it once nothing more is served.
func (p *Proxy) NewFront(stderr io.Writer) (*Front, error) {
	p.joinRun(p.options.Run)
	single, err := p.prepareOutput()
	if err != nil {
		p.leaveRun()
		return nil, err
	}
	return &Front{
		proxy: p, stderr: stderr, single: single, byKey: map[string]*process{}, probed: map[string]*frontFile{},
		maxProcesses: maxProcesses, idleTime: idleTime, replaceableAfter: replaceableAfter,
	}, nil
}

// Close ends every server, and finishes every file.
func (f *Front) Close() {
	f.mu.Lock()
	f.closed = true
	for _, p := range f.byKey {
		f.retire(p)
	}
	for client := range f.probed {
		f.stopKeeping(client)
	}
	f.mu.Unlock()
	f.running.Wait()
	if f.single != nil {
		f.proxy.finish(f.single, nil)
	}
	f.proxy.leaveRun()
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var session *process
	id := r.Header.Get(remote.SessionHeader)
	if id != "" {
		session = f.enter(sessionKey(id))
		if session == nil {
			http.Error(w, "mcpg: there is no such session; initialize again", http.StatusNotFound)
			return
		}
		defer f.leave(session)
	}
	switch {
	case r.Method == http.MethodPost:
		f.post(w, r, session)
	case r.Method == http.MethodGet && session != nil:
		session.listen(r.Context(), w)
	case r.Method == http.MethodDelete && session != nil:
		f.end(session)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "mcpg: this is a Streamable HTTP endpoint; start with a POST", http.StatusMethodNotAllowed)
	}
}

func (f *Front) post(w http.ResponseWriter, r *http.Request, p *process) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(f.proxy.options.MaxFrameBytes)))
	if err != nil {
		writeError(w, http.StatusRequestEntityTooLarge, wire.Null, wire.CodeInvalidRequest, "the request cannot be read: "+err.Error())
		return
	}
	posted := newPosting(string(body), r.Header)
	for _, m := range posted.messages {
		if m.Kind == wire.Malformed {
			writeError(w, http.StatusBadRequest, wire.Null, wire.CodeParseError, "the request cannot be read: "+m.Problem)
			return
		}
	}
	first := posted.messages[0]
	if err := headerMismatch(r.Header, posted.messages); err != nil {
		writeError(w, http.StatusBadRequest, first.ID, wire.CodeHeaderMismatch, "the request is refused, because "+err.Error())
		return
	}
	if p != nil {
		p.exchange(r.Context(), w, posted)
		return
	}

	caller := f.callers.Identify(r.Header, posted.messages)
	key := "client " + caller.Key
	if first.Method == "initialize" {
		posted.sessionID = rand.Text()
		key = sessionKey(posted.sessionID)
	}
	p, isNew, err := f.enterOrStart(key, caller, posted.sessionID == "")
	if errors.Is(err, errTooManyProcesses) {
		w.Header().Set("Retry-After", "1")
		writeError(w, http.StatusServiceUnavailable, first.ID, wire.CodeInternalError, err.Error())
		return
	}
	if err != nil {
		f.proxy.options.OnNotice(err.Error())
		writeError(w, http.StatusBadGateway, first.ID, wire.CodeInternalError, err.Error())
		return
	}
	defer f.leave(p)
	isProbe := isNew && first.Method == "server/discover"
	if isProbe {
		f.keepForHandshake(caller, p.file)
	}
	succeeded := p.exchange(r.Context(), w, posted)
	if isProbe {
		f.probeEnded(caller, p.file, succeeded)
	}
	// A handshake that fails leads to nothing, and many clients begin with a probe that older servers refuse.
	if !succeeded && isNew && (first.Method == "initialize" || first.Method == "server/discover") {
		f.endIfAlone(p)
	}
}

// enter returns the process under a key, or nil, and keeps it in use until leave.
func (f *Front) enter(key string) *process {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.byKey[key]
	if p != nil {
		p.users++
	}
	return p
}

func (f *Front) leave(p *process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p.users--
	p.lastUsed = time.Now()
	if f.byKey[p.key] == p {
		p.expiry.Reset(f.idleTime)
	}
}

// enterOrStart is enter that starts a process if there is none.
func (f *Front) enterOrStart(key string, caller remote.Caller, stateless bool) (p *process, isNew bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, false, guard.ErrStopping
	}
	p = f.byKey[key]
	if p == nil {
		if err := f.makeRoom(); err != nil {
			return nil, false, err
		}
		p, err = f.start(key, caller, stateless)
		if err != nil {
			return nil, false, err
		}
		isNew = true
	}
	p.users++
	return p, isNew, nil
}

// makeRoom sees to it that one more process may run. The caller holds f.mu.
func (f *Front) makeRoom() error {
	if len(f.byKey) < f.maxProcesses {
		return nil
	}
	var oldest *process
	for _, p := range f.byKey {
		if p.users == 0 && (oldest == nil || p.lastUsed.Before(oldest.lastUsed)) {
			oldest = p
		}
	}
	if oldest != nil && time.Since(oldest.lastUsed) >= f.replaceableAfter {
		f.retire(oldest)
		return nil
	}
	err := fmt.Errorf("%w, which is %d", errTooManyProcesses, f.maxProcesses)
	f.toldOfLimit.Do(func() { f.proxy.options.OnNotice(err.Error() + "; further sessions get HTTP 503 until one ends") })
	return err
}

// start runs a server behind a relay. The caller holds f.mu.
func (f *Front) start(key string, caller remote.Caller, stateless bool) (*process, error) {
	server, err := f.proxy.spec.Start()
	if err != nil {
		return nil, err
	}
	file := f.single
	own := f.fileFor(caller)
	if own != nil {
		file = own.recordingFile
	}
	f.started++
	conn := strconv.Itoa(f.started)
	relay := &stdioRelay{
		Proxy: f.proxy, file: file, server: server, conn: conn, client: caller.Name,
		policed: f.proxy.enforcer.newConnection(caller.Key, "process "+conn),
	}
	relayIn, toRelay := io.Pipe()
	fromRelay, relayOut := io.Pipe()
	p := newProcess(key, stateless, toRelay, relay.policed)
	p.file = own
	if own != nil {
		own.newest = p
	}
	p.expiry = time.AfterFunc(f.idleTime, func() { f.endIfIdle(p) })
	f.byKey[key] = p

	f.running.Go(func() {
		code := relay.run(Client{In: relayIn, Out: relayOut, Err: f.stderr})
		_ = relayOut.Close() // these cannot fail
		_ = relayIn.Close()
		f.processEnded(p, code)
		for _, stream := range []io.Closer{server.Stdout, server.Stderr} {
			_ = stream.Close() // all that the server wrote has been read
		}
	})
	f.running.Go(func() {
		p.readOutput(fromRelay, f.proxy.options.MaxFrameBytes)
		f.end(p)
		close(p.exited)
	})
	return p, nil
}

func (f *Front) end(p *process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.retire(p)
}

func (f *Front) endIfIdle(p *process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.users == 0 {
		f.retire(p)
	}
}

// endIfAlone ends a process that no other request is using.
func (f *Front) endIfAlone(p *process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.users == 1 {
		f.retire(p)
	}
}

// retire forgets a process and closes its input, which ends it. The caller holds f.mu.
func (f *Front) retire(p *process) {
	if f.byKey[p.key] == p {
		delete(f.byKey, p.key)
	}
	p.expiry.Stop()
	_ = p.input.Close() // it cannot fail
}
