package cdc

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
	"hudiflight/internal/recordkey"
	"hudiflight/table"
)

// commitOf returns the commit time of a row, or "" if the table records none.
func (s *side) commitOf(ref columnar.Ref) string {
	if !s.snapshot.Config().MetaFields {
		return ""
	}
	return s.batches[ref.Source].Column(0).(*array.String).Value(int(ref.Row))
}

func (s *side) commits() iter.Seq[string] {
	return func(yield func(string) bool) {
		var last string
		for i, ref := range s.rows {
			if commit := s.commitOf(ref); i == 0 || commit != last {
				if last = commit; !yield(commit) {
					return
				}
			}
		}
	}
}

// sharedCommits returns the commit times that occur on both sides, or nil. Only rows with
// those times can be unchanged, since a write gives a row its own commit time.
func sharedCommits(before, after *side) (shared map[string]bool) {
	earlier := map[string]bool{}
	for commit := range before.commits() {
		earlier[commit] = true
	}
	for commit := range after.commits() {
		if earlier[commit] && !shared[commit] {
			if shared == nil {
				shared = map[string]bool{}
			}
			shared[strings.Clone(commit)] = true
		}
	}
	return shared
}

// dropUnchanged removes the rows that are equal on both sides. Rows can repeat, so each
// cancels only one: of three copies before and two after, one before remains.
func dropUnchanged(before, after *side, shared map[string]bool) {
	olds, news := before.fingerprints(shared), after.fingerprints(shared)
	surplus := make(map[xxh3.Uint128]int, len(olds))
	for _, sum := range olds {
		surplus[sum]++
	}
	for _, sum := range news {
		surplus[sum]--
	}
	keepSurplus := func(s *side, sums []xxh3.Uint128, sign int) {
		s.rows = slices.DeleteFunc(s.rows, func(ref columnar.Ref) bool {
			if !shared[s.commitOf(ref)] {
				return false
			}
			sum := sums[0]
			if sums = sums[1:]; surplus[sum]*sign <= 0 {
				return true
			}
			surplus[sum] -= sign
			return false
		})
	}
	keepSurplus(before, olds, +1)
	keepSurplus(after, news, -1)
}

// fingerprints returns a hash of each row whose commit time is among commits.
func (s *side) fingerprints(commits map[string]bool) (sums []xxh3.Uint128) {
	encoders := rowEncoders(s.batches)
	var text []byte
	for _, ref := range s.rows {
		if commits[s.commitOf(ref)] {
			text = encoders[ref.Source](text[:0], int(ref.Row))
			sums = append(sums, xxh3.Hash128(text))
		}
	}
	return sums
}

// keys returns the record key of each row, or nil if the table's rows have none.
func (s *side) keys() ([]string, error) {
	if len(s.rows) == 0 {
		return nil, nil
	}
	keyGen, err := recordkey.New(s.snapshot.Config(), s.batches[0].Schema().Fields())
	if errors.Is(err, table.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	keyOf := make([]func(int) string, len(s.batches))
	for i, batch := range s.batches {
		var columns []arrow.Array
		for _, column := range keyGen.Columns() {
			columns = append(columns, batch.Column(column))
		}
		if keyOf[i], err = keyGen.Keys(columns); err != nil {
			return nil, err
		}
	}
	keys := make([]string, len(s.rows))
	for i, ref := range s.rows {
		keys[i] = keyOf[ref.Source](int(ref.Row))
	}
	return keys, nil
}

// pairByKey turns the two sides' rows into changes, deletes first. Rows with the same key make
// an update. If a key repeats, its rows are paired in order.
func pairByKey(before, after *side) ([]change, error) {
	olds, err := before.keys()
	if err != nil {
		return nil, err
	}
	news, err := after.keys()
	if err != nil {
		return nil, err
	}
	// For each key, first and next form a linked list of the rows before that are still
	// unpaired. They hold a row's index plus one, so that 0 ends a list.
	first, next := make(map[string]int32, len(olds)), make([]int32, len(olds))
	for i, key := range slices.Backward(olds) {
		first[key], next[i] = int32(i+1), first[key]
	}
	upserts, taken := make([]change, len(after.rows)), make([]bool, len(before.rows))
	for i, ref := range after.rows {
		if upserts[i] = (change{columnar.Null, ref}); news == nil {
			continue
		} else if at := first[news[i]] - 1; at >= 0 {
			upserts[i].before, taken[at], first[news[i]] = before.rows[at], true, next[at]
		}
	}
	var deletes []change
	for i, ref := range before.rows {
		if !taken[i] {
			deletes = append(deletes, change{ref, columnar.Null})
		}
	}
	return append(deletes, upserts...), nil
}
