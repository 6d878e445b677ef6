package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/format/parquet"
	"hudiflight/storage"
)

// An archive is the completed instants that have left the active timeline.
// From table version 8 it is an LSM tree of Parquet files: _version_ holds a
// number N, and manifest_N lists the live files. Before, it is a series of log files.
type archive struct {
	instants []Instant
	writes   map[string]archived // by requested time
}

type archived struct {
	Instant
	commit *Commit // from a log file, or else:
	file   string
	row    int64
}

type archiveKey struct{ location, version string }

// History returns every completed instant, archived or active, by checkpoint.
func (t *Timeline) History(ctx context.Context) ([]Instant, error) {
	old, err := t.readArchive(ctx)
	if err != nil {
		return nil, err
	}
	history := slices.DeleteFunc(slices.Clone(t.instants), func(i Instant) bool { return i.State != Completed })
	// The archive is read later than the active instants, so it may overlap or pass them.
	known := map[[2]string]bool{}
	for _, instant := range history {
		known[[2]string{instant.Requested, instant.Action}] = true
	}
	for _, instant := range old.instants {
		if id := [2]string{instant.Requested, instant.Action}; !known[id] && (!instant.IsWrite() || t.Committed(instant.Requested)) {
			known[id] = true
			history = append(history, instant)
		}
	}
	slices.SortStableFunc(history, byCheckpoint)
	return history, nil
}

// checkpointOf returns the checkpoint of the committed write requested at a time.
func (t *Timeline) checkpointOf(ctx context.Context, requested string) (string, error) {
	if instant, active := t.writes[requested]; active {
		return instant.Checkpoint(), nil
	}
	old, err := t.readArchive(ctx)
	if err != nil {
		return "", err
	}
	return max(old.writes[requested].Completed, requested), nil
}

func (t *Timeline) readArchive(ctx context.Context) (*archive, error) {
	return t.archive.get(func() (*archive, error) {
		dir := t.config.historyDir()
		files, err := t.table.store.List(ctx, dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, FileError(dir, err)
		}
		key := archiveKey{t.table.store.Location(dir), fmt.Sprint(files)}
		return cache.Load(ctx, t.table.options.Cache, key, func() (*archive, int64, error) {
			old, read := &archive{writes: map[string]archived{}}, t.readLogArchive
			if t.config.completionClock() {
				read = t.readTreeArchive
			}
			err := read(ctx, files, old)
			size := int64(len(key.version) + 400*len(old.instants))
			for _, write := range old.writes {
				if write.commit != nil {
					size += write.commit.size()
				}
			}
			return old, size, err
		})
	})
}

func (a *archive) add(entry archived) {
	if a.instants = append(a.instants, entry.Instant); entry.IsWrite() {
		a.writes[entry.Requested] = entry
	}
}

func (t *Timeline) readTreeArchive(ctx context.Context, files []storage.Entry, old *archive) error {
	dir := t.config.historyDir()
	version := t.manifestVersion(ctx, files)
	if version < 0 {
		return nil
	}
	var manifest struct{ Files []struct{ FileName string } }
	name := path.Join(dir, manifestPrefix+strconv.Itoa(version))
	data, err := storage.ReadFile(ctx, t.table.store, name)
	if err != nil {
		return FileError(name, err)
	} else if err := json.Unmarshal(data, &manifest); err != nil {
		return FileError(name, fault.Corrupt("%w", err))
	}
	for _, file := range manifest.Files {
		name := under(dir, file.FileName)
		err := t.readArchiveRows(ctx, name, 0, math.MaxInt64, []string{"instantTime", "completionTime", "action"}, func(row int64, values []string) {
			old.add(archived{Instant: Instant{Requested: values[0], Completed: values[1], Action: values[2], State: Completed}, file: name, row: row})
		})
		if err != nil {
			return FileError(name, err)
		}
	}
	return nil
}

const manifestPrefix = "manifest_"

// manifestVersion returns -1 if there is no manifest. The archiver deletes
// _version_ before it writes the next, so without it the newest manifest serves.
func (t *Timeline) manifestVersion(ctx context.Context, files []storage.Entry) int {
	newest := -1
	for _, file := range files {
		if file.Name == "_version_" {
			text, _ := storage.ReadFile(ctx, t.table.store, path.Join(t.config.historyDir(), file.Name))
			if version, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				return version
			}
		} else if version, err := strconv.Atoi(strings.TrimPrefix(file.Name, manifestPrefix)); err == nil {
			newest = max(newest, version)
		}
	}
	return newest
}

