package folder

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"mcpg/target/base/version"
)

// IndexName is the cache's name within a library's folder.
const IndexName = ".mcpg-index.db"

// The words table knows which session has a word, and holds no text; see segment.go.
// Change the first line whenever facts or words come to mean something else.
const schema = `-- 8
CREATE TABLE IF NOT EXISTS files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
	size INTEGER NOT NULL, modified INTEGER NOT NULL, mode INTEGER NOT NULL, facts BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY AUTOINCREMENT, bytes INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS words (segment INTEGER NOT NULL, last BLOB NOT NULL, block BLOB NOT NULL, UNIQUE (segment, last));
CREATE TABLE IF NOT EXISTS outdated (file INTEGER PRIMARY KEY, up_to INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS citations (files TEXT PRIMARY KEY, stamps TEXT NOT NULL, cited BLOB NOT NULL);`

var errOutdated = errors.New("the index is of another version")

// index is the cache. Several processes may use one at once.
type index struct {
	db *sql.DB
	// path and identity are empty for a temporary one.
	path     string
	identity fs.FileInfo
	// generation goes up when another process writes to it.
	generation int64
}

func openIndex(dir string) (*index, error) {
	path, err := filepath.Abs(filepath.Join(dir, IndexName))
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all. Its journals take this file's mode.
	if created, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = created.Close() // nothing was written
	}
	identity, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !identity.Mode().IsRegular() {
		return nil, errors.New("the index is not a regular file")
	}
	if identity.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, 0o600); err != nil {
			return nil, err
		}
	}
	// SQLite does not say why it cannot open a file.
	if err := canRead(path); err != nil {
		return nil, err
	}
	return (&index{path: path, identity: identity}).connect(fileURI(filepath.ToSlash(path)))
}

// fileURI returns SQLite's name for a path that is written with slashes.
func fileURI(path string) string {
	escaped := (&url.URL{Path: path}).EscapedPath()
	if strings.HasPrefix(path, "//") {
		// SQLite would take the server of a Windows share for the URI's host, and refuse it.
		return "file://" + escaped
	}
	return "file:" + escaped
}

func replaceIndex(dir string) (*index, error) {
	for _, suffix := range []string{"-journal", ""} {
		err := os.Remove(filepath.Join(dir, IndexName+suffix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return openIndex(dir)
}

// temporaryIndex has no name, so SQLite keeps it in a file that goes with the process.
func temporaryIndex(string) (*index, error) { return (&index{}).connect("") }

func (x *index) connect(source string) (_ *index, err error) {
	x.db, err = sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	// The settings belong to the connection, as does a temporary database.
	x.db.SetMaxOpenConns(1)
	// Findings and weights may differ from release to release, so each has a cache of its own making.
	want := int32(crc32.ChecksumIEEE([]byte(schema+version.Build())) | 1)
	var have int32
	// There is no write-ahead log: it would need a folder that is writable and local, and would keep deleted words.
	_, err = x.db.Exec(`PRAGMA busy_timeout=60000; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-16000`)
	if err == nil {
		err = x.db.QueryRow(`PRAGMA user_version`).Scan(&have)
	}
	if err == nil && have == 0 {
		_, err = x.db.Exec(fmt.Sprintf("BEGIN IMMEDIATE; %s PRAGMA user_version=%d; COMMIT", schema, want))
	} else if err == nil && have != want {
		err = errOutdated
	}
	if err == nil {
		_, err = x.db.Exec(`SELECT 1 FROM files, segments, words, outdated LIMIT 0`) // fails if one is missing
	}
	if err != nil {
		return nil, errors.Join(err, x.close())
	}
	return x, nil
}

func (x *index) close() error {
	if x == nil {
		return nil
	}
	return x.db.Close()
}

// inPlace reports whether the cache is open, and has not been deleted or replaced.
func (x *index) inPlace() bool {
	if x == nil || x.path == "" {
		return x != nil
	}
	now, err := os.Lstat(x.path)
	return err == nil && os.SameFile(now, x.identity)
}

func (x *index) files() (map[string]*file, error) {
	rows, err := x.db.Query(`SELECT id, name, size, modified, mode, facts FROM files`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err has any failure
	files := map[string]*file{}
	for rows.Next() {
		var facts sql.RawBytes
		f := &file{}
		if err := rows.Scan(&f.row, &f.name, &f.stamp.size, &f.stamp.modified, &f.stamp.mode, &facts); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(facts, &f.cached); err != nil {
			return nil, err
		}
		files[f.name] = f
	}
	return files, rows.Err()
}

// diverged names the files whose rows another process has removed, or filled from another reading.
func (x *index) diverged(files map[string]*file) (names []string, err error) {
	before := x.generation
	if err := x.db.QueryRow(`PRAGMA data_version`).Scan(&x.generation); err != nil || x.generation == before {
		return nil, err
	}
	rows, err := x.db.Query(`SELECT id, size FROM files`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err has any failure
	sizes := make(map[int64]int64, len(files))
	for rows.Next() {
		var row, size int64
		if err := rows.Scan(&row, &size); err != nil {
			return nil, err
		}
		sizes[row] = size
	}
	for name, f := range files {
		size, there := sizes[f.row]
		if !there || size != f.cachedSize() && f.cachedSize() >= 0 {
			names = append(names, name)
		}
	}
	return names, rows.Err()
}
