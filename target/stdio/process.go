// Package stdio runs a server as a child process and speaks lines to it.
package stdio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"mcpg/target/base/fault"
)

// Command says how to start a server.
type Command struct {
	Argv []string
	Env  []string // NAME=value, on top of this process's environment
	// Withheld names the variables of this process that the server does not inherit.
	Withheld []string
	Dir      string
}

// Server is a running server with its three streams. The reader of Stdout and
// of Stderr closes each when it ends.
type Server struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser
	// PID is also the id of its process group. It is 0 for a server inside this process.
	PID int

	group  *group // nil for a server inside this process
	exited chan struct{}
	exit   Exit
}

// Exit is how a server ended.
type Exit struct {
	Code   int    // as a shell reports it: 128 plus the signal's number for a signal
	Signal string // empty if it exited by itself
}

func (e Exit) String() string {
	if e.Signal != "" {
		return "was ended by signal: " + e.Signal
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}

// Start runs a command in a process group of its own, so that whatever it
// starts in turn can be ended with it.
func Start(command Command) (*Server, error) {
	if command.Dir != "" {
		if _, err := os.ReadDir(command.Dir); err != nil {
			return nil, fault.New(fault.Usage, "cannot run the server in %s: %w", command.Dir, fault.Cause(err))
		}
	}
	cmd := exec.Command(lookPath(command, runtime.GOOS), command.Argv[1:]...)
	cmd.Args[0] = command.Argv[0]
	cmd.Dir = command.Dir
	cmd.Env = append(without(cmd.Environ(), command.Withheld, runtime.GOOS), command.Env...)

	// Pipes of our own outlive cmd.Wait, so the last output of a server that dies is still read.
	childStdin, stdin, stdinErr := os.Pipe()
	stdout, childStdout, stdoutErr := os.Pipe()
	stderr, childStderr, stderrErr := os.Pipe()
	defer closeAll(childStdin, childStdout, childStderr)
	cmd.Stdin = childStdin
	cmd.Stdout = childStdout
	cmd.Stderr = childStderr

	server := &Server{Stdin: stdin, Stdout: stdout, Stderr: stderr, exited: make(chan struct{})}
	err := errors.Join(stdinErr, stdoutErr, stderrErr)
	if err == nil {
		server.group, err = startGroup(cmd)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, startError(command.Argv[0], err)
	}
	server.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // ProcessState tells the same
		server.exit = exitOf(cmd.ProcessState)
		close(server.exited)
	}()
	return server, nil
}

// closeAll closes pipes, which loses nothing if it fails.
func closeAll(pipes ...io.Closer) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

func startError(program string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(program[:1], "~$"):
		return fault.New(fault.Unreachable, "cannot start %s: no shell expands the command, so write the path out", program)
	case errors.Is(err, exec.ErrNotFound) && strings.Contains(program, " "):
		return fault.New(fault.Unreachable, "cannot start %q: there is no such program on PATH; its arguments must be words of their own, in \"args\"", program)
	case errors.Is(err, exec.ErrNotFound):
		return fault.New(fault.Unreachable, "cannot start %s: there is no such program on PATH; check the spelling, or give its path", program)
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.Unreachable, "cannot start %s: there is no such file, or its interpreter is missing; quote a path that has spaces", program)
	case errors.Is(err, fs.ErrPermission):
		return fault.New(fault.Unreachable, "cannot start %s: permission denied; make it executable, or put its interpreter before it", program)
	}
	return fault.New(fault.Unreachable, "cannot start %s: %w", program, fault.Cause(err))
}

// Embed runs serve, inside this process, as a server with streams.
func Embed(serve func(stdin io.ReadCloser, stdout io.WriteCloser)) *Server {
	return EmbedProgram(func(stdin io.ReadCloser, stdout, _ io.WriteCloser) int {
		serve(stdin, stdout)
		return 0
	})
}

// EmbedProgram is Embed for a server that has a stderr and an exit code.
func EmbedProgram(run func(stdin io.ReadCloser, stdout, stderr io.WriteCloser) int) *Server {
	inReader, inWriter := io.Pipe()
	outReader, outWriter := io.Pipe()
	errReader, errWriter := io.Pipe()
	server := &Server{Stdin: inWriter, Stdout: outReader, Stderr: errReader, exited: make(chan struct{})}
	go func() {
		server.exit.Code = run(inReader, outWriter, errWriter)
		closeAll(inReader, outWriter, errWriter)
		close(server.exited)
	}()
	return server
}

// Dedicate makes the server's streams block in the kernel, which wakes a relay
// sooner than the runtime's poller does. Closing one then no longer ends a read.
func (s *Server) Dedicate() {
	for _, stream := range []io.Closer{s.Stdin, s.Stdout} {
		if file, ok := stream.(*os.File); ok {
			file.Fd()
		}
	}
}

// Exited is closed once the server has ended.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// Signal passes a signal to the server's process group.
func (s *Server) Signal(signal os.Signal) {
	if s.group != nil {
		s.group.signal(signal)
	} else {
		_ = s.Stdin.Close() // an embedded server ends with its input
	}
}

// terminateGrace is how long a server has between being told to end and being killed.
const terminateGrace = 2 * time.Second

// Stop ends the server as the specification says: it closes its input, waits
// for grace, terminates its process group, waits, and kills it. Whatever the
// server left running in its group is ended too.
func (s *Server) Stop(grace time.Duration) Exit {
	_ = s.Stdin.Close() // it may be closed already
	s.wait(grace)
	if s.group == nil {
		select {
		case <-s.exited:
			return s.exit
		default:
			return Exit{}
		}
	}
	deadline := time.Now().Add(terminateGrace)
	anyRunning := s.group.terminate()
	if anyRunning {
		s.wait(terminateGrace)
		// Only the leader can be waited for; the rest of its group is polled.
		for s.group.alive() && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
		s.group.signal(os.Kill)
	}
	<-s.exited
	return s.exit
}

func (s *Server) wait(limit time.Duration) {
	select {
	case <-s.exited:
	case <-time.After(limit):
	}
}
