package pushtest

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mcpg/faces/api"
	"mcpg/session"
	"mcpg/session/proxy"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/review/reviewtest"
	"mcpg/session/review/store"
	"mcpg/session/review/store/postgres/postgrestest"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(path, text string) { check(os.WriteFile(path, []byte(text), 0o600)) }

func expectIn(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("%v lacks %q", got, part)
	}
}

// network stands between the senders and a centre. It may hand a request on.
type network func(w http.ResponseWriter, r *http.Request, centre http.Handler)

func sound(w http.ResponseWriter, r *http.Request, centre http.Handler) { centre.ServeHTTP(w, r) }

func down(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// centre is a served folder with the users bot and eve (recorders), val (viewer) and root (admin).
type centre struct {
	*testing.T
	url, dir string
	database string // if set, it stands for the folder
	access   access.File
	tokens   map[string]string
	server   *httptest.Server
	network  atomic.Pointer[network]

	running sync.RWMutex // requests hold it for reading
	library *library.Library
	handler http.Handler
	stop    func()
}

func startCentre(t *testing.T) *centre {
	t.Parallel()
	return newCentre(t, "")
}

func onBothStores(t *testing.T, test func(*testing.T, *centre)) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, newCentre(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, newCentre(t, postgrestest.Start(t).URL)) })
}

func newCentre(t *testing.T, database string) *centre {
	c := &centre{T: t, database: database, dir: t.TempDir(), access: access.File(filepath.Join(t.TempDir(), "users.yaml")), tokens: map[string]string{}}
	for name, role := range map[string]access.Role{"bot": access.Recorder, "eve": access.Recorder, "val": access.Viewer, "root": access.Admin} {
		c.tokens[name] = must(c.access.Add(access.User{Name: name, Role: role}))
	}
	c.use(sound)
	c.start()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*c.network.Load())(w, r, http.HandlerFunc(c.serve))
	}))
	c.server = server
	c.url = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		c.stop()
	})
	return c
}

func (c *centre) use(n network) { c.network.Store(&n) }

func (c *centre) serve(w http.ResponseWriter, r *http.Request) {
	c.running.RLock()
	defer c.running.RUnlock()
	c.handler.ServeHTTP(w, r)
}

func (c *centre) start() {
	ctx, cancel := context.WithCancel(context.Background())
	c.library = must(library.Connect(ctx, cmp.Or(c.database, c.dir), library.Options{}))
	var watching sync.WaitGroup
	watching.Go(func() { c.library.Watch(ctx) })
	check(c.library.Await(ctx))
	c.handler = api.New(ctx, api.Options{Hub: service.NewHub(session.Options{}), Library: c.library, Access: c.access})
	c.stop = func() {
		cancel()
		watching.Wait()
		check(c.library.Close())
	}
}

// restart keeps only what is in the folder, which meanwhile may change.
func (c *centre) restart(meanwhile func()) {
	c.server.CloseClientConnections()
	c.running.Lock()
	defer c.running.Unlock()
	c.stop()
	meanwhile()
	c.start()
}

func (c *centre) client(user string) *push.Client {
	return must(push.NewClient(push.Settings{URL: c.url, Token: c.tokens[user]}))
}

func (c *centre) push(user string, places ...string) push.Report {
	return must(c.client(user).Push(c.Context(), places, push.Options{}))
}

func (c *centre) admin() library.Reader {
	return c.library.As(access.User{Name: "root", Role: access.Admin})
}

func (c *centre) sessions() wire.JSON {
	check(c.library.Refresh(c.Context()))
	return wire.Marshal(must(c.admin().Sessions(c.Context(), library.Query{})))
}

func idOf(path string) string {
	header, _, _ := strings.Cut(read(path), "\n")
	return wire.JSON(header).Get("id").Str()
}

func (c *centre) copyPath(path string) string {
	return filepath.Join(c.dir, store.PushedFile(idOf(path)))
}

func (c *centre) hasCopyOf(path string) bool {
	text, _ := os.ReadFile(c.copyPath(path))
	return string(text) == read(path)
}

func (c *centre) expectCopyOf(path string) {
	c.Helper()
	if !c.hasCopyOf(path) {
		c.Errorf("the centre's copy differs from %s", path)
	}
}

func (c *centre) awaitCopyOf(path string) {
	c.Helper()
	testkit.Eventually(c, "the centre has every line", func() bool { return c.hasCopyOf(path) })
}

// finished writes a recording whose header claims that ana owns it.
func finished(t *testing.T, path, id, words string) string {
	header := target.NewHeader("shop", target.Description{})
	header.ID = id
	header.Owner = "ana"
	reviewtest.Record(t, path, header).Call("look", "{}").Say(words).End()
	return path
}

// agent calls quirky through a proxy that pushes as bot.
type agent struct {
	path    string
	notices chan string
	in      io.Writer
	out     *bufio.Reader
	lastID  int
	// end may be called twice.
	end func()
}

func (c *centre) startAgent(path, rules string) *agent {
	a := &agent{path: path, notices: make(chan string, 1000)}
	notice := func(text string) { a.notices <- text }
	sender := push.NewSender(c.client("bot"), filepath.Dir(path), notice)
	options := proxy.Options{Output: path, Owner: "ana", Centre: sender, OnNotice: notice}
	if rules != "" {
		options.Policy = must(policy.Parse(rules))
	}
	p := must(proxy.New(target.Spec{Command: testkit.Quirky(c)}, options))
	in, clientIn, err := os.Pipe()
	check(err)
	clientOut, out, err := os.Pipe()
	check(err)
	var relaying sync.WaitGroup
	relaying.Go(func() { must(p.Relay(proxy.Client{In: in, Out: out, Err: io.Discard})) })
	a.in = clientIn
	a.out = bufio.NewReader(clientOut)
	a.end = sync.OnceFunc(func() {
		check(clientIn.Close())
		relaying.Wait()
		sender.Close()
	})
	c.Cleanup(a.end)
	a.send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}`)
	a.answer()
	testkit.Eventually(c, "the file has begun", func() bool { return strings.Contains(read(path), "initialize") })
	return a
}

func (a *agent) send(method string, params wire.JSON) {
	a.lastID++
	must(fmt.Fprintln(a.in, wire.NewRequest(wire.Marshal(a.lastID), method, params)))
}

func (a *agent) answer() string { return must(a.out.ReadString('\n')) }

func (a *agent) echo(times int, text string) {
	for range times {
		a.send("tools/call", `{"name":"echo","arguments":{"text":`+wire.Quote(text)+`}}`)
		a.answer()
	}
}

// awaitNotice returns the pattern's last group in the next notice that matches.
func (a *agent) awaitNotice(pattern string) string {
	for {
		match := regexp.MustCompile(pattern).FindStringSubmatch(<-a.notices)
		if match != nil {
			return match[len(match)-1]
		}
	}
}
