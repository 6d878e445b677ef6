package reader

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// hideCopiedRows hides the rows of s's base file that are also in other's. A row that a writer
// copied unchanged keeps its commit time, sequence number and key.
func (s *openSlice) hideCopiedRows(ctx context.Context, other *openSlice) (err error) {
	s.hiddenBase, err = sharedRows(ctx, s.base.reader.space(), s.base.rows(), other.base.rows(), s.base.rowVersions(ctx), other.base.rowVersions(ctx))
	return err
}

// rowVersions identifies each row by a hash of its commit time, sequence number and key.
func (s *source) rowVersions(ctx context.Context) identities {
	var columns []int
	for _, name := range []string{table.CommitTimeColumn, table.SequenceColumn, table.RecordKeyColumn} {
		columns = append(columns, columnar.Find(s.reader.fields, name))
	}
	return func(use func(int64, []byte) error) error {
		var first int64
		var version []byte
		var hash [16]byte
		return s.visit(ctx, s.reader.options.Allocator, columns, nil, maxBatchRows, func(batch []arrow.Array) error {
			defer columnar.Release(batch)
			for row := range batch[0].Len() {
				if batch[0].IsNull(row) || batch[0].(*array.String).ValueLen(row) == 0 {
					continue // Without a commit time, an updated row would pass for a copy.
				}
				version = version[:0]
				for _, values := range batch {
					version = append(append(version, values.(*array.String).Value(row)...), 0)
				}
				hash = xxh3.Hash128(version).Bytes()
				if err := use(first+int64(row), hash[:]); err != nil {
					return err
				}
			}
			first += int64(batch[0].Len())
			return nil
		})
	}
}
