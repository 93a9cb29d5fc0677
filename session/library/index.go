package library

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

	_ "modernc.org/sqlite" // the driver

	"mcpg/session"
)

// IndexName is the cache's name within a library's folder.
const IndexName = ".mcpg-index.db"

// The full-text table is contentless: it knows which session has a word, and holds no text.
// Change the first line whenever facts or words come to mean something else.
const schema = `-- 1
CREATE TABLE IF NOT EXISTS files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
	size INTEGER NOT NULL, modified INTEGER NOT NULL, mode INTEGER NOT NULL, facts BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content='', contentless_delete=1, tokenize='ascii');`

// index is the cache. Several processes may use one at once.
type index struct {
	db *sql.DB
	// path and identity are empty for a temporary one.
	path     string
	identity fs.FileInfo
	// unpublished says that it holds something that the views have not been given.
	unpublished bool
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
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, err
	}
	return (&index{path: path, identity: identity}).connect("file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath())
}

func replaceIndex(dir string) (*index, error) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(filepath.Join(dir, IndexName+suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return openIndex(dir)
}

// temporaryIndex has no name, so SQLite keeps it in a file that goes with the process.
func temporaryIndex(string) (*index, error) { return (&index{}).connect("") }

func (x *index) connect(source string) (_ *index, err error) {
	if x.db, err = sql.Open("sqlite", source); err != nil {
		return nil, err
	}
	// The settings belong to the connection, as does a temporary database.
	x.db.SetMaxOpenConns(1)
	// Findings and weights may differ from release to release, so each has a cache of its own making.
	want, have := int32(crc32.ChecksumIEEE([]byte(schema+session.Version))|1), int32(0)
	_, err = x.db.Exec(`PRAGMA busy_timeout=60000; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-16000`)
	if err == nil {
		err = x.db.QueryRow(`PRAGMA user_version`).Scan(&have)
	}
	if err == nil && have == 0 {
		_, err = x.db.Exec(fmt.Sprintf("BEGIN IMMEDIATE; %s PRAGMA user_version=%d; COMMIT", schema, want))
	} else if err == nil && have != want {
		err = errors.New("the index is outdated")
	}
	if err != nil {
		return nil, errors.Join(err, x.close())
	}
	x.unpublished = true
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
		if err := json.Unmarshal(facts, &f.facts); err != nil {
			return nil, err
		}
		files[f.name] = f
	}
	return files, rows.Err()
}

func (x *index) change(work func(*sql.Tx) error) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// store adds or replaces files, and gives each its row.
func (x *index) store(batch []reading) error {
	return x.change(func(tx *sql.Tx) error {
		for _, r := range batch {
			facts, err := json.Marshal(r.facts)
			size := r.stamp.size
			if r.Live || r.passing {
				size = -1 // so that the next process reads it for itself
			}
			if err == nil {
				err = tx.QueryRow(`INSERT INTO files (name, size, modified, mode, facts) VALUES (?1, ?2, ?3, ?4, ?5)
					ON CONFLICT (name) DO UPDATE SET size = ?2, modified = ?3, mode = ?4, facts = ?5 RETURNING id`,
					r.name, size, r.stamp.modified, int64(r.stamp.mode), facts).Scan(&r.row)
			}
			if err != nil {
				return err
			}
		}
		// These come last and together, as FTS5 writes a segment whenever another statement intervenes.
		for _, r := range batch {
			if _, err := tx.Exec(`INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)`, r.row, r.words); err != nil {
				return err
			}
		}
		return nil
	})
}

// remove forgets files, and leaves none of their words on the disk.
func (x *index) remove(names []string) error {
	if len(names) == 0 {
		return nil
	}
	err := x.change(func(tx *sql.Tx) error {
		for _, name := range names {
			_, err := tx.Exec(`DELETE FROM words WHERE rowid = (SELECT id FROM files WHERE name = ?1); DELETE FROM files WHERE name = ?1`, name)
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT INTO words (words) VALUES ('optimize')`)
		return err
	})
	if err == nil {
		_, err = x.db.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return err
}

// match returns the BM25 score, lower being better, of each row that an FTS5 query finds.
func (x *index) match(query string) (map[int64]float64, error) {
	if x == nil {
		return nil, errors.New("the index is not open")
	}
	rows, err := x.db.Query(`SELECT rowid, bm25(words) FROM words WHERE words MATCH ?`, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err has any failure
	scores := map[int64]float64{}
	for rows.Next() {
		var row int64
		var score float64
		if err := rows.Scan(&row, &score); err != nil {
			return nil, err
		}
		scores[row] = score
	}
	return scores, rows.Err()
}
