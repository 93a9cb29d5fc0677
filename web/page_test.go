package web_test

import (
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcpg/session/review/store/postgres/postgrestest"
	"mcpg/testdata/protected"
	"mcpg/testdata/testkit"
)

func TestPage(t *testing.T) { drive(t, "page.test.ts") }

func TestCalls(t *testing.T) { drive(t, "calls.test.ts") }

func TestForms(t *testing.T) { drive(t, "forms.test.ts") }

func TestConnection(t *testing.T) { drive(t, "connection.test.ts") }

func TestScenario(t *testing.T) { drive(t, "scenario.test.ts") }

func TestTargets(t *testing.T) { drive(t, "targets.test.ts") }

func TestTransports(t *testing.T) {
	makeCertificate(t)
	drive(t, "transports.test.ts")
}

func TestApps(t *testing.T) {
	makeCertificate(t)
	drive(t, "apps.test.ts")
}

// makeCertificate sets TLS_CERT and TLS_KEY to files for serve.
func makeCertificate(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	donor.Close()
	pair := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TLS_CERT", writePEM(t, "CERTIFICATE", pair.Certificate[0]))
	t.Setenv("TLS_KEY", writePEM(t, "PRIVATE KEY", key))
}

func writePEM(t *testing.T, kind string, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLibrary(t *testing.T) { drive(t, "library.test.ts") }

func TestFigures(t *testing.T) { drive(t, "figures.test.ts") }

func TestApprovers(t *testing.T) { drive(t, "approvers.test.ts") }

func TestRuns(t *testing.T) { drive(t, "runs.test.ts") }

func TestTeam(t *testing.T) {
	t.Setenv("DATABASE", postgrestest.Start(t).URL)
	drive(t, "team.test.ts")
}

func TestAudit(t *testing.T) { drive(t, "audit.test.ts") }

func TestDiagnose(t *testing.T) {
	t.Setenv("PROTECTED", protected.Start(t).URL)
	t.Setenv("UNREGISTERED", protected.Start(t, func(s *protected.Server) {
		s.Metadata = s.Metadata.With("registration_endpoint", "")
	}).URL)
	drive(t, "diagnose.test.ts")
}

// drive runs a file of the test folder, which drives Chromium.
func drive(t *testing.T, file string) {
	node, chromium := testkit.NodeServer(t, "everything")[0], testkit.Need(t, "chromium")
	if _, err := os.Stat("node_modules/playwright-core"); err != nil {
		testkit.Missing(t, "web/node_modules, which make test installs,")
	}
	// Go reuses a test's result until a file that the test itself looked at has changed.
	mcpg := testkit.Mcpg(t)
	for _, input := range []string{"test", "dist", mcpg} {
		if err := filepath.Walk(input, func(_ string, _ fs.FileInfo, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), node, "--test-reporter=spec", "test/run.mjs", file)
	cmd.Env = append(os.Environ(), "MCPG="+mcpg, "CHROMIUM="+chromium)
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
}
