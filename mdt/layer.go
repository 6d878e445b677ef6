package mdt

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"path"
	"slices"
	"time"
	"weak"

	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/hfile"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/parallel"
	"hudiflight/table"
)

// A layer is a sorted run of a shard's records: its base file, or one log block.
// A look-up searches every layer, so logs are never merged as a whole.
type layer struct {
	source
	file    *hfile.File // nil for a delete block
	layout  *layout
	deleted []string // sorted
	bytes   int64    // what it takes in memory
	// id tells its blocks from others in the cache, without keeping the file's index in memory.
	id weak.Pointer[hfile.File]
}

// A source is where a layer is stored.
type source struct {
	name         string
	instant      string
	offset, size int64
}

type layerKey struct {
	source
	location string
	modified time.Time
}

type blockKey struct {
	file   weak.Pointer[hfile.File]
	offset int64
}

// layers returns a shard's layers, oldest first.
func (t *Table) layers(ctx context.Context, s *shard) ([]*layer, error) {
	return loadCached(ctx, t.cache, s, func() ([]*layer, int64, error) {
		parts, err := mapReads(t, []layerLoader{t.baseLayer, t.logLayers}, func(load layerLoader) ([]*layer, error) { return load(ctx, s) })
		if err != nil {
			return nil, 0, err
		}
		// The list keeps its layers in memory even when the cache has dropped their own entries.
		layers, size := slices.Concat(parts...), int64(0)
		for _, l := range layers {
			size += 256 + l.bytes
		}
		return layers, size, nil
	})
}

// A layerLoader returns some of a shard's layers.
type layerLoader func(context.Context, *shard) ([]*layer, error)

func (t *Table) baseLayer(ctx context.Context, s *shard) ([]*layer, error) {
	base := s.slice.Base
	if base == nil {
		return nil, nil
	}
	l, err := t.layer(ctx, source{name: base.Path, instant: base.Instant, size: base.Size}, s.modified, nil)
	return []*layer{l}, err
}

func (t *Table) logLayers(ctx context.Context, s *shard) ([]*layer, error) {
	blocks, err := t.snapshot.LogBlocks(ctx, s.slice)
	if err != nil {
		return nil, err
	}
	return parallel.Map(blocks, func(block *logfile.Block) (*layer, error) {
		_, offset, size := block.Content(nil).Outer()
		return t.layer(ctx, source{block.File, block.Instant, offset, size}, time.Time{}, block)
	})
}

// layer opens a log block or, if that is nil, a base file.
func (t *Table) layer(ctx context.Context, from source, modified time.Time, block *logfile.Block) (*layer, error) {
	return cache.Load(ctx, t.cache, layerKey{from, t.store.Location(from.name), modified}, func() (*layer, int64, error) {
		l := &layer{source: from}
		size, err := t.load(ctx, l, block)
		l.bytes, l.id = size, weak.Make(l.file)
		return l, size, l.withPath(err)
	})
}

// load fills in a layer from a log block, or else a base file, and returns its size in memory.
func (t *Table) load(ctx context.Context, l *layer, block *logfile.Block) (int64, error) {
	file, err := t.store.Open(ctx, l.name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var schema string
	switch {
	case block == nil:
	case block.Kind == logfile.HFile:
		schema = block.Schema
	case block.Kind == logfile.Delete:
		deletes, err := block.Deletes(file)
		for _, deleted := range deletes {
			l.deleted = append(l.deleted, deleted.Key)
		}
		slices.Sort(l.deleted)
		return l.size + 16*int64(len(deletes)), err
	default:
		return 0, fault.Unsupported("log blocks of kind %d are not supported in a metadata table", block.Kind)
	}
	if l.file, err = hfile.Open(io.NewSectionReader(file, l.offset, l.size), l.size); err != nil {
		return 0, err
	} else if l.file.Len() > 0 {
		l.layout, err = parseLayout(ctx, t.cache, cmp.Or(string(l.file.Info("schema")), schema))
	}
	return l.file.Size(), err
}

// withPath adds the layer's file to an error, which may be nil.
func (l *layer) withPath(err error) error {
	if err == nil {
		return nil
	}
	return table.FileError(path.Join(directory, l.name), err)
}

// A keyQuery selects the keys that equal text or, with prefix set, that start with it.
type keyQuery struct {
	text   string
	prefix bool
	limit  int // unless 0, the search of a layer stops once it has more records than this
}

// find returns every version of the selected keys in a shard, oldest first.
func (t *Table) find(ctx context.Context, s *shard, want keyQuery) ([]record, error) {
	layers, err := t.layers(ctx, s)
	if err != nil {
		return nil, err
	}
	found, err := mapReads(t, layers, func(l *layer) ([]record, error) { return t.findIn(ctx, l, want) })
	return slices.Concat(found...), err
}

func (t *Table) findIn(ctx context.Context, l *layer, want keyQuery) (found []record, _ error) {
	text, limit := []byte(want.text), cmp.Or(want.limit, math.MaxInt)
	selects := func(key []byte) bool { return bytes.HasPrefix(key, text) && (want.prefix || len(key) == len(text)) }
	if l.file == nil {
		at, _ := slices.BinarySearch(l.deleted, want.text)
		for ; len(found) <= limit && at < len(l.deleted) && selects([]byte(l.deleted[at])); at++ {
			found = append(found, record{layer: l, key: []byte(l.deleted[at])})
		}
		return found, nil
	}
	cursor := l.file.Cursor(layerReader{ctx, t, l}, func(offset int64, load func() ([]byte, error)) ([]byte, error) {
		return cache.Load(ctx, t.cache, blockKey{l.id, offset}, func() ([]byte, int64, error) {
			block, err := load()
			return block, int64(cap(block)), err
		})
	})
	for cursor.Seek(text); len(found) <= limit && cursor.Next() && selects(cursor.Key()); {
		found = append(found, record{l, cursor.Key(), cursor.Value()})
	}
	return found, l.withPath(cursor.Err())
}

// get returns the versions of one key, from the shard that it hashes to.
func (t *Table) get(ctx context.Context, index, key string) ([]record, error) {
	shards, err := t.globalShards(ctx, index)
	if err != nil {
		return nil, err
	}
	return t.find(ctx, shardOf(shards, key), keyQuery{text: key})
}

// scan searches every shard of an index.
func (t *Table) scan(ctx context.Context, index string, want keyQuery) ([]record, error) {
	shards, err := t.globalShards(ctx, index)
	if err != nil {
		return nil, err
	}
	found, err := parallel.Map(shards, func(s *shard) ([]record, error) { return t.find(ctx, s, want) })
	return slices.Concat(found...), err
}

// A layerReader opens a layer's file for each read, so that a look-up whose blocks are cached opens nothing.
type layerReader struct {
	ctx   context.Context
	table *Table
	layer *layer
}

func (r layerReader) ReadAt(p []byte, offset int64) (int, error) {
	file, err := r.table.store.Open(r.ctx, r.layer.name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.NewSectionReader(file, r.layer.offset, r.layer.size).ReadAt(p, offset)
}
