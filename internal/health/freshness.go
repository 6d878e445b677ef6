package health

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// The sources of freshness.
const (
	// Declared is the key under which a writer declares freshness in a commit's extra
	// metadata.
	Declared = "hoodie.source.freshness"
	// WriteStats are the event times that a commit records for each file.
	WriteStats = "write_stats"
)

// PartitionFreshness holds a partition's event times, from the newest commit that recorded any
// for it. Zero values stand for null: nothing is inferred.
type PartitionFreshness struct {
	Partition                  string
	MinEventTime, MaxEventTime time.Time
	Instant                    string // the commit's requested time
	Source                     string // [Declared] or [WriteStats]
}

// Freshness returns a row for each partition that has files, by path.
func Freshness(ctx context.Context, index *fileindex.Index, snapshot *table.Snapshot) ([]PartitionFreshness, error) {
	found, err := index.Locate(snapshot, fileindex.Query{}).All(ctx)
	if err != nil {
		return nil, err
	}
	unresolved := map[string]bool{}
	for _, slice := range found {
		unresolved[slice.Partition] = true
	}
	partitions := slices.Sorted(maps.Keys(unresolved))
	rows := make([]PartitionFreshness, len(partitions))
	timeline := snapshot.Timeline()
	writes, err := timeline.Writes(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, write := range slices.Backward(writes) {
		if len(unresolved) == 0 {
			break
		} else if !snapshot.Sees(write.Requested) {
			continue
		}
		commit, err := timeline.Commit(ctx, write)
		if err != nil {
			return nil, err
		}
		recorded, err := freshnessIn(commit)
		if err != nil {
			return nil, err
		}
		for partition, row := range recorded {
			if at, _ := slices.BinarySearch(partitions, partition); unresolved[partition] {
				rows[at] = row
				delete(unresolved, partition)
			}
		}
	}
	for i, partition := range partitions {
		rows[i].Partition = partition
	}
	return rows, nil
}

// freshnessIn returns the event times that a commit records, by partition. Declared ones
// override those of the write statistics.
func freshnessIn(commit *table.Commit) (map[string]PartitionFreshness, error) {
	recorded := map[string]PartitionFreshness{}
	for partition, writes := range commit.Writes {
		row := PartitionFreshness{Instant: commit.Requested, Source: WriteStats}
		for _, write := range writes {
			if ms := write.MinEventTime; ms != nil && (row.MinEventTime.IsZero() || *ms < row.MinEventTime.UnixMilli()) {
				row.MinEventTime = time.UnixMilli(*ms).UTC()
			}
			if ms := write.MaxEventTime; ms != nil && (row.MaxEventTime.IsZero() || *ms > row.MaxEventTime.UnixMilli()) {
				row.MaxEventTime = time.UnixMilli(*ms).UTC()
			}
		}
		row.addTo(recorded, partition)
	}
	text := strings.TrimSpace(commit.Extra[Declared])
	if text == "" {
		return recorded, nil
	}
	var declared map[string]struct {
		Min eventTime `json:"min_event_time"`
		Max eventTime `json:"max_event_time"`
	}
	if err := json.Unmarshal([]byte(text), &declared); err != nil {
		return nil, fault.Corrupt("commit %s has a malformed %s: %w; have the writer declare each partition anew", commit.Requested, Declared, err)
	}
	for key, span := range declared {
		row := PartitionFreshness{MinEventTime: time.Time(span.Min), MaxEventTime: time.Time(span.Max), Instant: commit.Requested, Source: Declared}
		row.addTo(recorded, strings.TrimPrefix(key, "partition="))
	}
	return recorded, nil
}

func (f PartitionFreshness) addTo(recorded map[string]PartitionFreshness, partition string) {
	if !f.MinEventTime.IsZero() || !f.MaxEventTime.IsZero() {
		recorded[partition] = f
	}
}

// An eventTime is written in ISO 8601, and is in UTC unless it has an offset.
type eventTime time.Time

func (t *eventTime) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	normalized := strings.Replace(strings.ToUpper(string(text)), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if moment, err := time.Parse(time.DateOnly+clock+offset, normalized); err == nil {
				*t = eventTime(moment.UTC().Truncate(time.Microsecond))
				return nil
			}
		}
	}
	return fmt.Errorf("%q is not an ISO 8601 time", text)
}
