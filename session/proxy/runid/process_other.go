//go:build !linux && !darwin && !windows

package runid

import "errors"

func bootID() (string, error) { return "", errors.ErrUnsupported }

func readProcess(int) (process, error) { return process{}, errors.ErrUnsupported }