// readArchiveRows visits some columns of the rows [first, end) of a Parquet file.
func (t *Timeline) readArchiveRows(ctx context.Context, name string, first, end int64, columns []string, visit func(row int64, values []string)) error {
	file, err := t.table.store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	footer, err := parquet.ReadFooter(file, file.Size())
	if err != nil {
		return err
	}
	for g, group := range footer.RowGroups() {
		skip := max(first-group.FirstRow, 0)
		rows := min(end-group.FirstRow, group.Rows) - skip
		if rows <= 0 {
			continue
		}
		arrays := make([]arrow.Array, len(columns))
		for i, column := range columns {
			at := columnar.Find(footer.Schema().Fields(), column)
			if at < 0 {
				return fault.Corrupt("it has no column %s", column)
			}
			chunk, err := footer.Column(file, g, at, memory.DefaultAllocator)
			if err != nil {
				return err
			}
			chunk.Skip(int(skip))
			arrays[i], err = chunk.Read(int(rows), nil)
			if chunk.Close(); err != nil {
				return err
			}
		}
		for row := range int(rows) {
			values := make([]string, len(arrays))
			for i, column := range arrays {
				if column.IsValid(row) {
					values[i] = columnar.Text(column, row)
				}
			}
			visit(group.FirstRow+skip+int64(row), values)
		}
	}
	return nil
}

// archiveEntry is HoodieArchivedMetaEntry.
type archiveEntry struct {
	Requested string          `avro:"commitTime"`
	Action    string          `avro:"actionType"`
	State     string          `avro:"actionState"`
	Commit    *commitMetadata `avro:"hoodieCommitMetadata"`
	Replace   *commitMetadata `avro:"hoodieReplaceCommitMetadata"`
}

func (t *Timeline) readLogArchive(ctx context.Context, files []storage.Entry, old *archive) error {
	for _, file := range files {
		if name := path.Join(t.config.historyDir(), file.Name); strings.HasPrefix(file.Name, ".commits_.archive.") {
			if err := t.readArchiveLog(ctx, name, old); err != nil {
				return FileError(name, err)
			}
		}
	}
	return nil
}

func (t *Timeline) readArchiveLog(ctx context.Context, name string, old *archive) error {
	file, err := t.table.store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	index, err := logfile.Scan(name, file, file.Size())
	if err != nil {
		return err
	}
	for _, block := range index.Blocks {
		schema, err := avro.ParseCached(ctx, t.table.options.Cache, block.Schema)
		if err != nil {
			return err
		}
		datums, err := block.Datums(file)
		if err != nil {
			return err
		}
		for _, datum := range datums {
			var entry archiveEntry
			if err := schema.Unmarshal(datum, &entry); err != nil {
				return err
			} else if entry.State != "COMPLETED" && entry.State != "" {
				continue
			}
			instant, metadata := Instant{Requested: entry.Requested, Action: entry.Action, State: Completed}, &commitMetadata{}
			for _, recorded := range []*commitMetadata{entry.Commit, entry.Replace} {
				if recorded != nil {
					metadata = recorded
				}
			}
			old.add(archived{Instant: instant, commit: metadata.commit(instant)})
		}
	}
	return nil
}

func (t *Timeline) archivedCommit(ctx context.Context, instant Instant) (*Commit, error) {
	old, err := t.readArchive(ctx)
	if err != nil {
		return nil, err
	}
	entry, ok := old.writes[instant.Requested]
	if !ok {
		return nil, fault.NotFound("there is no commit %s", instant.Requested)
	} else if entry.commit != nil {
		return entry.commit, nil
	}
	key := commitKey{t.table.store.Location(entry.file), storage.Entry{Name: instant.Requested}}
	return cache.Load(ctx, t.table.options.Cache, key, func() (*Commit, int64, error) {
		var metadata commitMetadata
		run, err := t.archivedRun(ctx, entry.file, entry.row-entry.row%archivedRunRows)
		if err == nil {
			err = unmarshal([]byte(run[entry.row%archivedRunRows]), &metadata)
		}
		commit := metadata.commit(entry.Instant)
		return commit, commit.size(), FileError(entry.file, err)
	})
}

// Archived commits are mostly read in order, and neighbours share their pages.
const archivedRunRows = 64

type archivedRunKey struct {
	location string
	first    int64
}

func (t *Timeline) archivedRun(ctx context.Context, file string, first int64) ([]string, error) {
	return cache.Load(ctx, t.table.options.Cache, archivedRunKey{t.table.store.Location(file), first}, func() (run []string, size int64, err error) {
		run = make([]string, archivedRunRows)
		err = t.readArchiveRows(ctx, file, first, first+archivedRunRows, []string{"metadata"}, func(row int64, values []string) {
			run[row-first], size = values[0], size+int64(len(values[0]))
		})
		return run, size, err
	})
}
