package reader_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

// These tests build the files of writers that the cases lack.

var eventTime = []string{"hoodie.record.merge.mode=EVENT_TIME_ORDERING", payload + "EventTimeAvroPayload", "hoodie.table.precombine.field=ts"}

func (b *builder) requireRows(t *testing.T, options reader.Options, want ...string) {
	t.Helper()
	got, err := readLatest(t, table.New(b, table.Options{}), options)
	require.NoError(t, err)
	require.ElementsMatch(t, want, got.rows)
}

func columns(names ...string) reader.Options { return reader.Options{Columns: names} }

func TestFlinkChangelog(t *testing.T) {
	for _, version := range []int{6, 9} {
		b := newBuilder(t, version, []column{long("ts")}, eventTime...)
		b.fileID = "00000003-9e2b-4d1c-8a57-0c6f1b2d3e4f" // A bucket's ID has no file index.
		b.base(parquetFile(t, b.columns, []row{{key: "updated", "ts": 1}, {key: "deleted", "ts": 1}, {key: "retracted", "ts": 1}}))
		b.commit()
		// The blocks have a column that the commit's schema lacks.
		logged := []column{text(key), text(table.OperationColumn), long("ts")}
		change := func(k, operation string, ts int) row { return row{key: k, table.OperationColumn: operation, "ts": ts} }
		b.log(logtest.Avro, logtest.Header{logtest.Schema: avroSchema(logged)}, avroRecords(logged, []row{
			change("updated", "-U", 1), change("updated", "U", 1), change("deleted", "D", 1), change("retracted", "-U", 1),
			change("inserted", "I", 2), change("brief", "I", 2), change("brief", "D", 2),
		}))
		b.commit()
		want := []string{`["updated",1]`, `["inserted",2]`}
		if version == 6 {
			want = append(want, `["retracted",1]`)
		}
		b.requireRows(t, columns(key, "ts"), want...)
		b.requireRows(t, reader.Options{Columns: []string{}}, slices.Repeat([]string{`[]`}, len(want))...)
	}
}

func TestDeletesCarryOrderingValuesOfEveryType(t *testing.T) {
	wrapped := func(branch int, value any) any { return logtest.Wrapped{Branch: branch, Datum: logtest.Datum(value)} }
	millis := column{"ts", `{"type":"long","logicalType":"timestamp-millis"}`, arrow.FixedWidthTypes.Timestamp_ms}
	for _, c := range []struct {
		ordering            column
		stored, late, equal any
	}{
		{column{"ts", `"int"`, arrow.PrimitiveTypes.Int32}, 5, int32(4), int32(5)},
		{column{"ts", `"double"`, arrow.PrimitiveTypes.Float64}, 0.5, 0.25, 0.5},
		{text("ts"), "b", "a", "b"},
		{column{"ts", `{"type":"int","logicalType":"date"}`, arrow.FixedWidthTypes.Date32}, "1970-01-06", wrapped(8, 4), wrapped(8, 5)},
		{millis, 5000, int64(4999), int64(5000)},
		{millis, 5000, wrapped(11, 4_999_000), wrapped(11, 5_000_000)},
		{
			column{"ts", `{"type":"bytes","logicalType":"decimal","precision":20,"scale":14}`, &arrow.Decimal128Type{Precision: 20, Scale: 14}},
			"0.00000000000005", wrapped(9, "\x28"), wrapped(9, "\x32"), // 40 and 50, at scale 15
		},
	} {
		b := newBuilder(t, 9, []column{c.ordering}, eventTime...)
		b.base(parquetFile(t, b.columns, []row{{key: "kept", "ts": c.stored}, {key: "deleted", "ts": c.stored}}))
		b.commit()
		b.delete(logtest.Deletion{Key: "kept", Ordering: c.late}, logtest.Deletion{Key: "deleted", Ordering: c.equal})
		b.commit()
		b.requireRows(t, columns(key), `["kept"]`)
	}
}

func TestInt96Timestamps(t *testing.T) {
	for logical, logged := range map[string]int{"timestamp-millis": 1500, "local-timestamp-millis": 1500, "timestamp-micros": 1_500_000} {
		b := newBuilder(t, 6, []column{{"ts", `{"type":"long","logicalType":"` + logical + `"}`, arrow.FixedWidthTypes.Timestamp_ns}}, eventTime...)
		b.base(parquetFile(t, b.columns, []row{{key: "a", "ts": "1970-01-01T00:00:01.499Z"}, {key: "b", "ts": "2024-02-29T12:00:00.123Z"}}))
		b.commit()
		b.update(row{key: "a", "ts": logged}, row{key: "b", "ts": logged})
		b.commit()
		b.requireRows(t, columns("ts"), `["1970-01-01T00:00:01.500000"]`, `["2024-02-29T12:00:00.123000"]`)
		b.requireRows(t, reader.Options{Columns: []string{key}, Filter: filter.OneOf(filter.Term{Column: "ts"}, filter.Int(1709208000123000))}, `["b"]`)
	}
}

