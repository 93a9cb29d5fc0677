package proxy

import (
	"math"
	"strings"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/wire"
)

const toolsChanged = "notifications/tools/list_changed"

// relisting is what a connection needs to tell its client that a rule now hides a tool. enforcer.mu guards it.
type relisting struct {
	// announces says that the connection can send the client a message of its own.
	announces bool
	// hasSession says that the client made a handshake. The stateless era takes no notification that it has not subscribed to.
	hasSession bool
	// shown holds, by name, the tools that the client has been shown and that a rule may hide later.
	shown map[string]wire.JSON
}

// announcingChanges returns a handshake's result with the promise of toolsChanged, without which
// a client may not listen for it. It returns any other result as it is.
func (c *connection) announcingChanges(result wire.JSON) wire.JSON {
	c.enforcer.mu.Lock()
	defer c.enforcer.mu.Unlock()
	capabilities := result.Get("capabilities")
	tools := capabilities.Get("tools")
	if !c.relisting.announces || !tools.IsObject() || result.Get("protocolVersion") == "" {
		return result
	}
	c.relisting.hasSession = true
	if tools.Get("listChanged") == "true" || !c.enforcer.policy.HidesLater(c.enforcer.server) {
		return result
	}
	return result.With("capabilities", capabilities.With("tools", tools.With("listChanged", "true")))
}

// noteShown remembers a listed tool if a rule may yet hide it. The caller holds enforcer.mu.
func (c *connection) noteShown(tool wire.JSON) {
	// With no history, every after holds.
	if !c.relisting.hasSession || !c.enforcer.judge.Hides(tool, policy.Call{Server: c.enforcer.server}) {
		return
	}
	if c.relisting.shown == nil {
		c.relisting.shown = map[string]wire.JSON{}
	}
	tool = wire.JSON(strings.Clone(string(tool)))
	c.relisting.shown[tool.Get("name").Str()] = tool
}

// forgetNewlyHidden reports whether a tool that the client was shown has been hidden since.
func (c *connection) forgetNewlyHidden(file *recordingFile) bool {
	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	shown := c.relisting.shown
	count := len(shown)
	if count == 0 {
		return false
	}
	e.run.judge(file, e.now(), func(now policy.Call) {
		for name, tool := range shown {
			if e.judge.Hides(tool, now) {
				delete(shown, name)
			}
		}
	})
	return len(shown) < count
}

// now stands for a call after all that the run has done so far. The caller holds e.mu.
func (e *enforcer) now() policy.Call {
	return policy.Call{Server: e.server, Place: policy.Place{Frame: math.MaxInt64}}
}

// announceHiddenTools tells the client to list the tools again whenever a rule hides one, until the session ends.
func (r *stdioRelay) announceHiddenTools() {
	ticker := time.NewTicker(readAheadInterval)
	defer ticker.Stop()
	for {
		select {
		case <-r.ending.Done():
			return
		case <-ticker.C:
		}
		if r.policed.forgetNewlyHidden(r.file) && r.ending.Err() == nil {
			r.answer(wire.NewRequest("", toolsChanged, ""))
		}
	}
}
