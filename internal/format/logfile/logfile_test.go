package logfile

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math/big"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/internal/fuzztest"
)

func data(instant string, datums ...[]byte) []byte {
	return logtest.Block(logtest.Avro, logtest.Header{logtest.Instant: instant, logtest.Schema: "{}"}, logtest.Records(datums...))
}

func rollback(target string) []byte {
	return logtest.Block(logtest.Rollback, logtest.Header{logtest.Instant: "9", logtest.Target: target}, nil)
}

func compaction(instant, replaced string) []byte {
	return logtest.Block(logtest.Avro, logtest.Header{logtest.Instant: instant, logtest.Compacted: replaced}, logtest.Records())
}

func deletions(all ...logtest.Deletion) []byte {
	return logtest.Block(logtest.Delete, logtest.Header{logtest.Instant: "1"}, logtest.Deletions(all...))
}

func positioned(positions ...uint64) []byte {
	header := logtest.Header{logtest.Positions: logtest.Bitmap(positions...), logtest.PositionsBase: "base", logtest.Partial: "true"}
	return logtest.Block(logtest.Avro, header, logtest.Records())
}

func scan(t *testing.T, blocks ...[]byte) (*Index, io.ReaderAt) {
	t.Helper()
	file := bytes.NewReader(slices.Concat(blocks...))
	index, err := Scan("log", file, file.Size())
	require.NoError(t, err)
	return index, file
}

func instants(blocks []*Block) string {
	var all []string
	for _, block := range blocks {
		all = append(all, block.Instant)
	}
	return strings.Join(all, " ")
}

func TestDatums(t *testing.T) {
	want := [][]byte{[]byte("a"), {}, bytes.Repeat([]byte(magic), headerPeek)}
	index, file := scan(t, data("1"), data("2", want...))
	require.Equal(t, "1 2", instants(index.Blocks))
	got, err := index.Blocks[1].Datums(file)
	require.NoError(t, err)
	require.Equal(t, want, got)

	content := logtest.Records([]byte("abc"), []byte("d"))
	for size := range content {
		index, file := scan(t, logtest.Block(logtest.Avro, nil, content[:size]))
		_, err := index.Blocks[0].Datums(file)
		require.ErrorIs(t, err, fault.ErrCorrupt, "%d bytes", size)
	}
}

func TestScanGoesOnAfterATornBlock(t *testing.T) {
	torn := data("2", []byte("payload"))
	for size := len(magic); size < len(torn); size++ {
		index, _ := scan(t, data("1"), torn[:size], data("3"))
		require.Equal(t, "1 3", instants(index.Blocks), "%d bytes", size)
		require.Len(t, index.Torn, 1)
	}
	for size := 1; size < len(torn); size++ {
		index, _ := scan(t, data("1"), torn[:size])
		require.Equal(t, "1", instants(index.Blocks), "%d bytes at the end", size)
	}
}

type failing struct{ io.Reader }

func (f failing) ReadAt(p []byte, _ int64) (int, error) { return f.Read(p) }

func TestScanFailures(t *testing.T) {
	_, err := Scan("log", strings.NewReader("PAR1 and so on"), 14)
	require.ErrorIs(t, err, fault.ErrCorrupt)

	future := data("1")
	future[prefixSize+3] = 2
	_, err = Scan("log", bytes.NewReader(future), int64(len(future)))
	require.ErrorIs(t, err, fault.ErrUnsupported)

	lost := errors.New("connection lost")
	_, err = Scan("log", failing{iotest.ErrReader(lost)}, 100)
	require.ErrorIs(t, err, lost, "a failed read is not a torn block")
}

func TestVisible(t *testing.T) {
	torn := func(instant string) []byte { return data(instant)[:len(data(instant))-1] }
	cdc := logtest.Block(logtest.CDC, logtest.Header{logtest.Instant: "2"}, nil)
	for name, c := range map[string]struct {
		files [][][]byte
		want  string
		err   error
	}{
		"uncommitted and CDC":         {files: [][][]byte{{data("1"), data("open"), cdc, data("3")}}, want: "1 3"},
		"rollback across files":       {files: [][][]byte{{data("1"), data("2")}, {rollback("2"), data("3")}}, want: "1 3"},
		"retry after a rollback":      {files: [][][]byte{{data("1"), rollback("1"), data("1")}}, want: "1"},
		"compaction beside a write":   {files: [][][]byte{{data("1"), data("2"), data("4"), compaction("3", "2,1")}}, want: "3 4"},
		"chained compactions":         {files: [][][]byte{{data("1"), compaction("2", "1"), data("3"), data("5"), compaction("4", "2,3")}}, want: "4 5"},
		"unfinished compaction":       {files: [][][]byte{{data("1"), compaction("open", "1")}}, want: "1"},
		"torn and uncommitted":        {files: [][][]byte{{data("1"), torn("open")}}, want: "1"},
		"torn and written again":      {files: [][][]byte{{torn("1")}, {data("1")}}, want: "1"},
		"torn and rolled back":        {files: [][][]byte{{data("1"), torn("2")}, {rollback("2")}}, want: "1"},
		"torn and committed":          {files: [][][]byte{{data("1"), torn("2")}}, err: fault.ErrCorrupt},
		"torn rollback":               {files: [][][]byte{{data("1"), rollback("1")[:40]}}, err: fault.ErrCorrupt},
		"torn rollback, run again":    {files: [][][]byte{{data("1"), rollback("1")[:40]}, {rollback("1")}}},
		"a kind that is not yet made": {files: [][][]byte{{logtest.Block(42, logtest.Header{logtest.Instant: "1"}, nil)}}, err: fault.ErrUnsupported},
	} {
		var files []*Index
		for _, blocks := range c.files {
			index, _ := scan(t, blocks...)
			files = append(files, index)
		}
		visible, err := Visible(files, func(instant string) bool { return instant != "open" })
		require.ErrorIs(t, err, c.err, name)
		require.Equal(t, c.want, instants(visible), name)
	}
}

