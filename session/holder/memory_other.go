//go:build !linux

package holder

func unmapProgram() {}
