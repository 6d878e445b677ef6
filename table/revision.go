package table

import (
	"hash/maphash"

	"hudiflight/internal/cache"
)

// A Lineage is shared by the latest snapshots of a table for as long as only writes and cleans
// come between them. Such snapshots differ only in the partitions that the writes name.
//
// Anything else starts a new lineage: an archival, a rollback, a new index, a commit that names
// nothing, a change of schema or properties, or directory listings going stale. Each snapshot of
// an earlier state has a lineage of its own.
type Lineage struct{ generation, state uint64 }

// A Revision identifies the state of one partition, for use in cache keys. Snapshots that give a
// partition the same revision have the same slices in it.
type Revision struct {
	lineage Lineage
	commits uint64 // the sum of the hashes of the active commits that name the partition
}

// revisions are what a snapshot needs to tell a partition's revision.
type revisions struct {
	lineage Lineage
	// commits holds [Revision.commits], by the hash of the partition.
	commits map[uint64]uint64
}

type revisionsKey struct{ snapshot string }

// Lineage returns the snapshot's lineage.
func (s *Snapshot) Lineage() Lineage { return s.loadRevisions().lineage }

// Revision returns the revision of a partition, or of any other directory of the table.
func (s *Snapshot) Revision(partition string) Revision {
	r := s.loadRevisions()
	return Revision{r.lineage, r.commits[maphash.String(entrySeed, partition)]}
}

func (s *Snapshot) loadRevisions() *revisions {
	s.revisionsOnce.Do(func() {
		shared := s.Table().options.Cache
		var cached bool
		if !s.IsLatest() {
			s.revisions = &revisions{lineage: Lineage{s.timeline.id, maphash.String(entrySeed, s.id)}}
		} else if s.revisions, cached = cache.Get[*revisions](shared, revisionsKey{s.id}); !cached {
			s.revisions = &revisions{s.latestLineage(), sumCommitsByPartition(s.commits)}
			shared.Put(revisionsKey{s.id}, s.revisions, 32*int64(len(s.revisions.commits)))
		}
	})
	return s.revisions
}

func (s *Snapshot) latestLineage() Lineage {
	t := s.timeline
	// Once a commit is archived, the sums no longer show that it changed its partitions.
	state := struct {
		properties             configKey
		schema, archivedBefore string
		otherInstants          uint64
	}{properties: t.properties, schema: s.schema.id, archivedBefore: t.archivedBefore}
	for _, instant := range t.instants {
		if !instant.IsWrite() && instant.Action != "clean" { // The cleaner spares the latest slices.
			state.otherInstants += hashOf(instant.file)
		}
	}
	for _, commit := range s.commits {
		if commit.IsBlank() {
			state.otherInstants += hashOf(commit.file)
		}
	}
	return Lineage{t.listings.generation, maphash.Comparable(entrySeed, state)}
}

func sumCommitsByPartition(commits []*Commit) map[uint64]uint64 {
	most := 0
	for _, commit := range commits {
		most = max(most, len(commit.Writes))
	}
	sums := make(map[uint64]uint64, most)
	for _, commit := range commits {
		hash := hashOf(commit.file)
		for partition := range commit.Writes {
			sums[maphash.String(entrySeed, partition)] += hash
		}
		for partition := range commit.Replaced {
			sums[maphash.String(entrySeed, partition)] += hash
		}
	}
	return sums
}

// A Mark records which commits a snapshot has, without keeping them in memory.
type Mark struct {
	lineage Lineage
	commits int
	sum     uint64
}

// Mark returns the snapshot's mark.
func (s *Snapshot) Mark() Mark { return s.markOf(s.commits) }

func (s *Snapshot) markOf(commits []*Commit) Mark {
	mark := Mark{lineage: s.Lineage(), commits: len(commits)}
	for _, commit := range commits {
		mark.sum += hashOf(commit.file)
	}
	return mark
}

// CommitsSince returns the commits that follow those of a mark. It returns false if the snapshot
// differs from the mark's in any other way. Do not modify the result.
func (s *Snapshot) CommitsSince(mark Mark) ([]*Commit, bool) {
	if mark.commits > len(s.commits) || s.markOf(s.commits[:mark.commits]) != mark {
		return nil, false
	}
	return s.commits[mark.commits:], true
}
