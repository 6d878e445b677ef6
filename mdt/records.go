package mdt

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"hudiflight/internal/fault"
)

// recordTypes has the values of the column type that each kind of index holds.
var recordTypes = map[string][]int{
	Files: {1, 2}, ColumnStats: {3}, BloomFilters: {4}, RecordIndex: {5}, PartitionStats: {6}, SecondaryIndex: {7}, ExpressionIndex: {3, 4, 6},
}

// Records yields the live records of the indexes that have been built, with all versions of a key merged. It passes
// over an index that holds no wanted type of record. A row has a value for each column of [RecordSchema]: nil, a bool,
// an int64, a float64, a decimal128.Num or a string; a []any for a struct; or a map[string]any.
func (t *Table) Records(ctx context.Context, wanted func(recordType int) bool) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		for _, index := range t.data.Config().BuiltIndexes() {
			if types, known := recordTypes[kindOf(index)]; !known {
				yield(nil, fault.Unsupported("the metadata table's partition %s is of an unknown kind", index))
				return
			} else if slices.ContainsFunc(types, wanted) && !t.yieldRecords(ctx, index, yield) {
				return
			}
		}
	}
}

// yieldRecords reports whether to go on to the next index.
func (t *Table) yieldRecords(ctx context.Context, index string, yield func([]any, error) bool) bool {
	set, err := t.shards(ctx, index)
	if err != nil {
		yield(nil, err)
		return false
	}
	for _, prefix := range slices.Sorted(maps.Keys(set)) {
		for _, s := range set[prefix] {
			for versions, err := range t.allKeys(ctx, s) {
				var row []any
				if err == nil {
					row, err = mergeVersions(versions)
				}
				if (row != nil || err != nil) && (!yield(row, err) || err != nil) {
					return false
				}
			}
		}
	}
	return true
}

// allKeys yields the versions of each of a shard's keys, oldest first. It holds a block of each layer at a time.
func (t *Table) allKeys(ctx context.Context, s *shard) iter.Seq2[[]record, error] {
	return func(yield func([]record, error) bool) {
		layers, err := t.layers(ctx, s)
		if err != nil {
			yield(nil, err)
			return
		}
		var open []*layerCursor
		for _, l := range layers {
			open = append(open, t.openCursor(ctx, l))
		}
		for previous := []byte(nil); ; {
			for _, c := range open {
				err = cmp.Or(err, c.err)
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(nil, err)
				return
			} else if open = slices.DeleteFunc(open, func(c *layerCursor) bool { return c.done }); len(open) == 0 {
				return
			}
			least := slices.MinFunc(open, func(a, b *layerCursor) int { return bytes.Compare(a.key, b.key) }).key
			if len(layers) > 1 && bytes.Compare(least, previous) < 0 { // Some releases sort as Java does, by UTF-16.
				yield(nil, fault.Unsupported("shard %s has keys that are not in the order of their bytes, so its logs cannot be merged", s.slice.FileID))
				return
			}
			previous = least
			var versions []record
			for _, c := range open {
				for ; !c.done && bytes.Equal(c.key, least); c.advance() {
					versions = append(versions, c.record)
				}
			}
			if !yield(versions, nil) {
				return
			}
		}
	}
}

// A layerCursor is at one of a layer's records, unless it is done.
type layerCursor struct {
	record
	advance func()
	done    bool
	err     error
}

func (t *Table) openCursor(ctx context.Context, l *layer) *layerCursor {
	c := &layerCursor{record: record{layer: l}}
	if deleted := l.deleted; l.file == nil {
		c.advance = func() {
			if c.done = len(deleted) == 0; !c.done {
				c.key, deleted = []byte(deleted[0]), deleted[1:]
			}
		}
	} else {
		// One pass over all blocks is not worth their place in the cache.
		cells := l.file.Cursor(layerReader{ctx, t, l}, func(_ int64, load func() ([]byte, error)) ([]byte, error) { return load() })
		cells.Seek(nil)
		c.advance = func() {
			if c.done = !cells.Next(); !c.done {
				c.key, c.value = cells.Key(), cells.Value()
			}
			c.err = l.withPath(cells.Err())
		}
	}
	c.advance()
	return c
}
