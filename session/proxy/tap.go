package proxy

import (
	"io"
	"net/http"
)

// tap copies a response's body to plain, decoded and up to limit, just before each part
// is forwarded as it came. It calls ended once, with any error in reading or in decoding.
func tap(response *http.Response, plain io.Writer, limit int64, ended func(broken, undecoded error)) {
	t := &tappedBody{ReadCloser: response.Body, copy: plain, ended: func(broken error) { ended(broken, nil) }}
	encoding := encodingOf(response.Header)
	if encoding != "" {
		d := newDecoder(encoding, limit, plain)
		t.copy = d
		t.ended = func(broken error) { ended(broken, d.Close()) }
	}
	response.Body = t
}

type tappedBody struct {
	io.ReadCloser
	copy  io.Writer
	ended func(broken error)
}

func (t *tappedBody) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	_, _ = t.copy.Write(p[:n]) // none of the writers can fail
	if err == io.EOF {
		t.end(nil)
	} else if err != nil {
		t.end(err)
	}
	return n, err
}

func (t *tappedBody) Close() error {
	t.end(io.ErrClosedPipe)
	return t.ReadCloser.Close()
}

func (t *tappedBody) end(broken error) {
	ended := t.ended
	t.ended = nil
	if ended != nil {
		ended(broken)
	}
}
