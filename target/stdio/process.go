// Package stdio runs a server as a child process and speaks lines to it.
package stdio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"mcpg/target/base/fault"
)

// Command says how to start a server.
type Command struct {
	Argv []string
	Env  []string // NAME=value, on top of this process's environment
	Dir  string
}

// Server is a running server with its three streams. The reader of Stdout and
// of Stderr closes each when it ends.
type Server struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	process *os.Process // nil for a server inside this process
	exited  chan struct{}
	exit    Exit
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
	cmd := exec.Command(lookPath(command), command.Argv[1:]...)
	cmd.Args[0] = command.Argv[0]
	cmd.Dir, cmd.SysProcAttr = command.Dir, groupAttributes()
	cmd.Env = append(cmd.Environ(), command.Env...)

	// Pipes of our own outlive cmd.Wait, so the last words of a server that dies are still read.
	var ours, theirs [3]*os.File
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	err := errors.Join(errs[:]...)
	if err == nil {
		err = cmd.Start()
	}
	closeAll(theirs)
	if err != nil {
		closeAll(ours)
		return nil, startError(command.Argv[0], err)
	}

	server := &Server{Stdin: ours[0], Stdout: ours[1], Stderr: ours[2], process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState tells the same
		server.exit = exitOf(cmd.ProcessState)
		close(server.exited)
	}()
	return server, nil
}

func closeAll(files [3]*os.File) {
	for _, file := range files {
		_ = file.Close()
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
	inReader, inWriter := io.Pipe()
	outReader, outWriter := io.Pipe()
	errReader, errWriter := io.Pipe()
	server := &Server{Stdin: inWriter, Stdout: outReader, Stderr: errReader, exited: make(chan struct{})}
	go func() {
		serve(inReader, outWriter)
		_, _, _ = inReader.Close(), outWriter.Close(), errWriter.Close() // closing a pipe cannot fail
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
	if s.process != nil {
		signalGroup(s.process, signal)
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
	if s.process == nil {
		return Exit{}
	}
	deadline := time.Now().Add(terminateGrace)
	if terminateGroup(s.process) {
		s.wait(terminateGrace)
		// Only the leader can be waited for; the rest of its group is polled.
		for groupAlive(s.process) && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
		signalGroup(s.process, os.Kill)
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
