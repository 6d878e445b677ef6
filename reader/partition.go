package reader

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
	"hudiflight/internal/recordkey"
	"hudiflight/internal/spill"
	"hudiflight/table"
)

// A partitionedLogs divides a merge that does not fit in memory into merges that do. It gives
// a [spill.Partitioner] every log record, and then the base rows that they may be versions of.
// A row's versions share a key, so they end up in one partition, in the order of the logs.
type partitionedLogs struct {
	*sliceLogs
	partitioner *spill.Partitioner
	pieceBytes  int
	columns     []int // the table's columns that versions carry, ascending
	schema      *arrow.Schema

	// A shape stands for all the blocks that a merge treats alike: delete blocks, whole records,
	// or partial updates of the same columns. Its columns map says which it has, with nil arrays.
	shapes       []*logBlock
	shapeNumbers map[string]int32
	shapeOf      []int32 // by block
}

// The columns of a version in a partition. The table's columns follow them.
const (
	versionKey      = iota // the record key, or the position in the base file
	versionSource          // as in a patch's chains
	versionRow             // its position in that source
	versionOrdering        // of a record in a delete block
	versionColumns
)

// minPieceBytes keeps a tiny budget from making a piece of each row.
const minPieceBytes = 1 << 10

// newPartitionedLogs takes a job's [spill.Space.SpillingBytes], which the caller has reserved.
// The caller closes its partitioner.
func (l *sliceLogs) newPartitionedLogs(columns []int) *partitionedLogs {
	memory := l.space().SpillingBytes()
	p := &partitionedLogs{
		sliceLogs: l, partitioner: l.space().NewPartitioner(memory), pieceBytes: int(max(memory/16, minPieceBytes)),
		columns: columns, shapeNumbers: map[string]int32{}, shapeOf: make([]int32, len(l.visible)),
	}
	types := []arrow.DataType{arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.Binary}
	for _, column := range p.columns {
		types = append(types, l.fields[column].Type)
	}
	p.schema = schemaOf(types...)
	return p
}

