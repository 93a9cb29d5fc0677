package folder

import (
	"database/sql"
	"errors"
	"math"

	"mcpg/session/review/search"
)

// A search looks into every segment, so those of single files are merged as they gather.
const (
	smallSegmentBytes = 512 << 10
	mostSmallSegments = 16
)

func writeSegment(tx *sql.Tx, words segment) error {
	blocks := words.blocks()
	if len(blocks) == 0 {
		return nil
	}
	var bytes, id int64
	for _, b := range blocks {
		bytes += int64(len(b.encoded))
	}
	if err := tx.QueryRow(`INSERT INTO segments (bytes) VALUES (?) RETURNING id`, bytes).Scan(&id); err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO words (segment, last, block) VALUES (?, ?, ?)`)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }() // it goes with the transaction anyway
	for _, b := range blocks {
		if _, err := insert.Exec(id, []byte(b.last), b.encoded); err != nil {
			return err
		}
	}
	return nil
}

func segmentsUnder(tx *sql.Tx, bytes int64) (ids []int64, err error) {
	err = eachRow(tx, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	}, `SELECT id FROM segments WHERE bytes < ?`, bytes)
	return ids, err
}

// outdatedWords holds, by a file's row, the last segment whose postings of it no longer count.
type outdatedWords map[int64]int64

func readOutdated(tx *sql.Tx) (outdatedWords, error) {
	outdated := outdatedWords{}
	err := eachRow(tx, func(rows *sql.Rows) error {
		var row, upTo int64
		err := rows.Scan(&row, &upTo)
		outdated[row] = upTo
		return err
	}, `SELECT file, up_to FROM outdated`)
	return outdated, err
}

// scanner returns what reads a row of a segment's id and a block, and visits the postings that still count.
func (o outdatedWords) scanner(wanted termRange, visit func(term string, row int64, level int)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var id int64
		var encoded sql.RawBytes
		if err := rows.Scan(&id, &encoded); err != nil {
			return err
		}
		return readBlock(encoded, wanted, func(term string, row int64, level int) {
			if id > o[row] {
				visit(term, row, level)
			}
		})
	}
}

// rewriteSegments replaces some segments with one that has their postings, apart from the outdated.
func rewriteSegments(tx *sql.Tx, outdated outdatedWords, ids ...int64) error {
	merged := segment{}
	for _, id := range ids {
		if err := eachRow(tx, outdated.scanner(rangeOf("*"), merged.add), `SELECT segment, block FROM words WHERE segment = ?`, id); err != nil {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM words WHERE segment = ?1; DELETE FROM segments WHERE id = ?1`, id); err != nil {
			return err
		}
	}
	return writeSegment(tx, merged)
}

func mergeSmallSegments(tx *sql.Tx) error {
	small, err := segmentsUnder(tx, smallSegmentBytes)
	if err != nil || len(small) <= mostSmallSegments {
		return err
	}
	outdated, err := readOutdated(tx)
	if err != nil {
		return err
	}
	return rewriteSegments(tx, outdated, small...)
}

func purgeOutdated(tx *sql.Tx) error {
	outdated, err := readOutdated(tx)
	if err != nil || len(outdated) == 0 {
		return err
	}
	all, err := segmentsUnder(tx, math.MaxInt64)
	if err != nil {
		return err
	}
	for _, id := range all {
		if err := rewriteSegments(tx, outdated, id); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`DELETE FROM outdated`)
	return err
}

// postings says, by row, about how often a session has a term.
type postings map[int64]int

// blocksInRange selects, from each segment, the blocks that may hold the terms from ?1 to ?2.
const blocksInRange = `SELECT segment, block FROM segments CROSS JOIN words
	WHERE segment = id AND last >= ?1 AND last <= coalesce((SELECT min(last) FROM words WHERE segment = id AND last >= ?2), ?2)`

// lookUp returns the postings of each term. One that ends in * is the start of any, and is not counted.
func (x *index) lookUp(terms []string) (found []postings, err error) {
	if x == nil {
		return nil, errors.New("the index is not open")
	}
	err = x.transact(func(tx *sql.Tx) error {
		outdated, err := readOutdated(tx)
		if err != nil {
			return err
		}
		for _, term := range terms {
			rows, err := lookUpTerm(tx, outdated, term)
			if err != nil {
				return err
			}
			found = append(found, rows)
		}
		return nil
	})
	return found, err
}

func lookUpTerm(tx *sql.Tx, outdated outdatedWords, term string) (postings, error) {
	wanted := rangeOf(term)
	found := postings{}
	scan := outdated.scanner(wanted, func(_ string, row int64, level int) {
		if wanted.first != wanted.last {
			level = 0
		}
		found[row] = search.TimesAt(level)
	})
	return found, eachRow(tx, scan, blocksInRange, []byte(wanted.first), []byte(wanted.last))
}
