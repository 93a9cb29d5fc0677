package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// releaseCommit is the build that the speed goals are set against.
const releaseCommit = "5ecccdf"

// release returns a bench whose binary is the build of releaseCommit, so that
// b.release().inspector(…) is the baseline for b.inspector(…).
func (b *bench) release() *bench {
	baseline := *b
	baseline.mcpg = b.released
	if baseline.mcpg == "" {
		baseline.mcpg = b.buildRelease()
	}
	return &baseline
}

// buildRelease compiles releaseCommit into the scratch folder, once for all benchmarks.
func (b *bench) buildRelease() string {
	binary := filepath.Join(b.dir, "mcpg-"+releaseCommit)
	_, err := os.Stat(binary)
	if err == nil {
		return binary
	}
	source := binary + "-source"
	archive := source + ".tar"
	check(os.MkdirAll(source, 0o700))
	run(exec.Command("git", "archive", "--output", archive, releaseCommit))
	run(exec.Command("tar", "-xf", archive, "-C", source))
	build := exec.Command("go", "build", "-C", source, "-trimpath", "-ldflags", "-s -w", "-o", binary, "./cmd/mcpg")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	run(build)
	return binary
}
