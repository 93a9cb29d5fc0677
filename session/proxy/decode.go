package proxy

import (
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

func encodingOf(header http.Header) string {
	encoding := strings.ToLower(strings.TrimSpace(strings.Join(header.Values("Content-Encoding"), ",")))
	if encoding == "identity" {
		return ""
	}
	return encoding
}

// decoded reads a body without its Content-Encoding.
func decoded(encoding string, body io.Reader) (io.Reader, error) {
	switch encoding {
	case "":
		return body, nil
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	case "br":
		return brotli.NewReader(body), nil
	case "zstd":
		// With one worker it decodes as it is read, and holds nothing that needs closing.
		return zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
	}
	return nil, fmt.Errorf("its Content-Encoding, %s, is not one that mcpg can read", encoding)
}

// decoder decodes the bytes written to it into another writer. Decompressors
// pull, so it runs one as a coroutine: when Write returns, all that those bytes
// held has been passed on, and so a frame is recorded before it is forwarded.
type decoder struct {
	pending []byte
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	err     error
}

func newDecoder(encoding string, limit int64, plain io.Writer) *decoder {
	d := &decoder{}
	d.resume, d.stop = iter.Pull(func(yield func(struct{}) bool) {
		d.yield = yield
		var source io.Reader
		source, d.err = decoded(encoding, decoderInput{d})
		if d.err == nil {
			_, d.err = io.Copy(plain, io.LimitReader(source, limit))
		}
	})
	return d
}

func (d *decoder) Write(p []byte) (int, error) {
	d.pending = p
	d.resume()
	return len(p), nil
}

// Close ends the input, and returns why it could not be decoded.
func (d *decoder) Close() error {
	d.stop()
	return d.err
}

type decoderInput struct{ *decoder }

func (in decoderInput) Read(p []byte) (int, error) {
	for len(in.pending) == 0 {
		if !in.yield(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(p, in.pending)
	in.pending = in.pending[n:]
	return n, nil
}
