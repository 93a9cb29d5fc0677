package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// In the expressions below, copy counts from 1, and prefix and bytes are what a copy's session and run ids start with.
const copies = `(SELECT copy, 'c' || copy AS prefix, convert_to('c' || copy, 'UTF8') AS bytes FROM generate_series(1, %d) copy) copies`

// changedColumns says, for each table of a library that has rows for every session, how a copy differs.
func changedColumns(lastID int64) map[string]map[string]string {
	id := fmt.Sprint("id + copy * ", lastID)
	return map[string]map[string]string{
		"recordings": {"id": id, "session": "prefix || session"},
		"pieces":     {"recording": fmt.Sprint("recording + copy * ", lastID)},
		"sessions": {"id": id, "session": "prefix || session", "run": "bytes || run", "names": "bytes || names", "facets": `array_replace(array_replace(facets,
			convert_to('id:' || session, 'UTF8'), convert_to('id:' || prefix || session, 'UTF8')), 'run:'::bytea || run, 'run:'::bytea || bytes || run)`},
		"facts": {"id": id, "facts": `overlay(facts PLACING bytes FROM position('"HeaderRun":"' IN facts) + 13 FOR 0)`},
		"marks": {"id": id},
		"words": {"id": id},
		"runs":  {"run": "bytes || run"},
	}
}

// multiply makes a library's database hold each session some times over, and returns its size in bytes.
func multiply(url string, times int) int64 {
	ctx := context.Background()
	db := must(pgx.Connect(ctx, url+"&search_path=mcpg&maintenance_work_mem=1GB"))
	defer func() { check(db.Close(ctx)) }()
	texts := func(sql string, arguments ...any) []string {
		return must(pgx.CollectRows(must(db.Query(ctx, sql, arguments...)), pgx.RowTo[string]))
	}
	number := func(sql string) (n int64) {
		check(db.QueryRow(ctx, sql).Scan(&n))
		return n
	}
	columnsOf := func(table string) []string {
		return texts(`SELECT attname::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table)
	}
	for number(`SELECT (SELECT count(*) FROM recordings WHERE NOT settled) + (SELECT count(*) FROM runs WHERE contents <> linked_contents)`) > 0 {
		time.Sleep(time.Second)
	}

	for table, changed := range changedColumns(number(`SELECT max(id) FROM recordings`)) {
		columns := columnsOf(table)
		for i, column := range columns {
			columns[i] = cmp.Or(changed[column], column)
		}
		insert := fmt.Sprintf(`INSERT INTO %s SELECT %s FROM `+copies+`, %[1]s`, table, strings.Join(columns, ", "), times-1)
		if table == "words" {
			// Indexes of this size are far quicker to build than to add to.
			index := texts(`SELECT pg_get_indexdef('words_by_session'::regclass)`)[0]
			key := texts(`SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'words_pkey'`)[0]
			insert = `DROP INDEX words_by_session; ALTER TABLE words DROP CONSTRAINT words_pkey; ` + insert + `; ALTER TABLE words ADD ` + key + `; ` + index
		}
		must(db.Exec(ctx, insert))
	}
	var figures []string
	for _, figure := range texts(`SELECT attname::text FROM pg_attribute WHERE attrelid = 'cohorts'::regclass AND atthasdef`) {
		figures = append(figures, fmt.Sprintf("%s = %[1]s * %d", figure, times))
	}
	must(db.Exec(ctx, `UPDATE cohorts SET `+strings.Join(figures, ", ")))
	must(db.Exec(ctx, `UPDATE days SET `+strings.Join(figures, ", ")))
	must(db.Exec(ctx, fmt.Sprintf(`UPDATE starts SET sessions = sessions * %d`, times)))
	must(db.Exec(ctx, `VACUUM FULL cohorts, days, starts`))
	must(db.Exec(ctx, `VACUUM ANALYZE`))
	must(db.Exec(ctx, `CHECKPOINT`))
	return number(`SELECT pg_database_size(current_database())`)
}
