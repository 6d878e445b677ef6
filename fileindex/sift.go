package fileindex

import (
	"context"
	"fmt"
	"slices"

	"hudiflight/filter"
)

// sift drops the partitions whose paths give exact values, all of which [Query.Sift] rejects.
func (s *search) sift(ctx context.Context, partitions []*partition) ([]*partition, error) {
	if s.query.Sift == nil {
		return partitions, nil
	}
	var likely, guessed siftBatch
	rejected, fields := map[*partition]bool{}, len(s.snapshot.PartitionColumns())
	for _, p := range partitions {
		rows, exact := s.siftRows(p)
		if rejected[p] = exact; !exact {
			continue
		} else if s.query.SiftGuesses != nil && p.slashesInValues(fields) > 0 {
			guessed.add(p, rows[1:])
			rows = rows[:1]
		}
		likely.add(p, rows)
	}
	if err := likely.run(ctx, s.query.Sift, rejected); err != nil {
		return nil, err
	} else if err := guessed.run(ctx, s.query.SiftGuesses, rejected); err != nil {
		return nil, err
	}
	return keepIf(partitions, func(p *partition) bool { return !rejected[p] }), nil
}

// A siftBatch is rows of values, and the partition that each is a reading of.
type siftBatch struct {
	rows       [][]filter.Value
	partitions []*partition
}

func (b *siftBatch) add(p *partition, rows [][]filter.Value) {
	for _, row := range rows {
		b.rows, b.partitions = append(b.rows, row), append(b.partitions, p)
	}
}

// run takes the partitions that have a row which passes a test out of rejected.
func (b *siftBatch) run(ctx context.Context, test func(context.Context, [][]filter.Value) ([]bool, error), rejected map[*partition]bool) error {
	if len(b.rows) == 0 {
		return nil
	}
	passed, err := test(ctx, b.rows)
	if err != nil {
		return err
	} else if len(passed) != len(b.rows) {
		return fmt.Errorf("the test of partitions gave %d answers for %d rows", len(passed), len(b.rows))
	}
	for i, p := range b.partitions {
		if passed[i] {
			delete(rejected, p)
		}
	}
	return nil
}

func (s *search) siftRows(p *partition) (rows [][]filter.Value, exact bool) {
	for _, reading := range p.readings {
		row := make([]filter.Value, len(s.query.SiftColumns))
		for i, column := range s.query.SiftColumns {
			at := slices.Index(s.pathColumns, column)
			if at < 0 {
				return nil, false
			}
			r := reading[at]
			if row[i] = r.Min; !r.NoValues && (!r.NoNulls || r.Min.IsNull() || r.Min != r.Max) {
				return nil, false
			}
		}
		rows = append(rows, row)
	}
	return rows, true
}
