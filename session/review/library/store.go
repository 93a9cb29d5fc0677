package library

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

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
	if len(batch) == 0 {
		return nil
	}
	return x.change(func(tx *sql.Tx) error {
		for _, r := range batch {
			facts, err := json.Marshal(r.facts)
			if err == nil {
				err = tx.QueryRow(`INSERT INTO files (name, size, modified, mode, facts) VALUES (?1, ?2, ?3, ?4, ?5)
					ON CONFLICT (name) DO UPDATE SET size = ?2, modified = ?3, mode = ?4, facts = ?5 RETURNING id`,
					r.name, r.cachedSize(), r.stamp.modified, int64(r.stamp.mode), facts).Scan(&r.row)
			}
			if err == nil {
				_, err = tx.Exec(`DELETE FROM words WHERE rowid = ?`, r.row)
			}
			if err != nil {
				return err
			}
		}
		// These come last and together: FTS5 writes a segment whenever anything intervenes, even the deletion in a REPLACE.
		for _, r := range batch {
			if _, err := tx.Exec(`INSERT INTO words (rowid, text) VALUES (?, ?)`, r.row, r.words); err != nil {
				return err
			}
		}
		return nil
	})
}

// remove forgets files. Their words leave the disk only when the whole table is
// rewritten, so a large index waits until a twentieth of its files have gone.
func (x *index) remove(names []string) error {
	const smallBytes, oneIn = 16 << 20, 20
	if len(names) == 0 {
		return nil
	}
	return x.change(func(tx *sql.Tx) error {
		for _, name := range names {
			_, err := tx.Exec(`INSERT INTO unpurged SELECT id FROM files WHERE name = ?1;
				DELETE FROM words WHERE rowid = (SELECT id FROM files WHERE name = ?1);
				DELETE FROM files WHERE name = ?1`, name)
			if err != nil {
				return err
			}
		}
		var due bool
		err := tx.QueryRow(`SELECT (page_count - freelist_count) * page_size <= ? OR (SELECT count(*) FROM unpurged) * ? >= (SELECT count(*) FROM files)
			FROM pragma_page_count, pragma_freelist_count, pragma_page_size`, smallBytes, oneIn).Scan(&due)
		if due {
			_, err = tx.Exec(`INSERT INTO words (words) VALUES ('optimize'); DELETE FROM unpurged`)
		}
		return err
	})
}

// postings says, by row, about how often a session has a term.
type postings map[int64]int

// lookUp returns the postings of each term. One that ends in * is the start of any, and is not counted.
func (x *index) lookUp(terms []string) ([]postings, error) {
	if x == nil {
		return nil, errors.New("the index is not open")
	}
	found := make([]postings, len(terms))
	for i, term := range terms {
		found[i] = postings{}
		var err error
		if start, open := strings.CutSuffix(term, "*"); open {
			err = x.match(`"`+start+`"*`, 1, found[i])
		} else {
			for level := 0; level < levels && err == nil; level++ {
				err = x.match(fmt.Sprintf(`"%s#%d"`, term, level), 1<<level, found[i])
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (x *index) match(query string, times int, into postings) error {
	rows, err := x.db.Query(`SELECT rowid FROM words WHERE words MATCH ?`, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err has any failure
	var row int64
	for rows.Next() {
		if err := rows.Scan(&row); err != nil {
			return err
		}
		into[row] = times
	}
	return rows.Err()
}
