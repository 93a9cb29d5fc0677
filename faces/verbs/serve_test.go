package verbs_test

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/testdata/testkit"
)

func TestServeOverTLS(t *testing.T) {
	// This lends its certificate, which is for 127.0.0.1 and example.com, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	dir := t.TempDir()
	cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	private, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err := errors.Join(err,
		os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600),
		os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)); err != nil {
		t.Fatal(err)
	}
	expectVerb(t, 1, "go together", "serve", "--bind", "0", "--tls-cert", cert)
	expectVerb(t, 1, "cannot use --tls-cert and --tls-key", "serve", "--bind", "0", "--tls-cert", key, "--tls-key", cert)

	cmd := exec.CommandContext(t.Context(), testkit.Mcpg(t), "inspector", "serve", "--bind", "0", "--library", t.TempDir(), "--tls-cert", cert, "--tls-key", key)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has ended it
	printed, _ := bufio.NewReader(stderr).ReadString('\n')
	address := strings.Replace(strings.TrimSpace(printed), "/?", "/api/v1/review/summary?", 1)
	for _, c := range []struct{ address, host, want string }{
		{address, "", `"sessionCount":0`},
		{address, "example.com", `"sessionCount":0`},
		{address, "elsewhere.invalid", "forbidden"},
		{strings.Replace(address, "https:", "http:", 1), "", "to an HTTPS server"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), "GET", c.address, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host
		response, err := lender.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); !strings.Contains(string(body), c.want) {
			t.Errorf("%s as %q: got %s, want %s", c.address, c.host, body, c.want)
		}
	}
}