func TestMillisLabelledAsMicros(t *testing.T) {
	b := newBuilder(t, 6, []column{{"at", `{"type":"long","logicalType":"timestamp-millis"}`, arrow.FixedWidthTypes.Timestamp_us}})
	b.base(parquetFile(t, b.columns, []row{{key: "a", "at": 1500}}))
	b.commit()
	b.requireRows(t, reader.Options{Columns: []string{"at"}, Filter: filter.OneOf(filter.Term{Column: "at"}, filter.Int(1_500_000))},
		`["1970-01-01T00:00:01.500000"]`)
}

func field(name string, dataType arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: dataType, Nullable: true}
}

var (
	variantFields = []arrow.Field{field("metadata", arrow.BinaryTypes.Binary), field("value", arrow.BinaryTypes.Binary)}
	variant       = column{"v", `{"type":"record","name":"variant","logicalType":"variant","fields":[
		{"name":"metadata","type":"bytes"},{"name":"value","type":"bytes"}]}`, arrow.StructOf(variantFields...)}
)

func TestVectorsVariantsAndBlobs(t *testing.T) {
	vector := func(name, element, dimension string) column {
		return column{name, `{"type":"fixed","name":"` + name + `","size":8,"logicalType":"vector","dimension":` + dimension +
			`,"elementType":"` + element + `","storageBacking":"FIXED_BYTES"}`, &arrow.FixedSizeBinaryType{ByteWidth: 8}}
	}
	blob := column{"b", `{"type":"record","name":"blob","logicalType":"blob","fields":[
		{"name":"type","type":{"type":"enum","name":"blob_storage_type","symbols":["INLINE","OUT_OF_LINE"]}},
		{"name":"data","type":["null","bytes"]},
		{"name":"reference","type":["null",{"type":"record","name":"reference","fields":[{"name":"external_path","type":"string"}]}]}]}`,
		arrow.StructOf(field("type", arrow.BinaryTypes.String), field("data", arrow.BinaryTypes.Binary),
			field("reference", arrow.StructOf(field("external_path", arrow.BinaryTypes.String))))}
	b := newBuilder(t, 9, []column{vector("f", "FLOAT", "2"), vector("d", "DOUBLE", "1"), vector("i", "INT8", "8"), variant, blob})
	floats, doubles, bytes := logtest.Datum(float32(1.5), float32(-2)), logtest.Datum(0.1), []byte{0xff, 1, 2, 3, 4, 5, 6, 7}
	b.base(parquetFile(t, b.columns, []row{{key: "null"}, {
		key: "base", "f": floats, "d": doubles, "i": bytes,
		"v": row{"metadata": []byte{1}, "value": []byte{12, 7}}, "b": row{"type": "INLINE", "data": []byte{9}},
	}}))
	b.commit()
	b.update(row{key: "log", "f": floats, "d": doubles, "i": bytes, "v": logtest.Datum("\x01", "\x00"), "b": logtest.Datum(1, 0, 1, "s3://b/k")})
	b.commit()
	const vectors = `[1.5,-2],[0.1],[-1,1,2,3,4,5,6,7]`
	b.requireRows(t, columns("f", "d", "i", "v", "b"), `[null,null,null,null,null]`,
		`[`+vectors+`,{"metadata":"01","value":"0c07"},{"data":"09","reference":null,"type":"INLINE"}]`,
		`[`+vectors+`,{"metadata":"01","value":"00"},{"data":null,"reference":{"external_path":"s3://b/k"},"type":"OUT_OF_LINE"}]`)
}

func TestShreddedVariantFailsOnlyItsOwnQueries(t *testing.T) {
	shredded := variant
	shredded.parquet = arrow.StructOf(append(slices.Clip(variantFields), field("typed_value", arrow.PrimitiveTypes.Int64))...)
	b := newBuilder(t, 9, []column{shredded})
	b.base(parquetFile(t, b.columns, []row{{key: "a", "v": row{"metadata": []byte{1}, "typed_value": 7}}}))
	b.commit()
	b.requireRows(t, columns(key), `["a"]`)
	_, err := readLatest(t, table.New(b, table.Options{}), columns("v"))
	require.ErrorIs(t, err, table.ErrUnsupported)
	require.ErrorContains(t, err, "VARIANT")
}

