package reader

import (
	"context"
	"slices"

	"hudiflight/internal/columnar"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// none is an index that refers to nothing.
const none = -1

// A version is a log record or a base row, as a node in a linked chain: see [patch].
type version struct {
	columnar.Ref
	next int32 // or none
}

// A candidate is one version of a row during a merge, together with the losing versions that
// supply its missing values.
type candidate struct {
	head, tail int32 // its chain, as indexes into logMerger.versions
	deleted    bool
	// unordered marks a delete without an ordering value. It beats every earlier version, and
	// loses to every later one.
	unordered       bool
	fromDeleteBlock bool // as opposed to a record that is marked as deleted
	alwaysBeatsBase bool // a delete that beats the base row, whatever their ordering values
	partial         bool // every version in its chain is a partial update
}

// A logMerger decides which version of each row wins.
type logMerger struct {
	*merge
	amongLogs, againstBase      *comparator
	isMarked, isDeleteOperation []func(row int) bool // by block

	versions []version
	// winners holds, by row ID, the version that has won among the log records so far.
	winners []candidate
}

// resolve merges the logs into a patch, in memory.
func (m *merge) resolve(ctx context.Context) (*patch, error) {
	columns, err := m.decidingColumns()
	if err != nil {
		return nil, err
	} else if m.fitOneChunk() {
		columns = append(columns, m.eager...) // This saves a second pass over the records.
	}
	if err := m.decodeBlocks(ctx, m.blocks, columns); err != nil {
		return nil, err
	}
	matched, err := m.match(ctx)
	if err != nil {
		return nil, err
	}
	return m.decide(ctx, matched)
}

// decidingColumns returns the columns that decide which version of a row wins. There is always
// one, for operations, so decoding them sets every block's record count.
func (m *merge) decidingColumns() ([]int, error) {
	amongLogs, againstBase, err := m.comparators()
	if err != nil {
		return nil, err
	}
	return slices.Concat(amongLogs.columns(), againstBase.columns(), m.deleteMarks().columns(), m.deleteOperations().columns()), nil
}

func (m *merge) comparators() (amongLogs, againstBase *comparator, err error) {
	if amongLogs, err = m.newComparator(m.rules.AmongLogs); err == nil {
		againstBase, err = m.newComparator(m.rules.AgainstBase)
	}
	return amongLogs, againstBase, err
}

// decide builds the patch, once the deciding columns are decoded. It first merges each row's log
// records with each other, and only then merges the result with the base row. Hudi uses that
// order too, and with deletes another order could give another result.
func (m *merge) decide(ctx context.Context, matched *rowMatches) (*patch, error) {
	if m.rules.Custom != "" {
		return m.resolveCustom(ctx, matched)
	}
	lm, err := m.mergeLogs(ctx, matched)
	if err != nil {
		return nil, err
	}
	return lm.buildPatch(lm.againstBase, matched), nil
}

// mergeLogs finds the winner among each row's log records.
func (m *merge) mergeLogs(ctx context.Context, matched *rowMatches) (*logMerger, error) {
	lm, err := m.newLogMerger(ctx, matched)
	if err != nil {
		return nil, err
	}
	lm.versions, lm.winners = make([]version, 0, len(matched.rowIDs)+len(matched.baseRows)), make([]candidate, 0, len(matched.baseIndex))
	for ref, rowID := range matched.records {
		if next := lm.newRecord(ref); int(rowID) == len(lm.winners) {
			lm.winners = append(lm.winners, next)
		} else {
			lm.winners[rowID] = lm.mergeRecords(lm.amongLogs, lm.winners[rowID], next)
		}
	}
	return lm, nil
}

func (m *merge) newLogMerger(ctx context.Context, matched *rowMatches) (_ *logMerger, err error) {
	lm := &logMerger{merge: m}
	if lm.amongLogs, lm.againstBase, err = m.comparators(); err != nil {
		return nil, err
	} else if err := lm.amongLogs.load(ctx, nil); err != nil {
		return nil, err
	} else if err := lm.againstBase.load(ctx, matched.baseRows); err != nil {
		return nil, err
	}
	marks, operations := m.deleteMarks(), m.deleteOperations()
	for _, block := range m.blocks {
		lm.isMarked, lm.isDeleteOperation = append(lm.isMarked, marks.in(block)), append(lm.isDeleteOperation, operations.in(block))
	}
	return lm, nil
}

// newRecord returns a log record as a candidate.
func (lm *logMerger) newRecord(ref columnar.Ref) candidate {
	block, next := lm.blocks[ref.Source], lm.newCandidate(ref)
	next.partial, next.fromDeleteBlock = block.Partial, block.Kind == logfile.Delete
	marked := lm.isMarked[ref.Source](int(ref.Row))
	next.deleted = next.fromDeleteBlock || marked || lm.isDeleteOperation[ref.Source](int(ref.Row))
	next.unordered = next.deleted && (next.fromDeleteBlock || !lm.rules.Legacy) && lm.amongLogs.unordered(ref)
	next.alwaysBeatsBase = next.deleted && (next.unordered || lm.alwaysBeatsBase(next.fromDeleteBlock, marked))
	return next
}

func (m *merge) fitOneChunk() bool {
	left := m.chunkBytes()
	for _, block := range m.blocks {
		left -= block.Size
	}
	return left >= 0
}

func (lm *logMerger) newCandidate(ref columnar.Ref) candidate {
	at := int32(len(lm.versions))
	lm.versions = append(lm.versions, version{ref, none})
	return candidate{head: at, tail: at}
}

// mergeRecords returns the winner between two log records of one row.
func (lm *logMerger) mergeRecords(order *comparator, older, newer candidate) candidate {
	switch {
	case older.unordered && newer.fromDeleteBlock:
		return older
	case older.unordered, newer.unordered, lm.rules.Legacy && older.fromDeleteBlock && !newer.fromDeleteBlock,
		!order.olderWins(lm.versions[older.head].Ref, lm.versions[newer.head].Ref):
		return lm.link(order.Contest, newer, older)
	}
	return lm.link(order.Contest, older, newer)
}

// link returns the winner, with the loser's chain appended to its own if it may need values
// from it.
func (lm *logMerger) link(contest table.Contest, winner, loser candidate) candidate {
	if !winner.deleted && !loser.deleted && (contest.Fills || winner.partial) {
		lm.versions[winner.tail].next = loser.head
		winner.tail, winner.partial = loser.tail, winner.partial && loser.partial
	}
	return winner
}

// buildPatch merges each winner of the logs with its base row. The merged rows are in the
// order of the logs, so that each chunk needs few blocks.
func (lm *logMerger) buildPatch(order *comparator, matched *rowMatches) *patch {
	rowIDOf := slices.Repeat([]int32{none}, len(lm.versions)) // by version, the row of which it is the winner
	for rowID, logged := range lm.winners {
		rowIDOf[logged.head] = int32(rowID)
	}
	p := &patch{superseded: lm.newBaseRowSet(), starts: make([]int32, 1, len(lm.winners)+1), metaFromLog: newRowSet(int64(len(lm.winners))), chunks: []*chunk{{}}}
	p.versions = make([]columnar.Ref, 0, len(lm.winners))
	block, bytesLeft := int32(none), lm.chunkBytes()
	for head, rowID := range rowIDOf {
		if rowID == none {
			continue
		}
		winner, metaFromLog := lm.winners[rowID], false
		if baseAt := matched.baseIndex[rowID]; baseAt != none {
			var changes bool
			if winner, changes = lm.mergeWithBase(order, winner, baseAt, matched.baseRows[baseAt]); !changes {
				continue
			}
			p.superseded.add(int64(matched.baseRows[baseAt]))
			metaFromLog = lm.rules.Payload && winner.head != int32(head)
		}
		if winner.deleted {
			continue
		}
		if source := lm.versions[head].Source; source != block {
			if bytesLeft -= lm.blocks[source].Size; bytesLeft < 0 && block != none {
				p.chunks, bytesLeft = append(p.chunks, &chunk{span: span{p.rows(), p.rows()}}), lm.chunkBytes()-lm.blocks[source].Size
			}
			block = source
		}
		if metaFromLog {
			p.metaFromLog.add(p.rows())
		}
		for at := winner.head; at != none; at = lm.versions[at].next {
			p.versions = append(p.versions, lm.versions[at].Ref)
		}
		p.starts = append(p.starts, int32(len(p.versions)))
		p.chunks[len(p.chunks)-1].end++
	}
	return p
}

// mergeWithBase merges the winner of the logs with a base row. row is that row's position in
// the file, and baseAt its index in [rowMatches.baseRows]. changes is false if the base row
// stays as it is.
func (lm *logMerger) mergeWithBase(order *comparator, logged candidate, baseAt, row int32) (winner candidate, changes bool) {
	base := lm.newCandidate(columnar.Ref{Source: lm.baseSource(), Row: row})
	switch {
	case logged.alwaysBeatsBase || !order.olderWins(columnar.Ref{Source: lm.baseSource(), Row: baseAt}, lm.versions[logged.head].Ref):
		return lm.link(order.Contest, logged, base), true
	case order.Fills && !logged.deleted && (!lm.rules.Payload || lm.rules.Fill != table.FillUnavailable):
		return lm.link(order.Contest, base, logged), true
	}
	return base, false
}

func (m *merge) newBaseRowSet() rowSet {
	if m.baseValues == nil {
		return nil
	}
	return newRowSet(m.baseValues.rows())
}
