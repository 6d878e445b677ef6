package orc

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/fuzztest"
)

// fixtures are written by pyarrow. Each holds the first so many of rows.arrow.
var fixtures = map[string]int64{"zlib": 1300, "snappy": 1300, "zstd_v1": 1300, "lz4_v1": 150, "plain": 40, "empty": 0}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func writtenRows(t *testing.T) arrow.RecordBatch {
	t.Helper()
	file, err := ipc.NewFileReader(bytes.NewReader(fixture(t, "rows.arrow")))
	require.NoError(t, err)
	rows, err := file.RecordBatchAt(0)
	require.NoError(t, err)
	return rows
}

// A piece is some rows of one column.
type piece struct {
	stripe, column int
	first          int64
	values         arrow.Array
}

// visit reads the start of each stripe's columns, at most limit rows, in pieces of step rows.
func visit(t *testing.T, r io.ReaderAt, size int, limit, step int64, use func(*Footer, piece)) error {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	footer, err := ReadFooter(r, int64(size))
	if err != nil {
		return err
	}
	for i, stripe := range footer.Stripes() {
		for field := range footer.Schema().NumFields() {
			column, err := footer.Column(r, i, field, mem)
			if err != nil {
				return err
			}
			for row := int64(0); err == nil && row < min(stripe.Rows, limit); row += step {
				var values arrow.Array
				if values, err = column.Read(int(min(step, stripe.Rows-row))); err == nil {
					use(footer, piece{i, field, stripe.FirstRow + row, values})
					values.Release()
				}
			}
			if column.Close(); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestReadsWhatPyarrowWrote(t *testing.T) {
	written := writtenRows(t)
	for name, rows := range fixtures {
		data := fixture(t, name+".orc")
		for _, step := range []int64{7, 2000} {
			var cells int64
			require.NoError(t, visit(t, bytes.NewReader(data), len(data), math.MaxInt64, step, func(f *Footer, p piece) {
				require.Equal(t, written.ColumnName(p.column), f.Schema().Field(p.column).Name)
				want := array.NewSlice(written.Column(p.column), p.first, p.first+int64(p.values.Len()))
				if !array.ApproxEqual(want, p.values, array.WithNaNsEqual(true), array.WithAbsTolerance(0)) {
					t.Fatalf("%s, %s from row %d:\n got %v\nwant %v", name, written.ColumnName(p.column), p.first, p.values, want)
				}
				cells += int64(p.values.Len())
			}), name)
			require.Equal(t, rows*written.NumCols(), cells, name)
		}
	}
}

func TestStatsBoundEveryValue(t *testing.T) {
	data, bounded := fixture(t, "plain.orc"), map[string]bool{}
	require.NoError(t, visit(t, bytes.NewReader(data), len(data), math.MaxInt64, 2000, func(f *Footer, p piece) {
		require.Len(t, f.Stripes(), 2)
		name, stats := f.Schema().Field(p.column).Name, f.Stats(p.stripe, p.column)
		require.Equal(t, p.values.NullN() > 0, stats.HasNull, name)
		require.Equal(t, p.values.NullN() < p.values.Len(), stats.HasValue, name)
		bounded[name] = bounded[name] || stats.Min != nil
		for row := range p.values.Len() {
			if v := filter.ValueAt(p.values, row); stats.Min != nil && !v.IsNull() {
				require.LessOrEqual(t, filter.Compare(filter.ValueOf(stats.Min), v), 0, name)
				require.GreaterOrEqual(t, filter.Compare(filter.ValueOf(stats.Max), v), 0, name)
			}
		}
	}))
	for _, name := range []string{"bool", "byte", "extremes", "float", "string", "date", "price", "huge"} {
		require.True(t, bounded[name], name)
	}
}

// encode makes a message of field numbers and their values: integers, or messages.
func encode(pairs ...any) (m []byte) {
	for pair := range slices.Chunk(pairs, 2) {
		id := protowire.Number(pair[0].(int))
		if n, ok := pair[1].(int); ok {
			m = protowire.AppendVarint(protowire.AppendTag(m, id, protowire.VarintType), uint64(n))
		} else {
			m = protowire.AppendBytes(protowire.AppendTag(m, id, protowire.BytesType), pair[1].([]byte))
		}
	}
	return m
}

func TestUncountedStatisticsProveNothing(t *testing.T) {
	const values, integers, hasNull = 1, 2, 10
	counted, zeros := encode(values, 9), encode(1, 0, 2, 0)
	for name, c := range map[string]struct {
		root, column []byte
		want         Stats
	}{
		"sound":                 {counted, encode(values, 9, integers, zeros, hasNull, 0), Stats{HasValue: true, Min: int64(0), Max: int64(0)}},
		"all null":              {counted, encode(values, 0, hasNull, 1), Stats{HasNull: true}},
		"no index":              {encode(values, 0), encode(values, 0, hasNull, 0), unknown},
		"no index, some nulls":  {encode(values, 0), encode(values, 0, hasNull, 1), unknown},
		"rows unaccounted for":  {counted, encode(values, 4, integers, zeros, hasNull, 0), unknown},
		"no count":              {counted, encode(hasNull, 0), unknown},
		"no bounds and no flag": {counted, encode(values, 9, integers, encode()), unknown},
	} {
		f := &Footer{columns: []*node{{id: 1, kind: kindInt, typ: primitives[kindInt]}}, stripes: []Stripe{{Rows: 9}}}
		require.NoError(t, f.parseStats(newMessage(encode(1, encode(1, c.root, 1, c.column))), writer{}))
		require.Equal(t, c.want, f.Stats(0, 0), name)
	}
}

func TestOldestFilesHaveMagicOnlyAtTheStart(t *testing.T) {
	data := fixture(t, "plain.orc")
	end := len(data) - 1 - int(data[len(data)-1])
	footerSize := int(newMessage(data[end : len(data)-1]).get(1).number)
	script := encode(1, footerSize, 2, 0)
	old := slices.Concat(data[:end], script, []byte{byte(len(script))})
	f, err := ReadFooter(bytes.NewReader(old), int64(len(old)))
	require.NoError(t, err)
	require.Equal(t, []Stripe{{0, 25}, {25, 15}}, f.Stripes())

	old[0] = 'X'
	_, err = ReadFooter(bytes.NewReader(old), int64(len(old)))
	require.ErrorIs(t, err, fault.ErrCorrupt)
}

func TestWritersZonesAreNamedAsInJava(t *testing.T) {
	for id, want := range map[string]int{"": 0, "Asia/Kolkata": 19800, "IST": 19800, "PST": -28800, "EST": -18000, "GMT-03:30": -12600} {
		s := stripeReader{zone: id, err: new(error)}
		_, offset := time.Date(2015, time.January, 1, 0, 0, 0, 0, s.location()).Zone()
		require.NoError(t, *s.err)
		require.Equal(t, want, offset, id)
	}
}

func TestTruncationIsCorrupt(t *testing.T) {
	data := fixture(t, "plain.orc")
	for size := 0; size < len(data); size += 7 {
		require.ErrorIs(t, visit(t, bytes.NewReader(data[:size]), size, 40, 40, func(*Footer, piece) {}), fault.ErrCorrupt, size)
	}
}

// A flaky file fails from some read on.
type flaky struct {
	io.ReaderAt
	reads int
}

var errLost = errors.New("connection lost")

func (f *flaky) ReadAt(p []byte, offset int64) (int, error) {
	if f.reads--; f.reads < 0 {
		return 0, errLost
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestReadErrorsAreNotDamage(t *testing.T) {
	data := fixture(t, "plain.orc")
	for reads := range 30 {
		err := visit(t, &flaky{bytes.NewReader(data), reads}, len(data), 40, 40, func(*Footer, piece) {})
		require.ErrorIs(t, err, errLost)
		require.NotErrorIs(t, err, fault.ErrCorrupt)
	}
}

func FuzzFile(f *testing.F) {
	for name := range fixtures {
		f.Add(fixture(f, name+".orc"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Survives(t, func() error {
			return visit(t, bytes.NewReader(data), len(data), 100, 50, func(f *Footer, p piece) {
				require.True(t, arrow.TypeEqual(f.Schema().Field(p.column).Type, p.values.DataType()))
			})
		})
	})
}
