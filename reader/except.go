package reader

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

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
			err = ours.hideSharedWithPatch(ctx, theirs)
			// Each commit to the logs needs scattered rows of this same file, and so decompresses most of it.
			if hot := r.options.HotColumns; hot != nil && ours.base != nil {
				hot.store.BeginScan()
				ours.useHotBase(&hotSlice{slice: slice, base: r.findHot(baseKey(r.hotTable(), slice))})
			}
		case ours.base != nil && theirs.base != nil && ours.patch == nil && theirs.patch == nil && r.snapshot.Config().MetaFields &&
			!ours.base.lacksDefault() && !theirs.base.lacksDefault():
			err = ours.hideCopiedRows(ctx, theirs)
		}
		if err != nil {
			ours.release()
			return nil, err
		}
		return ours, nil
	})
}

// hideSharedWithPatch hides the rows that s shares with other, which has the same base file:
// the base rows that other shows too, and the merged rows that are made of the same versions.
func (s *openSlice) hideSharedWithPatch(ctx context.Context, other *openSlice) (err error) {
	if s.base != nil {
		hidden := newRowSet(s.base.rows())
		for i := range hidden {
			hidden[i] = s.hiddenBase.word(int64(i)) | ^other.hiddenBase.word(int64(i))
		}
		s.hiddenBase = hidden
	}
	if s.patch == nil || other.patch == nil || s.logs.rules.Custom != "" || s.logs.key.rules != other.logs.key.rules {
		return nil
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
	if s.patch.file == nil && other.patch.file == nil {
		s.hideSameChains(other, theirs)
		return nil
	}
	s.hiddenMerged, err = sharedRows(ctx, s.logs.space(), s.patch.rows(), other.patch.rows(), renumbered(s.patch.eachChain, theirs), other.patch.eachChain)
	return err
}

// hideSameChains is a faster [sharedRows] for two patches in memory.
func (s *openSlice) hideSameChains(other *openSlice, theirs []int32) {
	// A version of the other patch belongs to one chain at most.
	rowOf := make([][]int32, len(other.logs.keys)+1) // by source and row, the merged row of which it is the winner, plus one
	for row := range other.patch.rows() {
		winner := other.patch.chain(row)[0]
		if short := int(winner.Row) + 1 - len(rowOf[winner.Source]); short > 0 {
			rowOf[winner.Source] = append(rowOf[winner.Source], make([]int32, short)...)
		}
		rowOf[winner.Source][winner.Row] = int32(row) + 1
	}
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
