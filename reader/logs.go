package reader

import (
	"context"
	"io"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/table"
)

// A logBlock is a log block and those of its contents that have been decoded so far.
type logBlock struct {
	*logfile.Block
	key     blockKey
	deletes []kryo.Delete
	records int // set once any column is decoded
	// columns has a nil array where a partial block lacks the column.
	columns map[int]arrow.Array
}

// A blockColumn is one of logBlock.columns as it is cached.
type blockColumn struct {
	values  arrow.Array
	records int
}

// A merge holds a slice's log blocks while one caller decodes and merges them. Unlike its
// sliceLogs, it is not shared.
type merge struct {
	*sliceLogs
	blocks     []*logBlock
	baseValues baseValues // nil without a base file
}

// baseValues are the rows that a merge takes for its base: a [source], or a [partition]'s rows.
type baseValues interface {
	rows() int64
	collect(ctx context.Context, columns []int, rows []int32) ([]arrow.Array, error)
}

// baseSource is the Source of a version that is a base row: the number after the last block's.
func (m *merge) baseSource() int32 { return int32(len(m.blocks)) }

func (l *sliceLogs) newMerge() *merge {
	m := &merge{sliceLogs: l, blocks: make([]*logBlock, len(l.visible))}
	if l.base != nil {
		m.baseValues = l.base
	}
	for i, block := range l.visible {
		m.blocks[i] = &logBlock{Block: block, key: l.keys[i], columns: map[int]arrow.Array{}}
	}
	return m
}

// decodeBlocks decodes, in parallel, the given columns of each data block and the keys of each
// delete block.
func (m *merge) decodeBlocks(ctx context.Context, blocks []*logBlock, columns []int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, block := range blocks {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			if block.Kind == logfile.Delete {
				return m.readDeletes(ctx, block)
			}
			return m.decodeColumns(ctx, block, columns)
		})
	}
	return group.Wait()
}

func (m *merge) decodeColumns(ctx context.Context, b *logBlock, columns []int) (err error) {
	key := func(column int) blockColumnKey { return blockColumnKey{b.key, m.readSettings(), column} }
	var missing []int
	for _, column := range columns {
		if _, held := b.columns[column]; held || slices.Contains(missing, column) {
			continue
		} else if cached, ok := cache.Get[blockColumn](m.cache(), key(column)); ok {
			b.columns[column], b.records = cached.values, cached.records
		} else {
			missing = append(missing, column)
		}
	}
	if len(missing) == 0 {
		return nil
	}

	s, err := m.openBlock(ctx, b)
	if err != nil {
		return err
	}
	defer s.file.Close()
	if records, isAvro := s.format.(*avroFormat); isAvro {
		datums, err := b.Datums(s.file)
		if err != nil {
			return table.FileError(b.File, err)
		}
		s.format = newAvroFormat(records.schema, datums)
	}
	b.records = int(s.rows())
	present := b.present(s, missing)
	arrays, err := s.collect(ctx, present, nil)
	if err != nil {
		return err
	}
	for _, column := range missing {
		var size int64
		b.columns[column] = nil
		if at := slices.Index(present, column); at >= 0 {
			b.columns[column], size = arrays[at], columnar.Size(arrays[at])
		}
		m.cache().Put(key(column), blockColumn{b.columns[column], b.records}, size)
	}
	return nil
}

// present returns the columns, without those that the block lacks as a partial update. s is the
// opened block.
func (b *logBlock) present(s *source, columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return b.Partial && s.find(column) < 0 && !s.inPath(column) })
}

// openBlock reads a block's schema and footer. The source of an Avro block has no records yet, and
// that of a delete block no format. The caller closes its file.
func (l *sliceLogs) openBlock(ctx context.Context, b *logBlock) (_ *source, err error) {
	s := &source{reader: l.Reader, name: b.File, partition: l.slice.Partition, fromPath: l.snapshot.PathColumns(l.slice.Partition)}
	if b.Kind != logfile.Delete {
		if s.storedSchema, err = l.snapshot.StoredSchema(ctx, b.Instant); err != nil {
			return nil, err
		}
	}
	if s.file, err = l.snapshot.OpenBlock(ctx, b.Block); err != nil {
		return nil, table.FileError(b.File, err)
	}
	content := b.Content(s.file)
	s.content = content
	if s.format, err = l.blockFormat(ctx, b, content); err != nil {
		s.file.Close()
		return nil, table.FileError(b.File, err)
	}
	return s, nil
}

func (l *sliceLogs) blockFormat(ctx context.Context, b *logBlock, content *io.SectionReader) (format, error) {
	switch b.Kind {
	case logfile.Delete:
		return nil, nil
	case logfile.Avro:
		schema, err := avro.ParseCached(ctx, l.cache(), b.Schema)
		if err != nil {
			return nil, err
		}
		return newAvroFormat(schema, nil), nil
	}
	options := l.snapshot.Table().Options()
	return cache.Load(ctx, l.cache(), blockFormatKey{b.key, options}, func() (f format, size int64, err error) {
		if b.Kind == logfile.Parquet {
			f, err = openParquet(content, content.Size(), options.Zone)
		} else {
			f, err = openHFile(ctx, l.cache(), content, content.Size(), b.Schema)
		}
		if err != nil {
			return nil, 0, err
		}
		return f, f.size(), nil
	})
}

func (m *merge) readDeletes(ctx context.Context, b *logBlock) (err error) {
	if b.deletes != nil {
		return nil
	}
	b.deletes, err = cache.Load(ctx, m.cache(), b.key, func() ([]kryo.Delete, int64, error) {
		file, err := m.snapshot.OpenBlock(ctx, b.Block)
		if err != nil {
			return nil, 0, err
		}
		defer file.Close()
		deletes, err := b.Deletes(file)
		return deletes, b.Size + 80*int64(len(deletes)), err
	})
	return table.FileError(b.File, err)
}
