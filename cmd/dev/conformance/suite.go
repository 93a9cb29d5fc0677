package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpg/target/oauth"
)

// suite is the installed conformance suite.
type suite struct{ folder string }

func (s suite) command(args ...string) *exec.Cmd {
	modules := filepath.Join(s.folder, "node_modules")
	script := filepath.Join(modules, "@modelcontextprotocol", "conformance", "dist", "index.js")
	return exec.Command(filepath.Join(modules, ".bin", "node"), append([]string{script}, args...)...)
}

// scenario is one of the suite's tests, and the protocol revisions that it applies to.
type scenario struct {
	name      string
	revisions []string
}

// extension stands in place of the revisions of a scenario that tests an extension.
const extension = "extension"

func (s scenario) supported() bool {
	return s.revisions[0] != extension || strings.HasPrefix(s.name, "auth/client-credentials-")
}

// scenarios lists the suite's tests of a client.
func (s suite) scenarios() ([]scenario, error) {
	listing, err := s.command("list", "--client").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the scenarios; run this with make conformance: %w", err)
	}
	line := regexp.MustCompile(`(?m)^\s*- (\S+) \[(.*)\]`) // - NAME [REVISION,REVISION]
	var scenarios []scenario
	for _, match := range line.FindAllStringSubmatch(string(listing), -1) {
		scenarios = append(scenarios, scenario{name: match[1], revisions: strings.Split(match[2], ",")})
	}
	return scenarios, nil
}

// runSuite runs the named scenarios, or all that are supported.
func runSuite(folder string, only []string) error {
	s := suite{folder}
	all, err := s.scenarios()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(folder, "results")); err != nil {
		return err
	}
	var scenarios, runs, checks int
	var failed []string
	for _, scenario := range all {
		name := scenario.name
		if len(only) > 0 && !slices.Contains(only, name) {
			continue
		}
		if !scenario.supported() {
			fmt.Printf("skip  %-44s unsupported extension\n", name)
			continue
		}
		scenarios++
		for _, revision := range scenario.revisions {
			passed, err := s.run(name, revision)
			runs++
			checks += passed
			if err != nil {
				failed = append(failed, name+" at "+revision)
				fmt.Printf("FAIL  %-44s %-10s  %v\n", name, revision, err)
			} else {
				fmt.Printf("pass  %-44s %-10s  %d checks\n", name, revision, passed)
			}
		}
	}
	fmt.Printf("\n%d scenarios, run %d times over their revisions: %d checks passed, %d runs failed\n", scenarios, runs, checks, len(failed))
	switch {
	case scenarios == 0:
		return errors.New("no scenario was run")
	case len(failed) > 0:
		return errors.New("failed: " + strings.Join(failed, ", "))
	}
	return nil
}

// run runs one scenario at one revision, and returns how many checks passed.
func (s suite) run(name, revision string) (passed int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	results := filepath.Join(s.folder, "results", strings.ReplaceAll(name, "/", "-")+"-"+revision)
	args := []string{"client", "--command", `"$MCPG_DRIVER"`, "--scenario", name, "--output-dir", results}
	if revision != extension {
		args = append(args, "--spec-version", revision)
	}
	cmd := s.command(args...)
	cmd.Env = append(os.Environ(), "MCPG_DRIVER="+self, oauth.FileVariable+"="+filepath.Join(results, "logins.json"))
	output, runErr := cmd.CombinedOutput()
	if err := os.MkdirAll(results, 0o755); err != nil {
		return 0, err
	}
	outputPath := filepath.Join(results, "output.txt")
	if err := os.WriteFile(outputPath, output, 0o644); err != nil {
		return 0, err
	}
	passed, problems, err := readChecks(results, name)
	// A client that does nothing passes the suite with no checks.
	if err != nil || runErr != nil || len(problems) > 0 || passed == 0 {
		return passed, fmt.Errorf("%d checks passed; see %s%s", passed, outputPath, strings.Join(problems, ""))
	}
	return passed, nil
}

// readChecks counts the checks that passed in a run, and describes each failure and warning.
func readChecks(results, name string) (passed int, problems []string, err error) {
	files, _ := filepath.Glob(filepath.Join(results, name+"-*", "checks.json"))
	if len(files) != 1 {
		return 0, nil, errors.New("the suite wrote no checks")
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		return 0, nil, err
	}
	var checks []struct{ ID, Status, Description, ErrorMessage string }
	err = json.Unmarshal(data, &checks)
	for _, check := range checks {
		switch check.Status {
		case "SUCCESS":
			passed++
		case "FAILURE", "WARNING":
			problems = append(problems, fmt.Sprintf("\n      %s: %s %s", check.ID, check.Description, check.ErrorMessage))
		}
	}
	return passed, problems, err
}
