package main

import (
	"fmt"
	"strconv"
)

// The table has one file group in each partition. Commit 0 inserts every row. Commit n then sets version to n in one
// stripe (every tenth ID) of one group. So the table's contents at any commit can be computed, and need not be stored.
const (
	groups    = 16
	groupRows = 200_000
	stripes   = 10
	allRows   = groups * groupRows
)

// touchedBy returns the group and the stripe (id % stripes) that a commit updates.
func touchedBy(commit int64) (group, stripe int64) {
	return commit % groups, commit / groups % stripes
}

// versionAt returns the last commit, up to the given one, that updated a row.
func versionAt(id, commit int64) int64 {
	first := id%stripes*groups + id/groupRows
	if commit < first {
		return 0
	}
	return commit - (commit-first)%(groups*stripes)
}

// appendPayload gives each version of each row its own text, which compresses badly.
func appendPayload(to []byte, id, version int64) []byte {
	state := uint64(id)<<20 ^ uint64(version)
	for range 4 {
		state = (state^state>>29)*0x9e3779b97f4a7c15 + 1
		to = strconv.AppendUint(to, state, 16)
	}
	return to
}

// A span is the rows whose IDs are in [from, to).
type span struct{ from, to int64 }

func groupSpan(group int64) span { return span{group * groupRows, (group + 1) * groupRows} }

func (s span) String() string { return fmt.Sprintf("id >= %d AND id < %d", s.from, s.to) }

// A digest is the count of some rows, and the sums of their IDs and versions.
type digest struct{ rows, ids, versions int64 }

// digestAt returns what a span adds up to at a commit.
func (s span) digestAt(commit int64) digest {
	rows := s.to - s.from
	d := digest{rows: rows, ids: rows * (s.from + s.to - 1) / 2}
	for group := range int64(groups) {
		from, to := max(s.from, groupSpan(group).from), min(s.to, groupSpan(group).to)
		for id := from; id < min(from+stripes, to); id++ {
			d.versions += versionAt(id, commit) * ((to - id + stripes - 1) / stripes)
		}
	}
	return d
}
