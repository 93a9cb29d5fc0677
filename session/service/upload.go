package service

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"mcpg/target"
)

// AddFile adds a recording that has no path on this machine. It is kept in a
// private temporary folder for as long as it is a target.
func (h *Hub) AddFile(ctx context.Context, name string, content io.Reader) (*Target, error) {
	dir, err := os.MkdirTemp("", "mcpg-")
	if err != nil {
		return nil, err
	}
	name = filepath.Base(name)
	if !filepath.IsLocal(name) || name == "." {
		name = "recording.jsonl"
	}
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "mcpg-inspector-"), ".")
	spec := target.Spec{Name: h.FreeName(cmp.Or(stem, "recording")), Path: filepath.Join(dir, name)}
	var added *Target
	err = save(spec.Path, content)
	if err == nil {
		added, err = h.add(ctx, spec, dir)
	}
	if err != nil {
		return nil, errors.Join(errors.New(strings.ReplaceAll(err.Error(), spec.Path, name)), os.RemoveAll(dir))
	}
	return added, nil
}

func save(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// FreeName returns name, with a number after it if a target has it already.
func (h *Hub) FreeName(name string) string {
	for n, free := 2, name; ; n++ {
		if _, err := h.Target(free); err != nil {
			return free
		}
		free = name + "-" + strconv.Itoa(n)
	}
}
