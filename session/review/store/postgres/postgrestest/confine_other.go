//go:build !linux

package postgrestest

import "os/exec"

func confine(*exec.Cmd, string) error { return nil }
