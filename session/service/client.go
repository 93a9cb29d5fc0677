package service

import (
	"context"
	"io"

	"mcpg/session/analysis/timeline"
	"mcpg/target/wire"
)

// Client is the service as a face uses it. Local returns the one for a hub in this process, and
// faces/client the one for a running serve. Only Changed, Views and Target are sure to return at once.
type Client interface {
	// Changed returns a channel that is closed when Views may have changed.
	Changed() <-chan struct{}
	// Views returns the last known state, with an error while the service is out of reach.
	Views() ([]View, error)
	// Open and Remove return once Views shows what they did.
	Open(ctx context.Context, opening Opening) ([]View, error)
	Remove(ctx context.Context, id string) error
	Target(id string) (TargetClient, error)
}

// TargetClient is one target of a Client. [Target] describes its methods.
type TargetClient interface {
	View(ctx context.Context) (View, error)
	Connect(ctx context.Context) error
	Disconnect(ctx context.Context) error
	Catalog(ctx context.Context, query CatalogQuery) ([]ItemList, error)
	Diagnose(ctx context.Context) (Diagnosis, error)

	CallClient
	LogClient
	TimelineClient
	SignInClient
}

// CallClient makes calls, and answers the questions that the server asks during them.
type CallClient interface {
	Start(ctx context.Context, op string, params wire.JSON) (id string, err error)
	Await(ctx context.Context, id string) (Outcome, error)
	Cancel(ctx context.Context, id string) error
	Resend(ctx context.Context, request Resending) (Resent, error)
	Run(ctx context.Context, op string, params wire.JSON) (wire.JSON, error)
	Command(ctx context.Context, op string, params wire.JSON) (string, error)
	Choose(ctx context.Context, question int, choice Choice) error
}

// LogClient reads a target's frames and calls.
type LogClient interface {
	Wire(ctx context.Context, query Query) (Page[Row], error)
	Logs(ctx context.Context, query Query) (Page[Row], error)
	History(ctx context.Context, query Query) (Page[Entry], error)
	Frame(ctx context.Context, position int) (wire.Frame, error)
	Recall(ctx context.Context, call int) (Outcome, error)
	Export(ctx context.Context, request ExportRequest, out io.Writer) (Exported, error)
	Mask(ctx context.Context, patterns []string) error
}

// TimelineClient reads the steps of a target, or of a run.
type TimelineClient interface {
	Steps(ctx context.Context, query Query) (Page[timeline.Row], error)
	Step(ctx context.Context, number int) (timeline.Row, error)
	Overview(ctx context.Context) (Overview, error)
	NextMarked(ctx context.Context, seek Seek) (Mark, error)
}

// SignInClient signs in to a target.
type SignInClient interface {
	StartSignIn(ctx context.Context, request SignInRequest) (address string, err error)
	PasteSignIn(ctx context.Context, address string) error
	CancelSignIn(ctx context.Context) error
}
