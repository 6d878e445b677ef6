package parquet

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"

	"hudiflight/storage/readahead"
)

// A remote counts the bytes fetched, and the reads that were not made ahead.
type remote struct {
	*bytes.Reader
	direct          context.Context
	bytes, surprise atomic.Int64
}

func (*remote) Close() error { return nil }

func (r *remote) ReadAtContext(ctx context.Context, p []byte, offset int64) (int, error) {
	r.bytes.Add(int64(len(p)))
	r.surprise.Add(int64(oneIf(ctx == r.direct)))
	return r.ReadAt(p, offset)
}

func TestExpectForeseesEveryRead(t *testing.T) {
	const rows = 150_000
	for i, typ := range []arrow.DataType{arrow.BinaryTypes.String, arrow.ListOf(arrow.PrimitiveTypes.Int64)} {
		d, field := &dice{Rand: newDice(i).Rand, distinct: 1 << 60, longest: 40, nulls: 0.1}, arrow.Field{Name: "c", Type: typ, Nullable: true}
		column := d.column(field, rows)
		file := write(t, field, column, arrowparquet.WithPageIndexEnabled(true), arrowparquet.WithDataPageSize(50_000),
			arrowparquet.WithDictionaryPageSizeLimit(100_000), arrowparquet.WithDictionaryCostFallbackFor("c", false))
		f, want := footerOf(t, file), values(column)
		for _, runs := range [][]RowGroup{{{0, rows}}, {{0, 1}}, {{rows - 1, 1}}, {{3000, 10}, {3020, 5000}, {120_000, 100}}, {{70_000, 9000}}} {
			t.Run(fmt.Sprint(typ, runs), func(t *testing.T) {
				r := &remote{Reader: bytes.NewReader(file), direct: t.Context()}
				ahead := readahead.New(r.direct, r).Reader()
				defer ahead.Close()
				require.NoError(t, f.Expect(ahead, 0, []int{0}, runs))
				c, err := f.Column(ahead, 0, 0, memory.DefaultAllocator)
				require.NoError(t, err)
				defer c.Close()
				for _, run := range runs {
					c.Skip(int(run.FirstRow - c.row))
					keep := []int32{int32(run.Rows / 2)}
					if run.Rows > 2 {
						keep = append(keep, int32(run.Rows-1))
					}
					got, err := c.Read(int(run.Rows), keep)
					require.NoError(t, err)
					requireRows(t, got, want[run.FirstRow:][:run.Rows], keep)
				}
				require.Zero(t, r.surprise.Load())
				if runs[0].Rows < rows {
					require.Less(t, r.bytes.Load(), int64(len(file)/3))
				}
			})
		}
	}
}
