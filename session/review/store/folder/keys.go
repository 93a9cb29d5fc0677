package folder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"mcpg/target/base/textfile"
)

// stateFolder holds, within a library's folder, what a serve keeps that is neither a recording nor a cache.
const stateFolder = ".mcpg-serve"

// keys is store.Keys with a file for each key. It is for one process at a time.
type keys struct {
	dir string

	mu        sync.Mutex
	lastSweep time.Time
}

// keyFile is what such a file holds.
type keyFile struct {
	Value []byte    `json:"value"`
	Until time.Time `json:"until"`
}

func (k *keys) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(k.dir, hex.EncodeToString(sum[:]))
}

// Claim implements store.Keys.
func (k *keys) Claim(_ context.Context, key string, value []byte, until time.Time) (bool, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	held, err := readKey(k.path(key))
	if err != nil || held != nil {
		return false, err
	}
	err = k.write(key, keyFile{value, until})
	return err == nil, err
}

// Set implements store.Keys.
func (k *keys) Set(_ context.Context, key string, value []byte, until time.Time) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.write(key, keyFile{value, until})
}

// Get implements store.Keys.
func (k *keys) Get(_ context.Context, key string) ([]byte, error) { return readKey(k.path(key)) }

// Unset implements store.Keys.
func (k *keys) Unset(_ context.Context, key string) error { return remove(k.path(key)) }

func readKey(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var kept keyFile
	// A file that a crash has cut short holds no value.
	if json.Unmarshal(text, &kept) != nil || !time.Now().Before(kept.Until) {
		return nil, nil
	}
	return append([]byte{}, kept.Value...), nil
}

func (k *keys) write(key string, kept keyFile) error {
	if err := os.MkdirAll(k.dir, 0o700); err != nil {
		return err
	}
	k.sweep()
	return textfile.Write(k.path(key), func(out io.Writer) error { return json.NewEncoder(out).Encode(kept) })
}

// sweep removes, now and then, the files of the keys whose time is over. One that it misses does no harm.
func (k *keys) sweep() {
	if time.Since(k.lastSweep) < time.Hour {
		return
	}
	k.lastSweep = time.Now()
	entries, _ := os.ReadDir(k.dir)
	for _, entry := range entries {
		path := filepath.Join(k.dir, entry.Name())
		value, err := readKey(path)
		if err == nil && value == nil {
			_ = os.Remove(path)
		}
	}
}

// remove takes a file that is missing for one that it has removed.
func remove(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
