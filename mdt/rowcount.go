package mdt

import (
	"maps"
	"slices"

	"hudiflight/internal/cache"
	"hudiflight/table"
)

type rowCountKey struct{ lineage table.Lineage }

// A rowCount is the [minRowCount] of a marked snapshot.
type rowCount struct {
	mark table.Mark
	rows int64
}

// minRows is [minRowCount] for the data table. After a commit it counts only that commit's
// partitions again.
func (t *Table) minRows() int64 {
	const fewPartitions = 64
	key, commits := rowCountKey{t.latest.Lineage()}, t.data.Commits()
	count, _ := cache.Get[rowCount](t.cache, key)
	added, follows := t.latest.CommitsSince(count.mark)
	if changed := partitionsOf(added); follows && len(changed) <= fewPartitions {
		narrowed := narrowTo(commits, changed)
		count.rows += minRowCount(narrowed) - minRowCount(narrowed[:len(commits)-len(added)])
	} else {
		count.rows = minRowCount(commits)
	}
	t.cache.Replace(key, rowCount{t.latest.Mark(), count.rows}, 0)
	return count.rows
}

// partitionsOf returns the partitions that some commits name.
func partitionsOf(commits []*table.Commit) (partitions []string) {
	for _, commit := range commits {
		partitions = slices.AppendSeq(slices.AppendSeq(partitions, maps.Keys(commit.Writes)), maps.Keys(commit.Replaced))
	}
	return partitions
}

// narrowTo returns copies of commits that name only some partitions.
func narrowTo(commits []*table.Commit, partitions []string) []*table.Commit {
	narrowed := slices.Clone(commits)
	for i, commit := range commits {
		if commit.IsBlank() {
			continue
		}
		narrowed[i] = &table.Commit{Instant: commit.Instant, Writes: map[string][]table.Write{}, Replaced: map[string][]string{}}
		for _, partition := range partitions {
			narrowed[i].Writes[partition], narrowed[i].Replaced[partition] = commit.Writes[partition], commit.Replaced[partition]
		}
	}
	return narrowed
}

// minRowCount returns a lower bound on a table's rows after some commits. For each live file group,
// it counts the rows of the newest base file, less the deletes in its logs.
func minRowCount(commits []*table.Commit) (total int64) {
	type group struct{ partition, fileID string }
	type base struct {
		requested string
		rows      int64
	}
	bases := map[group]base{}
	for _, commit := range commits {
		if commit.IsBlank() {
			return 0
		}
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				if g := (group{partition, write.FileID}); !write.IsLog() && commit.Requested >= bases[g].requested {
					bases[g] = base{commit.Requested, write.Rows}
				}
			}
		}
	}
	for _, commit := range commits {
		for partition, writes := range commit.Writes {
			for _, write := range writes {
				g := group{partition, write.FileID}
				if b, ok := bases[g]; ok && write.IsLog() && commit.Checkpoint() >= b.requested {
					bases[g] = base{b.requested, b.rows - write.Deletes}
				}
			}
		}
		for partition, ids := range commit.Replaced {
			for _, id := range ids {
				delete(bases, group{partition, id})
			}
		}
	}
	for _, b := range bases {
		total += max(b.rows, 0)
	}
	return total
}
