package push

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/klauspost/compress/zstd"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target/base/fault"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

const (
	// A request may take requestTimeout, and as much longer as its body needs at slowestRate bytes a second.
	requestTimeout = 30 * time.Second
	slowestRate    = 16 << 10
	longestReply   = 16 << 20
)

// Client makes the protocol's requests to one centre. It is safe for concurrent use.
type Client struct {
	settings Settings
	http     *http.Client
	packer   *zstd.Encoder
}

// NewClient returns a client for settings that Resolve has checked.
func NewClient(settings Settings) (*Client, error) {
	httpClient, err := NewHTTPClient(settings)
	if err != nil {
		return nil, err
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(pieceBytes))
	return &Client{settings, httpClient, packer}, err
}

// URL returns the centre's address.
func (c *Client) URL() string { return c.settings.URL }

// ownerQuery names an owner other than the token's user, which only an admin may.
func ownerQuery(owner string) url.Values {
	if owner == "" {
		return url.Values{}
	}
	return url.Values{"owner": {owner}}
}

// Position asks how much the centre has of a session. Without an owner, it is the token's user's.
func (c *Client) Position(ctx context.Context, session, owner string) (store.Position, error) {
	var position store.Position
	err := c.ask(ctx, http.MethodGet, session, ownerQuery(owner), nil, &position)
	return position, err
}

// Append sends a piece, and returns the position after it.
func (c *Client) Append(ctx context.Context, piece store.Piece) (store.Position, error) {
	query := ownerQuery(piece.Owner)
	query.Set("size", strconv.FormatInt(piece.At.Size, 10))
	query.Set("sum", strconv.FormatUint(uint64(piece.At.Sum), 10))
	query.Set("live", strconv.FormatBool(piece.Live))
	var position store.Position
	if err := c.ask(ctx, http.MethodPost, piece.Session, query, piece.Data, &position); err != nil {
		return piece.At, err
	}
	// Anything else that answers 200, such as a gateway, must not make lines count as stored.
	if position != piece.At.After(piece.Data) {
		return piece.At, c.notACentre(http.StatusOK)
	}
	return position, nil
}

// Answers returns all the answers to a session's held calls. While there are
// just as many as the caller knows of, the centre waits some time for another.
func (c *Client) Answers(ctx context.Context, session string, known int) ([]approval.Answer, error) {
	var body Answers
	err := c.ask(ctx, http.MethodGet, session+"/answers", url.Values{"known": {strconv.Itoa(known)}}, nil, &body)
	return body.Answers, err
}

func (c *Client) share(ctx context.Context, session string, sharing store.Sharing) error {
	return c.ask(ctx, http.MethodPut, session+"/share", nil, []byte(wire.Marshal(sharing)), new(wire.JSON))
}

// user returns whose the token is.
func (c *Client) user(ctx context.Context) (access.User, error) {
	var user access.User
	err := c.ask(ctx, http.MethodGet, "", nil, nil, &user)
	return user, err
}

func (c *Client) ask(ctx context.Context, method, path string, query url.Values, body []byte, reply any) error {
	header := http.Header{"Authorization": {"Bearer " + c.settings.Token}}
	if method == http.MethodPost && len(body) > 0 {
		header.Set("Content-Encoding", "zstd")
		body = c.packer.EncodeAll(body, nil)
	}
	address, err := url.JoinPath(c.URL(), "api/v1/push", path)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(len(body)/slowestRate)*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, address+"?"+query.Encode(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	var text []byte
	response, err := c.http.Do(request)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(response.Body, longestReply))
		_ = response.Body.Close() // it has been read
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fault.New(fault.Unreachable, "%s", remote.Explain(request.URL, err))
	case response.StatusCode != http.StatusOK:
		return c.refusal(response.StatusCode, text)
	case json.Unmarshal(text, reply) != nil:
		return c.notACentre(response.StatusCode)
	}
	return nil
}

// refusedError is one of the protocol's errors, in the centre's words.
type refusedError struct {
	cause   error
	message string
}

func (e refusedError) Error() string { return e.message }
func (e refusedError) Unwrap() error { return e.cause }

func (c *Client) refusal(status int, text []byte) error {
	body, _ := wire.ParseJSON(string(text)) // what is not JSON has no message
	message := body.Get("error", "message").Str()
	for _, refusal := range refusals {
		if string(refusal.Code) == body.Get("error", "code").Str() {
			return refusedError{refusal.cause, message}
		}
	}
	switch {
	case status == http.StatusBadGateway || status == http.StatusGatewayTimeout || status == http.StatusServiceUnavailable:
		return fault.New(fault.Unreachable, "%s answered HTTP %d: %s", c.URL(), status, cmp.Or(message, http.StatusText(status)))
	case message == "":
		return c.notACentre(status)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault.New(fault.AuthRequired, "%s refuses: %s", c.URL(), message)
	}
	return fault.New(fault.HTTP, "%s refuses: %s", c.URL(), message)
}

func (c *Client) notACentre(status int) error {
	return fault.New(fault.HTTP, "%s answered HTTP %d, and not as serve does", c.URL(), status)
}
