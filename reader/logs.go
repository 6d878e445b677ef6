package reader

import (
	"context"
	"errors"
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
	blocks []*logBlock
}

func (l *sliceLogs) newMerge() *merge {
	m := &merge{l, make([]*logBlock, len(l.visible))}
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

	s := &source{reader: m.Reader, name: b.File, partition: m.slice.Partition, fromPath: m.snapshot.PathColumns(m.slice.Partition)}
	if s.storedSchema, err = m.snapshot.StoredSchema(ctx, b.Instant); err != nil {
		return err
	} else if s.file, err = m.snapshot.Table().Store().Open(ctx, b.File); err != nil {
		return table.FileError(b.File, err)
	}
	defer s.file.Close()
	if err := m.openBlock(ctx, b.Block, s); err != nil {
		return table.FileError(b.File, err)
	}
	b.records = int(s.rows())
	put := func(column int, values arrow.Array, size int64) {
		b.columns[column] = values
		m.cache().Put(key(column), blockColumn{values, b.records}, size)
	}
	var present []int
	for _, column := range missing {
		if b.Partial && s.find(column) < 0 && !s.inPath(column) {
			put(column, nil, 0)
		} else {
			present = append(present, column)
		}
	}
	arrays, err := s.collect(ctx, present, nil)
	for i, values := range arrays {
		put(present[i], values, columnar.Size(values))
	}
	return err
}

func (m *merge) openBlock(ctx context.Context, b *logfile.Block, s *source) (err error) {
	content := b.Content(s.file)
	switch s.content = content; b.Kind {
	case logfile.Parquet:
		s.format, err = openParquet(content, content.Size(), m.snapshot.Table().Options().Zone)
	case logfile.HFile:
		s.format, err = openHFile(ctx, m.cache(), content, content.Size(), b.Schema)
	default:
		schema, schemaErr := avro.ParseCached(ctx, m.cache(), b.Schema)
		datums, readErr := b.Datums(s.file)
		if err = errors.Join(schemaErr, readErr); err == nil {
			s.format = newAvroFormat(schema, datums)
		}
	}
	return err
}

func (m *merge) readDeletes(ctx context.Context, b *logBlock) (err error) {
	if b.deletes != nil {
		return nil
	}
	b.deletes, err = cache.Load(ctx, m.cache(), b.key, func() ([]kryo.Delete, int64, error) {
		file, err := m.snapshot.Table().Store().Open(ctx, b.File)
		if err != nil {
			return nil, 0, err
		}
		defer file.Close()
		deletes, err := b.Deletes(file)
		return deletes, b.Size + 80*int64(len(deletes)), err
	})
	return table.FileError(b.File, err)
}
