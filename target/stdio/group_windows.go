package stdio

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a server and every process that it starts: a Job Object. Windows
// ends them all when the job's handle closes, even if this process is killed.
type group struct {
	job    windows.Handle
	closed sync.Once
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	// The server waits until it is in the job, so that no child of its own escapes.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED}
	if err := routeBatchFile(cmd); err != nil {
		return nil, err
	}
	g, err := newGroup()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		g.terminate()
		return nil, err
	}
	if err := g.adopt(cmd.Process); err != nil {
		_ = cmd.Process.Kill() // the first error is the one to tell
		_ = cmd.Wait()
		g.terminate()
		return nil, err
	}
	return g, nil
}

// routeBatchFile has cmd.exe run a batch file, with arguments quoted for it.
func routeBatchFile(cmd *exec.Cmd) error {
	script := cmd.Path
	if !filepath.IsAbs(script) {
		script = filepath.Join(cmd.Dir, script)
	}
	script, err := filepath.Abs(script)
	if err == nil {
		script, err = exec.LookPath(script) // adds the extension
	}
	if err != nil || !isBatchFile(script) {
		return nil // starting it says what is wrong, if anything
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine, err = batchCommandLine(script, cmd.Args[1:])
	return err
}

func newGroup() (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	return &group{job: job}, nil
}

// adopt puts a suspended process in the job, and lets it run.
func (g *group) adopt(process *os.Process) error {
	var err error
	handleErr := process.WithHandle(func(handle uintptr) {
		err = windows.AssignProcessToJobObject(g.job, windows.Handle(handle))
		if err != nil {
			return
		}
		// os/exec has closed the main thread's handle, so ResumeThread cannot be used.
		status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(handle)
		if status != 0 {
			err = windows.NTStatus(status)
		}
	})
	return errors.Join(handleErr, err)
}

// signal ends the job: Windows has no signals to pass on.
func (g *group) signal(os.Signal) { g.terminate() }

// terminate ends the job at once, and so reports that nothing is left to wait for.
func (g *group) terminate() bool {
	g.closed.Do(func() {
		_ = windows.TerminateJobObject(g.job, 1) // closing the handle ends it too, but with exit code 0
		_ = windows.CloseHandle(g.job)
	})
	return false
}

func (g *group) alive() bool { return false }

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }
