package verbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// serverReport is what list or check has to say of a server, in each form of output.
type serverReport struct {
	data   wire.JSON
	text   func(screen) string
	cases  []junitCase
	failed bool // a check has failed
}

// targets returns the verb's one target, or all of a config file's if it can report on each.
func (verb oneShot) targets(text string, flags *targetFlags) ([]target.Spec, error) {
	specs, _, err := target.ParseAll(text)
	if err != nil {
		return nil, err
	}
	if len(specs) == 1 || verb.report == nil {
		spec, err := target.Choose(text, specs)
		if verb.aboutLogin {
			spec = spec.BehindRecorder()
		}
		if err == nil {
			spec, err = flags.apply(spec)
		}
		return []target.Spec{spec}, err
	}
	for _, name := range []string{"bearer", "header", "env", "cwd", "record", "tls-client-cert", "tls-client-key"} {
		if flags.set.Changed(name) {
			return nil, fmt.Errorf("--%s is for one server, and %s has several; add #NAME", name, text)
		}
	}
	settings, err := flags.settings()
	for i, spec := range specs {
		specs[i] = spec.With(settings.General())
	}
	return specs, err
}

func (a *app) printReport(verb oneShot, report serverReport) error {
	return a.printGate(!report.failed, report.data, func(out screen) string {
		if verb.format != nil && verb.format.takeJUnit() {
			return junit("mcpg check", report.cases)
		}
		return report.text(out)
	})
}

// reportOnEach runs a verb on several servers. One that fails does not stop the others.
func (a *app) reportOnEach(ctx context.Context, specs []target.Spec, options session.Options, verb oneShot, args []string) error {
	const serversAtOnce = 4
	var running errgroup.Group
	running.SetLimit(serversAtOnce)
	if options.OnWire != nil || options.SignIn != nil && slices.ContainsFunc(specs, isHTTP) {
		running.SetLimit(1) // frames and sign-ins do not say which server they are for
	}
	reports := make([]serverReport, len(specs))
	errs := make([]error, len(specs))
	for i, spec := range specs {
		running.Go(func() error {
			errs[i] = cmp.Or(ctx.Err(), spec.Validate())
			if errs[i] != nil {
				return nil
			}
			errs[i] = a.withSession(ctx, spec, options, func(s *session.Session) (err error) {
				reports[i], err = verb.report(ctx, s, args)
				return err
			})
			return nil
		})
	}
	_ = running.Wait() // errs has each server's error
	if ctx.Err() != nil {
		return ctx.Err()
	}

	var failures []string
	var firstErr error
	for i, spec := range specs {
		if errs[i] != nil {
			reports[i] = errorReport(errs[i], spec.Entry.Disabled)
		}
		if errs[i] != nil && !spec.Entry.Disabled {
			failures = append(failures, spec.Name)
			firstErr = cmp.Or(firstErr, errs[i])
		}
	}
	err := a.printReport(verb, joinReports(specs, reports))
	switch {
	case firstErr != nil:
		return fault.New(fault.CodeOf(firstErr), "%d of %d servers gave an error: %s", len(failures), len(specs), strings.Join(failures, ", "))
	case !slices.Contains(errs, nil):
		return fault.New(fault.Usage, "all %d servers are disabled", len(specs))
	}
	return err
}

func isHTTP(spec target.Spec) bool { return spec.Kind() == target.HTTP }

func errorReport(err error, disabled bool) serverReport {
	message := &junitMessage{Message: display.Line(err.Error())}
	if disabled {
		return serverReport{
			data:  wire.EmptyObject.With("disabled", "true").With("error", errorJSON(err, err.Error())),
			text:  func(out screen) string { return out.paint(dim, "Disabled in the config.") },
			cases: []junitCase{{Name: "run", Skipped: message}},
		}
	}
	return serverReport{
		data:  wire.EmptyObject.With("error", errorJSON(err, err.Error())),
		text:  func(out screen) string { return out.paint(red, "error: ") + display.Safe(err.Error()) },
		cases: []junitCase{{Name: "run", Error: message}},
	}
}

// joinReports makes one report of several servers' own.
func joinReports(specs []target.Spec, reports []serverReport) serverReport {
	var joined serverReport
	var servers []wire.JSON
	for i, report := range reports {
		server := wire.EmptyObject.With("name", wire.Quote(specs[i].Name))
		for key, value := range report.data.Members() {
			server = server.With(key, value)
		}
		servers = append(servers, server)
		for _, c := range report.cases {
			c.Name = display.Line(specs[i].Name) + ": " + c.Name
			joined.cases = append(joined.cases, c)
		}
		joined.failed = joined.failed || report.failed
	}
	joined.data = wire.EmptyObject.With("servers", wire.Array(servers))
	joined.text = func(out screen) string {
		var sections []string
		for i, report := range reports {
			sections = append(sections, out.paint(bold, "== "+display.Line(specs[i].Name))+"\n"+report.text(out))
		}
		return strings.Join(sections, "\n\n")
	}
	return joined
}
