package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"mcpg/session"
	"mcpg/target/base/fault"
	"mcpg/target/remote"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// The names of the probes whose purpose cannot be read from what they hold.
// They are the start of the request's id, and so are found in recordings.
const (
	probeBadCursor       = "bad-cursor"
	probeUnknownPrompt   = "unknown-prompt"
	probeMissingArgument = "missing-argument"
	probeMissingResource = "missing-resource"
	probeUnknownMethod   = "unknown-method"
	probeUndeclared      = "undeclared"
	probeList            = "list"
	probeOrigin          = "foreign-origin"
	probeNoToken         = "no-token"
	probeBadToken        = "bad-token"
	probeNoSession       = "no-session"
)

// What the probes make up.
const (
	noSuchVersion = "1900-01-01"
	// futureVersion is for the stateless era, where a server may read an early date as a request of the older one.
	futureVersion = "2999-01-01"
	noSuchName    = "mcpg-probe-no-such-thing"
	foreignOrigin = "http://mcpg-probe.invalid"
)

// prober sends a live server the harmless requests that ordinary traffic lacks.
type prober struct {
	ctx     context.Context
	session *session.Session
	judge   *judge
	info    wire.ServerInfo
	lists   map[wire.Surface][]wire.JSON

	line      *line // nil until it is needed, and after a probe has ended the server
	dialled   int
	timeLimit time.Duration
}

// examine lists and probes. What leaves no frame is told to the judge directly.
func examine(ctx context.Context, s *session.Session, j *judge) error {
	const longestWait = 10 * time.Second
	p := &prober{ctx: ctx, session: s, judge: j, info: s.Status().Info, timeLimit: min(s.Timeout(), longestWait)}
	p.lists = map[wire.Surface][]wire.JSON{}
	if err := p.listOffered(); err != nil {
		return err
	}
	defer p.hangUp()
	p.probeFeatures()
	if p.modern() {
		p.probeStateless()
	} else {
		p.probeLegacy()
	}
	return ctx.Err()
}

func (p *prober) modern() bool { return wire.IsModern(p.info.ProtocolVersion) }

func (p *prober) declares(capability ...string) bool {
	return p.info.Capabilities.Get(capability...).Present()
}

func (p *prober) listOffered() error {
	for _, surface := range p.session.Offered() {
		items, err := p.session.List(p.ctx, surface)
		switch {
		case err == nil:
			p.judge.ledger[declaredCapabilities].held = true
			p.lists[surface] = items
		case surface.Lacking(err):
		case fault.Is(err, fault.JSONRPC), fault.Is(err, fault.Protocol):
			detail := p.session.Redact(wire.Quote(fmt.Sprintf("the server declares %s, and %s fails: %v", surface.Capability, surface.Method, err)))
			p.judge.ledger.add(declaredCapabilities, Finding{Outcome: Fail, Detail: detail.Str(), Frame: p.lastFrameOf(surface.Method)})
		default:
			return err
		}
	}
	return nil
}

// lastFrameOf returns the answer to the latest request of a method.
func (p *prober) lastFrameOf(method string) *Excerpt {
	log := p.session.Log()
	for id := log.CallCount(); id > 0; id-- {
		call := log.Call(id)
		if call.Method == method {
			frame, err := log.Frame(int(max(call.Request.Frame, call.Response.Frame)))
			if err == nil {
				return excerptOf(frame)
			}
		}
	}
	return nil
}

func (p *prober) hangUp() {
	if p.line != nil {
		p.line.close()
		p.line = nil
	}
}

// connect dials unless there is a line, and reports whether there then is one.
func (p *prober) connect(shake bool) bool {
	const mostDials = 8
	if p.line != nil && p.line.life.Err() != nil {
		p.hangUp()
	}
	if p.line != nil || p.ctx.Err() != nil || p.judge.unprobed != "" {
		return p.line != nil && p.ctx.Err() == nil
	}
	err := errors.New("the server keeps ending")
	p.dialled++
	if p.dialled <= mostDials {
		p.line, err = dial(p.session)
	}
	if err == nil && shake {
		err = p.shake()
	}
	if err != nil {
		p.hangUp()
		p.judge.unprobed = "a second connection, for probes, failed: " + p.session.Redact(wire.Quote(err.Error())).Str()
	}
	return err == nil
}

// open sends a connection's first request, which may have to wait for the server to start.
func (p *prober) open(name, method string, params wire.JSON) (wire.Message, error) {
	id, to := p.line.newID(name), p.line.side.Target
	return p.line.await(p.ctx, p.session.Timeout(), func(ctx context.Context) error {
		return to.Send(ctx, wire.Frame{Body: string(wire.NewRequest(id, method, params))})
	}, id)
}

func hello(version string) wire.JSON {
	return wire.EmptyObject.With("protocolVersion", wire.Quote(version)).With("capabilities", wire.EmptyObject).With("clientInfo", session.ClientInfo())
}

