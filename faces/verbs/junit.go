package verbs

import (
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcpg/target/wire"
)

// gateFormat is the --format of a verb that gates CI.
type gateFormat string

const junitFormat gateFormat = "junit"

func addGateFormat(cmd *cobra.Command) *gateFormat {
	format := cmd.Flags().String("format", "text", "print the report as `FORMAT`: text or junit")
	completeFlag(cmd, "format", "text", string(junitFormat))
	return (*gateFormat)(format)
}

func (f gateFormat) validate(json bool) error {
	switch {
	case f != "text" && f != junitFormat:
		return fmt.Errorf("--format must be text or junit, not %q; for JSON use --json", f)
	case f == junitFormat && json:
		return errors.New("choose one of --json and --format junit")
	}
	return nil
}

// printGate prints a gate's report, and fails unless the gate is passed.
func (a *app) printGate(passed bool, data wire.JSON, text func(screen) string) error {
	if err := a.print(data, text); err != nil || passed {
		return err
	}
	return errFailedResult
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit renders cases as one suite of JUnit XML.
func junit(name string, cases []junitCase) string {
	suite := struct {
		XMLName  xml.Name    `xml:"testsuite"`
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}{Name: name, Tests: len(cases), Cases: cases}
	for i, c := range cases {
		if cases[i].Class = name; c.Failure != nil {
			suite.Failures++
		} else if c.Skipped != nil {
			suite.Skipped++
		}
	}
	text, _ := xml.MarshalIndent(suite, "  ", "  ") // strings and numbers cannot fail
	return xml.Header + "<testsuites>\n" + string(text) + "\n</testsuites>"
}
