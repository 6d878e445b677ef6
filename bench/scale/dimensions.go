package main

import (
	"fmt"
	"strconv"
)

// A dimension is one way in which a job can grow.
type dimension struct {
	name     string
	largest  int
	write    func(lake string, n int) error
	requests []request
}

const (
	// tinyRows is how many rows a file has where only the number of files matters.
	tinyRows = 10
	// listedRows is how many rows the table has that long lists are looked up in.
	listedRows = 200_000
	// largeCommits is how many commits share the files, or the log records, of a large table.
	largeCommits = 20

	countRows    = "SELECT count(*) FROM t"
	scanRows     = "SELECT count(*) FROM t WHERE length(payload) > version - 1e9"
	countChanges = "SELECT count(*) FROM hudi_changes('t', 'earliest') WHERE length(after.payload) > length(coalesce(before.part, ''))"
)

var dimensions = []dimension{
	{"commits, a file group each", 10_000, writeGroups, []request{
		query("scan", scanRows, times(tinyRows)),
		query("changes", countChanges, times(tinyRows)),
	}},
	{"commits, all to one log", 5000, writeSmallLogs, []request{
		query("scan", scanRows, times(1)),
		query("changes", countChanges, func(n int) int { return 2*n - 1 }),
	}},
	{"partitions", 20_000, func(lake string, n int) error { return writeFiles(lake, n, n) }, []request{
		query("count", countRows, times(tinyRows)),
		query("scan", scanRows, times(tinyRows)),
	}},
	{"files", 200_000, func(lake string, n int) error { return writeFiles(lake, n, 100) }, []request{
		query("count", countRows, times(tinyRows)),
		query("scan", scanRows, times(tinyRows)),
	}},
	{"tables", 5000, writeTables, []request{
		{"list with schemas", listTables, times(1)},
		query("information_schema", "SELECT count(*) FROM information_schema.columns WHERE column_name = 'payload'", times(1)),
	}},
	{"log records", 2_500_000, writeLargeLogs, []request{
		query("scan", scanRows, func(n int) int { return n / 2 }),
		query("changes", countChanges, func(n int) int { return n/2*2 + 1 }),
	}},
	{"rows of a rewritten file", 1_000_000, writeRewrite, []request{
		query("changes", countChanges, func(n int) int { return n + (n+1)/2 }),
	}},
	{"items of a list", 4000, writeListed, []request{
		list("integers", "id IN (%s)", ", ", strconv.Itoa),
		list("strings", "_hoodie_record_key IN (%s)", ", ", func(id int) string { return fmt.Sprintf("'%d'", id) }),
	}},
	{"items of a long list", 100_000, writeListed, []request{
		list("integers", "id IN (%s)", ", ", strconv.Itoa),
	}},
	{"terms of an OR", 900, writeListed, []request{
		list("key pairs", "%s", " OR ", func(id int) string { return fmt.Sprintf("(id = %d AND _hoodie_record_key = '%[1]d')", id) }),
	}},
}

func times(factor int) func(n int) int { return func(n int) int { return factor * n } }

func writeGroups(lake string, commits int) error {
	w := newWriter(lake, "t")
	content := w.parquet(rowsFrom(0, tinyRows, 0))
	for group := range commits {
		w.linkedBase(0, group, content)
		w.complete()
	}
	return w.err
}

// writeSmallLogs writes a file group that is never compacted. Each commit inserts a row, and updates the first.
func writeSmallLogs(lake string, commits int) error {
	w := newWriter(lake, "t")
	w.base(w.parquet(rowsFrom(0, 1, 0)))
	for w.complete(); w.commit < commits; w.complete() {
		w.log([]row{{0, w.commit}, {w.commit, w.commit}})
	}
	return w.err
}

func writeFiles(lake string, files, partitions int) error {
	w := newWriter(lake, "t")
	content := w.parquet(rowsFrom(0, tinyRows, 0))
	for range largeCommits {
		for group := w.commit; group < files; group += largeCommits {
			w.linkedBase(group%partitions, group, content)
		}
		w.complete()
	}
	return w.err
}

func writeTables(lake string, tables int) error {
	var content []byte
	for i := range tables {
		w := newWriter(lake, "t"+strconv.Itoa(i))
		if content == nil {
			content = w.parquet(rowsFrom(0, tinyRows, 0))
		}
		w.base(content)
		if w.complete(); w.err != nil {
			return w.err
		}
	}
	return nil
}

// writeLargeLogs writes a file group whose logs hold two versions of each row.
func writeLargeLogs(lake string, records int) error {
	w := newWriter(lake, "t")
	w.base(w.parquet(rowsFrom(0, 1, 0)))
	w.complete()
	rows, shares := records/2, largeCommits/2
	for i := range largeCommits {
		first, end := i%shares*rows/shares, (i%shares+1)*rows/shares
		w.log(rowsFrom(first, end-first, w.commit))
		w.complete()
	}
	return w.err
}

// writeRewrite writes a base file, and then another with every second row updated.
func writeRewrite(lake string, count int) error {
	w, rows := newWriter(lake, "t"), rowsFrom(0, count, 0)
	w.base(w.parquet(rows))
	w.complete()
	for i := 0; i < count; i += 2 {
		rows[i].version = w.commit
	}
	w.base(w.parquet(rows))
	w.complete()
	return w.err
}

func writeListed(lake string, _ int) error {
	w := newWriter(lake, "t")
	w.base(w.parquet(rowsFrom(0, listedRows, 0)))
	w.complete()
	return w.err
}
