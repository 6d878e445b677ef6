package logfile_test

import (
	"bytes"
	"math/big"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile"
)

// nativeDeletes returns a log of deletes that are ordered by a field of some type, given as JSON.
func nativeDeletes(t *testing.T, header string, ordering arrow.DataType, rows string) *bytes.Reader {
	footer := arrow.MetadataFrom(map[string]string{"hudi.log.format.metadata": header})
	schema := arrow.NewSchema([]arrow.Field{{Name: "_hoodie_record_key", Type: arrow.BinaryTypes.String, Nullable: true}, {Name: "o", Type: ordering, Nullable: true}}, &footer)
	deletes, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{strings.ReplaceAll(rows, `"key"`, `"_hoodie_record_key"`)})
	require.NoError(t, err)
	var file bytes.Buffer
	const rowsInGroup = 2
	require.NoError(t, pqarrow.WriteTable(deletes, &file, rowsInGroup, nil, pqarrow.DefaultWriterProps()))
	return bytes.NewReader(file.Bytes())
}

func TestNativeDeletesHaveTheValuesOfDeleteBlocks(t *testing.T) {
	for _, c := range []struct {
		field arrow.DataType
		text  string
		want  any
	}{
		{arrow.PrimitiveTypes.Int64, "0", int64(0)},
		{arrow.PrimitiveTypes.Int32, "7", int32(7)},
		{arrow.BinaryTypes.String, `"b"`, "b"},
		{arrow.FixedWidthTypes.Date32, `"1970-01-03"`, kryo.Date(2)},
		{arrow.FixedWidthTypes.Timestamp_ms, `"1970-01-01T00:00:01Z"`, kryo.Timestamp(1_000_000)},
		{&arrow.Decimal128Type{Precision: 20, Scale: 2}, `"-1.50"`, kryo.Decimal{Unscaled: big.NewInt(-150), Scale: 2}},
	} {
		file := nativeDeletes(t, `{"VERSION": "2"}`, c.field, `[{"key": "a"}, {"key": "b"}, {"key": "c", "o": `+c.text+`}]`)
		index, err := logfile.ScanNative("f", file, file.Size(), "10", true)
		require.NoError(t, err)
		require.EqualValues(t, 3, index.Blocks[0].EstimateRecords())
		var deletes []kryo.Delete
		for step, err := range index.Blocks[0].DeletesInSteps(file, 1) {
			require.NoError(t, err)
			require.Len(t, step, 1)
			deletes = append(deletes, step...)
		}
		require.Equal(t, []kryo.Delete{{Key: "a"}, {Key: "b"}, {Key: "c", Ordering: c.want}}, deletes)
	}
}

func TestNativeLogsThatAreNotAsExpectedAreRefused(t *testing.T) {
	for header, class := range map[string]error{`{"VERSION": "3"}`: fault.ErrUnsupported, `{"INSTANT_TIME": "11"}`: fault.ErrCorrupt, `{`: fault.ErrCorrupt} {
		file := nativeDeletes(t, header, arrow.PrimitiveTypes.Int64, `[{"key": "a"}]`)
		_, err := logfile.ScanNative("f", file, file.Size(), "10", true)
		require.ErrorIs(t, err, class, header)
	}
	file := nativeDeletes(t, "{}", arrow.PrimitiveTypes.Int64, `[{"o": 1}]`)
	index, err := logfile.ScanNative("f", file, file.Size(), "10", true)
	require.NoError(t, err)
	_, err = index.Blocks[0].Deletes(file)
	require.ErrorContains(t, err, "no record key")
}
