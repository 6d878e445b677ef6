package reader_test

import (
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/format/logfile/logtest"
	"hudiflight/reader"
	"hudiflight/table"
)

func init() {
	// Runs repeat exactly, unless the command line gives another seed or more checks.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "50")); err != nil {
		panic(err)
	}
}

var (
	modelColumns = []column{long("ts"), text("a"), long("b"), {"_hoodie_is_deleted", `"boolean"`, arrow.FixedWidthTypes.Boolean}}
	modelNames   = []string{key, "ts", "a", "b"}
	someKey      = rapid.SampledFrom([]string{"k1", "k2", "k3", "k4", "k5"})
)

// paddingBytes makes a block of a few records look large.
const paddingBytes = 60_000

// A history writes random commits to both a table and its model.
type history struct {
	*rapid.T
	files *builder
	model model
}

func TestMergeAgreesWithTheModel(t *testing.T) {
	tempDir := t.TempDir()
	for _, mode := range mergeModes {
		t.Run(mode.name, rapid.MakeCheck(func(t *rapid.T) {
			h := &history{t, newBuilder(t, mode.version, modelColumns, mode.property, "hoodie.table.precombine.field=ts"), model{mode, nil, map[any]record{}}}
			budget := rapid.SampledFrom([]int64{1 << 30, 4000, 0}).Draw(t, "cache")
			// With the smaller size, the logs spill from the first padded block on.
			space := table.NewMergeSpace(rapid.SampledFrom([]int64{1 << 30, 3 * paddingBytes}).Draw(t, "memory"), tempDir)
			tbl := table.New(h.files, table.Options{Cache: table.NewCache(budget), MergeSpace: space})
			if !h.rarely("log only") {
				for _, k := range rapid.SliceOfDistinct(someKey, rapid.ID).Draw(t, "base") {
					h.model.base = append(h.model.base, h.row(k, false))
				}
				h.files.base(parquetFile(t, h.files.columns, h.model.base, parquet.WithMaxRowGroupLength(2)))
			}
			h.files.commit()
			before, rowsBefore := h.check(tbl), h.model.rows()
			states := []state{{h.files.clock, rowsBefore}}
			for range rapid.IntRange(1, 5).Draw(t, "commits") {
				h.write()
				after := h.check(tbl)
				h.checkChanges(before, after, rowsBefore)
				before, rowsBefore = after, h.model.rows()
				states = append(states, state{h.files.clock, rowsBefore})
			}
			h.checkRevisions(before, states[rapid.IntRange(0, len(states)-1).Draw(t, "first state"):])
		}))
	}
}

func (h *history) rarely(what string) bool { return rapid.IntRange(0, 4).Draw(h.T, what) == 4 }

func (h *history) row(k string, deleted bool) row {
	return row{
		key: k, "ts": rapid.Int64Range(0, 3).Draw(h.T, "ts"), "_hoodie_is_deleted": deleted,
		"a": rapid.SampledFrom([]any{nil, "", "x", "y"}).Draw(h.T, "a"),
		"b": rapid.SampledFrom([]any{nil, int64(1), int64(2), int64(3)}).Draw(h.T, "b"),
	}
}

func (h *history) write() {
	switch {
	case h.rarely("crash"):
		h.block(logtest.Header{})
		h.files.crash()
		return
	case h.model.version < 8 && h.rarely("rollback"):
		const archived = "20240101000000000" // It looks committed, but for the rollback.
		h.block(logtest.Header{logtest.Instant: archived})
		h.files.log(logtest.Rollback, logtest.Header{logtest.Target: archived}, nil)
	}
	for range rapid.IntRange(1, 2).Draw(h.T, "blocks") {
		for _, r := range h.block(logtest.Header{}) {
			h.model.apply(r)
		}
	}
	h.files.commit()
}

// keys chooses a block's keys, and gives it their positions if it can.
func (h *history) keys(header logtest.Header) []string {
	keys := rapid.SliceOfN(someKey, 0, 5).Draw(h.T, "keys")
	if h.model.version < 8 || h.rarely("no positions") {
		return keys
	}
	var positions []uint64
	var inBase []string
	for at, r := range h.model.base {
		if k := r[key].(string); slices.Contains(keys, k) {
			positions, inBase = append(positions, uint64(at)), append(inBase, k)
		}
	}
	if inBase == nil {
		return keys
	}
	header[logtest.Positions], header[logtest.PositionsBase] = logtest.Bitmap(positions...), h.files.baseInstant
	if h.rarely("positions in another base file") {
		header[logtest.PositionsBase] = "20240101000000000"
		slices.Reverse(inBase)
	}
	return inBase
}

