package folder

import (
	"database/sql"
	"encoding/json"
	"errors"
)

// transact does some work in one transaction. One that writes must do so first, as
// SQLite cannot wait for another process's lock while it holds a reader's.
func (x *index) transact(work func(*sql.Tx) error) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// outdateWords marks a file's words in every segment so far as no longer its own. A file with a size below 0 has none.
const outdateWords = `INSERT OR REPLACE INTO outdated (file, up_to)
	SELECT id, (SELECT coalesce(max(id), 0) FROM segments) FROM files WHERE name = ?1 AND size >= 0`

// store adds or replaces files, and gives each its row.
func (x *index) store(batch []reading) error {
	if len(batch) == 0 {
		return nil
	}
	return x.transact(func(tx *sql.Tx) error {
		if err := storeFacts(tx, batch); err != nil {
			return err
		}
		if err := writeSegment(tx, segmentOf(batch)); err != nil {
			return err
		}
		return mergeSmallSegments(tx)
	})
}

// storeFacts leaves its statements to be closed with the transaction.
func storeFacts(tx *sql.Tx, batch []reading) error {
	outdate, err := tx.Prepare(outdateWords)
	if err != nil {
		return err
	}
	upsert, err := tx.Prepare(`INSERT INTO files (name, size, modified, mode, facts) VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT (name) DO UPDATE SET size = ?2, modified = ?3, mode = ?4, facts = ?5 RETURNING id`)
	if err != nil {
		return err
	}
	for i := range batch {
		f := batch[i].file
		facts, err := json.Marshal(f.cached)
		if err != nil {
			return err
		}
		if _, err := outdate.Exec(f.name); err != nil {
			return err
		}
		if err := upsert.QueryRow(f.name, f.cachedSize(), f.stamp.modified, int64(f.stamp.mode), facts).Scan(&f.row); err != nil {
			return err
		}
	}
	return nil
}

// remove forgets files. Their words leave the disk only when every segment is
// rewritten, so a large index waits until a twentieth of its files have gone.
func (x *index) remove(names []string) error {
	const smallBytes, oneIn = 16 << 20, 20
	if len(names) == 0 {
		return nil
	}
	return x.transact(func(tx *sql.Tx) error {
		for _, name := range names {
			if _, err := tx.Exec(outdateWords+`; DELETE FROM files WHERE name = ?1`, name); err != nil {
				return err
			}
		}
		var due bool
		err := tx.QueryRow(`SELECT (page_count - freelist_count) * page_size <= ? OR (SELECT count(*) FROM outdated) * ? >= (SELECT count(*) FROM files)
			FROM pragma_page_count, pragma_freelist_count, pragma_page_size`, smallBytes, oneIn).Scan(&due)
		if err != nil || !due {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM citations`); err != nil {
			return err
		}
		return purgeOutdated(tx)
	})
}

// eachRow runs a query, and calls scan at each of its rows.
func eachRow(tx *sql.Tx, scan func(*sql.Rows) error, query string, arguments ...any) error {
	rows, err := tx.Query(query, arguments...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err has any failure
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
