package push

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"mcpg/target/log/limit"
)

// docs/security.md states these. All count unpacked bytes.
const (
	sessionBytes   = 16 << 30
	bytesPerSecond = 64 << 20
	// leastCharge is what the smallest request counts for, so that the rate also limits their number.
	leastCharge = 8 << 10
	// spareBytes is what one user's requests may hold in memory at once, beyond one line of the greatest length.
	spareBytes = 64 << 20
)

// limits keeps one user from taking a replica's memory or time. A replica counts only its own requests.
type limits struct {
	sessionBytes int64
	rate         int

	mu    sync.Mutex
	users map[string]*allowance
}

type allowance struct {
	rate   *rate.Limiter
	memory *semaphore.Weighted
}

func (l *limits) of(user string, longestLine int) *allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.users == nil {
		l.users = map[string]*allowance{}
	}
	if l.users[user] == nil {
		l.users[user] = &allowance{rate.NewLimiter(rate.Limit(l.rate), l.rate), semaphore.NewWeighted(int64(longestLine) + spareBytes)}
	}
	return l.users[user]
}

// read returns a piece's bytes. They count as held in memory until release, which is never nil.
func (l *limits) read(user string, piece Incoming) (data []byte, release func(), err error) {
	longestLine, err := limit.Line()
	if err != nil {
		return nil, func() {}, err
	}
	allowed := l.of(user, longestLine)
	counted := &countedReader{memory: allowed.memory}
	release = func() { allowed.memory.Release(counted.bytes) }
	if allowed.rate.Tokens() <= 0 {
		return nil, release, ErrBusy
	}
	defer func() { allowed.charge(max(len(data), leastCharge)) }()

	// Packed bytes are limited too, as any number of them can unpack to nothing.
	longestPiece := int64(longestLine + pieceBytes)
	counted.from = io.LimitReader(piece.Body, 2*longestPiece)
	switch piece.Encoding {
	case "", "identity":
	case "zstd":
		unpacker := unpackers.Get().(*zstd.Decoder)
		defer unpackers.Put(unpacker)
		if err := unpacker.Reset(counted.from); err != nil {
			return nil, release, err
		}
		counted.from = unpacker
	default:
		return nil, release, fmt.Errorf("%w: Content-Encoding must be zstd or absent, not %q", ErrInvalid, piece.Encoding)
	}
	data, err = io.ReadAll(io.LimitReader(counted, longestPiece+1))
	switch {
	case errors.Is(err, ErrBusy):
	case err != nil:
		err = fmt.Errorf("cannot read the body: %w", err)
	case int64(len(data)) > longestPiece || hasLongerLine(data, longestLine):
		err = fmt.Errorf("%w of %d MiB for a line, and 1 MiB more for a request", ErrTooLarge, longestLine>>20)
	case piece.At.Size > l.sessionBytes-int64(len(data)):
		err = fmt.Errorf("%w of %d GiB for a session", ErrTooLarge, l.sessionBytes>>30)
	}
	return data, release, err
}

func hasLongerLine(data []byte, longest int) bool {
	for line := range bytes.Lines(data) {
		if len(line) > longest {
			return true
		}
	}
	return false
}

// charge may put the user in debt, as the size of a request is known only once it has been read.
func (a *allowance) charge(size int) {
	for ; size > 0; size -= a.rate.Burst() {
		a.rate.ReserveN(time.Now(), min(size, a.rate.Burst()))
	}
}

var unpackers = sync.Pool{New: func() any {
	unpacker, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes)) // the options are valid
	return unpacker
}}

// countedReader takes what it reads from a user's share of memory.
type countedReader struct {
	from   io.Reader
	memory *semaphore.Weighted
	bytes  int64
}

func (c *countedReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if !c.memory.TryAcquire(int64(n)) {
		return 0, ErrBusy
	}
	c.bytes += int64(n)
	return n, err
}
