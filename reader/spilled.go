package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/recordkey"
	"hudiflight/internal/spill"
)

// tooLarge is cached in place of a patch whose merge does not fit in memory.
type tooLarge struct {
	unreadableColumn atomic.Bool // set once a merge of all columns has failed, and one of fewer has not
}

// A spilledKey identifies a patch in a temporary file. Tables with different caches share no
// patches, but a kept file must not keep a cache alive.
type spilledKey struct {
	patch   patchKey
	cache   weak.Pointer[cache.Cache]
	columns string
}

// spilledPatch returns a patch whose values are in a temporary file. It has all columns, so that
// no later query merges again. But a column that cannot be read must fail only the queries that
// use it, so in that case the patch has the reader's columns alone.
func (l *sliceLogs) spilledPatch(ctx context.Context, known *tooLarge) (*patch, error) {
	if all := l.allColumns(); !known.unreadableColumn.Load() {
		p, err := l.loadSpilled(ctx, all)
		if len(l.needed) == len(all) || l.rules.Custom != "" || !errors.Is(err, fault.ErrUnsupported) && !errors.Is(err, fault.ErrCorrupt) {
			return p, err
		}
	}
	p, err := l.loadSpilled(ctx, distinct(l.needed))
	if err == nil {
		known.unreadableColumn.Store(true)
	}
	return p, err
}

func (l *sliceLogs) loadSpilled(ctx context.Context, columns []int) (*patch, error) {
	key := spilledKey{l.key, weak.Make(l.cache()), fmt.Sprint(columns)}
	key.patch.settings.options.Cache = nil
	fileGroup := [3]string{l.snapshot.Table().Store().Location(""), l.slice.Partition, l.slice.FileID}
	p, _, err := spill.Load(ctx, l.space(), key, fileGroup, func(ctx context.Context, file *spill.File) (*patch, int64, error) {
		p := &patch{file: file}
		if l.base != nil {
			p.superseded = newRowSet(l.base.rows())
		}
		err := l.eachPartition(ctx, columns, func(part *partition) error { return part.mergeInto(ctx, p, columns) })
		return p, p.size() + int64(len(l.key.blocks)+16*len(l.fields)*len(p.chunks)), err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// eachPartition divides the merge, with what it takes to gather the given columns. Like
// [merge.match], it goes by positions if it can.
func (l *sliceLogs) eachPartition(ctx context.Context, columns []int, use func(*partition) error) error {
	baseColumns, err := l.newMerge().decidingColumns()
	if err != nil {
		return err
	} else if columns = slices.Concat(columns, baseColumns); l.needsBaseValues() {
		baseColumns = columns
	}
	err = l.withPartitions(ctx, columns, use, func(p *partitionedLogs) error { return p.addByPosition(ctx, distinct(baseColumns)) })
	if errors.Is(err, errNoPositions) {
		return l.eachPartitionByKey(ctx, columns, baseColumns, use)
	}
	return err
}

func (l *sliceLogs) eachPartitionByKey(ctx context.Context, columns, baseColumns []int, use func(*partition) error) error {
	keyGen, err := recordkey.New(l.snapshot.Config(), l.fields)
	if err != nil {
		return err
	}
	return l.withPartitions(ctx, slices.Concat(columns, keyGen.Columns()), use, func(p *partitionedLogs) error {
		return p.addByKey(ctx, keyGen, distinct(slices.Concat(baseColumns, keyGen.Columns())))
	})
}

func (l *sliceLogs) withPartitions(ctx context.Context, columns []int, use func(*partition) error, add func(*partitionedLogs) error) error {
	release, err := l.space().ReserveSpilling(ctx)
	if err != nil {
		return err
	}
	defer release()
	p := l.newPartitionedLogs(distinct(columns))
	defer p.partitioner.Close()
	if err := add(p); err != nil {
		return err
	}
	return p.each(ctx, use)
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// mergeInto merges the partition, and adds the result to the slice's patch.
func (part *partition) mergeInto(ctx context.Context, whole *patch, columns []int) error {
	p, err := part.decide(ctx, part.matched)
	if err != nil {
		return err
	}
	for _, row := range part.matched.baseRows {
		if p.superseded.has(int64(row)) {
			whole.superseded.add(int64(part.rows[row]))
		}
	}
	step := int64(batchBytes/(part.rowBytes+1) + 1) // A cursor holds a chunk, even while its client stalls.
	for first := int64(0); first < p.rows(); first += step {
		rows := span{first, min(first+step, p.rows())}
		added := &chunk{span: span{whole.rows(), whole.rows() + rows.rows()}, columns: make([]spill.Extent, len(part.fields))}
		gather := part.gatherer(ctx, p, rows)
		for _, column := range columns {
			values, err := gather(column)
			if err != nil {
				return err
			} else if added.columns[column], err = writeArray(whole.file, values); err != nil {
				return err
			}
		}
		if p.custom == nil {
			if added.chains, err = writeArray(whole.file, part.chains(p, rows)); err != nil {
				return err
			}
		}
		whole.chunks = append(whole.chunks, added)
	}
	return nil
}

// gatherer returns a function that builds a column of some rows of the partition's patch.
func (part *partition) gatherer(ctx context.Context, p *patch, rows span) func(column int) (arrow.Array, error) {
	if p.custom != nil {
		return func(column int) (arrow.Array, error) {
			return array.NewSlice(p.custom[column], rows.first, rows.end), nil
		}
	}
	b := newChunkBuilder(part.merge, p, rows)
	return func(column int) (arrow.Array, error) { return b.column(ctx, column) }
}

// chains returns the chains of some merged rows, in terms of the slice's own blocks and rows.
func (part *partition) chains(p *patch, rows span) arrow.Array {
	chains := array.NewBinaryBuilder(heap, arrow.BinaryTypes.Binary)
	var encoded []byte
	for row := rows.first; row < rows.end; row++ {
		encoded = encoded[:0]
		for _, version := range p.chain(row) {
			encoded = appendVersion(encoded, columnar.Ref{Source: part.sources[version.Row], Row: part.rows[version.Row]})
		}
		chains.Append(encoded)
	}
	return chains.NewArray()
}

func writeArray(file *spill.File, values arrow.Array) (spill.Extent, error) {
	return file.Write(array.NewRecordBatch(schemaOf(values.DataType()), []arrow.Array{values}, int64(values.Len())))
}

// readArray returns an array that needs no release, and that goroutines may share.
func readArray(file *spill.File, at spill.Extent) (arrow.Array, error) {
	batch, err := file.Read(heap, at)
	if err != nil {
		return nil, err
	}
	return batch.Column(0), nil
}
