package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hudiflight/internal/format/logfile/logtest"
)

// A table has the ledger's columns, and holds what the model says of its rows.
type table struct {
	name   string
	rows   int64
	writer *writer
	// copies returns how many times a row's payload is repeated.
	copies func(id int64) int
}

const (
	// The backlog gets so many of the model's commits at a time, each of which rewrites half of its rows.
	backlogStep  = groups * stripes / 2
	backlogSteps = 3

	documentRows = 2000
)

func once(int64) int { return 1 }

// documentCopies gives values of about 300 KB, and a few of 20 MB.
func documentCopies(id int64) int {
	if id%500 == 499 {
		return 320_000
	}
	return 5000
}

// writeTables makes the ledger, which is written during the soak, and two tables that stay as they are: the backlog, one
// file slice whose logs are far larger than a merge's memory, and the documents, whose values are large.
func writeTables(lake string) (map[string]table, error) {
	ledger, backlog, documents := newWriter(filepath.Join(lake, "ledger")), newWriter(filepath.Join(lake, "backlog")), newWriter(filepath.Join(lake, "documents"))
	var ledgerSpans []span
	for group := range int64(groups) {
		ledgerSpans = append(ledgerSpans, groupSpan(group))
	}
	documents.copies = documentCopies
	err := errors.Join(ledger.create(ledgerSpans...), backlog.create(span{0, allRows}), documents.create(span{0, documentRows}))
	for step := int64(1); step <= backlogSteps && err == nil; step++ {
		err = backlog.catchUp(step * backlogStep)
	}
	return map[string]table{
		"ledger":    {"ledger", allRows, ledger, once},
		"backlog":   {"backlog", allRows, backlog, once},
		"documents": {"documents", documentRows, documents, documentCopies},
	}, err
}

// catchUp writes the model's commits up to the given one as a single commit, with a block for each, to the first file group.
func (w *writer) catchUp(last int64) error {
	instant, s := w.nextInstant(), &w.slices[0]
	var log []byte
	for commit := w.done.Load() + 1; commit <= last; commit++ {
		log = append(log, logBlock(commit, instant, partition(0))...)
	}
	name := fmt.Sprintf("%s/.g0-0_%s.log.%d_0-0-0", partition(0), s.instant, len(s.files))
	s.files = append(s.files, name)
	w.instants.Store(last, instant)
	w.begun.Store(last)
	w.done.Store(last)
	return errors.Join(w.put(name, log), w.complete(instant+".deltacommit", "UPSERT", writeStat{"g0-0", name, s.instant, len(log)}))
}

// logBlock returns the updates of one of the model's commits.
func logBlock(commit int64, instant, partition string) []byte {
	group, stripe := touchedBy(commit)
	var records [][]byte
	for id := groupSpan(group).from + stripe; id < groupSpan(group).to; id += stripes {
		records = append(records, logtest.Datum(id, commit, string(appendPayload(nil, id, commit)), partition))
	}
	return logtest.Block(logtest.Avro, logtest.Header{logtest.Instant: instant, logtest.Schema: avroSchema}, logtest.Records(records...))
}

// holds reports whether a payload is that of a version of a row.
func (t table) holds(id, version int64, payload string) bool {
	var buffer [64]byte
	want := appendPayload(buffer[:0], id, version)
	return len(payload) == len(want)*t.copies(id) && payload[:len(want)] == string(want) && strings.HasPrefix(payload, payload[len(want):])
}