func (p *prober) shake() error {
	method := "initialize"
	params := hello(p.info.ProtocolVersion)
	if p.modern() {
		method, params = "server/discover", p.envelop("")
	}
	answer, err := p.open("hello", method, params)
	if err == nil && answer.Error != "" {
		err = wire.ParseError(answer.Error)
	}
	if err != nil || p.modern() {
		return err
	}
	return p.notify("notifications/initialized", "")
}

func (p *prober) notify(method string, params wire.JSON) error {
	ctx, cancel := context.WithTimeout(p.ctx, p.timeLimit)
	defer cancel()
	return p.line.side.Target.Send(ctx, wire.Frame{Body: string(wire.NewRequest("", method, params))})
}

func (p *prober) envelop(params wire.JSON) wire.JSON {
	return p.session.Envelop(p.info.ProtocolVersion, params)
}

// send makes one request as it is, and returns its answer and HTTP head, if any.
func (p *prober) send(name, method string, params wire.JSON, headers map[string]string) (answer wire.Message, head wire.HTTP) {
	if p.connect(true) {
		id := p.line.newID(name)
		// Silence and refusals are in the log, for the judge.
		answer, _ = p.line.await(p.ctx, p.timeLimit, p.line.post(wire.NewRequest(id, method, params), headers, &head), id)
	}
	return answer, head
}

func (p *prober) ask(name, method string, params wire.JSON) wire.JSON {
	answer, _ := p.send(name, method, p.envelop(params), nil)
	return answer.Result
}

// idle sends the era's most harmless request, over HTTP, with other headers.
func (p *prober) idle(name string, headers map[string]string) wire.HTTP {
	method := "ping"
	if p.modern() {
		method = "server/discover"
	}
	_, head := p.send(name, method, p.envelop(""), headers)
	return head
}

// fetch makes an HTTP request without a body, and returns its status.
func (p *prober) fetch(probe remote.Probe) int {
	ctx, cancel := context.WithTimeout(p.ctx, p.timeLimit)
	defer cancel()
	if p.connect(true) {
		head, err := p.line.http.Probe(ctx, probe)
		if err == nil {
			return head.HTTP.Status
		}
	}
	return 0
}

func (p *prober) overHTTP() bool { return p.connect(true) && p.line.http != nil }

func object(key, value string) wire.JSON { return wire.EmptyObject.With(key, wire.Quote(value)) }

func missingURI() wire.JSON { return object("uri", "mcpg-probe:///"+noSuchName) }

func (p *prober) probeFeatures() {
	offered := p.session.Offered()
	if len(offered) > 0 {
		p.ask(probeBadCursor, offered[0].Method, object("cursor", noSuchName))
	}
	for _, surface := range wire.Surfaces {
		if !slices.Contains(offered, surface) && surface != wire.Templates {
			p.ask(probeUndeclared, surface.Method, "")
		}
	}
	if p.declares("resources") {
		p.ask(probeMissingResource, "resources/read", missingURI())
		p.probePages()
	}
	if p.declares("prompts") {
		p.ask(probeUnknownPrompt, "prompts/get", object("name", noSuchName))
	}
	p.probeArguments()
	if p.overHTTP() {
		p.idle(probeOrigin, map[string]string{"Origin": foreignOrigin})
		p.probeAuthorization()
	}
}

// probeArguments uses the first prompt that has a required argument.
func (p *prober) probeArguments() {
	for _, prompt := range p.lists[wire.Prompts] {
		for argument := range prompt.Get("arguments").Elements() {
			if !argument.Get("required").Bool() {
				continue
			}
			name := prompt.Get("name").Str()
			p.ask(probeMissingArgument, "prompts/get", object("name", name).With("arguments", wire.EmptyObject))
			params, err := session.CompletionParams("prompt:"+name, argument.Get("name").Str(), "", "")
			if err == nil && p.declares("completions") {
				p.ask("completion", "completion/complete", params)
			}
			return
		}
	}
}

func (p *prober) probeAuthorization() {
	if p.info.ProtocolVersion < streamable {
		return
	}
	head := p.idle(probeNoToken, map[string]string{"Authorization": ""})
	if head.Status < 400 {
		return
	}
	p.idle(probeBadToken, map[string]string{"Authorization": "Bearer mcpg-probe-made-up-token"})
	if p.info.ProtocolVersion < structured {
		return
	}
	const wellKnown = "/.well-known/oauth-protected-resource"
	places := []string{wellKnown}
	_, pointer, ok := strings.Cut(header(head.Headers, "WWW-Authenticate"), "resource_metadata=")
	if ok {
		pointer, _, _ = strings.Cut(strings.TrimPrefix(pointer, `"`), `"`)
		places = []string{pointer}
	} else if strings.Trim(p.session.EndpointPath(), "/") != "" {
		places = []string{wellKnown + strings.TrimSuffix(p.session.EndpointPath(), "/"), wellKnown}
	}
	for _, place := range places {
		headers := map[string]string{"Accept": "application/json", "Authorization": "", remote.SessionHeader: ""}
		if p.fetch(remote.Probe{Method: http.MethodGet, Address: place, Headers: headers}) == http.StatusOK {
			return
		}
	}
}

