package mdt

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/parallel"
	"hudiflight/storage"
	"hudiflight/table"
)

// maxInitialLogSize is more than the size of the empty log file that Hudi creates a shard with.
const maxInitialLogSize = 1 << 10

// A shard is one file group of an index.
type shard struct {
	slice         table.Slice
	modified      time.Time // of the base file; a rebuilt index can reuse the file's name
	hasInitialLog bool      // the empty log that it was created with is still there
}

// A shardSet holds an index's shards in order, by the prefix of their file IDs: the shard
// files-0000-0 is under "files". There is one prefix, except in a partitioned record index, which
// has one for each data partition.
type shardSet map[string][]*shard

type shardsKey struct {
	table tableID
	index string
}

var shardID = regexp.MustCompile(`^(.+)-(\d{4,9})(?:-0)?$`)

// globalShards returns the shards of an index whose file IDs all have the same prefix.
func (t *Table) globalShards(ctx context.Context, index string) ([]*shard, error) {
	set, err := t.shards(ctx, index)
	if err != nil {
		return nil, err
	} else if len(set) == 1 {
		for _, series := range set {
			return series, nil
		}
	}
	return nil, fault.Corrupt("%s has %d series of shards in place of one", index, len(set))
}

func (t *Table) shards(ctx context.Context, index string) (shardSet, error) {
	return loadCached(ctx, t.cache, shardsKey{t.id(), index}, func() (shardSet, int64, error) {
		if err := t.checkUpToDate(index); err != nil {
			return nil, 0, err
		}
		files, err := t.list(ctx, index)
		if err != nil {
			return nil, 0, err
		}
		groups, err := t.group(ctx, index, files)
		if err != nil {
			return nil, 0, err
		}
		numbered := map[string]map[int]*shard{}
		for id, group := range groups {
			part := shardID.FindStringSubmatch(id)
			if part == nil {
				return nil, 0, fault.Unsupported("%s has a file group %s, which is not named like a shard", index, id)
			} else if group.slice.Base == nil && !group.hasInitialLog {
				return nil, 0, fault.Corrupt("shard %s has lost its base file", id)
			} else if numbered[part[1]] == nil {
				numbered[part[1]] = map[int]*shard{}
			}
			number, _ := strconv.Atoi(part[2])
			numbered[part[1]][number] = group
		}
		set := shardSet{}
		for prefix, series := range numbered {
			for number := range len(series) {
				if series[number] == nil {
					return nil, 0, fault.Corrupt("shard %d of %s is missing", number, index)
				}
				set[prefix] = append(set[prefix], series[number])
			}
			// Hudi numbers shards by sorting their IDs as text, which differs from numeric order
			// from 10,000 on.
			slices.SortFunc(set[prefix], func(a, b *shard) int { return strings.Compare(a.slice.FileID, b.slice.FileID) })
		}
		return set, 400 * int64(len(files)), nil
	})
}

// An indexFile is a file of an index, and the directory that holds it.
type indexFile struct {
	storage.Entry
	dir string
}

// list returns the files of an index by name. In the bucketed layout they lie in numbered
// subdirectories, but are otherwise the same.
func (t *Table) list(ctx context.Context, index string) (map[string]indexFile, error) {
	top, err := t.store.List(ctx, index)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Corrupt("%s/%s is missing", directory, index)
	} else if err != nil {
		return nil, table.FileError(index, err)
	}
	dirs := []string{index}
	for _, entry := range top {
		if entry.IsDir && strings.Trim(entry.Name, "0123456789") == "" {
			dirs = append(dirs, path.Join(index, entry.Name))
		}
	}
	buckets, err := parallel.Map(dirs[1:], func(dir string) ([]storage.Entry, error) { return t.store.List(ctx, dir) })
	if err != nil {
		return nil, table.FileError(index, err)
	}
	files := map[string]indexFile{}
	// Add the files that commits wrote to buckets, so that a missing one fails when it is read.
	// Slices does the same for the top directory.
	for _, commit := range t.snapshot.Timeline().Commits() {
		for dir, writes := range commit.Writes {
			if path.Dir(dir) == index && t.snapshot.Sees(commit.Requested) {
				for _, write := range writes {
					files[path.Base(write.Path)] = indexFile{storage.Entry{Name: path.Base(write.Path), Size: write.Bytes}, dir}
				}
			}
		}
	}
	for i, entries := range slices.Insert(buckets, 0, top) {
		for _, entry := range entries {
			entry.Size = max(entry.Size, files[entry.Name].Size)
			files[entry.Name] = indexFile{entry, dirs[i]}
		}
	}
	return files, nil
}

