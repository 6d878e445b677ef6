package table

import (
	"context"
	"path"

	"golang.org/x/sync/errgroup"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/logfile"
)

// A logKey identifies the block index of a log file. Writers append to logs, so the key
// includes the file's size, and what commits wrote to it: HDFS lists an old size while a writer is open.
type logKey struct {
	location   string
	size       int64
	written    int64
	lastCommit string
}

// LogBlocks returns the blocks of a slice's logs that are part of the snapshot,
// in the order that they apply. It fails if a commit's blocks are not all there.
// It serves readers of raw logs; package reader returns the merged rows.
func (s *Snapshot) LogBlocks(ctx context.Context, slice Slice) ([]*LogBlock, error) {
	indexes := make([]*logfile.Index, len(slice.Logs))
	var scans errgroup.Group
	scans.SetLimit(parallelReads)
	for i, log := range slice.Logs {
		key := logKey{location: s.Table().store.Location(log.Path), size: log.Size}
		for _, write := range log.writes {
			key.written, key.lastCommit = key.written+write.bytes, max(key.lastCommit, write.commit)
		}
		var cached bool
		if indexes[i], cached = cache.Get[*logfile.Index](s.Table().options.Cache, key); cached {
			continue
		}
		scans.Go(func() (err error) { // Load recovers from panics.
			indexes[i], err = cache.Load(ctx, s.Table().options.Cache, key, func() (*logfile.Index, int64, error) {
				index, err := s.scanLog(ctx, log)
				if err != nil {
					return nil, 0, FileError(log.Path, err)
				}
				return index, index.Size(), nil
			})
			return err
		})
	}
	if err := scans.Wait(); err != nil {
		return nil, err
	}
	return logfile.Visible(indexes, s.Sees)
}

// scanLog indexes the blocks of a log file, and fails if it is shorter than was recorded.
func (s *Snapshot) scanLog(ctx context.Context, log File) (*logfile.Index, error) {
	file, err := s.Table().store.Open(ctx, log.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if nativeKind(path.Base(log.Path)) != "" {
		return scanNativeLog(log, file)
	}
	index, err := logfile.Scan(log.Path, file, file.Size())
	if err != nil {
		return nil, err
	}
	found := map[string]int64{}
	for _, block := range index.Blocks {
		found[block.Instant] += block.Size
	}
	for _, write := range log.writes {
		if found[write.commit] < write.bytes {
			return nil, fault.Corrupt("commit %s wrote %d bytes to it, of which %d are whole", write.commit, write.bytes, found[write.commit])
		}
	}
	// The listing may come from the metadata table, which remembers archived commits' sizes too.
	if file.Size() < log.Size {
		return nil, fault.Corrupt("it has %d bytes of the %d that were written", file.Size(), log.Size)
	}
	s.cacheSmallLog(file, index)
	return index, nil
}
