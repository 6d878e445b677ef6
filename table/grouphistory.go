package table

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
)

// A Lister returns the files of a partition, whichever states they belong to.
type Lister func(ctx context.Context, snapshot *Snapshot, partition string) ([]storage.Entry, error)

// Slices returns the slices that some file groups have in a state, which is the Before or the
// After of a step from [Snapshot.Replay]. groups holds their IDs by partition.
//
// It agrees with [Snapshot.Slices], but its cost follows the size of the slices and not that of
// the table's history: a replay lists each partition once, and a step looks only at the files
// of its own time.
func (s Step) Slices(ctx context.Context, state *Snapshot, groups map[string][]string, list Lister) ([]Slice, error) {
	if s.Commit.unknownFile != "" && state.Sees(s.Commit.Requested) {
		return nil, CheckFileName(path.Split(s.Commit.unknownFile))
	}
	found, err := parallel.Map(slices.Sorted(maps.Keys(groups)), func(partition string) ([]Slice, error) {
		history, err := s.history(ctx, partition, list)
		if err != nil {
			return nil, err
		}
		archived := partitionHistory{} // An archived commit is known only to its own step.
		if s.Commit.Archived() {
			archived.addCommit(partition, s.Commit)
		}
		var found []Slice
		for _, id := range groups[partition] {
			group, own := history.get(id), archived.get(id)
			records := slices.Concat(group.around(state, s.applied), group.replacements, own.records, own.replacements)
			slice, err := state.sliceFrom(ctx, partition, id, records)
			if err != nil {
				return nil, err
			}
			found = append(found, slice...)
		}
		return found, nil
	})
	return slices.Concat(found...), err
}

// sliceFrom returns the slice, if there is one, that some records give a file group. It applies
// [Snapshot.Slices] to a snapshot whose commits hold nothing but those records.
func (s *Snapshot) sliceFrom(ctx context.Context, partition, id string, records []groupRecord) ([]Slice, error) {
	narrow := &Snapshot{timeline: s.timeline, includes: s.includes, past: s.past}
	var listed []storage.Entry
	for _, record := range records {
		switch {
		case record.commit == nil:
			listed = append(listed, *record.listed)
		case s.Sees(record.commit.Requested):
			narrow.commits = append(narrow.commits, record.asCommit(partition, id))
		case s.past:
			narrow.later = append(narrow.later, record.asCommit(partition, id))
		}
	}
	inOrder := func(a, b *Commit) int {
		return cmp.Or(byCheckpoint(a.Instant, b.Instant), strings.Compare(a.Requested, b.Requested))
	}
	slices.SortFunc(narrow.commits, inOrder)
	slices.SortFunc(narrow.later, inOrder)
	return narrow.Slices(ctx, partition, listed)
}

// A groupRecord is one fact about a file group: a listed file, a commit's write, or with
// neither, a commit that replaced the group.
type groupRecord struct {
	listed *storage.Entry
	commit *Instant
	write  []Write // at most one

	// instant is that of the file which the record is about, and checkpoint that instant's.
	instant, checkpoint string
}

func (r groupRecord) asCommit(partition, id string) *Commit {
	if r.write == nil {
		return &Commit{Instant: *r.commit, Replaced: map[string][]string{partition: {id}}}
	}
	return &Commit{Instant: *r.commit, Writes: map[string][]Write{partition: r.write}}
}

// A groupHistory is what the listing and the active commits say about one file group.
type groupHistory struct {
	records      []groupRecord // ordered by checkpoint
	bases        []groupRecord // those that list a committed base file
	replacements []groupRecord
	// atStart is the latest checkpoint among the records that the replay's first state includes.
	atStart string
}

