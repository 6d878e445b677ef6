package reader

import (
	"context"
	"slices"

	"hudiflight/internal/columnar"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

const none = -1

// A version is a link in a chain that a contest may yet extend.
type version struct {
	columnar.Ref
	next int32 // or none
}

// A contender is a version of a row, with those that it has beaten and borrows from.
type contender struct {
	head, tail int32 // its chain, as indexes into folder.versions
	deleted    bool
	// unordered marks a delete without an ordering value. It beats all before it, and loses to all after.
	unordered bool
	byBlock   bool // a delete block's, not a record marked as deleted
	overrules bool // a delete that beats the base row, whatever their ordering values
	partial   bool // its chain may lack columns
}

// A folder holds the contests of one merge.
type folder struct {
	*merge
	versions []version
	// winners holds the leader so far for each row that the logs mention.
	winners []contender
}

// resolve folds the logs row by row, and only then sets each result against its
// base row. Hudi does so too, and deletes make the order matter.
func (m *merge) resolve(ctx context.Context) (*patch, error) {
	among, err := m.newJudge(m.rules.AmongLogs)
	if err != nil {
		return nil, err
	}
	against, err := m.newJudge(m.rules.AgainstBase)
	if err != nil {
		return nil, err
	}
	// The operations always name a column, so every block's count becomes known.
	marks, operations := m.deleteMarks(), m.deleteOperations()
	columns := slices.Concat(among.columns(), against.columns(), marks.columns(), operations.columns())
	if m.fitOneRun() {
		columns = append(columns, m.likely...) // This saves a second pass over the records.
	}
	if err := m.decodeBlocks(ctx, m.blocks, columns); err != nil {
		return nil, err
	}
	matched, err := m.match(ctx)
	if err != nil {
		return nil, err
	} else if m.rules.Custom != "" {
		return m.resolveCustom(ctx, matched)
	}
	if err := among.load(ctx, nil); err != nil {
		return nil, err
	} else if err := against.load(ctx, matched.baseRows); err != nil {
		return nil, err
	}

	f := &folder{merge: m, versions: make([]version, 0, m.records()+len(matched.baseRows)), winners: make([]contender, 0, len(matched.baseRank))}
	for source, block := range m.blocks {
		isMarked, isDeleteOperation := marks.in(block), operations.in(block)
		for row, identity := range matched.identities[source] {
			ref := columnar.Ref{Source: int32(source), Row: int32(row)}
			next := f.enter(ref)
			next.partial, next.byBlock = block.Partial, block.Kind == logfile.Delete
			marked := isMarked(row)
			next.deleted = next.byBlock || marked || isDeleteOperation(row)
			next.unordered = next.deleted && (next.byBlock || !m.rules.Legacy) && among.unordered(ref)
			next.overrules = next.deleted && (next.unordered || m.overrules(next.byBlock, marked))
			if int(identity) == len(f.winners) {
				f.winners = append(f.winners, next)
			} else {
				f.winners[identity] = f.amongLogs(among, f.winners[identity], next)
			}
		}
	}
	return f.againstBase(against, matched), nil
}

func (m *merge) fitOneRun() bool {
	left := m.runBytes()
	for _, block := range m.blocks {
		left -= block.Size
	}
	return left >= 0
}

func (f *folder) enter(ref columnar.Ref) contender {
	at := int32(len(f.versions))
	f.versions = append(f.versions, version{ref, none})
	return contender{head: at, tail: at}
}

func (f *folder) amongLogs(j *judge, older, newer contender) contender {
	switch {
	case older.unordered && newer.byBlock:
		return older
	case older.unordered, newer.unordered, f.rules.Legacy && older.byBlock && !newer.byBlock,
		!j.prefersOlder(f.versions[older.head].Ref, f.versions[newer.head].Ref):
		return f.link(j.Contest, newer, older)
	}
	return f.link(j.Contest, older, newer)
}

// link lets a winner borrow from a loser, if it may need to.
func (f *folder) link(contest table.Contest, winner, loser contender) contender {
	if !winner.deleted && !loser.deleted && (contest.Fills || winner.partial) {
		f.versions[winner.tail].next = loser.head
		winner.tail, winner.partial = loser.tail, winner.partial && loser.partial
	}
	return winner
}

// againstBase makes the patch. Its rows follow the order of the logs, so that
// each run draws on few blocks.
func (f *folder) againstBase(j *judge, matched *matching) *patch {
	leading := slices.Repeat([]int32{none}, len(f.versions)) // by version, the row that it leads
	for identity, logged := range f.winners {
		leading[logged.head] = int32(identity)
	}
	p := &patch{dropped: f.noBaseRows(), starts: make([]int32, 1, len(f.winners)+1), stamped: newRowSet(int64(len(f.winners))), runs: []*run{{}}}
	p.versions = make([]columnar.Ref, 0, len(f.winners))
	block, room := int32(none), f.runBytes()
	for head, identity := range leading {
		if identity == none {
			continue
		}
		winner, stamped := f.winners[identity], false
		if rank := matched.baseRank[identity]; rank != none {
			var changes bool
			if winner, changes = f.meet(j, winner, rank, matched.baseRows[rank]); !changes {
				continue
			}
			p.dropped.add(int64(matched.baseRows[rank]))
			stamped = f.rules.Payload && winner.head != int32(head)
		}
		if winner.deleted {
			continue
		}
		if source := f.versions[head].Source; source != block {
			if room -= f.blocks[source].Size; room < 0 && block != none {
				p.runs, room = append(p.runs, &run{span: span{p.rows(), p.rows()}}), f.runBytes()-f.blocks[source].Size
			}
			block = source
		}
		if stamped {
			p.stamped.add(p.rows())
		}
		for at := winner.head; at != none; at = f.versions[at].next {
			p.versions = append(p.versions, f.versions[at].Ref)
		}
		p.starts = append(p.starts, int32(len(p.versions)))
		p.runs[len(p.runs)-1].end++
	}
	return p
}

// meet sets the logs' version of a row against the base file's, which stays as it is unless it changes.
func (f *folder) meet(j *judge, logged contender, rank, row int32) (winner contender, changes bool) {
	base := f.enter(columnar.Ref{Source: f.baseSource(), Row: row})
	switch {
	case logged.overrules || !j.prefersOlder(columnar.Ref{Source: f.baseSource(), Row: rank}, f.versions[logged.head].Ref):
		return f.link(j.Contest, logged, base), true
	case j.Fills && !logged.deleted && (!f.rules.Payload || f.rules.Fill != table.FillUnavailable):
		return f.link(j.Contest, base, logged), true
	}
	return base, false
}

func (m *merge) noBaseRows() rowSet {
	if m.base == nil {
		return nil
	}
	return newRowSet(m.base.rows())
}
