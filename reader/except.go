package reader

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// Except is [Reader.Read] without the rows that are cheaply known to be the same in another
// state of the file group, so its cost follows the size of the change rather than of the
// slice. Some unchanged rows may remain. To find the exact difference, call it in both
// directions and compare the results.
func (r *Reader) Except(ctx context.Context, slice table.Slice, other *table.Snapshot, otherSlice table.Slice) iter.Seq2[arrow.RecordBatch, error] {
	return r.readOne(ctx, func() (*openSlice, error) {
		otherReader, err := New(other, Options{Columns: []string{}, Mergers: r.options.Mergers, Allocator: r.options.Allocator})
		if err != nil {
			return nil, err
		}
		theirs, err := otherReader.open(ctx, otherSlice)
		if err != nil {
			return nil, err
		}
		defer theirs.release()
		ours, err := r.open(ctx, slice)
		if err != nil {
			return nil, err
		}
		switch {
		case ours.base == nil && theirs.base == nil, ours.base != nil && theirs.base != nil && ours.base.key == theirs.base.key:
			ours.hideSharedWithPatch(theirs)
		case ours.base != nil && theirs.base != nil && ours.patch == nil && theirs.patch == nil && r.snapshot.Config().MetaFields &&
			!ours.base.lacksDefault() && !theirs.base.lacksDefault():
			if err := ours.hideCopiedRows(ctx, theirs); err != nil {
				ours.release()
				return nil, err
			}
		}
		return ours, nil
	})
}

// hideSharedWithPatch hides the rows that s shares with other, which has the same base file:
// the base rows that other shows too, and the merged rows that are made of the same versions.
func (s *openSlice) hideSharedWithPatch(other *openSlice) {
	if s.base != nil {
		hidden := newRowSet(s.base.rows())
		for i := range hidden {
			hidden[i] = s.hiddenBase.word(int64(i)) | ^other.hiddenBase.word(int64(i))
		}
		s.hiddenBase = hidden
	}
	if s.patch == nil || other.patch == nil || s.patch.custom != nil || other.patch.custom != nil || s.logs.key.rules != other.logs.key.rules {
		return
	}
	// A version of the other patch belongs to one chain at most.
	rowOf := make([][]int32, len(other.logs.keys)+1) // by source and row, the merged row of which it is the winner, plus one
	for row := range other.patch.rows() {
		winner := other.patch.chain(row)[0]
		if short := int(winner.Row) + 1 - len(rowOf[winner.Source]); short > 0 {
			rowOf[winner.Source] = append(rowOf[winner.Source], make([]int32, short)...)
		}
		rowOf[winner.Source][winner.Row] = int32(row) + 1
	}
	theirs := make([]int32, len(s.logs.keys)+1)               // by source, its number in the other patch, or none
	numbers := make(map[blockKey]int32, len(other.logs.keys)) // plus one
	for i, block := range other.logs.keys {
		numbers[block] = int32(i) + 1
	}
	for i, block := range s.logs.keys {
		theirs[i] = numbers[block] - 1
	}
	theirs[s.logs.baseSource()] = other.logs.baseSource()
	same := func(a, b columnar.Ref) bool { return theirs[a.Source] == b.Source && a.Row == b.Row }

	s.hiddenMerged = newRowSet(s.patch.rows())
	for row := range s.patch.rows() {
		chain := s.patch.chain(row)
		if source := theirs[chain[0].Source]; source != none && int(chain[0].Row) < len(rowOf[source]) {
			if match := rowOf[source][chain[0].Row]; match > 0 && slices.EqualFunc(chain, other.patch.chain(int64(match-1)), same) {
				s.hiddenMerged.add(row)
			}
		}
	}
}

// hideCopiedRows hides the rows of s's base file that are also in other's. A row that a writer
// copied unchanged keeps its commit time, sequence number and key.
func (s *openSlice) hideCopiedRows(ctx context.Context, other *openSlice) error {
	unmatched := map[string]int{}
	err := other.base.eachRowVersion(ctx, func(_ int64, version []byte) { unmatched[string(version)]++ })
	if err != nil {
		return err
	}
	s.hiddenBase = newRowSet(s.base.rows())
	return s.base.eachRowVersion(ctx, func(row int64, version []byte) {
		if unmatched[string(version)] > 0 {
			unmatched[string(version)]--
			s.hiddenBase.add(row)
		}
	})
}

// eachRowVersion calls use with each row's commit time, sequence number and key, joined. The
// bytes are valid only during the call.
func (s *source) eachRowVersion(ctx context.Context, use func(row int64, version []byte)) error {
	var columns []int
	for _, name := range []string{table.CommitTimeColumn, table.SequenceColumn, table.RecordKeyColumn} {
		columns = append(columns, columnar.Find(s.reader.fields, name))
	}
	var first int64
	var version []byte
	return s.visit(ctx, s.reader.options.Allocator, columns, nil, maxBatchRows, func(batch []arrow.Array) error {
		defer columnar.Release(batch)
		for row := range batch[0].Len() {
			if batch[0].IsNull(row) || batch[0].(*array.String).ValueLen(row) == 0 {
				continue // Without a commit time, an updated row would pass for a copy.
			}
			version = version[:0]
			for _, values := range batch {
				version = append(append(version, values.(*array.String).Value(row)...), 0)
			}
			use(first+int64(row), version)
		}
		first += int64(batch[0].Len())
		return nil
	})
}
