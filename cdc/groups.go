package cdc

import (
	"slices"

	"hudiflight/table"
)

// A group identifies a file group.
type group struct{ partition, fileID string }

type groupSet map[group]bool

func (s groupSet) addWrites(commit *table.Commit) {
	for partition, writes := range commit.Writes {
		for _, write := range writes {
			s[group{partition, write.FileID}] = true
		}
	}
}

func (s groupSet) hasAny(groups map[string][]string) bool {
	for partition, ids := range groups {
		if slices.ContainsFunc(ids, func(id string) bool { return s[group{partition, id}] }) {
			return true
		}
	}
	return false
}

func (s groupSet) byPartition() map[string][]string {
	groups := map[string][]string{}
	for g := range s {
		groups[g.partition] = append(groups[g.partition], g.fileID)
	}
	for _, ids := range groups {
		slices.Sort(ids)
	}
	return groups
}

// groupsWithDeletes returns the file groups that a commit replaces, or records deletes in.
func groupsWithDeletes(commit *table.Commit) groupSet {
	withDeletes := groupSet{}
	for partition, ids := range commit.Replaced {
		for _, id := range ids {
			withDeletes[group{partition, id}] = true
		}
	}
	for partition, writes := range commit.Writes {
		for _, write := range writes {
			if write.Deletes > 0 {
				withDeletes[group{partition, write.FileID}] = true
			}
		}
	}
	return withDeletes
}
