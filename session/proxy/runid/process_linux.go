package runid

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// bootID differs between machines, between boots, and between containers, which each count pids of their own.
func bootID() (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, _ := os.Readlink("/proc/self/ns/pid") // a kernel without namespaces has none
	return string(boot) + namespace, nil
}

func readProcess(pid int) (process, error) {
	folder := "/proc/" + strconv.Itoa(pid)
	stat, err := os.ReadFile(folder + "/stat")
	if err != nil {
		return process{}, err
	}
	commandLine, err := os.ReadFile(folder + "/cmdline")
	if err != nil {
		return process{}, err
	}
	// The second field is a name in brackets, which may hold anything. proc(5) lists the fields after it.
	const parentField, startField = 1, 19
	text := string(stat)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) <= startField {
		return process{}, fmt.Errorf("%s/stat has too few fields", folder)
	}
	p := process{pid: pid, words: strings.Split(string(commandLine), "\x00")}
	_, err = fmt.Sscan(fields[parentField]+" "+fields[startField], &p.parent, &p.started)
	return p, err
}
