package holder

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// DefaultIdle is how long a connection stays open without a caller.
const DefaultIdle = 30 * time.Minute

// Settings say what to hold, and how.
type Settings struct {
	Name string
	Spec target.Spec
	// Of the hooks in Options, OnWarning and OnWire are called until Start returns.
	Options session.Options
	// Idle is how long to stay without a caller, or 0 for no limit.
	Idle time.Duration
}

// Started describes a connection whose server is ready.
type Started struct {
	Name            string    `json:"name"`
	PID             int       `json:"pid"`
	ProtocolVersion string    `json:"protocolVersion"`
	ServerInfo      wire.JSON `json:"serverInfo"`
}

// order is what a new holder reads from its stdin. Credentials travel in it, since
// a process's arguments and first environment can be read for as long as it runs.
type order struct {
	Settings
	Environ []string
	// Gob leaves out functions, and a pointer to an empty string.
	WantsFrames, HasSamplingStub bool
}

// report is what a new holder writes to its stdout. The last has Started or Failure.
type report struct {
	Warning string
	Frame   *wire.Frame
	Started *Started
	Failure *shared.Failure
}

func (s Settings) validate() error {
	switch {
	case s.Idle < 0:
		return errors.New("--idle cannot be negative; 0 keeps the connection until it is disconnected")
	case s.Spec.Kind() == target.Shared:
		return fmt.Errorf("@%s is a connection already; use it as the target of any verb", s.Spec.Connection)
	case len(s.Options.Watch) > 0 && s.Spec.Kind() != target.Stdio:
		return errors.New("--watch restarts a server that mcpg has started, so it needs a stdio target")
	}
	return shared.CheckName(s.Name)
}

// Start runs this program again with args, which must lead to Run, and waits until that
// process has the server ready. A connection of the same name whose server has died gives way.
func Start(ctx context.Context, settings Settings, args ...string) (Started, error) {
	if err := settings.validate(); err != nil {
		return Started{}, err
	}
	earlier, err := shared.Inquire(settings.Name)
	if err == nil && earlier.State == string(session.Failed) {
		if err := shared.Stop(ctx, settings.Name); err != nil {
			return Started{}, err
		}
	}
	if settings.Options.Record != "" {
		// Callers in other folders read the log by this path.
		settings.Options.Record, err = filepath.Abs(settings.Options.Record)
		if err != nil {
			return Started{}, err
		}
	}
	cmd, orders, reports, err := spawn(args)
	if err != nil {
		return Started{}, fmt.Errorf("cannot start a process to hold the connection: %w", err)
	}
	// A holder gives up if its stdin closes before the server is ready, as it does if this process is killed.
	hangUp := func() { _ = orders.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	started, err := converse(settings, orders, reports)
	if err == nil {
		go func() { _ = cmd.Wait() }() // so that a process that outlives the holder leaves no zombie
		return started, nil
	}
	hangUp()
	_ = cmd.Wait() // the report says more than the exit code
	if ctx.Err() != nil {
		return Started{}, ctx.Err()
	}
	return Started{}, err
}

func spawn(args []string) (*exec.Cmd, io.WriteCloser, io.Reader, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = detached()
	cmd.Env = []string{}
	for _, variable := range os.Environ() {
		// Only Go's runtime reads variables before the order has come.
		name, _, _ := strings.Cut(variable, "=")
		if name == "GODEBUG" || name == "GORACE" || name == "GOCOVERDIR" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	orders, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, nil, err
	}
	reports, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, nil, err
	}
	return cmd, orders, reports, cmd.Start()
}

// converse gives a new holder its order, and follows its reports to the last.
func converse(settings Settings, orders io.Writer, reports io.Reader) (Started, error) {
	options := settings.Options
	sent := order{Settings: settings, Environ: os.Environ(), WantsFrames: options.OnWire != nil, HasSamplingStub: options.Stubs.Sampling != nil}
	if err := gob.NewEncoder(orders).Encode(sent); err != nil {
		return Started{}, fmt.Errorf("cannot hand the connection to its process: %w", err)
	}
	decoder := gob.NewDecoder(reports)
	for {
		var next report
		err := decoder.Decode(&next)
		switch {
		case err != nil:
			return Started{}, fault.New(fault.Unreachable, "the process that was to hold @%s ended before the server was ready", settings.Name)
		case next.Failure != nil:
			return Started{}, next.Failure.Err()
		case next.Started != nil:
			return *next.Started, nil
		case next.Frame != nil:
			options.OnWire(*next.Frame)
		case options.OnWarning != nil:
			options.OnWarning(next.Warning)
		}
	}
}

// readOrder also takes over the environment of the process that sent it.
func readOrder(in io.Reader) (order, error) {
	var given order
	if err := gob.NewDecoder(in).Decode(&given); err != nil {
		return order{}, errors.New("this verb is run by connect, and not by hand")
	}
	for _, variable := range given.Environ {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // it refuses only an entry without a name
	}
	if given.HasSamplingStub && given.Options.Stubs.Sampling == nil {
		given.Options.Stubs.Sampling = new("")
	}
	return given, nil
}
