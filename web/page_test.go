package web_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcpg/testdata/protected"
	"mcpg/testdata/testkit"
)

func TestPage(t *testing.T) { drive(t, "page.test.ts") }

func TestCalls(t *testing.T) { drive(t, "calls.test.ts") }

func TestForms(t *testing.T) { drive(t, "forms.test.ts") }

func TestConnection(t *testing.T) { drive(t, "connection.test.ts") }

func TestLibrary(t *testing.T) { drive(t, "library.test.ts") }

func TestRuns(t *testing.T) { drive(t, "runs.test.ts") }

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
