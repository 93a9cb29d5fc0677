// Package shared is the target @NAME: a session that another process, the holder,
// keeps open. Frames reach it over a socket that only its user can open.
package shared

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"

	"mcpg/redact"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// PacketType says what a packet is for.
type PacketType string

// What a caller sends. It begins with one of the first four. TypeInquire, TypeStop and the packets
// that answer them must stay readable in every release, so that any holder can be listed and stopped.
const (
	TypeInquire PacketType = "inquire" // answered by TypeStatus, once the log has every frame so far
	TypeStop    PacketType = "stop"    // answered by TypeDone, once the server has ended
	TypeAttach  PacketType = "attach"  // answered by TypeStatus, once the server is ready or has failed
	TypeKnown   PacketType = "known"   // answered by TypeKnown, with the credentials that the holder masks
	TypeSend    PacketType = "send"    // a frame for the server; answered by TypeDone
	TypeHangUp  PacketType = "hangup"  // the caller has stopped waiting for a TypeSend
)

// What a holder sends.
const (
	TypeStatus  PacketType = "status"
	TypeFrame   PacketType = "frame"
	TypeCaveat  PacketType = "caveat"
	TypeWarning PacketType = "warning"
	TypeDone    PacketType = "done"
	TypeEnd     PacketType = "end" // the last, with why
)

// Packet is one line of JSON, followed by the bytes of Body.
type Packet struct {
	Type PacketType `json:"type"`
	// Number ties a TypeHangUp, TypeCaveat or TypeDone to its TypeSend.
	Number    int64             `json:"number,omitempty"`
	Direction wire.Direction    `json:"direction,omitempty"`
	Channel   wire.Channel      `json:"channel,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	// Cached lets the holder answer a request for a list from what it already has.
	Cached  bool           `json:"cached,omitempty"`
	Caller  *Caller        `json:"caller,omitempty"`
	Status  *Status        `json:"status,omitempty"`
	Failure *Failure       `json:"failure,omitempty"`
	Caveat  *replay.Caveat `json:"caveat,omitempty"`
	// Known is what the holder masks.
	Known redact.Knowledge `json:"known,omitzero"`

	// Body is a frame's, or the text of a warning.
	Body      string `json:"-"`
	BodyBytes int    `json:"bodyBytes,omitempty"`
}

// Caller is what a caller says of itself.
type Caller struct {
	// LogLevel is the least severe log message that it wants. If empty, it wants none.
	LogLevel string `json:"logLevel,omitempty"`
	// Answers is equal for callers that would answer the server's questions alike.
	Answers string `json:"answers,omitempty"`
	// Stays is set for a face that stays open, and attaches again after a restart.
	Stays bool `json:"stays,omitempty"`
}

// Status is what a holder says of its connection.
type Status struct {
	Release string   `json:"release"`
	Name    string   `json:"name"`
	PID     int      `json:"pid"`
	Address string   `json:"address"`
	State   string   `json:"state"`
	Failure *Failure `json:"failure,omitempty"`
	Log     string   `json:"log"` // the path of the recording being written
	// Clues may explain why the server has not answered.
	Clues []string `json:"clues,omitempty"`

	// The rest is for a caller that has attached.
	Tag             Tag    `json:"tag,omitempty"`
	ProtocolVersion string `json:"protocolVersion,omitempty"`
	// Settings are those of connect that hold for its callers too, as the session layer encodes them.
	Settings string `json:"settings,omitempty"`
}

// Tag tells a holder's callers apart. The server sees it in their progress tokens.
type Tag string

// Mark makes a caller's token or id unique among all callers'.
func (t Tag) Mark(token wire.JSON) wire.JSON { return wire.Quote(string(t) + ":" + string(token)) }

// Unmark is the reverse of Mark. Of any other value it returns no token.
func Unmark(marked wire.JSON) (Tag, wire.JSON) {
	tag, token, _ := strings.Cut(marked.Str(), ":")
	parsed, err := wire.ParseJSON(token)
	if err != nil {
		return "", ""
	}
	return Tag(tag), parsed
}

// Link is one end of a socket. Any goroutine may write, and one may read.
type Link struct {
	conn    net.Conn
	reader  *bufio.Reader
	writing sync.Mutex
}

// NewLink takes over a socket.
func NewLink(conn net.Conn) *Link { return &Link{conn: conn, reader: bufio.NewReader(conn)} }

// Write sends packets, in one piece.
func (l *Link) Write(packets ...Packet) error {
	var data []byte
	for _, packet := range packets {
		packet.BodyBytes = len(packet.Body)
		data = append(data, wire.Marshal(packet)...)
		data = append(data, '\n')
		data = append(data, packet.Body...)
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.conn.Write(data)
	return err
}

// Read waits for the next packet.
func (l *Link) Read() (Packet, error) {
	line, err := l.reader.ReadBytes('\n')
	if err != nil {
		return Packet{}, err
	}
	var packet Packet
	if err := json.Unmarshal(line, &packet); err != nil {
		return Packet{}, err
	}
	packet.Body, err = l.readText(packet.BodyBytes)
	return packet, err
}

func (l *Link) readText(size int) (string, error) {
	const largest = 1<<30 + 1<<20 // the highest limit on a frame, with room for a longer id
	if size < 0 || size > largest {
		return "", fmt.Errorf("a packet claims to have %d bytes", size)
	}
	text := make([]byte, size)
	_, err := io.ReadFull(l.reader, text)
	return string(text), err
}

// Close ends every Read and Write.
func (l *Link) Close() { _ = l.conn.Close() } // a socket has nothing to save