// schemaOf returns a schema for a temporary file, which would repeat longer names with each batch.
func schemaOf(types ...arrow.DataType) *arrow.Schema {
	fields := make([]arrow.Field, len(types))
	for i, dataType := range types {
		fields[i] = arrow.Field{Name: strconv.Itoa(i), Type: dataType, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// errNoPositions means that some block has no valid positions, so all must be matched by key.
var errNoPositions = errors.New("a block has no positions")

// addByPosition adds all versions, under their positions in the base file. Of the base rows it
// reads only baseColumns.
func (p *partitionedLogs) addByPosition(ctx context.Context, baseColumns []int) error {
	if p.base == nil || slices.ContainsFunc(p.visible, func(b *logfile.Block) bool { return b.PositionSet(p.slice.Base.Instant) == nil }) {
		return errNoPositions
	}
	baseRows := p.base.rows()
	mentioned := newRowSet(baseRows)
	err := p.streamBlocks(ctx, p.columns, p.pieceBytes, func(source int, stream blockStream) error {
		set := p.visible[source].PositionSet(p.slice.Base.Instant)
		positions := set.ManyIterator()
		var records uint64
		err := stream(func(read piece) error {
			next := make([]uint32, len(read.rows))
			if records += uint64(len(next)); positions.NextMany(next) < len(next) {
				return errNoPositions
			}
			for _, position := range next {
				if int64(position) < baseRows {
					mentioned.add(int64(position))
				}
			}
			return p.addRecords(source, read, func(i int) string { return positionKey(next[i]) })
		})
		if err != nil {
			return err
		} else if records != set.GetCardinality() {
			return errNoPositions
		} else if int64(set.Maximum()) >= baseRows {
			return p.positionError(p.visible[source], set.Maximum())
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.base.stream(ctx, baseColumns, mentioned.invert(), p.pieceBytes, func(read piece) error {
		return p.add(p.baseSource(), read, func(i int) string { return positionKey(uint32(read.rows[i])) })
	})
}

func positionKey(position uint32) string { return string(binary.BigEndian.AppendUint32(nil, position)) }

// addByKey is addByPosition with record keys, whose columns both lists of columns must have.
func (p *partitionedLogs) addByKey(ctx context.Context, keyGen *recordkey.Generator, baseColumns []int) error {
	// A Bloom filter of the logs' keys keeps most other rows of the base file off the disk.
	logged := make(rowSet, p.pieceBytes/4+1)
	bit := func(key string) int64 { return int64(xxh3.HashString(key) % uint64(64*len(logged))) }
	keysOf := func(read piece, file string) (func(int) string, error) {
		key, err := recordKeys(keyGen, read.columns, read.deletes)
		return key, table.FileError(file, err)
	}
	err := p.streamBlocks(ctx, p.columns, p.pieceBytes, func(source int, stream blockStream) error {
		return stream(func(read piece) error {
			key, err := keysOf(read, p.visible[source].File)
			if err != nil {
				return err
			}
			return p.addRecords(source, read, func(i int) string {
				key := key(i)
				logged.add(bit(key))
				return key
			})
		})
	})
	if err != nil || p.base == nil {
		return err
	}
	mentioned := newRowSet(p.base.rows())
	err = p.base.stream(ctx, keyGen.Columns(), nil, p.pieceBytes, func(read piece) error {
		key, err := keysOf(read, p.base.name)
		for i := 0; err == nil && i < len(read.rows); i++ {
			if logged.has(bit(key(i))) {
				mentioned.add(int64(read.rows[i]))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return p.base.stream(ctx, baseColumns, mentioned.invert(), p.pieceBytes, func(read piece) error {
		key, err := keysOf(read, p.base.name)
		if err != nil {
			return err
		}
		return p.add(p.baseSource(), read, key)
	})
}

// addRecords is add for a piece of a log block, whose shape it notes.
func (p *partitionedLogs) addRecords(source int, read piece, key func(i int) string) error {
	block, present := p.visible[source], slices.Sorted(maps.Keys(read.columns))
	name := fmt.Sprint(block.Kind == logfile.Delete, block.Partial, present)
	number, known := p.shapeNumbers[name]
	if !known {
		shape := &logBlock{Block: &logfile.Block{File: block.File, Kind: block.Kind, Partial: block.Partial}, columns: map[int]arrow.Array{}}
		for _, column := range present {
			shape.columns[column] = nil
		}
		number = int32(len(p.shapes))
		p.shapes, p.shapeNumbers[name] = append(p.shapes, shape), number
	}
	p.shapeOf[source] = number
	return p.add(int32(source), read, key)
}

// add passes a piece to the partitioner, with nulls in the columns that it lacks.
func (p *partitionedLogs) add(source int32, read piece, key func(i int) string) error {
	keys, sources, rows := array.NewStringBuilder(heap), array.NewInt32Builder(heap), array.NewInt32Builder(heap)
	orderings, count := array.NewBinaryBuilder(heap, arrow.BinaryTypes.Binary), len(read.rows)
	keys.Reserve(count)
	orderings.Reserve(count)
	var encoded []byte
	for i := range count {
		if keys.Append(key(i)); read.deletes != nil {
			encoded = appendOrdering(encoded[:0], read.deletes[i].Ordering)
		}
		orderings.Append(encoded)
	}
	sources.AppendValues(slices.Repeat([]int32{source}, count), nil)
	rows.AppendValues(read.rows, nil)
	arrays := []arrow.Array{keys.NewArray(), sources.NewArray(), rows.NewArray(), orderings.NewArray()}
	for _, column := range p.columns {
		values := read.columns[column]
		if values == nil {
			values = columnar.Nulls(heap, p.fields[column].Type, count)
		}
		arrays = append(arrays, values)
	}
	batch := array.NewRecordBatch(p.schema, arrays, int64(count))
	defer batch.Release()
	return p.partitioner.Add(batch)
}

// A partition is a merge of some of a slice's rows. Its blocks are the shapes. They and its base
// all share the same arrays, and matched says which rows of those belong to which.
type partition struct {
	*merge
	matched *rowMatches
	// sources and rows say where in the slice each row of the arrays is from.
	sources, rows []int32
	rowBytes      int
}

// each calls use with each partition, after all versions have been added.
func (p *partitionedLogs) each(ctx context.Context, use func(*partition) error) error {
	p.partitioner.Thin = func(versions arrow.RecordBatch) ([]int32, error) {
		if p.needsEveryVersion {
			return nil, fault.Unsupported("a row has more versions than fit in memory")
		}
		return p.open(versions).winner(ctx)
	}
	return p.partitioner.Each(ctx, func(versions arrow.RecordBatch) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return use(p.open(versions))
	})
}

func (p *partitionedLogs) open(versions arrow.RecordBatch) *partition {
	count := int(versions.NumRows())
	held := heldRows{int64(count), map[int]arrow.Array{}}
	for i, column := range p.columns {
		held.columns[column] = versions.Column(versionColumns + i)
	}
	part := &partition{
		merge:    &merge{sliceLogs: p.sliceLogs, baseValues: held},
		sources:  versions.Column(versionSource).(*array.Int32).Int32Values(),
		rows:     versions.Column(versionRow).(*array.Int32).Int32Values(),
		rowBytes: columnar.ValueBytes(versions.Columns(), 0, count) / count,
	}
	for _, shape := range p.shapes {
		block := &logBlock{Block: shape.Block, records: count, columns: map[int]arrow.Array{}}
		for column, values := range held.columns {
			if _, present := shape.columns[column]; !present {
				values = nil
			}
			block.columns[column] = values
		}
		if shape.Kind == logfile.Delete {
			block.deletes = make([]kryo.Delete, count)
		}
		part.blocks = append(part.blocks, block)
	}

	keys, orderings := versions.Column(versionKey).(*array.String), versions.Column(versionOrdering).(*array.Binary)
	matcher := newKeyMatcher(count)
	for row, source := range part.sources {
		if source == p.baseSource() { // It follows the log records of its key.
			matcher.addBaseRow(row, keys.Value(row))
			continue
		}
		shape := p.shapeOf[source]
		if matcher.addRecord(columnar.Ref{Source: shape, Row: int32(row)}, keys.Value(row)); p.shapes[shape].Kind == logfile.Delete {
			part.blocks[shape].deletes[row].Ordering, _ = cutOrdering(orderings.Value(row))
		}
	}
	part.matched = &matcher.rowMatches
	return part
}

// winner returns the log record that has won among the first versions of one row, since the
// merge goes on from it alone just as it would from all. It returns nil if the losers still
// matter, or if the base row is among the versions.
func (part *partition) winner(ctx context.Context) ([]int32, error) {
	if part.rules.Custom != "" || len(part.matched.baseIndex) != 1 || len(part.matched.baseRows) > 0 {
		return nil, nil
	}
	lm, err := part.mergeLogs(ctx, part.matched)
	if err != nil || lm.winners[0].head != lm.winners[0].tail {
		return nil, err
	}
	return []int32{lm.versions[lm.winners[0].head].Row}, nil
}

// heldRows are the rows of a partition, as its base.
type heldRows struct {
	count   int64
	columns map[int]arrow.Array
}

func (h heldRows) rows() int64 { return h.count }

func (h heldRows) collect(_ context.Context, columns []int, rows []int32) ([]arrow.Array, error) {
	return eachColumn(columns, func(column int) (arrow.Array, error) { return columnar.Take(heap, h.columns[column], rows) })
}