// around returns the records that can bear on the group's slice in a state: those from its base
// file up to the next one. applied is the latest checkpoint that the replay has applied.
//
// A log that began before its base file but completed after it has a later checkpoint, and so
// is among them.
func (h *groupHistory) around(state *Snapshot, applied string) []groupRecord {
	records, next := h.records, firstAfter(h.bases, max(h.atStart, applied))
	if next < len(h.bases) {
		records = records[:firstAfter(records, h.bases[next].checkpoint)]
	}
	for _, base := range slices.Backward(h.bases[:next]) {
		if state.Sees(base.instant) {
			return records[sort.Search(len(records), func(i int) bool { return records[i].checkpoint >= base.instant }):]
		}
	}
	return records
}

func firstAfter(records []groupRecord, checkpoint string) int {
	return sort.Search(len(records), func(i int) bool { return records[i].checkpoint > checkpoint })
}

// A partitionHistory holds the histories of a partition's file groups, by ID.
type partitionHistory map[string]*groupHistory

type historyKey struct{ start, partition string }

// The estimated bytes of a group's history and of each of its records.
const groupHistoryBytes, groupRecordBytes = 192, 320

func (s Step) history(ctx context.Context, partition string, list Lister) (partitionHistory, error) {
	return cache.Load(ctx, s.end.Table().options.Cache, historyKey{s.start.id, partition}, func() (_ partitionHistory, size int64, _ error) {
		listed, err := list(ctx, s.end, partition)
		if err != nil {
			return nil, 0, err
		}
		history := partitionHistory{}
		for i, entry := range listed {
			if id, instant, ok := ParseFileName(entry.Name); ok && !entry.IsDir {
				history.add(id, groupRecord{listed: &listed[i], instant: instant})
			}
		}
		for _, commit := range slices.Concat(s.end.commitsIn(partition), s.end.laterIn(partition)) {
			history.addCommit(partition, commit)
		}
		for _, group := range history {
			if err := group.index(ctx, s.start); err != nil {
				return nil, 0, err
			}
			size += groupHistoryBytes + groupRecordBytes*int64(len(group.records))
		}
		return history, size, nil
	})
}

// get returns a group's history, which is empty if nothing is known of it.
func (p partitionHistory) get(id string) *groupHistory {
	if group := p[id]; group != nil {
		return group
	}
	return &groupHistory{}
}

func (p partitionHistory) add(id string, record groupRecord) {
	p[id] = p.get(id)
	p[id].records = append(p[id].records, record)
}

func (p partitionHistory) addCommit(partition string, commit *Commit) {
	if commit.Writes[partition] == nil && commit.Replaced[partition] == nil {
		return
	}
	// Copies, so that a cached history does not keep whole commits in memory.
	by, writes := new(commit.Instant), slices.Clone(commit.Writes[partition])
	for i, write := range writes {
		record := groupRecord{commit: by, write: writes[i : i+1]}
		id, instant, ok := ParseFileName(path.Base(write.Path))
		if record.instant = instant; ok {
			p.add(id, record)
		}
		// The write also proves that the slice which it changed existed: see [Snapshot.checkNotCleaned].
		if record.instant = write.PreviousCommit; isInstant(record.instant) && record.instant != instant {
			p.add(write.FileID, record)
		}
	}
	for _, id := range commit.Replaced[partition] {
		p[id] = p.get(id)
		p[id].replacements = append(p[id].replacements, groupRecord{commit: by})
	}
}

// index orders the records, and finds the base files among them. start is the replay's first
// state.
func (h *groupHistory) index(ctx context.Context, start *Snapshot) (err error) {
	for i := range h.records {
		record := &h.records[i]
		if record.checkpoint = record.instant; start.Config().hasCompletionTimes() {
			if record.checkpoint, err = start.timeline.checkpointOf(ctx, record.instant); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(h.records, func(a, b groupRecord) int { return strings.Compare(a.checkpoint, b.checkpoint) })
	for _, record := range h.records {
		if start.Sees(record.instant) {
			h.atStart = record.checkpoint
		}
		if record.listed != nil && !isLogName(record.listed.Name) && start.timeline.Committed(record.instant) {
			h.bases = append(h.bases, record)
		}
	}
	return nil
}
