// Package version says which build of the program is running.
package version

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

// release is set by the linker when make builds the program.
var release string

// unnamed is the name of a build that carries no version, as one made outside a checkout.
const unnamed = "dev"

// Name is the version to show: the one that make gave, or else the one that the go command recorded.
var Name = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	info, _ := debug.ReadBuildInfo()
	return nameIn(info)
})

func nameIn(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return unnamed
	}
	return info.Main.Version
}

// Build differs between any two builds that may behave differently, so a cache can be keyed on it.
var Build = sync.OnceValue(func() string {
	program, _ := os.Executable() // without a path, the name alone has to do
	return buildOf(Name(), program)
})

// buildOf adds the program file's size and time to a name that many builds can share.
func buildOf(name, program string) string {
	if name != unnamed && !strings.HasSuffix(name, "dirty") {
		return name
	}
	file, err := os.Stat(program)
	if err != nil {
		return name
	}
	return fmt.Sprintf("%s %d %d", name, file.Size(), file.ModTime().UnixNano())
}