func wrapped(branch int, values ...any) logtest.Wrapped {
	return logtest.Wrapped{Branch: branch, Datum: logtest.Datum(values...)}
}

// orderings pairs each way to store an ordering value with what it means.
var orderings = [][2]any{
	{nil, nil},
	{wrapped(1, true), true},
	{int32(-7), int32(-7)},
	{int64(1) << 40, int64(1) << 40},
	{wrapped(4, float32(0.1)), float32(0.1)},
	{0.1, 0.1},
	{wrapped(6, "\xff"), []byte{0xff}},
	{"東京", "東京"},
	{wrapped(8, 19000), kryo.Date(19000)},
	{wrapped(9, "\xfe\xff"), kryo.Decimal{Unscaled: big.NewInt(-257), Scale: 15}},
	{wrapped(11, -5), kryo.Timestamp(-5)},
	{wrapped(12, 1, 2, 3, 5, 7, "b", 0), []any{int64(5), "b"}},
}

func TestDeletes(t *testing.T) {
	for _, ordering := range orderings {
		index, file := scan(t, deletions(logtest.Deletion{Key: "a", Ordering: ordering[0]}, logtest.Deletion{Key: "b"}))
		got, err := index.Blocks[0].Deletes(file)
		require.NoError(t, err)
		require.Equal(t, []kryo.Delete{{Key: "a", Ordering: ordering[1]}, {Key: "b"}}, got)
	}
	future := logtest.Deletions()
	future[3] = 4
	index, file := scan(t, logtest.Block(logtest.Delete, nil, future))
	_, err := index.Blocks[0].Deletes(file)
	require.ErrorIs(t, err, fault.ErrUnsupported)
}

func TestLargeBlocksComeInSteps(t *testing.T) {
	const records, step = 5000, 1000
	datums, deleted := make([][]byte, records), make([]logtest.Deletion, records)
	for i := range records {
		datums[i] = bytes.Repeat([]byte{byte(i)}, 20+i%7)
		deleted[i] = logtest.Deletion{Key: strings.Repeat("k", 20+i%7), Ordering: orderings[i%len(orderings)][0]}
	}
	datums[9], deleted[9].Key = make([]byte, 40*step), strings.Repeat("k", 3*step)
	index, file := scan(t, data("1", datums...), deletions(deleted...))
	require.EqualValues(t, records, index.Blocks[0].EstimateRecords())
	requireSteps(t, datums, index.Blocks[0].DatumsInSteps(file, step))
	want, err := index.Blocks[1].Deletes(file)
	require.NoError(t, err)
	require.Len(t, want, records)
	requireSteps(t, want, index.Blocks[1].DeletesInSteps(file, step))
}

func requireSteps[T any](t *testing.T, want []T, steps iter.Seq2[[]T, error]) {
	var got []T
	for step, err := range steps {
		require.NoError(t, err)
		require.Less(t, len(step), 200)
		got = append(got, step...)
	}
	require.Equal(t, want, got)
}

func TestPositionsServeOnlyWhenTheyFit(t *testing.T) {
	index, _ := scan(t, positioned(70000, 3), positioned(1<<31, 3), positioned(1<<40, 3), data("1"))
	require.True(t, index.Blocks[0].Partial)
	require.Equal(t, []uint32{3, 70000}, index.Blocks[0].Positions("base", 2))
	require.Nil(t, index.Blocks[0].Positions("another base", 2))
	require.Nil(t, index.Blocks[0].Positions("base", 3))
	for _, block := range index.Blocks[1:] {
		require.Nil(t, block.Positions("base", 2))
	}
}

func FuzzLog(f *testing.F) {
	f.Add(slices.Concat(data("1", []byte("abc")), data("2")[:30], rollback("2"), compaction("3", "1")))
	f.Add(positioned(1, 70000))
	for _, ordering := range orderings {
		f.Add(deletions(logtest.Deletion{Key: "a", Ordering: ordering[0]}))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		file := bytes.NewReader(log)
		fuzztest.Survives(t, func() error {
			index, err := Scan("log", file, file.Size())
			if err != nil {
				return err
			}
			for _, block := range index.Blocks {
				block.Positions(block.positionsBase, 2)
				fuzztest.Survives(t, func() error { _, err := block.Datums(file); return err })
				fuzztest.Survives(t, func() error { _, err := block.Deletes(file); return err })
			}
			_, err = Visible([]*Index{index}, func(string) bool { return true })
			return err
		})
	})
}
