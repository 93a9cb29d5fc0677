package calls

import (
	"iter"
	"strings"

	"mcpg/target/wire"
)

// Pending holds the requests that have no answer yet, and the rules for which
// of them a later message is about. Whoever pairs frames uses it, so that a
// live call, a timeline and a check of the same traffic agree:
//
//   - An id counts within one connection and one direction.
//   - Of several requests with one id, the one in the message's own HTTP exchange
//     is meant, and else the newest. Clients keep one waiter for an id, so that is
//     who got the answer, and one lost request does not shift all later answers.
//   - A client without a session answers and cancels in a new HTTP exchange, which
//     counts as another connection. There its other connections are searched too.
//   - An answer without an id is for the request that is in flight alone.
//
// Ids are given as wire.IDKey spells them. Every method takes constant time. The
// zero value is empty and ready; it is not safe for concurrent use.
type Pending[T any] struct {
	byID       index[scopedID, T] // scoped by connection
	byClientID index[scopedID, T] // scoped by client; HTTP only
	byOwnID    index[exchangeID, T]
	byExchange index[int64, T]
	inFlight   index[string, T] // the client's requests, by connection
}

// Request is a pending request, with what its holder keeps about it.
type Request[T any] struct {
	Value T

	method     string
	id         string
	conn       string
	client     string
	exchange   int64
	fromServer bool
	places     [placeCount]place[T]
}

// A request has a place of its own for each index of Pending.
const (
	idPlace = iota
	clientPlace
	ownIDPlace
	exchangePlace
	flightPlace
	placeCount
)

type scopedID struct {
	scope      string
	fromServer bool
	id         string
}

type exchangeID struct {
	exchange int64
	id       string
}

func exchangeOf(frame *wire.Frame) int64 {
	if frame.HTTP == nil {
		return 0
	}
	return frame.HTTP.Exchange
}

// Add notes a request that a frame carries. It keeps no part of the frame.
func (p *Pending[T]) Add(frame *wire.Frame, method, id string, value T) *Request[T] {
	r := &Request[T]{
		Value: value, method: strings.Clone(method), id: strings.Clone(id),
		conn: strings.Clone(frame.Conn), client: strings.Clone(frame.Client), fromServer: frame.Direction == wire.Received,
	}
	p.byID.add(scopedID{r.conn, r.fromServer, r.id}, r, idPlace)
	if frame.Channel != wire.Stdio {
		p.byClientID.add(scopedID{r.client, r.fromServer, r.id}, r, clientPlace)
	}
	if r.fromServer {
		return r
	}
	r.exchange = exchangeOf(frame)
	if r.exchange != 0 {
		p.byOwnID.add(exchangeID{r.exchange, r.id}, r, ownIDPlace)
		p.byExchange.add(r.exchange, r, exchangePlace)
	}
	// A subscription stays open for good, and would keep every other request from being alone.
	if method != "subscriptions/listen" {
		p.inFlight.add(r.conn, r, flightPlace)
	}
	return r
}

// Interrupt notes that the client has stopped waiting for a request. It can
// still be found by its id, since an answer may come late or on a resumed stream.
func (p *Pending[T]) Interrupt(r *Request[T]) { p.inFlight.remove(r.conn, r, flightPlace) }

// Remove forgets a request. Removing it again does nothing.
func (p *Pending[T]) Remove(r *Request[T]) {
	p.byID.remove(scopedID{r.conn, r.fromServer, r.id}, r, idPlace)
	p.byClientID.remove(scopedID{r.client, r.fromServer, r.id}, r, clientPlace)
	p.byOwnID.remove(exchangeID{r.exchange, r.id}, r, ownIDPlace)
	p.byExchange.remove(r.exchange, r, exchangePlace)
	p.inFlight.remove(r.conn, r, flightPlace)
}

// Answered returns the request that a response in a frame answers, or nil.
func (p *Pending[T]) Answered(frame *wire.Frame, id string) *Request[T] {
	fromServer := frame.Direction == wire.Sent
	if !wire.JSON(id).Present() && !fromServer && !frame.Failed() {
		return p.alone(frame)
	}
	return p.withID(frame, fromServer, id)
}

// Cancelled returns the request that a cancellation in a frame names, or nil. Each side cancels its own.
func (p *Pending[T]) Cancelled(frame *wire.Frame, id string) *Request[T] {
	return p.withID(frame, frame.Direction == wire.Received, id)
}

// OfClient returns the client's request that a frame names by its id, or nil.
func (p *Pending[T]) OfClient(frame *wire.Frame, id string) *Request[T] {
	return p.withID(frame, false, id)
}

func (p *Pending[T]) withID(frame *wire.Frame, fromServer bool, id string) *Request[T] {
	exchange := exchangeOf(frame)
	if exchange != 0 && !fromServer {
		own := p.byOwnID[exchangeID{exchange, id}].newest
		if own != nil {
			return own
		}
	}
	newest := p.byID[scopedID{frame.Conn, fromServer, id}].newest
	if newest == nil && frame.Channel == wire.HTTPRequest {
		return p.byClientID[scopedID{frame.Client, fromServer, id}].newest
	}
	return newest
}

// alone returns the only request that an answer without an id can be meant for.
func (p *Pending[T]) alone(frame *wire.Frame) *Request[T] {
	candidates := p.byExchange[exchangeOf(frame)]
	if candidates.length == 0 {
		candidates = p.inFlight[frame.Conn]
	}
	if candidates.length == 1 {
		return candidates.newest
	}
	// An older server may ignore server/discover for good. Once the handshake is over, that no longer counts.
	if candidates.length == 2 && candidates.oldest.method == "server/discover" && candidates.newest.method != "initialize" {
		return candidates.newest
	}
	return nil
}

// During returns the client's request that a server's frame with no id of its
// own most likely belongs to: the first of its exchange, or else the newest in flight.
func (p *Pending[T]) During(frame *wire.Frame) *Request[T] {
	own := p.byExchange[exchangeOf(frame)].oldest
	if own != nil {
		return own
	}
	return p.inFlight[frame.Conn].newest
}

// InExchange yields the requests of a frame's HTTP exchange, oldest first. The caller may remove them meanwhile.
func (p *Pending[T]) InExchange(frame *wire.Frame) iter.Seq[*Request[T]] {
	return p.byExchange[exchangeOf(frame)].all(exchangePlace)
}
