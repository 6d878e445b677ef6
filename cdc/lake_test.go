package cdc_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is a copy of a Hudi-written table, which a test may change.
type fixture struct {
	*testing.T
	dir   string
	table *table.Table
	index *fileindex.Index
	mem   *memory.CheckedAllocator
	// restamped is set where log compaction gives rows its own commit time, which is no change.
	restamped bool
}

func open(t *testing.T, name string) *fixture {
	t.Helper()
	f := &fixture{T: t, dir: testlake.Unpack(t, name, t.TempDir()), index: fileindex.New(fileindex.Options{Log: slog.New(slog.DiscardHandler)})}
	store, err := storage.Local(f.dir)
	require.NoError(t, err)
	f.table, f.mem = table.New(store, table.Options{}), memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { f.mem.AssertSize(t, 0) })
	return f
}

func (f *fixture) timeline() *table.Timeline {
	timeline, err := f.table.Timeline(f.Context())
	require.NoError(f, err)
	return timeline
}

func (f *fixture) writes() []table.Instant {
	writes, err := f.timeline().Writes(f.Context(), "")
	require.NoError(f, err)
	return writes
}

// instantFiles returns the paths of a write's files on the timeline, the completed one first.
func (f *fixture) instantFiles(write table.Instant) []string {
	dir := filepath.Join(f.dir, ".hoodie")
	if write.Completed != "" {
		dir = filepath.Join(dir, "timeline")
	}
	completed := filepath.Join(dir, strings.TrimSuffix(write.Requested+"_"+write.Completed, "_")+"."+write.Action)
	requested, _ := filepath.Glob(filepath.Join(dir, write.Requested+"*.requested"))
	inflight, _ := filepath.Glob(filepath.Join(dir, write.Requested+"*.inflight"))
	return append(append([]string{completed}, requested...), inflight...)
}

// hide takes files away, and returns the function that brings them back.
func (f *fixture) hide(paths ...string) (reveal func()) {
	for _, path := range paths {
		require.NoError(f, os.Rename(path, path+"~"))
	}
	return func() {
		for _, path := range paths {
			require.NoError(f, os.Rename(path+"~", path))
		}
	}
}

// replaceWith puts another case's table in this one's place.
func (f *fixture) replaceWith(name string) {
	require.NoError(f, os.RemoveAll(f.dir))
	testlake.Unpack(f.T, name, f.dir)
}

// A row is one of a batch, as Arrow's own JSON formats it.
type row = map[string]any

func decode(t *testing.T, text []byte) (rows []row) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var r row
		require.NoError(t, decoder.Decode(&r))
		rows = append(rows, r)
	}
	return rows
}

var commitTimes = regexp.MustCompile(`"_hoodie_commit_time":"\d+",?`)

func (f *fixture) rowsOf(batch arrow.RecordBatch) (rows []row) {
	structs := array.RecordToStructArray(batch)
	defer structs.Release()
	for i := range structs.Len() {
		text := []byte(testlake.Spell(testlake.Plain(structs, i)))
		if f.restamped {
			text = commitTimes.ReplaceAll(text, nil)
		}
		rows = append(rows, decode(f.T, text)...)
	}
	return rows
}

func (f *fixture) scan(snapshot *table.Snapshot, query fileindex.Query) (rows []row, err error) {
	r, err := reader.New(snapshot, reader.Options{Filter: query.Filter, Allocator: f.mem})
	if err != nil {
		return nil, err
	}
	slices, err := f.index.Locate(snapshot, query).All(f.Context())
	for _, slice := range slices {
		for batch, err := range r.Read(f.Context(), slice) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, f.rowsOf(batch)...)
		}
	}
	return rows, err
}

func (f *fixture) rowsAt(checkpoint string) ([]row, error) {
	snapshot, err := f.timeline().AtCheckpoint(f.Context(), checkpoint)
	if err != nil {
		return nil, err
	}
	return f.scan(snapshot, fileindex.Query{})
}

func (f *fixture) incremental(start, end string) ([]row, error) {
	r, err := cdc.NewRange(f.Context(), f.timeline(), start, end)
	if err != nil {
		return nil, err
	}
	query, err := r.Incremental(f.Context())
	if err != nil {
		return nil, err
	}
	return f.scan(r.End(), query)
}

func (f *fixture) pin(start, end string, options cdc.Options) (*cdc.Changes, error) {
	r, err := cdc.NewRange(f.Context(), f.timeline(), start, end)
	if err != nil {
		return nil, err
	}
	options.Index, options.Allocator = f.index, f.mem
	return r.Changes(f.Context(), options)
}

func (f *fixture) read(changes *cdc.Changes) (rows []row, err error) {
	for batch, err := range changes.Read(f.Context()) {
		if err != nil {
			return nil, err
		}
		require.True(f, changes.Schema().Equal(batch.Schema()))
		rows = append(rows, f.rowsOf(batch)...)
	}
	return rows, nil
}

func (f *fixture) changes(start, end string, options cdc.Options) ([]row, error) {
	changes, err := f.pin(start, end, options)
	if err != nil {
		return nil, err
	}
	return f.read(changes)
}

func (f *fixture) mustChanges(start, end string) []row {
	rows, err := f.changes(start, end, cdc.Options{})
	require.NoError(f, err)
	return rows
}

// canonicalJSON makes an image comparable. Table services change two meta columns, and report no change.
func canonicalJSON(image any) string {
	if image, ok := image.(row); ok {
		delete(image, "_hoodie_file_name")
		delete(image, "_hoodie_commit_seqno")
	}
	text, _ := json.Marshal(image)
	return string(text)
}

// A bag is a multiset of rows.
type bag map[string]int

func bagOf(rows []row) bag {
	b := bag{}
	for _, r := range rows {
		b[canonicalJSON(r)]++
	}
	return b
}

// apply does what a consumer would, and fails if a change's before image is not a row that it has.
func (b bag) apply(t *testing.T, changes []row) {
	t.Helper()
	for _, change := range changes {
		require.Equal(t, change["op"] == "i", change["before"] == nil)
		require.Equal(t, change["op"] == "d", change["after"] == nil)
		if old := canonicalJSON(change["before"]); change["before"] != nil {
			require.Positive(t, b[old], "%s at %s", old, change["instant"])
			require.NotEqual(t, old, canonicalJSON(change["after"]))
			if b[old]--; b[old] == 0 {
				delete(b, old)
			}
		}
		if change["after"] != nil {
			b[canonicalJSON(change["after"])]++
		}
	}
}
