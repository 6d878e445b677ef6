package table

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// A Slice is the files that hold one file group's rows in a snapshot.
type Slice struct {
	Partition string
	FileID    string
	Base      *File  // nil if the group has only logs
	Logs      []File // in the order that they apply
}

// A File is a base file or a log file.
type File struct {
	Path string // relative to the table
	Size int64
	// Instant is the time in the file's name. Before table version 8, a log is
	// named after its slice, not after the commits that wrote to it.
	Instant string

	version    int    // of a log, from 1; 0 for a base file
	writeToken string // tells apart the attempts of a task
	deletes    bool   // set for a native log of deletes
	// writes holds how many bytes each active commit says that it wrote to the file.
	writes []fileWrite
	rows   int64
	// external is set for a file that has another name in storage than in commits: see [externalSuffix].
	external bool
}

type fileWrite struct {
	commit string // its requested time
	bytes  int64
}

// Files returns the base file, if there is one, and then the logs.
func (s Slice) Files() []File {
	if s.Base == nil {
		return s.Logs
	}
	return append([]File{*s.Base}, s.Logs...)
}

// Bytes returns the size of all of the slice's files.
func (s Slice) Bytes() (bytes int64) {
	if s.Base != nil {
		bytes = s.Base.Size
	}
	for _, log := range s.Logs {
		bytes += log.Size
	}
	return bytes
}

func (s Slice) newestInstant() (instant string) {
	if s.Base != nil {
		instant = s.Base.Instant
	}
	if len(s.Logs) > 0 {
		instant = max(instant, s.Logs[len(s.Logs)-1].Instant)
	}
	return instant
}

// WrittenOnce reports whether all of a file is known to come from one commit.
// Before table version 8, writers append to logs.
func (s *Snapshot) WrittenOnce(file File) bool {
	if !file.isLog() || s.Config().hasCompletionTimes() {
		return true
	}
	return len(file.writes) == 1 && file.writes[0].bytes == file.Size
}

// RecordedSize returns the size that the file should have at least: the larger of
// Size and what the active commits wrote to it. For a base file that is only a hint.
func (f *File) RecordedSize() int64 {
	var appended int64
	for _, write := range f.writes {
		appended += write.bytes
	}
	return max(f.Size, appended)
}

// RecordedRows returns the rows that an active commit says it wrote to a base file, or 0 if none does.
func (f *File) RecordedRows() int64 { return f.rows }

func (f *File) isLog() bool { return f.version > 0 }

// A fileGroup holds every file of a file group, by name.
type fileGroup map[string]*File

// Slices groups the files that are listed in a partition into the snapshot's
// slices, ordered by file ID. A file that an active commit names is part of its
// slice even if it is not listed, so that reading fails rather than loses rows.
func (s *Snapshot) Slices(ctx context.Context, partition string, listed []storage.Entry) ([]Slice, error) {
	if err := s.checkCommits(); err != nil {
		return nil, err
	}
	groups := map[string]fileGroup{}
	add := func(name string) *File {
		id, file := parseFile(partition, name)
		if id == "" {
			return &File{}
		} else if groups[id] == nil {
			groups[id] = fileGroup{}
		}
		if groups[id][name] == nil {
			groups[id][name] = &file
		}
		return groups[id][name]
	}
	for _, entry := range listed {
		if !entry.IsDir {
			add(entry.Name).Size = entry.Size
		}
	}
	for _, commit := range s.commitsIn(partition) {
		for _, write := range commit.Writes[partition] {
			if write.Bytes > 0 {
				add(path.Base(write.Path)).recordWrite(commit.Requested, write)
				add(path.Base(write.BaseFile))
			}
		}
	}
	replacedAt := map[string]string{}
	for _, commit := range s.commitsIn(partition) {
		for _, id := range commit.Replaced[partition] {
			replacedAt[id] = max(replacedAt[id], commit.Requested)
		}
	}
	var result []Slice
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		slice := Slice{Partition: partition, FileID: id, Base: s.newestBase(groups[id])}
		if at, replaced := replacedAt[id]; replaced && !slice.Base.outlives(at) {
			continue
		}
		var err error
		if slice.Logs, err = s.logsAfter(ctx, slice.Base, groups[id]); err != nil {
			return nil, err
		} else if slice.Base != nil || len(slice.Logs) > 0 {
			result = append(result, slice)
		}
	}
	return result, s.checkNotCleaned(partition, result, replacedAt)
}

