package service

import (
	"context"
	"sync"
	"time"

	"mcpg/session/gate/check"
	"mcpg/target/oauth"
)

// Diagnosis is what check and auth say of a target. Each half has a report or
// an error: a target that cannot connect has no checks, but still an auth report.
type Diagnosis struct {
	TimeMs      int64         `json:"ts_ms"`
	Checks      *check.Report `json:"checks,omitempty"`
	ChecksError *Failure      `json:"checks_error,omitempty"`
	// Positions tells where on the wire a finding's frame is, by its seq.
	Positions map[int64]int `json:"positions"`
	Auth      *oauth.Report `json:"auth,omitempty"`
	AuthError *Failure      `json:"auth_error,omitempty"`
}

// Diagnose sends a live server harmless probes, which the log keeps. It calls no tool.
func (t *Target) Diagnose(ctx context.Context) Diagnosis {
	t.diagnosing.Lock() // or each run would judge the other's probes
	defer t.diagnosing.Unlock()
	diagnosis := Diagnosis{TimeMs: time.Now().UnixMilli(), Positions: map[int64]int{}}
	var authorizing sync.WaitGroup
	authorizing.Go(func() { diagnosis.Auth, diagnosis.AuthError = reportOrFailure(t.AuthReport(ctx)) })
	report, err := check.Run(ctx, t.Session, check.Options{})
	diagnosis.Checks, diagnosis.ChecksError = reportOrFailure(report, err)
	for _, checked := range report.Checks {
		for _, finding := range checked.Findings {
			frame := finding.Frame
			if frame != nil {
				diagnosis.Positions[frame.Seq] = t.log.PositionAfter(frame.Seq - 1)
			}
		}
	}
	authorizing.Wait()
	if ctx.Err() == nil {
		t.diagnosis = &diagnosis
	}
	return diagnosis
}

// LastDiagnosis waits for a run that is under way, and is nil until one has finished.
func (t *Target) LastDiagnosis() *Diagnosis {
	t.diagnosing.Lock()
	defer t.diagnosing.Unlock()
	return t.diagnosis
}

func reportOrFailure[Report any](report Report, err error) (*Report, *Failure) {
	if err != nil {
		return nil, FailureOf(err)
	}
	return &report, nil
}
