package reader

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// rowVersions is the schema in which two base files' rows are matched. version is a hash of a
// row's commit time, sequence number and key, and row is its position, or none in the other file.
var rowVersions = arrow.NewSchema([]arrow.Field{{Name: "version", Type: arrow.BinaryTypes.String}, {Name: "row", Type: arrow.PrimitiveTypes.Int32}}, nil)

// rowVersionBytes is the memory that matching takes for each row, if it is not to spill.
const rowVersionBytes = 256

// hideCopiedRows hides the rows of s's base file that are also in other's. A row that a writer
// copied unchanged keeps its commit time, sequence number and key.
func (s *openSlice) hideCopiedRows(ctx context.Context, other *openSlice) error {
	space := s.base.reader.snapshot.Table().Options().MergeSpace
	bytes := 1<<20 + rowVersionBytes*(s.base.rows()+other.base.rows())
	if !space.Fits(bytes) {
		bytes = space.SpillingBytes()
	}
	release, err := space.Reserve(ctx, bytes)
	if err != nil {
		return err
	}
	defer release()
	versions := space.NewPartitioner(bytes)
	defer versions.Close()
	if err := other.base.eachRowVersions(ctx, func(int32) int32 { return none }, versions.Add); err != nil {
		return err
	} else if err := s.base.eachRowVersions(ctx, func(row int32) int32 { return row }, versions.Add); err != nil {
		return err
	}
	s.hiddenBase = newRowSet(s.base.rows())
	return versions.Each(ctx, func(partition arrow.RecordBatch) error {
		hashes, unmatched := partition.Column(0).(*array.String), make(map[string]int32, partition.NumRows()/2)
		for i, row := range partition.Column(1).(*array.Int32).Values() {
			if hash := hashes.Value(i); row == none {
				unmatched[hash]++
			} else if unmatched[hash] > 0 {
				unmatched[hash]--
				s.hiddenBase.add(int64(row))
			}
		}
		return nil
	})
}

// eachRowVersions calls use with batches of [rowVersions]. label gives the second column, from a row's position.
func (s *source) eachRowVersions(ctx context.Context, label func(row int32) int32, use func(arrow.RecordBatch) error) error {
	var columns []int
	for _, name := range []string{table.CommitTimeColumn, table.SequenceColumn, table.RecordKeyColumn} {
		columns = append(columns, columnar.Find(s.reader.fields, name))
	}
	builder := array.NewRecordBuilder(s.reader.options.Allocator, rowVersions)
	defer builder.Release()
	hashes, rows := builder.Field(0).(*array.StringBuilder), builder.Field(1).(*array.Int32Builder)
	var first int32
	var version []byte
	return s.visit(ctx, s.reader.options.Allocator, columns, nil, maxBatchRows, func(batch []arrow.Array) error {
		defer columnar.Release(batch)
		builder.Reserve(batch[0].Len())
		for row := range batch[0].Len() {
			if batch[0].IsNull(row) || batch[0].(*array.String).ValueLen(row) == 0 {
				continue // Without a commit time, an updated row would pass for a copy.
			}
			version = version[:0]
			for _, values := range batch {
				version = append(append(version, values.(*array.String).Value(row)...), 0)
			}
			hash := xxh3.Hash128(version).Bytes()
			hashes.BinaryBuilder.Append(hash[:])
			rows.Append(label(first + int32(row)))
		}
		first += int32(batch[0].Len())
		versions := builder.NewRecordBatch()
		defer versions.Release()
		return use(versions)
	})
}
