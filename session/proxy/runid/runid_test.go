package runid

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// ancestry makes a table of processes from their command lines, the recorder's parent first.
// The recorder has pid 100, and its ancestors 101 and up.
func ancestry(commands ...string) map[int]process {
	table := map[int]process{}
	for i, command := range append([]string{"mcpg|inspector|record"}, commands...) {
		p := process{pid: 100 + i, parent: 101 + i, started: int64(1000 - i), words: strings.Split(command, "|")}
		if i == len(commands) {
			p.parent = 0
		}
		table[p.pid] = p
	}
	return table
}

func readFrom(table map[int]process) func(int) (process, error) {
	return func(pid int) (process, error) {
		p, ok := table[pid]
		if !ok {
			return p, os.ErrNotExist
		}
		return p, nil
	}
}

func TestTheClientIsFoundBehindLaunchers(t *testing.T) {
	for want, ancestries := range map[int][][]string{
		100: {{"/sbin/init"}, {"/usr/lib/systemd/systemd|--user"}, {}},
		101: {
			{"claude", "-zsh"}, {"node|/opt/agent/cli.js", "npm exec agent"}, {"python3.12|agent.py"},
			{"-bash", "tmux"}, {"/bin/zsh|-l|", "tmux"}, {"mcpg|inspector|call|config:a#b"}, {"sh|-c|mcpg", "/sbin/launchd"},
		},
		102: {
			{"/bin/sh|-c|mcpg inspector record", "claude"}, {"bash|start.sh", "codex"}, {"uv|tool|uvx|x", "goose"},
			{"/Applications/Claude.app/Contents/Helpers/disclaimer|mcpg", "Claude"}, {"python3|/usr/bin/pipx|run", "zed"},
			{"mcpg|inspector|record|--|mcpg", "claude"},
		},
		103: {{"sh|-c|mcpg", "npm exec @scope/server||", "cursor"}},
		104: {{`C:\Windows\System32\CMD.EXE|/d|/s|/c|mcpg`, `C:\Program Files\nodejs\node.exe|C:\npm\bin\npx-cli.js|x`, `cmd.exe|/c|npx`, `Code.exe`}},
	} {
		for _, commands := range ancestries {
			client, err := findClient(100, readFrom(ancestry(commands...)))
			if err != nil || client.pid != want {
				t.Errorf("%q: got pid %d, %v; want %d", commands, client.pid, err, want)
			}
		}
	}
}

func TestAParentThatIsYoungerThanItsChildIsNotTheClient(t *testing.T) {
	table := ancestry("cmd.exe|/c|mcpg", "notepad.exe")
	table[102] = process{pid: 102, started: 5000, words: []string{"notepad.exe"}}
	client, err := findClient(100, readFrom(table))
	if err != nil || client.pid != 101 {
		t.Errorf("got pid %d, %v", client.pid, err)
	}
	delete(table, 102)
	if _, err := findClient(100, readFrom(table)); err == nil {
		t.Error("a client that cannot be read was named")
	}
}

func TestEachPartOfAnIdentityMakesAnotherRun(t *testing.T) {
	client := process{pid: 7, started: 10}
	ids := []string{
		idOf("boot", client, ""), idOf("other boot", client, ""), idOf("boot", client, "agent"),
		idOf("boot", process{pid: 8, started: 10}, ""), idOf("boot", process{pid: 7, started: 11}, ""),
	}
	slices.Sort(ids)
	if len(slices.Compact(ids)) != 5 {
		t.Errorf("some ids are equal: %q", ids)
	}
}

func TestThisProcessIsReadFromTheSystem(t *testing.T) {
	p, err := readProcess(os.Getpid())
	if err != nil || p.parent != os.Getppid() || p.words[0] != os.Args[0] {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := bootID(); err != nil {
		t.Error(err)
	}
}

func TestProcargsLeavesOutThePathAndTheEnvironment(t *testing.T) {
	got := parseProcargs([]byte("\x03\x00\x00\x00/bin/sh\x00\x00\x00sh\x00-c\x00mcpg x\x00HOME=/h\x00"))
	if !slices.Equal(got, []string{"sh", "-c", "mcpg x"}) {
		t.Errorf("got %q", got)
	}
}
