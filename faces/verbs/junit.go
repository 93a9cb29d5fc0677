package verbs

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/target/wire"
)

// gateFormat is the --format of a verb that gates CI.
type gateFormat struct {
	name string
	// reported is set once there is a JUnit report, as the output can hold only one.
	reported bool
}

const junitFormat = "junit"

func addGateFormat(cmd *cobra.Command) *gateFormat {
	f := &gateFormat{}
	cmd.Flags().StringVar(&f.name, "format", "text", "print the report as `FORMAT`: text or junit")
	completeFlag(cmd, "format", "text", junitFormat)
	return f
}

func (f *gateFormat) validate(json bool) error {
	switch {
	case f.name != "text" && f.name != junitFormat:
		return fmt.Errorf("--format must be text or junit, not %q; for JSON use --json", f.name)
	case f.name == junitFormat && json:
		return errors.New("choose one of --json and --format junit")
	}
	return nil
}

// takeJUnit reports whether a JUnit report is still wanted, which the caller then gives.
func (f *gateFormat) takeJUnit() bool {
	wanted := f.name == junitFormat && !f.reported
	f.reported = true
	return wanted
}

// printGate prints a gate's report, and fails unless the gate is passed.
func (a *app) printGate(passed bool, data wire.JSON, text func(screen) string) error {
	if err := a.print(data, text); err != nil || passed {
		return err
	}
	return errFailedResult
}

// reportingErrors makes a gate that could not run say so in its JUnit report, since
// CI takes an empty file for a broken one, or for no failures.
func (a *app) reportingErrors(cmd *cobra.Command, format *gateFormat) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if err == nil || a.json || !format.takeJUnit() {
			return err
		}
		failed := junitCase{Name: "run", Error: &junitMessage{Message: display.Line(err.Error())}}
		return errors.Join(err, a.print("", func(screen) string { return junit("mcpg "+cmd.Name(), []junitCase{failed}) }))
	}
	return cmd
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Seconds *seconds      `xml:"time,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// seconds is a time as JUnit's readers take it, with no exponent.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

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
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Seconds  seconds     `xml:"time,attr,omitempty"`
		Cases    []junitCase `xml:"testcase"`
	}{Name: name, Tests: len(cases), Cases: cases}
	for i, c := range cases {
		cases[i].Class = cmp.Or(c.Class, name)
		if c.Seconds != nil {
			suite.Seconds += *c.Seconds
		}
		switch {
		case c.Failure != nil:
			suite.Failures++
		case c.Error != nil:
			suite.Errors++
		case c.Skipped != nil:
			suite.Skipped++
		}
	}
	text, _ := xml.MarshalIndent(suite, "  ", "  ") // strings and numbers cannot fail
	return xml.Header + "<testsuites>\n" + string(text) + "\n</testsuites>"
}