func (p *prober) probeLegacy() {
	p.ask("ping", "ping", "")
	if p.declares("logging") {
		p.ask("bad-level", "logging/setLevel", object("level", noSuchName))
	}
	if p.info.ProtocolVersion == streamable && p.connect(true) {
		ids := []wire.JSON{p.line.newID("batch"), p.line.newID("batch")}
		batch := wire.Array([]wire.JSON{wire.NewRequest(ids[0], "ping", ""), wire.NewRequest(ids[1], "ping", "")})
		_, _ = p.line.await(p.ctx, p.timeLimit, p.line.post(batch, nil, nil), ids...) // the log has what came of it
	}
	if p.overHTTP() && p.info.ProtocolVersion >= streamable {
		if p.info.ProtocolVersion >= structured {
			p.idle("bad-version", map[string]string{remote.VersionHeader: noSuchVersion})
		}
		if p.line != nil && p.line.http.HasSession() {
			p.idle(probeNoSession, map[string]string{remote.SessionHeader: ""})
			if p.fetch(remote.Probe{Method: http.MethodDelete})/100 == 2 {
				p.idle("ended-session", nil)
			}
		}
	}
	p.hangUp()
	if p.connect(false) {
		_, _ = p.open("bad-version", "initialize", hello(noSuchVersion)) // the log has what came of it
	}
}

func (p *prober) probeStateless() {
	withMeta := func(key string, value wire.JSON) wire.JSON {
		return wire.EmptyObject.With("_meta", p.envelop("").Get("_meta").With(key, value))
	}
	// Servers may be lenient with server/discover, as it is how a client learns what to send.
	method := "server/discover"
	offered := p.session.Offered()
	if len(offered) > 0 {
		method = offered[0].Method
	}
	p.send("no-meta", method, withMeta(wire.MetaCapabilities, ""), nil)
	p.send("bad-version", method, withMeta(wire.MetaVersion, wire.Quote(futureVersion)), nil)
	if p.declares("logging") {
		p.send("bad-level", method, withMeta(wire.MetaLogLevel, wire.Quote(noSuchName)), nil)
	}
	p.ask(probeUnknownMethod, "mcpg-probe/no-such-method", "")
	if p.overHTTP() {
		p.send("headers", method, p.envelop(""), map[string]string{"Mcp-Method": ""})
		p.send("headers", method, p.envelop(""), map[string]string{"Mcp-Method": "mcpg-probe/other"})
		p.send("headers", method, withMeta(wire.MetaVersion, wire.Quote(futureVersion)), map[string]string{remote.VersionHeader: p.info.ProtocolVersion})
		if p.declares("resources") {
			p.send("headers", "resources/read", p.envelop(p.someResource()), map[string]string{"Mcp-Name": noSuchName})
		}
		p.fetch(remote.Probe{Method: http.MethodGet})
		p.fetch(remote.Probe{Method: http.MethodDelete})
	} else if p.connect(true) {
		_ = p.notify("notifications/cancelled", object("requestId", noSuchName)) // the next request shows a failure
	}
	p.listAll()
	p.probeExit()
	p.hangUp()
	p.listAll()
	p.send("initialize", "initialize", hello(lastLegacy), nil)
}

// someResource returns the params of a read that has no fault of its own, if the server lists a resource.
func (p *prober) someResource() wire.JSON {
	resources := p.lists[wire.Resources]
	if len(resources) == 0 || !resources[0].Get("uri").IsString() {
		return missingURI()
	}
	return object("uri", resources[0].Get("uri").Str())
}

func (p *prober) listAll() {
	const mostPages = 100
	for _, surface := range p.session.Offered() {
		var params wire.JSON
		for range mostPages {
			cursor := p.ask(probeList, surface.Method, params).Get("nextCursor")
			if !cursor.Present() {
				break
			}
			params = wire.EmptyObject.With("cursor", cursor)
		}
	}
}

func (p *prober) probeExit() {
	if !p.connect(true) {
		return
	}
	const grace = 3 * time.Second
	if child, ok := p.line.side.Target.(*stdio.Target); ok {
		p.judge.ledger[statelessLifecycle].held = true
		timeLimit := min(p.timeLimit, grace)
		if !child.EndInput(p.ctx, timeLimit) {
			detail := fmt.Sprintf("the server was still running %v after the end of its input", timeLimit)
			p.judge.ledger.add(statelessLifecycle, Finding{Outcome: Warn, Detail: detail})
		}
	}
}
