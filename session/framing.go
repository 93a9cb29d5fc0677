package session

import (
	"strconv"
	"strings"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// The two usual ways in which a stdio server breaks the rule of one message a line.
const (
	contentLengthFraming = "Content-Length frames, as in the Language Server Protocol; MCP over stdio takes each message as one line of JSON, with no header and a newline after it"
	indentedFraming      = "indented JSON, over several lines; MCP over stdio takes each message as one line of JSON, so turn pretty-printing off"
)

// framingGrace is how long a proper message may take to follow such output, which was then only a log.
const framingGrace = 500 * time.Millisecond

// strayLines puts together the lines of stdout that are no messages, in case they are one JSON value.
type strayLines struct {
	text  strings.Builder
	depth int
}

// add returns the object that a line completes, if it does.
func (s *strayLines) add(line string, mostBytes int) string {
	if strings.HasPrefix(line, "{") || s.text.Len() > mostBytes {
		*s = strayLines{}
	}
	if s.depth == 0 && !strings.HasPrefix(strings.TrimSpace(line), "{") {
		return ""
	}
	s.text.WriteString(line + "\n")
	s.depth += braceBalance(line)
	if s.depth > 0 {
		return ""
	}
	whole := s.text.String()
	*s = strayLines{}
	return whole
}

// braceBalance is how many more braces a line opens than it closes, outside strings.
func braceBalance(line string) int {
	balance := 0
	inString := false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '"':
			inString = !inString
		case line[i] == '{' && !inString:
			balance++
		case line[i] == '}' && !inString:
			balance--
		}
	}
	return balance
}

// cutLengthHeader returns what comes before a Content-Length header that ends a line.
func cutLengthHeader(line string) (before string, found bool) {
	const name = "content-length"
	colon := strings.LastIndexByte(line, ':')
	start := colon - len(name)
	if start < 0 || !strings.EqualFold(line[start:colon], name) {
		return "", false
	}
	_, err := strconv.Atoi(strings.TrimSpace(line[colon+1:]))
	return line[:start], err == nil
}

// checkFraming looks at a line of stdout that is no message, and ends the connection
// if the server turns out to frame its messages in another way.
func (c *conn) checkFraming(line string) {
	before, isHeader := cutLengthHeader(line)
	switch {
	case isHeader && before == "":
		c.suspectFraming(contentLengthFraming, c.hasUnfinishedLine)
	case isHeader && strings.HasSuffix(before, "}") && (c.stray.depth > 0 || strings.Contains(before, `"jsonrpc"`)):
		// The header of one frame follows the body of another.
		c.failFraming(contentLengthFraming)
	}
	whole := c.stray.add(line, c.session.options.MaxFrameBytes)
	if strings.Count(whole, "\n") < 2 {
		return
	}
	message := wire.Parse(whole)[0]
	if message.Kind == wire.Response {
		c.suspectFraming(indentedFraming, func() bool { return c.isAwaited(message.ID) })
	}
}

// suspectFraming fails the connection after framingGrace, if no message has come since and confirmed is true.
func (c *conn) suspectFraming(framing string, confirmed func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.suspectedFraming == framing && c.framingChecks >= mostFramingChecks {
		return
	}
	c.suspectedFraming = framing
	c.framingChecks++
	messagesBefore := c.messages
	time.AfterFunc(framingGrace, func() {
		c.mu.Lock()
		c.framingChecks--
		noMessageSince := c.messages == messagesBefore
		c.mu.Unlock()
		if noMessageSince && confirmed() {
			c.failFraming(framing)
		}
	})
}

// mostFramingChecks bounds the timers that a flood of such lines can start.
const mostFramingChecks = 100

func (c *conn) failFraming(framing string) {
	c.end(fault.New(fault.Protocol, "the server writes %s", framing))
}

func (c *conn) hasUnfinishedLine() bool {
	child, ok := c.target.(interface{ HasUnfinishedLine() bool })
	return ok && child.HasUnfinishedLine()
}

func (c *conn) isAwaited(id wire.JSON) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting[wire.IDKey(id)] != nil
}