func (h *history) block(header logtest.Header) (records []record) {
	keys := h.keys(header)
	if rapid.Bool().Draw(h.T, "padded") {
		const unknownHeader = 99
		header[unknownHeader] = strings.Repeat(" ", paddingBytes)
	}
	if rapid.IntRange(0, 2).Draw(h.T, "kind") == 2 {
		var deletions []logtest.Deletion
		for _, k := range keys {
			ordering := rapid.SampledFrom([]any{nil, int32(0), int64(0), int64(1), int64(2), int64(3)}).Draw(h.T, "ordering")
			_, ordered := ordering.(int64)
			deletions = append(deletions, logtest.Deletion{Key: k, Ordering: ordering})
			records = append(records, record{row{key: k, "ts": ordering}, true, !ordered})
		}
		h.files.log(logtest.Delete, header, logtest.Deletions(deletions...))
		return records
	}

	columns, omitted := h.files.columns, ""
	if h.model.version >= 8 && !h.model.fillsNull && rapid.Bool().Draw(h.T, "partial") {
		header[logtest.Partial], omitted = "true", rapid.SampledFrom([]string{"a", "b"}).Draw(h.T, "omitted")
		columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.name == omitted })
	}
	var rows []row
	for _, k := range keys {
		values := h.row(k, h.rarely("marked as deleted"))
		delete(values, omitted)
		rows, records = append(rows, values), append(records, record{values: values})
	}
	if header[logtest.Schema] = avroSchema(columns); h.rarely("Parquet block") {
		h.files.log(logtest.Parquet, header, parquetFile(h.T, columns, rows, parquet.WithMaxRowGroupLength(2)))
	} else {
		h.files.log(logtest.Avro, header, avroRecords(columns, rows))
	}
	return records
}

// check asks a narrow query first, so that the full one meets a partly filled cache.
func (h *history) check(tbl *table.Table) *table.Snapshot {
	snapshot, err := tbl.Latest(h.Context())
	require.NoError(h, err)
	narrow := reader.Options{Columns: append([]string{}, rapid.SliceOfN(rapid.SampledFrom(modelNames), 0, 2).Draw(h.T, "columns")...)}
	want := h.model.rows()
	if b := rapid.Int64Range(0, 3).Draw(h.T, "b ="); b > 0 {
		narrow.Filter = filter.OneOf(filter.Term{Column: "b"}, filter.Int(b))
		want = slices.DeleteFunc(want, func(r row) bool { return r["b"] != b })
	}
	got, err := readAll(h, snapshot, fileindex.Query{}, narrow)
	require.NoError(h, err)
	require.ElementsMatch(h, project(want, narrow.Columns...), got.rows)

	got, err = readAll(h, snapshot, fileindex.Query{}, reader.Options{Columns: modelNames})
	require.NoError(h, err)
	require.ElementsMatch(h, project(h.model.rows(), modelNames...), got.rows)
	return snapshot
}

func (h *history) checkChanges(before, after *table.Snapshot, rowsBefore []row) {
	require.Equal(h,
		difference(project(h.model.rows(), modelNames...), project(rowsBefore, modelNames...)),
		difference(except(h, after, before, modelNames), except(h, before, after, modelNames)))
}

// except returns what [reader.Reader.Except] yields for every file group of a snapshot.
func except(t tester, snapshot, other *table.Snapshot, columns []string) []string {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	r, err := reader.New(snapshot, reader.Options{Columns: columns, Allocator: mem})
	require.NoError(t, err)
	theirs := map[[2]string]table.Slice{}
	for _, slice := range slicesOf(t, other) {
		theirs[[2]string{slice.Partition, slice.FileID}] = slice
	}
	var got result
	for _, slice := range slicesOf(t, snapshot) {
		require.NoError(t, got.addAll(r.Except(t.Context(), slice, other, theirs[[2]string{slice.Partition, slice.FileID}])))
	}
	return got.rows
}

func slicesOf(t tester, snapshot *table.Snapshot) []table.Slice {
	all, err := locate(snapshot, fileindex.Query{}).All(t.Context())
	require.NoError(t, err)
	return all
}

// difference counts how many more times each row is in one list than in the other.
func difference(rows, less []string) map[string]int {
	counts := map[string]int{}
	for _, r := range rows {
		counts[r]++
	}
	for _, r := range less {
		counts[r]--
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}
