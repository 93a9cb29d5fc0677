package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
	"sync"

	"mcpg/target/wire"
)

// Caller is who sent a request, as far as a server can tell without a session.
type Caller struct {
	Name string // the client's own, if it has given one
	Key  string // stands for the name and the credential together
}

// Callers tells clients apart by name and credential. The zero value is ready,
// and it is safe for concurrent use.
type Callers struct {
	mu sync.Mutex
	// names holds the last name that came with each credential and User-Agent.
	// In the older era only initialize carries a name.
	names map[string]string
}

// Identify returns the caller of a request that holds the given messages.
func (c *Callers) Identify(header http.Header, messages []wire.Message) Caller {
	const mostRemembered = 10_000
	secrets := header.Get("Authorization") + "\n" + header.Get("X-Api-Key") + "\n" + header.Get("Api-Key")
	sum := sha256.Sum256([]byte(secrets))
	credential := hex.EncodeToString(sum[:8])
	program := credential + header.Get("User-Agent")
	var name string
	if len(messages) > 0 {
		name = wire.Clip(wire.ClientName(messages[0].Params), 200)
		name = strings.Clone(name) // so that remembering it does not keep the whole body
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil || len(c.names) > mostRemembered {
		c.names = map[string]string{}
	}
	if name != "" {
		c.names[program] = name
	}
	return Caller{Name: c.names[program], Key: credential + " " + c.names[program]}
}

// Flushing returns a writer whose every write reaches the client at once.
func Flushing(w http.ResponseWriter) io.Writer { return flushing{w} }

type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
