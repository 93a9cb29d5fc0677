// Package system tells about the machine that the program runs on.
package system

import "os/user"

// User is the name of whoever runs this process, or "" if it has none.
func User() string {
	current, err := user.Current()
	if err != nil {
		return ""
	}
	return current.Username
}
