package holder

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram gives up the pages of the program's file, most of which were only touched at
// start-up. They stay in the system's cache, and those that are needed come back by themselves.
func unmapProgram() {
	program, _ := os.Executable()              // without it no mapping matches
	maps, _ := os.ReadFile("/proc/self/smaps") // and without this there are none
	var start, end uintptr
	readOnly := false
	for line := range strings.Lines(string(maps)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnly = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n")
		case readOnly && fields[0] == "Anonymous:" && fields[1] == "0":
			// No page of it differs from the file, so nothing is lost.
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
