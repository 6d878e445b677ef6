package table

import (
	"context"
	"encoding/json"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/parquet"
	"hudiflight/storage"
)

// readLSMArchive adds to old the instants of an archive of table version 8 or later.
func (t *Timeline) readLSMArchive(ctx context.Context, files []storage.Entry, old *archive) error {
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
		name := joinWithin(dir, file.FileName)
		err := t.readArchiveRows(ctx, name, 0, math.MaxInt64, []string{"instantTime", "completionTime", "action"}, func(row int64, values []string) {
			old.add(archivedInstant{Instant: Instant{Requested: values[0], Completed: values[1], Action: values[2], State: Completed}, file: name, row: row})
		})
		if err != nil {
			return FileError(name, err)
		}
	}
	return nil
}

const manifestPrefix = "manifest_"

// manifestVersion returns the number of the current manifest, or -1 if there is none. The
// archiver deletes _version_ before it writes the next one, so while that file is missing the
// newest manifest is used.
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

// archiveBatchRows is how many commits' metadata is read at once. Archived commits are mostly
// read in order, and neighbours share Parquet pages.
const archiveBatchRows = 64

type archiveBatchKey struct {
	location string
	first    int64
}

// archivedMetadata returns the encoded metadata of a batch of rows, from first on.
func (t *Timeline) archivedMetadata(ctx context.Context, file string, first int64) ([]string, error) {
	return cache.Load(ctx, t.table.options.Cache, archiveBatchKey{t.table.store.Location(file), first}, func() (batch []string, size int64, err error) {
		batch = make([]string, archiveBatchRows)
		err = t.readArchiveRows(ctx, file, first, first+archiveBatchRows, []string{"metadata"}, func(row int64, values []string) {
			batch[row-first], size = values[0], size+int64(len(values[0]))
		})
		return batch, size, err
	})
}
