package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hudiflight/internal/admitted"
	"hudiflight/internal/server/auth"
)

const (
	maxRecords, maxHistoryBytes = 10_000, 8 << 20
	// maxRecordedBytes bounds a query's text and its error in the history.
	maxRecordedBytes = 8000
	// slowQuery is the time from which a query is kept apart from the quick ones.
	slowQuery = time.Second
)

// A history keeps the queries that have ended. When it is full, the largest shelf loses its oldest. So a flood of look-ups
// displaces neither the queries of other users nor its own user's slow and failed ones. The runner's lock guards it.
type history struct {
	shelves map[shelfKey]*shelf
	bytes   int
}

type shelfKey struct {
	user         string
	slowOrFailed bool
}

type shelf struct {
	records []*admitted.Record
	bytes   int
}

// bytesOf counts a record as at least its share of the history, which bounds their number too.
func bytesOf(record *admitted.Record) int {
	const fixed, perTable = 256, 16
	bytes := fixed + len(record.User) + len(record.Address) + len(record.SQL) + len(record.Error)
	for _, table := range record.Tables {
		bytes += perTable + len(table)
	}
	return max(bytes, maxHistoryBytes/maxRecords+1)
}

func (h *history) add(record *admitted.Record) {
	key := shelfKey{record.User, record.Took >= slowQuery || record.Error != ""}
	if h.shelves[key] == nil {
		h.shelves[key] = &shelf{}
	}
	s, bytes := h.shelves[key], bytesOf(record)
	s.records, s.bytes, h.bytes = append(s.records, record), s.bytes+bytes, h.bytes+bytes
	for h.bytes > maxHistoryBytes {
		h.trim()
	}
}

// trim drops several records of a large shelf at once, since it takes a pass over all shelves to find it.
func (h *history) trim() {
	var key shelfKey
	var largest *shelf
	for k, s := range h.shelves {
		if largest == nil || cmp.Or(cmp.Compare(s.bytes, largest.bytes), cmp.Compare(largest.records[0].ID, s.records[0].ID)) > 0 {
			key, largest = k, s
		}
	}
	n := len(largest.records)/32 + 1
	for _, record := range largest.records[:n] {
		largest.bytes -= bytesOf(record)
		h.bytes -= bytesOf(record)
	}
	if largest.records = slices.Clone(largest.records[n:]); len(largest.records) == 0 {
		delete(h.shelves, key)
	}
}

// record describes the query as it is now. The caller holds the lock.
func (q *query) record() *admitted.Record {
	s := q.steps()
	named, _ := q.execution.tables()
	return &admitted.Record{
		ID: q.id, User: q.user.Name, Address: q.user.Address, SQL: shorten(q.sql, maxRecordedBytes), State: string(q.state),
		Started: s.started, Took: s.took, Waited: s.waited, Rows: q.rows.Load(), Bytes: q.bytes.Load(), Tables: named,
	}
}

func (q *query) endedRecord() *admitted.Record {
	record := q.record()
	record.SQL = strings.Clone(record.SQL) // It may be a part of a longer text.
	record.State, record.Ended, record.Outcome = string(Ended), time.Now(), outcomeOf(q.outcome)
	if q.outcome != nil {
		record.Error = shorten(q.errorText(), maxRecordedBytes)
	}
	return record
}

// records returns the running and recent queries that a user may see, oldest first. They must not be changed.
func (r *Runner) records(user auth.User) (records []*admitted.Record) {
	r.mu.Lock()
	for _, q := range r.active {
		if maySee(user, q.user.Name) {
			records = append(records, q.record())
		}
	}
	for key, s := range r.history.shelves {
		if maySee(user, key.user) {
			records = append(records, s.records...)
		}
	}
	r.mu.Unlock()
	slices.SortFunc(records, func(a, b *admitted.Record) int { return cmp.Compare(a.ID, b.ID) })
	return records
}

// History implements [admitted.Query].
func (a *attempt) History() []*admitted.Record { return a.query.runner.records(a.query.user) }

// History returns the user's running and recent queries, or everyone's for an admin, oldest first. Long texts are cut.
func (r *Runner) History(user auth.User) []Info {
	var list []Info
	for _, record := range r.records(user) {
		list = append(list, infoOf(record))
	}
	return list
}

func infoOf(r *admitted.Record) Info {
	return Info{
		ID: r.ID, User: r.User, SQL: r.SQL, State: State(r.State), Started: r.Started, Rows: r.Rows, Bytes: r.Bytes, Address: r.Address,
		Ended: r.Ended, Took: r.Took, Waited: r.Waited, Tables: strings.Join(r.Tables, ", "), Outcome: r.Outcome, Error: r.Error,
	}
}
