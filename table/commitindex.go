package table

import "sync"

// fewCommits is as many commits as are cheaper to pass over for each partition than to index.
const fewCommits = 64

// A commitIndex finds, in one list of commits, those that touch a partition.
type commitIndex struct {
	once        sync.Once
	byPartition map[string][]*Commit
}

// touching returns, in order, at least those commits that wrote to a partition or replaced file
// groups in it. Every call must pass the same commits.
func (x *commitIndex) touching(commits []*Commit, partition string) []*Commit {
	if len(commits) <= fewCommits {
		return commits
	}
	x.once.Do(func() {
		x.byPartition = map[string][]*Commit{}
		for _, commit := range commits {
			for partition := range commit.Writes {
				x.byPartition[partition] = append(x.byPartition[partition], commit)
			}
			for partition := range commit.Replaced {
				if _, written := commit.Writes[partition]; !written {
					x.byPartition[partition] = append(x.byPartition[partition], commit)
				}
			}
		}
	})
	return x.byPartition[partition]
}

func (s *Snapshot) commitsIn(partition string) []*Commit {
	return s.commitIndex.touching(s.commits, partition)
}

func (s *Snapshot) laterIn(partition string) []*Commit {
	return s.laterIndex.touching(s.later, partition)
}
