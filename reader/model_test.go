package reader_test

import (
	"maps"

	"hudiflight/internal/testlake"
)

// This file is a model of Hudi's merge: a record at a time, as its Java does it.

// A mergeMode is a kind of table.
type mergeMode struct {
	name      string
	version   int
	property  string
	eventTime bool
	fillsNull bool // the loser's values replace the winner's nulls
}

const payload = "hoodie.compaction.payload.class=org.apache.hudi.common.model."

var mergeModes = []mergeMode{
	{"commit time", 9, "hoodie.record.merge.mode=COMMIT_TIME_ORDERING", false, false},
	{"event time", 9, "hoodie.record.merge.mode=EVENT_TIME_ORDERING", true, false},
	{"event time in version 8", 8, "hoodie.record.merge.mode=EVENT_TIME_ORDERING", true, false},
	{"commit time, filling", 9, "hoodie.record.merge.mode=COMMIT_TIME_ORDERING\nhoodie.table.partial.update.mode=IGNORE_DEFAULTS", false, true},
	{"event time, filling", 9, "hoodie.record.merge.mode=EVENT_TIME_ORDERING\nhoodie.table.partial.update.mode=IGNORE_DEFAULTS", true, true},
	{"overwrite payload", 6, payload + "OverwriteWithLatestAvroPayload", false, false},
	{"default payload", 6, payload + "DefaultHoodieRecordPayload", true, false},
	{"default payload in version 5", 5, payload + "DefaultHoodieRecordPayload", true, false},
}

// A record is a version of a row. A partial one lacks some columns.
type record struct {
	values    row
	tombstone bool // from a delete block
	unordered bool // a tombstone with no ordering value
}

func (r record) deleted() bool { return r.tombstone || r.values["_hoodie_is_deleted"] == true }

func (r record) outranks(other record) bool {
	return !r.unordered && !other.unordered && r.values["ts"].(int64) > other.values["ts"].(int64)
}

// A model is a file group.
type model struct {
	mergeMode
	base   []row
	logged map[any]record
}

func (m *model) apply(next record) {
	old, known := m.logged[next.values[key]]
	switch legacy := m.version < 8; {
	case known && legacy && old.tombstone && !next.tombstone:
	case known && old.unordered && next.tombstone:
		next = old
	case known:
		next = m.contest(old, next, m.eventTime || legacy)
	}
	m.logged[next.values[key]] = next
}

func (m *model) contest(older, newer record, ordered bool) record {
	winner, loser := newer, older
	if ordered && older.outranks(newer) {
		winner, loser = older, newer
	}
	if winner.deleted() || loser.deleted() {
		return winner
	}
	merged := maps.Clone(loser.values)
	for name, value := range winner.values {
		if value != nil || !m.fillsNull {
			merged[name] = value
		}
	}
	return record{values: merged}
}

func (m *model) rows() (rows []row) {
	merged := maps.Clone(m.logged)
	for _, values := range m.base {
		logged, known := merged[values[key]]
		switch {
		case !known:
			rows = append(rows, values)
		case m.version >= 8 || !logged.tombstone:
			merged[values[key]] = m.contest(record{values: values}, logged, m.eventTime)
		}
	}
	for _, r := range merged {
		if !r.deleted() {
			rows = append(rows, r.values)
		}
	}
	return rows
}

// project formats some columns of rows as a result does.
func project(rows []row, columns ...string) (spelled []string) {
	for _, r := range rows {
		values := []any{}
		for _, name := range columns {
			values = append(values, r[name])
		}
		spelled = append(spelled, testlake.Spell(values))
	}
	return spelled
}
