package spill

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
)

const (
	// rowOverhead is charged for each row, for the hash table and the like that the caller
	// builds on a partition. arrayOverhead is what an Arrow array takes apart from its values.
	rowOverhead   = 48
	arrayOverhead = 400
	// minWriteBytes is the least that is worth writing to a bucket at a time. It bounds the
	// number of buckets, as maxBuckets does the open files.
	minWriteBytes = 64 << 10
	minBuckets    = 4
	maxBuckets    = 128
	// More than maxHeldBatches are joined before they are divided, since each bucket looks at all.
	maxHeldBatches = 128
	// minPartitionBytes keeps a tiny budget from making a partition of each key.
	minPartitionBytes = 24 << 10
)

var heap = memory.NewGoAllocator()

// A Partitioner divides any number of rows into partitions that fit in memory, and keeps the
// rows of a key together. The key is the first column: a string of any bytes, never null.
//
// Rows stay in memory while they fit. After that they go to one of several files, the buckets, by
// the hash of their key. A bucket that turns out too large is divided again, with another hash.
type Partitioner struct {
	// Thin, if set, is given the first rows of a key that has too many for a partition. It returns
	// those of them that still matter, or nil if it cannot tell.
	Thin func(rows arrow.RecordBatch) (keep []int32, err error)

	space *Space
	limit int64 // the most bytes in a partition
	depth uint64

	held      []arrow.RecordBatch
	heldBytes int64
	buckets   []bucket
}

type bucket struct {
	file    *File // nil while it is empty
	extents []Extent
	bytes   int64
	// hash is that of the first row's key, and manyKeys is set once another's differs.
	hash     uint64
	manyKeys bool
}

// NewPartitioner returns a partitioner that, with the partition in use and the caller's work on
// it, takes about so many bytes of memory. The caller reserves those, and closes it.
func (s *Space) NewPartitioner(memory int64) *Partitioner {
	limit := max(memory/3, minPartitionBytes) // A partition is held twice while it is joined.
	return &Partitioner{space: s, limit: limit, buckets: make([]bucket, min(max(limit/minWriteBytes, minBuckets), maxBuckets))}
}

// Add takes more rows, and retains the batch if need be. All batches must have one schema.
func (p *Partitioner) Add(batch arrow.RecordBatch) error {
	if batch.NumRows() == 0 {
		return nil
	}
	batch.Retain()
	p.held = append(p.held, batch)
	if p.heldBytes += bytesOf(batch); p.heldBytes <= p.limit {
		return nil
	}
	if len(p.held) > maxHeldBatches {
		joined, err := p.joinHeld()
		if err != nil {
			return err
		} else if p.held, p.heldBytes = append(p.held, joined), bytesOf(joined); p.heldBytes <= p.limit/2 {
			return nil
		}
	}
	return p.flush()
}

func bytesOf(batch arrow.RecordBatch) int64 {
	rows := batch.NumRows()
	return int64(columnar.ValueBytes(batch.Columns(), 0, int(rows))) + rowOverhead*rows + arrayOverhead*batch.NumCols()
}

// flush moves the held rows to their buckets.
func (p *Partitioner) flush() error {
	defer p.dropHeld()
	rows := make([][]columnar.Ref, len(p.buckets))
	for source, batch := range p.held {
		keys := batch.Column(0).(*array.String)
		for row := range int(batch.NumRows()) {
			hash := xxh3.HashStringSeed(keys.Value(row), p.depth)
			at := hash % uint64(len(p.buckets))
			if b := &p.buckets[at]; b.file == nil && rows[at] == nil {
				b.hash = hash
			} else if b.hash != hash {
				b.manyKeys = true
			}
			rows[at] = append(rows[at], columnar.Ref{Source: int32(source), Row: int32(row)})
		}
	}
	sources := byColumn(p.held)
	for at, refs := range rows {
		if refs == nil {
			continue
		}
		batch, err := build(p.held[0].Schema(), func(column int, dataType arrow.DataType) (arrow.Array, error) {
			return columnar.Gather(&buffers, dataType, sources[column], refs)
		})
		if err != nil {
			return err
		} else if err := p.write(&p.buckets[at], batch); err != nil {
			return err
		}
	}
	return nil
}

// buffers recycles the memory of batches that are only written or read back.
var buffers columnar.Pool

// write releases the batch.
func (p *Partitioner) write(b *bucket, batch arrow.RecordBatch) (err error) {
	defer batch.Release()
	if b.file == nil {
		if b.file, err = p.space.NewFile(); err != nil {
			return err
		}
	}
	at, err := b.file.Write(batch)
	b.extents, b.bytes = append(b.extents, at), b.bytes+bytesOf(batch)
	return err
}

