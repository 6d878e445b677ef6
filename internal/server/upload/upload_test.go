package upload

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

var (
	create, replace, add = Mode{Create: true}, Mode{Create: true, Replace: true}, Mode{Append: true}
	text, long           = arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64
)

// A stream is one batch. Then it calls atEnd, if that is set.
type stream struct {
	batch arrow.RecordBatch
	sent  bool
	atEnd func() error
}

func (s *stream) Schema() *arrow.Schema { return s.batch.Schema() }

func (s *stream) Next() (arrow.RecordBatch, error) {
	if !s.sent {
		s.sent = true
		return s.batch, nil
	} else if s.atEnd != nil {
		return nil, s.atEnd()
	}
	return nil, nil
}

// streamOf takes a name and an array for each column.
func streamOf(columns ...any) *stream {
	var fields []arrow.Field
	var arrays []arrow.Array
	for ; len(columns) > 0; columns = columns[2:] {
		values := columns[1].(arrow.Array)
		fields, arrays = append(fields, field(columns[0].(string), values.DataType())), append(arrays, values)
	}
	return &stream{batch: array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, -1)}
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func arrayOf(t *testing.T, dataType arrow.DataType, values string) arrow.Array {
	column, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(values))
	require.NoError(t, err, values)
	return column
}

// retyped gives an array's bytes another type.
func retyped(column arrow.Array, dataType arrow.DataType) arrow.Array {
	data := column.Data()
	return array.MakeFromData(array.NewData(dataType, data.Len(), data.Buffers(), data.Children(), data.NullN(), 0))
}

// kilobytes returns rows of about so many.
func kilobytes(t *testing.T, n int) *stream {
	return streamOf("a", arrayOf(t, text, `["`+strings.Repeat("x", n<<10)+`"]`))
}

func put(t *testing.T, s *Session, name string, mode Mode, rows *stream) error {
	_, err := s.Load(t.Context(), name, mode, rows)
	return err
}

func read(table planner.TemporaryTable) (cells []string, _ error) {
	for batch, err := range table.Batches {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			for _, column := range batch.Columns() {
				cells = append(cells, column.ValueStr(row))
			}
		}
	}
	return cells, nil
}

func newStore(t *testing.T, limit int64) *Store {
	store := NewStore(limit)
	t.Cleanup(func() {
		store.Clear()
		assert.Zero(t, store.Bytes())
		assert.Empty(t, store.users)
	})
	return store
}

func TestTypesBecomePlain(t *testing.T) {
	s := newStore(t, 1<<30).Session("ann", "1")
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}
	for _, c := range []struct {
		from         arrow.DataType
		value        string
		plain, wants string
	}{
		{arrow.Null, "null", "VARCHAR", "(null)"},
		{arrow.FixedWidthTypes.Boolean, "true", "BOOLEAN", "true"},
		{arrow.PrimitiveTypes.Int8, "-128", "INTEGER", "-128"},
		{arrow.PrimitiveTypes.Uint16, "65535", "INTEGER", "65535"},
		{arrow.PrimitiveTypes.Uint32, "4294967295", "BIGINT", "4294967295"},
		{arrow.PrimitiveTypes.Uint64, "18446744073709551615", "DECIMAL(20,0)", "18446744073709551615"},
		{arrow.FixedWidthTypes.Float16, "1.5", "FLOAT", "1.5"},
		{&arrow.Decimal32Type{Precision: 4, Scale: 2}, `"-99.99"`, "DECIMAL(4,2)", "-99.99"},
		{&arrow.Decimal256Type{Precision: 38, Scale: 1}, `"-1.5"`, "DECIMAL(38,1)", "-1.5"},
		{arrow.BinaryTypes.StringView, `"more than twelve bytes"`, "VARCHAR", "more than twelve bytes"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 3}, `"AQID"`, "BLOB", "AQID"},
		{dictionary, `"x"`, "VARCHAR", "x"},
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, long), "7", "BIGINT", "7"},
		{extensions.NewUUIDType(), `"00000000-0000-0000-0000-0000000000ff"`, "VARCHAR", "00000000-0000-0000-0000-0000000000ff"},
		{arrow.FixedWidthTypes.Date64, `"1969-12-31"`, "DATE", "1969-12-31"},
		{arrow.FixedWidthTypes.Time32s, `"23:59:59"`, "TIME", "23:59:59.000000"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, "-1000", "TIMESTAMP", "1969-12-31T23:59:59.999999"},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"}, "1", "TIMESTAMP WITH TIME ZONE", "1970-01-01T00:00:01Z"},
		{arrow.FixedWidthTypes.Duration_ms, "2", "INTERVAL", `{"months":0,"days":0,"nanoseconds":2000000}`},
		{arrow.LargeListOf(dictionary), `["x", null]`, "VARCHAR[]", `["x",null]`},
		{arrow.ListViewOf(long), "[1, 2]", "BIGINT[]", "[1,2]"},
		{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Uint8), "[1, 2]", "INTEGER[]", "[1,2]"},
		{arrow.StructOf(field("x", dictionary)), `{"x": "y"}`, `STRUCT("x" VARCHAR)`, `{"x":"y"}`},
		{arrow.MapOf(arrow.BinaryTypes.LargeString, long), `[{"key": "k", "value": null}]`, "MAP(VARCHAR, BIGINT)", `[{"key":"k","value":null}]`},
	} {
		values := arrayOf(t, c.from, "[null, null, "+c.value+"]")
		require.NoError(t, put(t, s, "t", replace, streamOf("a", array.NewSlice(values, 1, 3))), c.from)
		cells, err := read(s.Tables()[0])
		require.NoError(t, err)
		assert.Equal(t, c.plain, sqltext.Type(s.Tables()[0].Schema.Field(0).Type), c.from)
		assert.Equal(t, []string{"(null)", c.wants}, cells, c.from)
	}
}

