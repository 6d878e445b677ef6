package encode

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pgx "github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/pgtype"
)

func TestDecimalsKeepEveryDigit(t *testing.T) {
	random, types := rand.New(rand.NewPCG(1, 2)), pgx.NewMap()
	for range 5000 {
		digits := make([]byte, 1+random.IntN(38))
		for i := range digits {
			digits[i] = "0000000123456789"[random.IntN(16)]
		}
		unscaled, _ := new(big.Int).SetString("+-"[random.IntN(2):][:1]+string(digits), 10)
		n, scale := decimal128.FromBigInt(unscaled), random.IntN(39)
		want := new(big.Rat).SetFrac(unscaled, decimal128.GetScaleMultiplier(scale).BigInt()).FloatString(scale)
		require.Equal(t, want, string(appendDecimal(nil, n, scale)))

		var read pgx.Numeric
		require.NoError(t, types.Scan(pgx.NumericOID, pgx.BinaryFormatCode, appendNumeric(nil, n, scale), &read), want)
		text, err := read.Value()
		require.NoError(t, err)
		got, _ := new(big.Rat).SetString(text.(string))
		require.Equal(t, want, got.FloatString(scale))
	}
}

func TestInstantsHaveTheOffsetOfTheirTime(t *testing.T) {
	location, err := time.LoadLocation("America/St_Johns")
	require.NoError(t, err)
	instants := array.NewTimestampBuilder(memory.NewGoAllocator(), &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"})
	for random := rand.New(rand.NewPCG(3, 4)); instants.Len() < 5000; {
		instants.Append(arrow.Timestamp(random.Int64N(5e15) - 1e15))
	}
	values := instants.NewTimestampArray()
	write := New(nil, location).text(values)
	for row, value := range values.Values() {
		want := time.UnixMicro(int64(value)).In(location).Format("2006-01-02 15:04:05.999999-07:00")
		require.Equal(t, want, string(write(nil, row)))
	}
}

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	texts := array.NewStringBuilder(memory.NewGoAllocator())
	texts.AppendValues([]string{"a\xc3", "\xa9b", "é"}, nil) // Together, the first two are valid.
	write := New(nil, nil).text(texts.NewArray())
	require.Equal(t, "a\uFFFD\uFFFDbé", string(write(write(write(nil, 0), 1), 2)))
}

// sample returns an encoder that has loaded rows of the usual types. They are a slice, which starts after a row of nulls.
func sample(t testing.TB, rows int, isBinary bool) *Encoder {
	text, money := arrow.BinaryTypes.String, &arrow.Decimal128Type{Precision: 15, Scale: 2}
	fields := []arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "name", Type: text}, {Name: "price", Type: money},
		{Name: "share", Type: arrow.PrimitiveTypes.Float64}, {Name: "day", Type: arrow.FixedWidthTypes.Date32},
		{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_us}, {Name: "tags", Type: arrow.ListOf(text)},
		{Name: "more", Type: arrow.StructOf(arrow.Field{Name: "a", Type: text, Nullable: true})},
	}
	const row = `,{"id": 1234567, "name": "a rider's name", "price": "1234.50", "share": 0.37, "day": "2025-01-31",
		"at": "2025-01-31T12:00:00.5Z", "tags": ["a b", null], "more": {"a": "x"}}`
	batch, _, err := array.RecordFromJSON(memory.NewGoAllocator(), arrow.NewSchema(fields, nil), strings.NewReader("[{}"+strings.Repeat(row, rows)+"]"))
	require.NoError(t, err)
	var columns []Column
	for _, field := range fields {
		columns = append(columns, Column{field.Name, pgtype.Of(field.Type), isBinary})
	}
	e := New(columns, time.UTC)
	require.NoError(t, e.Load(batch.NewSlice(1, batch.NumRows())))
	return e
}

func TestNoValueAllocates(t *testing.T) {
	for _, isBinary := range []bool{false, true} {
		e, out := sample(t, 10, isBinary), make([]byte, 0, 1<<20)
		require.Zero(t, testing.AllocsPerRun(5, func() { out, _, _ = e.AppendRows(out[:0], 0, 10, math.MaxInt) }))
		require.Equal(t, 10, strings.Count(string(out), `{"a":"x"}`))
	}
}

func BenchmarkRows(b *testing.B) {
	const rows = 1000
	for format, isBinary := range map[string]bool{"text": false, "binary": true} {
		b.Run(format, func(b *testing.B) {
			e := sample(b, rows, isBinary)
			var out []byte
			for b.Loop() {
				out, _, _ = e.AppendRows(out[:0], 0, rows, math.MaxInt)
			}
			b.SetBytes(int64(len(out)))
		})
	}
}
