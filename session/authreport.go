package session

import (
	"context"
	"maps"
	"net/url"
	"strings"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/oauth"
)

// AuthReport tells how the target is protected, and where signing in to it
// would break. It contacts only an HTTP target, and leaves the session's own
// connection as it is. It fails if the server cannot be reached.
func (s *Session) AuthReport(ctx context.Context) (oauth.Report, error) {
	if s.Held() {
		return oauth.Report{}, s.needAccount()
	}
	if s.spec.Kind() != target.HTTP {
		return s.offlineAuthReport(), nil
	}
	if err := s.needAccount(); err != nil {
		return oauth.Report{}, err
	}
	challenge, trouble := s.tryWithoutCredential(ctx)
	if noAnswer(trouble) {
		return oauth.Report{}, trouble
	}
	report, err := s.access.account.Diagnose(ctx, challenge, trouble)
	if err != nil {
		return oauth.Report{}, s.explain(err)
	}
	if report.Protected {
		report.Add(s.tryCredential(ctx))
		report.Login, _ = s.access.account.Saved() // the step above tells of a file that cannot be read
	}
	report.Summary = s.redactor.Text(report.Summary)
	for i, step := range report.Steps {
		report.Steps[i].URL = s.redactor.Text(step.URL)
		report.Steps[i].Detail = s.redactor.Text(step.Detail)
	}
	return report, ctx.Err()
}

func (s *Session) offlineAuthReport() oauth.Report {
	report := oauth.Report{OK: true, Summary: "A server on stdio has no sign-in; it takes its credentials from the environment.", Steps: []oauth.Step{}}
	if s.spec.Kind() == target.Recording {
		report.Summary = "A recording needs no sign-in, and holds no tokens."
	}
	return report
}

// tryCredential finds out whether the server takes what this session would send.
func (s *Session) tryCredential(ctx context.Context) oauth.Step {
	step := func(outcome oauth.Outcome, detail string) oauth.Step {
		return oauth.Step{ID: oauth.StepCredential, Outcome: outcome, Detail: detail}
	}
	what := "the credential that is given"
	if s.spec.Auth != nil {
		what = "the saved login"
		saved, err := s.access.account.Saved()
		if err != nil {
			return step(oauth.Fail, err.Error())
		}
		if saved == nil {
			return step(oauth.Skip, "there is no saved login")
		}
	}
	if err := s.probe(ctx, s.spec); err != nil {
		return step(oauth.Fail, s.adviseLogin(err).Error())
	}
	return step(oauth.Pass, "the server accepts "+what)
}

// tryWithoutCredential returns the challenge that the server puts to a client without one, or else what went wrong, if anything.
func (s *Session) tryWithoutCredential(ctx context.Context) (oauth.Challenge, error) {
	anonymous := s.spec
	anonymous.Auth = nil
	anonymous.Bearer = ""
	anonymous.Headers = maps.Clone(s.spec.Headers)
	maps.DeleteFunc(anonymous.Headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
	address, err := url.Parse(anonymous.URL)
	if err == nil {
		address.User = nil
		anonymous.URL = address.String()
	}
	err = s.probe(ctx, anonymous)
	challenge := challengeIn(err)
	if challenge.Status != 0 {
		return challenge, nil
	}
	return oauth.Challenge{}, err
}

func noAnswer(err error) bool {
	return err != nil && !fault.Is(err, fault.HTTP) && !fault.Is(err, fault.Protocol) && !fault.Is(err, fault.JSONRPC)
}

// probe connects to spec on the side. It lists too, since some servers let anyone shake hands.
func (s *Session) probe(ctx context.Context, spec target.Spec) error {
	side, err := New(ctx, spec, Options{MaxFrameBytes: s.options.MaxFrameBytes})
	if err != nil {
		return err
	}
	side.spec.Auth = spec.Auth
	side.access.account = s.access.account
	side.redactor = s.redactor
	if !s.options.Browse {
		// One count of connections keeps their ids apart in the log.
		side.writer = s.writer
		side.connections.Store(s.connections.Load())
		defer func() { s.connections.Store(side.connections.Load()) }()
	}
	defer side.end()
	defer side.Disconnect()
	if err := side.Connect(ctx); err != nil {
		return err
	}
	if _, err := side.ListOffered(ctx); fault.Is(err, fault.AuthRequired) {
		return err
	}
	return nil
}