// Each calls use with each partition, after the last Add. The rows of a key are in the order in
// which they were added. A partition is too large only if it has a single key. It is valid
// during the call, unless retained.
func (p *Partitioner) Each(ctx context.Context, use func(partition arrow.RecordBatch) error) error {
	if p.spilled() {
		if err := p.flush(); err != nil {
			return err
		}
	}
	for i := range p.buckets {
		b := &p.buckets[i]
		if p.heldBytes+b.bytes > p.limit { // Until then, small buckets join in one partition.
			if err := p.useHeld(use); err != nil {
				return err
			}
		}
		var err error
		if b.bytes > p.limit && b.manyKeys {
			err = p.divide(ctx, b, use)
		} else {
			err = p.hold(ctx, b)
		}
		if err != nil {
			return err
		}
	}
	return p.useHeld(use)
}

// hold reads a bucket into the next partition.
func (p *Partitioner) hold(ctx context.Context, b *bucket) error {
	thins := p.Thin != nil
	return b.drain(ctx, func(batch arrow.RecordBatch) error {
		batch.Retain()
		p.held = append(p.held, batch)
		if p.heldBytes += bytesOf(batch); !thins || p.heldBytes <= p.limit {
			return nil
		}
		return p.useHeld(func(rows arrow.RecordBatch) error {
			keep, err := p.Thin(rows)
			if err != nil {
				return err
			} else if thins = keep != nil; !thins {
				rows.Retain()
			} else if rows, err = take(rows, keep); err != nil {
				return err
			}
			p.held, p.heldBytes = append(p.held, rows), bytesOf(rows)
			return nil
		})
	})
}

func take(batch arrow.RecordBatch, rows []int32) (arrow.RecordBatch, error) {
	return build(batch.Schema(), func(column int, _ arrow.DataType) (arrow.Array, error) {
		return columnar.Take(heap, batch.Column(column), rows)
	})
}

func (p *Partitioner) spilled() bool {
	for _, b := range p.buckets {
		if b.file != nil {
			return true
		}
	}
	return false
}

// divide partitions a bucket. It aims at half of the limit, since hashes spread unevenly.
func (p *Partitioner) divide(ctx context.Context, b *bucket, use func(arrow.RecordBatch) error) error {
	buckets := min(2*b.bytes/p.limit+1, int64(max(len(p.buckets), minBuckets)))
	inner := &Partitioner{Thin: p.Thin, space: p.space, limit: p.limit, depth: p.depth + 1, buckets: make([]bucket, buckets)}
	defer inner.Close()
	if err := b.drain(ctx, inner.Add); err != nil {
		return err
	}
	return inner.Each(ctx, use)
}

// drain reads the bucket's batches, and then frees its file.
func (b *bucket) drain(ctx context.Context, use func(arrow.RecordBatch) error) error {
	defer b.close()
	for _, at := range b.extents {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch, err := b.file.Read(&buffers, at)
		if err != nil {
			return err
		}
		err = use(batch)
		if batch.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bucket) close() {
	if b.file != nil {
		b.file.Release()
	}
	*b = bucket{}
}

func (p *Partitioner) useHeld(use func(arrow.RecordBatch) error) error {
	if len(p.held) == 0 {
		return nil
	}
	partition, err := p.joinHeld()
	if err != nil {
		return err
	}
	defer partition.Release()
	return use(partition)
}

// joinHeld returns the held rows as one batch, and holds them no longer.
func (p *Partitioner) joinHeld() (arrow.RecordBatch, error) {
	defer p.dropHeld()
	return columnar.JoinBatches(heap, p.held)
}

func (p *Partitioner) dropHeld() {
	for _, batch := range p.held {
		batch.Release()
	}
	p.held, p.heldBytes = nil, 0
}

// Close frees the partitioner's memory and files.
func (p *Partitioner) Close() {
	p.dropHeld()
	for i := range p.buckets {
		p.buckets[i].close()
	}
}

// byColumn returns, for each column, its array in each batch.
func byColumn(batches []arrow.RecordBatch) (columns [][]arrow.Array) {
	for _, batch := range batches {
		if columns == nil {
			columns = make([][]arrow.Array, batch.NumCols())
		}
		for i, values := range batch.Columns() {
			columns[i] = append(columns[i], values)
		}
	}
	return columns
}

// build makes a batch of the arrays that column returns, and takes over their references.
func build(schema *arrow.Schema, column func(int, arrow.DataType) (arrow.Array, error)) (_ arrow.RecordBatch, err error) {
	arrays := make([]arrow.Array, schema.NumFields())
	defer columnar.Release(arrays)
	for i := range arrays {
		if arrays[i], err = column(i, schema.Field(i).Type); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, arrays, int64(arrays[0].Len())), nil
}
