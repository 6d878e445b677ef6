package cdc

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/spill"
	"hudiflight/table"
)

// A side is a file group before a commit, or after it. It holds only the rows that may differ
// from those of the other side.
type side struct {
	snapshot   *table.Snapshot
	slice      table.Slice
	allColumns bool // whether batches have all columns, or only the commit time and the key

	batches []arrow.RecordBatch
	rows    []columnar.Ref
	bytes   int64 // that the rows take, and their comparison
}

// comparisonBytes is what comparing takes for each row, apart from its values.
const comparisonBytes = 128

var errTooLarge = errors.New("the rows do not fit in memory")

// loadBoth loads two sides with the columns that their comparison needs, or returns errTooLarge.
func (d *differ) loadBoth(ctx context.Context, before, after *side) error {
	if err := d.load(ctx, before, after); err != nil {
		return err
	} else if err := d.load(ctx, after, before); err != nil {
		return err
	} else if before.allColumns && after.allColumns || sharedCommits(before, after) == nil {
		return nil
	}
	for _, s := range [][2]*side{{before, after}, {after, before}} {
		if !s[0].allColumns {
			s[0].allColumns = true
			if err := d.load(ctx, s[0], s[1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// load reads a side's rows into memory, or returns errTooLarge.
//
// It does not reserve that memory in the table's merge space. A consumer may pause for as long as
// it likes, and would then hold up every other query's merges.
func (d *differ) load(ctx context.Context, s, other *side) error {
	s.release()
	for batch, err := range d.read(ctx, s, other) {
		if err != nil {
			return err
		}
		s.bytes += int64(columnar.ValueBytes(batch.Columns(), 0, int(batch.NumRows()))) + comparisonBytes*batch.NumRows()
		if !d.mergeSpace().Fits(d.workers * (s.bytes + other.bytes)) {
			return errTooLarge
		}
		batch.Retain()
		s.add(batch)
	}
	return nil
}

func (c *Changes) mergeSpace() *spill.Space {
	return spill.SpaceOf(c.source.end.Table().Options().MergeSpace)
}

// read yields the rows of a side that may differ from those of the other.
func (d *differ) read(ctx context.Context, s, other *side) iter.Seq2[arrow.RecordBatch, error] {
	columns := []string{table.CommitTimeColumn, table.RecordKeyColumn}
	if s.allColumns {
		columns = d.imageColumns()
	}
	rows, err := d.newReader(s.snapshot, columns)
	if err != nil {
		return func(yield func(arrow.RecordBatch, error) bool) { yield(nil, err) }
	}
	return rows.Except(ctx, s.slice, other.snapshot, other.slice)
}

func (s *side) add(batch arrow.RecordBatch) {
	for row := range int32(batch.NumRows()) {
		s.rows = append(s.rows, columnar.Ref{Source: int32(len(s.batches)), Row: row})
	}
	s.batches = append(s.batches, batch)
}

func (s *side) release() {
	for _, batch := range s.batches {
		batch.Release()
	}
	s.batches, s.rows, s.bytes = nil, nil, 0
}
