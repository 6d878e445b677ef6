package reader

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
)

// A tracer follows each row of a partition from commit to commit.
//
// A merge takes a row's log records in order, each against the winner so far. So a commit that appends
// records only continues that merge. A late writer's records lie before some that were committed earlier,
// and the merge then resumes from the winner just before them.
type tracer struct {
	*logMerger
	part          *partition
	commits       []int                                    // by block of the slice, its commit's number or none
	isPlaceholder []func(values arrow.Array, row int) bool // for each needed column

	revisions []tracedRevision
	chains    []columnar.Ref

	// merged holds the current row's records so far, in the order of the logs.
	merged []mergedRecord
}

type tracedRevision struct {
	commit        int32
	before, after rowState
}

// A rowState is a row at some commit. Its chain, as in a [patch], is tracer.chains[first:end]. That is
// empty if the row does not exist.
type rowState struct {
	first, end  int32
	metaFromLog bool
}

func (s rowState) exists() bool { return s.end > s.first }

func (t *tracer) chain(s rowState) []columnar.Ref { return t.chains[s.first:s.end] }

// A tracedRecord is a log record. In a partition, its Row is its place in the order of the logs.
type tracedRecord struct {
	columnar.Ref
	rowID, commit int32
}

type mergedRecord struct {
	columnar.Ref
	winner candidate // of the records up to this one
}

func newTracer(ctx context.Context, part *partition, commits []int) (*tracer, error) {
	merger, err := part.newLogMerger(ctx, part.matched)
	t := &tracer{logMerger: merger, part: part, commits: commits}
	for _, column := range part.needed {
		t.isPlaceholder = append(t.isPlaceholder, part.placeholderTest(part.fields[column]))
	}
	return t, err
}

func (t *tracer) traceAll() {
	records := make([]tracedRecord, 0, len(t.part.matched.rowIDs))
	for ref, rowID := range t.part.matched.records {
		records = append(records, tracedRecord{ref, rowID, int32(t.commits[t.part.sources[ref.Row]])})
	}
	slices.SortFunc(records, func(a, b tracedRecord) int {
		return cmp.Or(cmp.Compare(a.rowID, b.rowID), cmp.Compare(a.commit, b.commit), cmp.Compare(a.Row, b.Row))
	})
	for len(records) > 0 {
		count := leading(records, func(r tracedRecord) int32 { return r.rowID })
		t.traceRow(records[:count])
		records = records[count:]
	}
}

// leading returns how many records at the start have the same value of a field.
func leading(records []tracedRecord, field func(tracedRecord) int32) (count int) {
	for count < len(records) && field(records[count]) == field(records[0]) {
		count++
	}
	return count
}

// traceRow takes the records of one row, ordered by commit.
func (t *tracer) traceRow(records []tracedRecord) {
	t.versions, t.merged = t.versions[:0], t.merged[:0]
	baseAt := t.part.matched.baseIndex[records[0].rowID]
	var state rowState
	if baseAt != none {
		state = t.newState(t.newCandidate(columnar.Ref{Source: t.baseSource(), Row: t.part.matched.baseRows[baseAt]}), false)
	}
	for len(records) > 0 {
		commit, count := records[0].commit, leading(records, func(r tracedRecord) int32 { return r.commit })
		logged := t.mergeIn(records[:count])
		winner, metaFromLog := logged, false
		if baseAt != none {
			var changes bool
			winner, changes = t.mergeWithBase(t.againstBase, logged, baseAt, t.part.matched.baseRows[baseAt])
			metaFromLog = changes && t.rules.Payload && winner.head != logged.head
		}
		next := t.newState(winner, metaFromLog)
		if commit != none && !slices.Equal(t.chain(state), t.chain(next)) {
			t.revisions = append(t.revisions, tracedRevision{commit, state, next})
		}
		state, records = next, records[count:]
	}
}

// mergeIn adds one commit's records to the current row, and returns the winner of its logs.
func (t *tracer) mergeIn(records []tracedRecord) candidate {
	inLogOrder := func(a, b mergedRecord) int { return cmp.Compare(a.Row, b.Row) }
	resume, _ := slices.BinarySearchFunc(t.merged, mergedRecord{Ref: records[0].Ref}, inLogOrder)
	for _, record := range records {
		t.merged = append(t.merged, mergedRecord{Ref: record.Ref})
	}
	slices.SortFunc(t.merged[resume:], inLogOrder)
	for i := resume; i < len(t.merged); i++ {
		winner := t.newRecord(t.merged[i].Ref)
		if i > 0 {
			winner = t.mergeRecords(t.amongLogs, t.merged[i-1].winner, winner)
		}
		t.merged[i].winner = winner
	}
	last := &t.merged[len(t.merged)-1]
	last.winner = t.shortened(last.winner)
	return last.winner
}

// appendChain appends a candidate's versions. Its tail may since have been linked to others.
func (t *tracer) appendChain(chain []columnar.Ref, c candidate) []columnar.Ref {
	for at := c.head; ; at = t.versions[at].next {
		if chain = append(chain, t.versions[at].Ref); at == c.tail {
			return chain
		}
	}
}

func (t *tracer) newState(winner candidate, metaFromLog bool) rowState {
	first := len(t.chains)
	if !winner.deleted {
		t.chains = t.appendChain(t.chains, winner)
	}
	return rowState{int32(first), int32(len(t.chains)), metaFromLog}
}

// shortened returns the candidate without the losing versions that supply no value, if it has many.
// Under partial updates a chain would otherwise grow with every commit, and each state has a copy.
func (t *tracer) shortened(c candidate) candidate {
	if c.head == c.tail {
		return c
	}
	chain := t.appendChain(nil, c)
	if len(chain) <= len(t.needed)+1 {
		return c
	}
	supplies := make([]bool, len(chain))
	for i, column := range t.needed {
		supplies[t.supplier(chain, column, t.isPlaceholder[i])] = true
	}
	c.head = t.newCandidate(chain[0]).head
	c.tail = c.head
	for i, ref := range chain {
		if i > 0 && supplies[i] {
			next := t.newCandidate(ref).head
			t.versions[c.tail].next, c.tail = next, next
		}
	}
	return c
}

// supplier returns the index of the log record whose value [chunkBuilder.column] takes, or 0 if none has one.
func (t *tracer) supplier(chain []columnar.Ref, column int, isPlaceholder func(arrow.Array, int) bool) (at int) {
	for i, ref := range chain {
		if values := t.blocks[ref.Source].columns[column]; values != nil {
			if at = i; isPlaceholder == nil || !isPlaceholder(values, int(ref.Row)) {
				break
			}
		}
	}
	return at
}