func TestWhatCannotBeKeptExactlyIsRefused(t *testing.T) {
	s := newStore(t, 64<<20).Session("ann", "1")
	one, most := arrayOf(t, long, "[1]"), arrayOf(t, long, "[9223372036854775807]")
	hugeList := array.NewData(arrow.FixedSizeListOf(1<<30, arrow.Null), 1, []*memory.Buffer{nil}, []arrow.ArrayData{array.NewNull(1 << 30).Data()}, 0, 0)
	badIndex := array.NewDictionaryArray(&arrow.DictionaryType{IndexType: long, ValueType: long}, one, one)
	for message, rows := range map[string]*stream{
		"row 1, column a: the value has nanoseconds": streamOf("a", retyped(one, arrow.FixedWidthTypes.Timestamp_ns)),
		"column b: the value is out of":              streamOf("b", retyped(most, arrow.FixedWidthTypes.Timestamp_s)),
		"column c: the value is out of":              streamOf("c", retyped(most, arrow.FixedWidthTypes.Time64us)),
		"column d: the value is out of":              streamOf("d", retyped(most, arrow.FixedWidthTypes.Date64)),
		"column e: the value is out of":              streamOf("e", retyped(most, arrow.FixedWidthTypes.Duration_us)),
		"column f: the value is out of":              streamOf("f", retyped(most, &arrow.Decimal64Type{Precision: 4})),
		"not UTF-8":                                  streamOf("a", retyped(arrayOf(t, arrow.BinaryTypes.Binary, `["/w=="]`), text)),
		"up to 38 digits":                            streamOf("a", arrayOf(t, &arrow.Decimal256Type{Precision: 39}, `["1"]`)),
		"column a: field u: Arrow's type dense_union": streamOf("a", arrayOf(t,
			arrow.StructOf(field("u", arrow.DenseUnionOf([]arrow.Field{field("n", long)}, []arrow.UnionTypeCode{0}))), "[]")),
		"two columns are called A":  streamOf("a", one, "A", one),
		"the name of column 2":      streamOf("a", one, "", one),
		"at least one field":        streamOf("a", arrayOf(t, arrow.StructOf(), "[]")),
		"not valid Arrow data":      streamOf("a", badIndex),
		"a row may take up to":      streamOf("a", array.MakeFromData(hugeList)),
		"a session may take 16 MiB": streamOf("a", array.NewNull(1<<40)),
	} {
		assert.ErrorContains(t, put(t, s, "t", create, rows), message)
		assert.Zero(t, s.store.Bytes(), message)
	}
	assert.Empty(t, s.store.sessions)
}