// sum keeps the last version of a row with the total of "n", or none if that is zero.
func sum(versions arrow.RecordBatch) (arrow.RecordBatch, error) {
	at, total := versions.Schema().FieldIndices("n")[0], array.NewInt64Builder(memory.DefaultAllocator)
	var n int64
	for _, value := range versions.Column(at).(*array.Int64).Values() {
		n += value
	}
	if total.Append(n); n == 0 {
		return nil, nil
	}
	return versions.NewSlice(versions.NumRows()-1, versions.NumRows()).SetColumn(at, total.NewArray())
}

func TestCustomMergers(t *testing.T) {
	const class, strategy = "com.example.Sum", "0f0e0d0c-sum"
	for name, b := range map[string]*builder{
		class:    newBuilder(t, 6, []column{long("n")}, "hoodie.table.precombine.field=n", "hoodie.compaction.payload.class="+class),
		strategy: newBuilder(t, 9, []column{long("n")}, "hoodie.table.ordering.fields=n", "hoodie.record.merge.mode=CUSTOM", "hoodie.record.merge.strategy.id="+strategy),
	} {
		b.base(parquetFile(t, b.columns, []row{{key: "added", "n": 5}, {key: "zeroed", "n": 5}, {key: "reset", "n": 5}, {key: "kept", "n": 5}}))
		b.commit()
		b.update(row{key: "added", "n": 2}, row{key: "zeroed", "n": -5}, row{key: "new", "n": 1})
		b.delete(logtest.Deletion{Key: "reset"})
		b.update(row{key: "added", "n": 1}, row{key: "reset", "n": 6})
		b.commit()
		read := func(mode table.MergeMode, query fileindex.Query, merger reader.Merger) ([]string, error) {
			snapshot, err := table.New(b, table.Options{MergeAs: mode}).Latest(t.Context())
			require.NoError(t, err)
			got, err := readAll(t, snapshot, query, reader.Options{Columns: []string{"n"}, Mergers: map[string]reader.Merger{name: merger}})
			return got.rows, err
		}
		requireValues := func(want ...string) func([]string, error) {
			return func(got []string, err error) {
				require.NoError(t, err)
				require.ElementsMatch(t, want, got)
			}
		}
		requireValues("[8]", "[6]", "[5]", "[1]")(read("", fileindex.Query{}, sum))
		requireValues("[1]", "[-5]", "[6]", "[5]", "[1]")(read(table.CommitTime, fileindex.Query{}, nil))
		requireValues("[5]", "[5]", "[6]", "[5]", "[1]")(read(table.EventTime, fileindex.Query{}, nil))
		requireValues("[5]", "[5]", "[5]", "[5]")(read("", fileindex.Query{BaseOnly: true}, nil))

		_, err := read("", fileindex.Query{}, nil)
		require.ErrorIs(t, err, table.ErrUnsupported)
		require.ErrorContains(t, err, name)
		broken := errors.New("broken")
		_, err = read("", fileindex.Query{}, func(arrow.RecordBatch) (arrow.RecordBatch, error) { return nil, broken })
		require.ErrorIs(t, err, broken)
		_, err = read("", fileindex.Query{}, func(all arrow.RecordBatch) (arrow.RecordBatch, error) { return all, nil })
		require.ErrorContains(t, err, "must return one row")
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for property, name := range map[string]string{
		"hoodie.table.version=2":                    "version 2",
		"hoodie.table.version=11":                   "version 11",
		"hoodie.table.base.file.format=lance":       "LANCE",
		"hoodie.table.format=iceberg":               "iceberg",
		"hoodie.table.partial.update.mode=SURPRISE": "SURPRISE",
		"hoodie.populate.meta.fields=false":         "record keys",
		"hoodie.table.ordering.fields=v":            `"v"`,
	} {
		b := newBuilder(t, 9, []column{variant}, property)
		b.update(row{key: "a"})
		b.commit()
		_, err := readLatest(t, table.New(b, table.Options{}), reader.Options{})
		require.ErrorIs(t, err, table.ErrUnsupported, property)
		require.ErrorContains(t, err, name)
	}

	b := newBuilder(t, 9, nil, "hoodie.table.multiple.base.file.formats.enable=true")
	b.write("group-0_0-1-0_"+b.instant()+".lance", []byte("LANC"))
	b.commit()
	_, err := readLatest(t, table.New(b, table.Options{}), reader.Options{})
	require.ErrorIs(t, err, table.ErrUnsupported)
	require.ErrorContains(t, err, "lance base files")
}
