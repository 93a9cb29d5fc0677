package runid

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// bootID need only differ between machines, as a process's start is a date here.
func bootID() (string, error) { return os.Hostname() }

func readProcess(pid int) (process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return process{}, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var created, unused windows.Filetime
	if err := windows.GetProcessTimes(handle, &created, &unused, &unused, &unused); err != nil {
		return process{}, err
	}
	var basic windows.PROCESS_BASIC_INFORMATION
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
	if err != nil {
		return process{}, err
	}
	words, err := commandLine(handle)
	return process{pid: pid, parent: int(basic.InheritedFromUniqueProcessId), started: created.Nanoseconds(), words: words}, err
}

func commandLine(handle windows.Handle) ([]string, error) {
	// The system writes a string's head, followed by its text.
	answer := new(struct {
		head windows.NTUnicodeString
		_    [1 << 15]uint16
	})
	err := windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(answer), uint32(unsafe.Sizeof(*answer)), nil)
	if err != nil {
		return nil, err
	}
	return windows.DecomposeCommandLine(answer.head.String())
}