func TestAppendingMatchesColumnsByName(t *testing.T) {
	s := newStore(t, 1<<20).Session("ann", "1")
	n, word := arrayOf(t, long, "[1]"), arrayOf(t, text, `["x"]`)
	require.ErrorIs(t, put(t, s, "t", add, streamOf("n", n)), fault.ErrNotFound)
	require.NoError(t, put(t, s, "t", create, streamOf("n", n, "s", word)))
	before := s.Tables()[0]
	require.NoError(t, put(t, s, "T", add, streamOf("S", arrayOf(t, arrow.BinaryTypes.LargeString, `["y"]`), "n", array.NewNull(1))))
	assert.ErrorContains(t, put(t, s, "t", create, streamOf("n", n)), "already exists")
	assert.ErrorContains(t, put(t, s, "t", add, streamOf("n", n)), "lack its column s")
	assert.ErrorContains(t, put(t, s, "t", add, streamOf("n", n, "s", word, "x", n)), "no column x")
	assert.ErrorContains(t, put(t, s, "t", add, streamOf("n", word, "s", word)), "n is BIGINT, and that of the new rows VARCHAR")
	broken := streamOf("n", n, "s", word)
	broken.atEnd = func() error { return errors.New("hung up") }
	assert.ErrorContains(t, put(t, s, "t", add, broken), "hung up")

	cells, _ := read(s.Tables()[0])
	assert.Equal(t, []string{"1", "x", "(null)", "y"}, cells)
	cells, _ = read(before)
	assert.Equal(t, []string{"1", "x"}, cells, "a query keeps the rows that it was planned with")
	s.Drop("T")
	_, err := read(before)
	assert.ErrorIs(t, err, fault.ErrGone)
}

func TestLimits(t *testing.T) {
	store := newStore(t, 400<<10)
	fill := func(user, id, name string) error {
		return put(t, store.Session(user, id), name, replace, kilobytes(t, 90))
	}
	require.NoError(t, fill("ann", "1", "a"))
	assert.InDelta(t, 92<<10, store.Bytes(), 2<<10)
	require.NoError(t, fill("ann", "1", "a"), "replacing needs no room in the session")
	assert.ErrorContains(t, fill("ann", "1", "b"), "a session may take 100 KiB")
	require.NoError(t, fill("ann", "2", "a"))
	assert.ErrorContains(t, fill("ann", "3", "a"), "a user may take 200 KiB")
	require.NoError(t, errors.Join(fill("bob", "1", "a"), fill("bob", "2", "a")))
	assert.ErrorContains(t, fill("eve", "1", "a"), "all users may take 400 KiB")
	store.Session("ann", "1").Close()
	require.NoError(t, fill("eve", "1", "a"))

	s := newStore(t, 1<<30).Session("ann", "1")
	for i := range maxTables {
		require.NoError(t, put(t, s, fmt.Sprint(i), create, kilobytes(t, 0)))
	}
	assert.ErrorIs(t, put(t, s, "last", create, kilobytes(t, 0)), fault.ErrLimit)
}

func TestCallsDuringAnUpload(t *testing.T) {
	s := newStore(t, 1<<20).Session("ann", "1")
	during := func(other func() error) error {
		rows := kilobytes(t, 1)
		rows.atEnd = other
		return put(t, s, "t", replace, rows)
	}
	assert.ErrorContains(t, during(func() error { return put(t, s, "t", create, kilobytes(t, 2)) }), "another call")
	assert.ErrorContains(t, during(func() error { s.Close(); return nil }), "the session ended")
	var nest func() error
	nest = func() error { return during(nest) }
	assert.ErrorContains(t, nest(), "uploads under way")
	assert.Zero(t, s.store.Bytes())
}

func TestAnIdleSessionEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t, 1<<20).Session("ann", "1")
		require.NoError(t, put(t, s, "t", create, kilobytes(t, 1)))
		for range 2 {
			time.Sleep(IdleTime - time.Second)
			require.Len(t, s.Tables(), 1)
		}
		time.Sleep(IdleTime + time.Second)
		assert.Zero(t, s.store.Bytes())
		assert.Empty(t, s.Tables())
	})
}
