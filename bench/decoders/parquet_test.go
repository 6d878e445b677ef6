package decoders

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	arrowfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/columnar"
	"hudiflight/internal/format/inflate"
	"hudiflight/internal/format/parquet"
)

// batchRows is the size of a scan's largest batches.
const batchRows = 32768

// A decodeFunc turns every column of a file into Arrow arrays.
// It returns the number of values: rows times top-level columns.
type decodeFunc func(b *testing.B, file []byte, mem memory.Allocator) (values int64)

// BenchmarkParquet decodes whole files. Its MB/s count the bytes of the files.
func BenchmarkParquet(b *testing.B) {
	files := loadFiles(b)
	b.Run("flightd", func(b *testing.B) { benchmarkParquet(b, files, decodeWithFlightd) })
	b.Run("arrow-go", func(b *testing.B) { benchmarkParquet(b, files, decodeWithArrow) })
	// With the same gzip on both sides, the difference that is left is the Parquet decoder's.
	b.Run("arrow-go-with-our-gzip", func(b *testing.B) {
		defer replaceArrowGzip(inflate.GzipVerified)()
		benchmarkParquet(b, files, decodeWithArrow)
	})
}

func benchmarkParquet(b *testing.B, files [][]byte, decode decodeFunc) {
	var size, want int64
	for _, file := range files {
		footer, err := parquet.ReadFooter(bytes.NewReader(file), int64(len(file)))
		require.NoError(b, err)
		for _, group := range footer.RowGroups() {
			want += group.Rows * int64(footer.Schema().NumFields())
		}
		size += int64(len(file))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	mem := new(columnar.Pool) // Both decoders get the recycling allocator that scans use.
	for b.Loop() {
		var values int64
		for _, file := range files {
			values += decode(b, file, mem)
		}
		require.Equal(b, want, values)
	}
}

func decodeWithFlightd(b *testing.B, file []byte, mem memory.Allocator) (values int64) {
	r := bytes.NewReader(file)
	footer, err := parquet.ReadFooter(r, r.Size())
	require.NoError(b, err)
	for g, group := range footer.RowGroups() {
		columns := make([]*parquet.Column, footer.Schema().NumFields())
		for i := range columns {
			columns[i], err = footer.Column(r, g, i, mem)
			require.NoError(b, err)
		}
		for left := group.Rows; left > 0; left -= batchRows {
			for _, column := range columns {
				array, err := column.Read(int(min(left, batchRows)), nil)
				require.NoError(b, err)
				values += int64(array.Len())
				array.Release()
			}
		}
		for _, column := range columns {
			column.Close()
		}
	}
	return values
}

func decodeWithArrow(b *testing.B, file []byte, mem memory.Allocator) (values int64) {
	opened, err := arrowfile.NewParquetReader(bytes.NewReader(file), arrowfile.WithReadProps(arrowparquet.NewReaderProperties(mem)))
	require.NoError(b, err)
	r, err := pqarrow.NewFileReader(opened, pqarrow.ArrowReadProperties{BatchSize: batchRows}, mem)
	require.NoError(b, err)
	batches, err := r.GetRecordReader(b.Context(), nil, nil)
	require.NoError(b, err)
	defer batches.Release()
	for batches.Next() {
		batch := batches.RecordBatch()
		values += batch.NumRows() * batch.NumCols()
	}
	require.NoError(b, batches.Err())
	return values
}