// recordWrite must be called commit by commit. One commit can name a file several times.
func (f *File) recordWrite(commit string, write Write) {
	bytes := write.Bytes
	f.rows = max(f.rows, write.Rows)
	if last := len(f.writes) - 1; last >= 0 && f.writes[last].commit == commit {
		f.writes[last].bytes = max(f.writes[last].bytes, bytes)
	} else {
		f.writes = append(f.writes, fileWrite{commit, bytes})
	}
	f.Size = max(f.Size, bytes)
}

// newestBase returns the newest base file that the snapshot includes, or nil. If a retried
// task left several for one instant, it prefers the file that the commit names, and then the
// largest.
func (s *Snapshot) newestBase(files fileGroup) *File {
	var newest *File
	for _, file := range files {
		if !file.isLog() && s.Sees(file.Instant) && (newest == nil || cmp.Or(
			strings.Compare(file.Instant, newest.Instant), len(file.writes)-len(newest.writes),
			cmp.Compare(file.Size, newest.Size), strings.Compare(file.writeToken, newest.writeToken)) > 0) {
			newest = file
		}
	}
	return newest
}

// logsAfter returns the logs whose changes the base file lacks, in the order that they apply.
// A pending compaction needs no special case: its base file is not committed, so the logs from
// before and after it all follow the previous base file.
func (s *Snapshot) logsAfter(ctx context.Context, base *File, files fileGroup) ([]File, error) {
	var logs []File
	for _, file := range files {
		if !file.isLog() {
			continue
		}
		applies, err := s.logApplies(ctx, file, base, files)
		if err != nil {
			return nil, err
		} else if applies {
			logs = append(logs, *file)
		}
	}
	slices.SortFunc(logs, func(a, b File) int {
		return cmp.Or(strings.Compare(a.Instant, b.Instant), a.version-b.version, strings.Compare(a.writeToken, b.writeToken), compareKinds(a, b))
	})
	return logs, nil
}

// logApplies reports whether a log file belongs to the slice of a base file, which may be nil.
func (s *Snapshot) logApplies(ctx context.Context, log, base *File, files fileGroup) (bool, error) {
	sinceBase := base == nil || log.Instant >= base.Instant
	if !s.Config().hasCompletionTimes() {
		// While a clustering resizes buckets, writers also write to the file groups that will
		// replace them. Those count only once it completes.
		if opener := s.timeline.writes[log.Instant]; opener.Action == "replacecommit" && opener.State != Completed {
			return false, nil
		}
		// The file's name tells only its slice. Its blocks' headers tell which are committed.
		return sinceBase && (!s.past || s.includes(log.Instant) || len(log.writes) > 0), nil
	}
	if !s.Sees(log.Instant) || sinceBase || len(log.Instant) != len(base.Instant) {
		return s.Sees(log.Instant) && sinceBase, nil
	}
	for _, older := range files {
		if !older.isLog() && older.Instant == log.Instant {
			return false, nil // Named after its slice, before the table was upgraded.
		}
	}
	// A write that began before a compaction and completed after it was left out of it.
	completed, err := s.timeline.checkpointOf(ctx, log.Instant)
	return completed >= base.Instant, err
}

// checkNotCleaned fails if a later commit updated a slice of this past state whose files are
// no longer there. [Timeline.CleanedBefore] can miss that when the cleaner counts file
// versions or has not finished.
func (s *Snapshot) checkNotCleaned(partition string, found []Slice, replacedAt map[string]string) error {
	for _, commit := range s.laterIn(partition) {
		for _, write := range commit.Writes[partition] {
			previous := write.PreviousCommit
			if !isInstant(previous) || !s.Sees(previous) || replacedAt[write.FileID] != "" {
				continue
			}
			at, ok := slices.BinarySearchFunc(found, write.FileID, func(s Slice, id string) int { return strings.Compare(s.FileID, id) })
			if !ok || found[at].newestInstant() < previous {
				return fault.Gone("the cleaner has removed the files of group %s that this state needs; the earliest time that can work is %s",
					path.Join(partition, write.FileID), commit.Checkpoint())
			}
		}
	}
	return nil
}

// WrittenPartitions returns the partitions that the snapshot's active commits
// wrote to: their directories, and any other names that were recorded for those.
func (s *Snapshot) WrittenPartitions() []string { return WrittenPartitions(s.commits) }

// WrittenPartitions is [Snapshot.WrittenPartitions] for some commits.
func WrittenPartitions(commits []*Commit) []string {
	written := map[string]bool{}
	for _, commit := range commits {
		for partition := range commit.Writes {
			written[partition] = true
		}
		for _, name := range commit.partitionAliases {
			written[name] = true
		}
	}
	return slices.Sorted(maps.Keys(written))
}