// group sorts the files of an index into shards, by file ID. Empty ones count too.
func (t *Table) group(ctx context.Context, index string, files map[string]indexFile) (map[string]*shard, error) {
	groups := map[string]*shard{}
	var entries []storage.Entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		id, instant, ok := table.ParseFileName(name)
		if !ok {
			continue
		} else if groups[id] == nil {
			groups[id] = &shard{slice: table.Slice{FileID: id}}
		}
		if entries = append(entries, files[name].Entry); name[0] == '.' {
			groups[id].hasInitialLog = groups[id].hasInitialLog || files[name].Size < maxInitialLogSize
		} else if !t.snapshot.Sees(instant) && !t.compacting(instant) {
			return nil, fault.Corrupt("%s is half built: commit %s has not completed", index, instant)
		}
	}
	found, err := t.snapshot.Slices(ctx, index, entries)
	place := func(file *table.File) time.Time {
		placed, listed := files[path.Base(file.Path)]
		if listed {
			file.Path = path.Join(placed.dir, placed.Name)
		}
		return placed.Modified
	}
	for _, slice := range found {
		group := groups[slice.FileID]
		if group == nil {
			return nil, fault.Corrupt("shard %s is missing", slice.FileID)
		} else if group.slice = slice; slice.Base != nil {
			group.modified = place(slice.Base)
		}
		for i := range slice.Logs {
			place(&slice.Logs[i])
		}
	}
	return groups, err
}

// compacting reports whether an instant may be a compaction that had not completed when the table was opened.
func (t *Table) compacting(requested string) bool {
	instants := t.snapshot.Timeline().Instants()
	return requested > instants[len(instants)-1].Requested ||
		slices.ContainsFunc(instants, func(i table.Instant) bool { return i.Requested == requested && i.Action == "compaction" })
}

func shardOf(shards []*shard, key string) *shard { return shards[shardNumber(key, len(shards))] }

type shardCountKey struct{ first *shard }

// checkShardCount fails if the index seems to have lost its last shard. It must pass before a key
// that is not found counts as absent.
//
// Hudi does not record the number of shards, and with one too few, keys are sought in the wrong
// shard. So it samples keys, starting at the shard from, and checks that they hash to the shards
// that hold them. hashed returns the part of a key that is hashed.
func (t *Table) checkShardCount(ctx context.Context, shards []*shard, from int, hashed func(key string) string) error {
	const sampleSize = 32
	_, err := loadCached(ctx, t.cache, shardCountKey{shards[0]}, func() (bool, int64, error) {
		sample, fitsOneMore := map[string]bool{}, true
		for i := 0; i < len(shards) && len(sample) < sampleSize; i++ {
			number := (from + i) % len(shards)
			records, err := t.find(ctx, shards[number], keyQuery{prefix: true, limit: 2 * sampleSize})
			if err != nil {
				return false, 0, err
			}
			for _, r := range records {
				key := hashed(string(r.key))
				if shardNumber(key, len(shards)) != number {
					return false, 0, fault.Corrupt("%s holds keys of another shard, so one is missing", shards[number].slice.FileID)
				}
				sample[key], fitsOneMore = true, fitsOneMore && shardNumber(key, len(shards)+1) == number
			}
		}
		if fitsOneMore && len(sample) >= sampleSize {
			return false, 0, fault.Corrupt("the shard after %s is missing", shards[len(shards)-1].slice.FileID)
		}
		return true, 0, nil
	})
	return err
}

func wholeKey(key string) string { return key }
