package table

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/cache"
)

// A Description is what a list of tables shows of one. Unlike a [Snapshot], it keeps no commit in
// memory. Do not modify it.
type Description struct {
	Config *Config
	// Schema and PartitionColumns are those of [Snapshot.Schema] and [Snapshot.PartitionColumns].
	Schema           *arrow.Schema
	PartitionColumns []string
}

// Describe returns the snapshot's description.
func (s *Snapshot) Describe() *Description {
	return &Description{s.Config(), s.Schema(), s.PartitionColumns()}
}

type descriptionKey struct{ timeline uint64 }

// Describe describes the table's latest snapshot. While the timeline stays the same that costs one
// listing, even if the cache has no room for the table's commits.
func (t *Table) Describe(ctx context.Context) (*Description, error) {
	description, _, err := t.DescribeWithin(ctx, math.MaxInt64)
	return description, err
}

// DescribeWithin is [Table.Describe], unless that would read a timeline of more than limit bytes. It
// then returns no description, but the timeline's size.
func (t *Table) DescribeWithin(ctx context.Context, limit int64) (_ *Description, timelineBytes int64, _ error) {
	description, err := withListing(ctx, t, func(listed timelineListing) (*Description, error) {
		if last := t.version.Load(); last.isCurrent(listed) {
			if description, ok := cache.Get[*Description](t.options.Cache, descriptionKey{last.id}); ok {
				return description, nil
			}
		}
		if timelineBytes = listed.bytes(); timelineBytes > limit {
			return nil, nil
		}
		timeline, err := t.readTimeline(ctx, listed)
		if err != nil {
			return nil, err
		}
		latest, err := timeline.Latest(ctx)
		if err != nil {
			return nil, err
		}
		description := latest.Describe()
		t.options.Cache.Put(descriptionKey{timeline.id}, description, 256*int64(description.Schema.NumFields()))
		return description, nil
	})
	return description, timelineBytes, err
}

func (l timelineListing) bytes() (total int64) {
	for _, entry := range l.entries {
		total += entry.Size
	}
	return total
}

// LastWrite returns the checkpoint of the newest completed write, or the zero time if there is
// none. It fails when [Table.Timeline] would, but reads only the commits that the table has never
// read, however few of the others are cached.
func (t *Table) LastWrite(ctx context.Context) (time.Time, error) {
	return withListing(ctx, t, func(listed timelineListing) (time.Time, error) {
		timeline := t.newTimeline(listed)
		err := timeline.readCommits(func(instant Instant) (*Commit, error) {
			if !t.isIntact(instant) {
				if commit, err := timeline.Commit(ctx, instant); err != nil || commit.IsBlank() {
					return commit, err
				}
			}
			return &Commit{Instant: instant, Writes: map[string][]Write{}}, nil // All that matters is that it is not blank.
		})
		if err != nil || len(timeline.commits) == 0 {
			return time.Time{}, err
		}
		timeline.markIntact()
		return timeline.Time(timeline.commits[len(timeline.commits)-1].Checkpoint())
	})
}

// markIntact has the table remember that the files of the timeline's commits were whole.
func (t *Timeline) markIntact() {
	hashes := make([]uint64, 0, len(t.commits))
	for _, commit := range t.commits {
		if !commit.IsBlank() {
			hashes = append(hashes, hashOf(commit.file))
		}
	}
	slices.Sort(hashes)
	t.table.intact.Store(&hashes)
}

func (t *Table) isIntact(instant Instant) (found bool) {
	if hashes := t.intact.Load(); hashes != nil {
		_, found = slices.BinarySearch(*hashes, hashOf(instant.file))
	}
	return found
}
