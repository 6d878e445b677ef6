package reader

import (
	"hudiflight/internal/cache"
	"hudiflight/internal/spill"
	"hudiflight/table"
)

// Tables share the cache, and one location can be served as two tables with
// different options. The same bytes then decode to different values: the time zone
// moves legacy timestamps, and OpaquePaths decides whether a partition path
// overrides a file. So the key of anything decoded includes the table's options,
// and includes all of them, so that a new option cannot be forgotten.

func (r *Reader) cache() *cache.Cache { return r.snapshot.Table().Options().Cache }

func (r *Reader) space() *spill.Space { return spill.SpaceOf(r.snapshot.Table().Options().MergeSpace) }

// readSettings are what decides a column's values, apart from the bytes that store it.
type readSettings struct {
	schemaID string
	options  table.Options
}

func (r *Reader) readSettings() readSettings {
	return readSettings{r.snapshot.SchemaID(), r.snapshot.Table().Options()}
}

// A fileKey identifies a base file. Hudi never rewrites one under the same name.
type fileKey struct {
	location string
	version  string // see [table.File.Version]
	size     int64
}

// A trueSizeKey holds a base file's recorded size. The cached value is its real size.
type trueSizeKey fileKey

// A formatKey identifies the parsed footer of a base file.
type formatKey struct {
	file    fileKey
	options table.Options
}

func (s *source) formatKey() formatKey {
	return formatKey{s.key, s.reader.snapshot.Table().Options()}
}

// A pagesKey identifies the page statistics of one column in one row group.
type pagesKey struct {
	format        formatKey
	group, column int
}

// A blockKey identifies a log block. Log files are only ever appended to.
type blockKey struct {
	location     string
	offset, size int64
	instant      string
}

// A blockFormatKey identifies the parsed footer of a log block.
type blockFormatKey struct {
	block   blockKey
	options table.Options
}

// A blockColumnKey identifies one decoded column of a log block.
type blockColumnKey struct {
	block    blockKey
	settings readSettings
	column   int
}

// A patchKey holds every input of a merge.
type patchKey struct {
	base     fileKey
	blocks   string
	settings readSettings
	rules    string
}

// A chunkColumnKey identifies one column of a chunk of merged rows. The chunk's address
// also identifies its patch, without keeping an evicted patch in memory.
type chunkColumnKey struct {
	chunk  *chunk
	column int
}
