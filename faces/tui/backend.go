package tui

import (
	"context"
	"io"

	"mcpg/session/analysis/timeline"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Backend is the set of targets that the screens show: this process's own, or
// those of a running serve. Only Changed and Views are sure to return at once.
type Backend interface {
	// Changed returns a channel that is closed when Views may have changed.
	Changed() <-chan struct{}
	// Views returns the last known state, with an error while it is out of reach.
	Views() ([]service.View, error)
	Open(ctx context.Context, opening service.Opening) ([]service.View, error)
	Remove(ctx context.Context, id string) error
	Target(id string) (Target, error)
	// Library returns nil if there is none.
	Library() Library
}

// Target is one of a Backend's targets; see [service.Target].
type Target interface {
	Timeline
	Doctor
	Connect(ctx context.Context) error
	Disconnect(ctx context.Context) error
	// Shelves fetches the named lists afresh.
	Shelves(ctx context.Context, names []string) ([]service.Shelf, error)
	Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error)
	Command(ctx context.Context, op string, params wire.JSON) (string, error)
	Choose(ctx context.Context, id int, choice service.Choice) error
	Wire(ctx context.Context, query service.Query) (service.Page[service.Row], error)
	Logs(ctx context.Context, query service.Query) (service.Page[service.Row], error)
	History(ctx context.Context, query service.Query) (service.Page[service.Entry], error)
	Frame(ctx context.Context, position int) (wire.Frame, error)
	Exchange(ctx context.Context, call int) (service.Exchange, error)
	// Export writes a recording, and says in words what was masked in it.
	Export(ctx context.Context, out io.Writer) (frames int64, masked string, err error)
}

// Timeline is a target's steps.
type Timeline interface {
	Steps(ctx context.Context, query service.Query) (service.Page[timeline.Row], error)
	Step(ctx context.Context, number int) (timeline.Row, error)
	Overview(ctx context.Context) (service.Overview, error)
	NextMarked(ctx context.Context, seek service.Seek) (service.Mark, error)
	WriteSteps(ctx context.Context, filter string, out io.Writer) error
}

// Doctor finds what is wrong with a target, and signs in to it.
type Doctor interface {
	Diagnose(ctx context.Context) (service.Diagnosis, error)
	StartSignIn(ctx context.Context, request service.SignInRequest) (address string, err error)
	PasteSignIn(ctx context.Context, address string) error
	CancelSignIn(ctx context.Context) error
}

// Library is a folder of recordings, as its user may see it; see [library.Reader].
// Only Changed and Standing are sure to return at once.
type Library interface {
	Changed() <-chan struct{}
	Standing() Standing
	Sessions(ctx context.Context, query library.Query) (library.Sessions, error)
	Approvals(ctx context.Context, query library.Query) (library.Approvals, error)
	Decide(ctx context.Context, id string, approve bool, reason string) (library.Approval, error)
	// Borrow returns a session as a target, which is good until ctx ends.
	Borrow(ctx context.Context, id string) (Loan, error)
}

// Standing is a library's state, with the calls that wait for an answer.
type Standing struct {
	library.State
	Approvals []library.Approval `json:"approvals"`
}

// Loan is a library's session. Nothing tells of its changes, so its view has to be asked for.
type Loan interface {
	Target
	View(ctx context.Context) (service.View, error)
}
