package tablefunc

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/storage"
	"hudiflight/table"
)

var fileSystemColumns = reportColumns(`File_ID, Partition_Path, Base_Instant_Time, Base_File_Path, Base_File_Size count,
	Log_File_Count count, Log_File_Size count, Log_File_Scheduled count, Log_File_Unscheduled count`)

// bindFileSystemView lists every slice whose files are still there, those of earlier states too.
func bindFileSystemView(ctx context.Context, call Call) (source.Source, error) {
	pattern := table.PartitionDir(call.Arguments["subpath"])
	if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "{") {
		return nil, fault.Invalid("hudi_filesystem_view: %q is not a partition's path, or a pattern of one with *, ? and [...]", pattern)
	}
	return call.report(ctx, fileSystemColumns, func(ctx context.Context, t subject, out *source.ReportWriter) error {
		snapshot, err := t.Latest(ctx)
		if err != nil {
			return err
		}
		partitions, err := t.livePartitions(ctx, out)
		if err != nil {
			return err
		}
		for _, name := range snapshot.WrittenPartitions() { // One that was dropped keeps its files until they are cleaned.
			partitions = append(partitions, table.PartitionDir(name))
		}
		slices.Sort(partitions)
		if partitions, err = keepVisible(ctx, t.guard, snapshot, partitions, func(partition string) string { return partition }); err != nil {
			return err
		}
		view, err := t.newFileSystemView(ctx)
		if err != nil {
			return err
		}
		for _, partition := range slices.Compact(partitions) {
			if matches, _ := path.Match(pattern, partition); pattern != "" && !matches || !out.MayUse(map[string]string{"Partition_Path": partition}) {
				continue
			}
			files, err := t.index.Files(ctx, snapshot, partition)
			if err != nil {
				return err
			}
			view.write(partition, files, out)
		}
		return nil
	})
}

// A fileSystemView sorts files into slices by Hudi's rules.
type fileSystemView struct {
	subject
	// completed has the completion times of writes, if the table records them. compacting has the pending compactions.
	completed  map[string]string
	compacting map[string]bool
}

func (t subject) newFileSystemView(ctx context.Context) (fileSystemView, error) {
	v := fileSystemView{t, map[string]string{}, map[string]bool{}}
	for _, instant := range t.Instants() {
		v.compacting[instant.Requested] = v.compacting[instant.Requested] || instant.Action == "compaction"
	}
	if !t.CompletionClock() {
		return v, nil
	}
	writes, err := t.Writes(ctx, "")
	for _, instant := range writes {
		v.completed[instant.Requested] = instant.Completed
	}
	return v, err
}

// A dataFile is a base file or a log, with the instant in its name.
type dataFile struct {
	storage.Entry
	instant string
}

func (f dataFile) isLog() bool { return table.Write{Path: f.Name}.IsLog() }

// A viewedSlice starts at an instant. It may lack a base file.
type viewedSlice struct {
	instant string
	base    *dataFile
	logs    []dataFile
}

func (v fileSystemView) write(partition string, entries []storage.Entry, out *source.ReportWriter) {
	groups := map[string][]dataFile{}
	for _, entry := range entries {
		id, instant, ok := table.ParseFileName(entry.Name)
		// Before table version 8, a log is named after its slice, which a pending compaction opens.
		if file := (dataFile{entry, instant}); ok && (v.Committed(instant) || file.isLog() && v.compacting[instant]) {
			groups[id] = append(groups[id], file)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		for _, slice := range slices.Backward(v.slicesOf(groups[id])) {
			basePath, baseBytes := "", int64(-1)
			if slice.base != nil {
				basePath, baseBytes = v.Table().Store().Location(path.Join(partition, slice.base.Name)), slice.base.Size
			}
			var logBytes, scheduled int64
			for _, log := range slice.logs {
				if logBytes += log.Size; log.instant == slice.instant {
					scheduled += log.Size
				}
			}
			out.Add(id, partition, slice.instant, basePath, baseBytes, len(slice.logs), logBytes, scheduled, logBytes-scheduled)
		}
	}
}

// slicesOf returns a file group's slices, oldest first.
func (v fileSystemView) slicesOf(files []dataFile) (found []viewedSlice) {
	// Of the base files that a retried task left for one instant, the largest is whole.
	slices.SortFunc(files, func(a, b dataFile) int { return cmp.Or(cmp.Compare(a.instant, b.instant), cmp.Compare(b.Size, a.Size)) })
	find := func(instant string) (int, bool) {
		return slices.BinarySearchFunc(found, instant, func(s viewedSlice, instant string) int { return cmp.Compare(s.instant, instant) })
	}
	for _, file := range files {
		if _, known := find(file.instant); !file.isLog() && !known {
			found = append(found, viewedSlice{instant: file.instant, base: &file})
		}
	}
	for _, file := range files {
		if !file.isLog() {
			continue
		}
		at, known := find(file.instant)
		if !known && v.CompletionClock() { // The log follows the last base file from before it completed.
			if after, _ := find(max(v.completed[file.instant], file.instant)); after > 0 {
				at, known = after-1, true
			}
		}
		if !known {
			found = slices.Insert(found, at, viewedSlice{instant: file.instant})
		}
		found[at].logs = append(found[at].logs, file)
	}
	return found
}
