package fileindex_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/spark"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A lake is a copy of one case, as a server would hold it.
type lake struct {
	*testing.T
	store   *testlake.CountingStore
	options fileindex.Options
	sources *table.BootstrapSources
	log     bytes.Buffer
	table   *table.Table
	index   *fileindex.Index
}

func open(t *testing.T, name string, options fileindex.Options) *lake {
	t.Helper()
	l := &lake{T: t, store: &testlake.CountingStore{Store: testlake.Store(t, name)}, options: options}
	l.sources = table.NewBootstrapSources(testlake.BootstrapSources(t, name, l.store))
	l.options.Log = slog.New(slog.NewTextHandler(&l.log, nil))
	l.restart()
	return l
}

// restart forgets all that has been cached, counted and logged.
func (l *lake) restart() {
	l.table, l.index = table.New(l.store, table.Options{BootstrapSources: l.sources}), fileindex.New(l.options)
	l.store.Take()
	l.log.Reset()
}

func (l *lake) latest() *table.Snapshot {
	l.Helper()
	snapshot, err := l.table.Latest(l.Context())
	require.NoError(l, err)
	return snapshot
}

func (l *lake) locate(sql string) *fileindex.Listing {
	l.Helper()
	snapshot := l.latest()
	return l.index.Locate(snapshot, fileindex.Query{Filter: where(l, snapshot.Schema(), sql)})
}

func (l *lake) find(sql string) []table.Slice {
	l.Helper()
	found, err := l.locate(sql).All(l.Context())
	require.NoError(l, err)
	return found
}

// step returns the named step of a query, and checks that the last one counts what is found.
func (l *lake) step(sql, name string) fileindex.Step {
	l.Helper()
	steps, err := l.locate(sql).Steps(l.Context())
	require.NoError(l, err)
	require.Len(l, l.find(sql), steps[len(steps)-1].Slices)
	at := slices.IndexFunc(steps, func(s fileindex.Step) bool { return s.Name == name })
	require.GreaterOrEqual(l, at, 0, "%v", steps)
	return steps[at]
}

// glob returns the full paths of the table's files that match, of which there must be some.
func (l *lake) glob(pattern string) []string {
	l.Helper()
	paths, err := filepath.Glob(l.store.Location(pattern))
	require.NoError(l, err)
	require.NotEmpty(l, paths, pattern)
	return paths
}

func (l *lake) remove(pattern string) {
	l.Helper()
	for _, path := range l.glob(pattern) {
		require.NoError(l, os.RemoveAll(path))
	}
}

// edit replaces text in the files that match.
func (l *lake) edit(pattern, old, replacement string) {
	l.Helper()
	found := false
	for _, path := range l.glob(pattern) {
		data, err := os.ReadFile(path)
		require.NoError(l, err)
		found = found || bytes.Contains(data, []byte(old))
		require.NoError(l, os.WriteFile(path, bytes.ReplaceAll(data, []byte(old), []byte(replacement)), 0o644))
	}
	require.True(l, found, "%s has no %q", pattern, old)
}

func (l *lake) write(name, content string) {
	l.Helper()
	require.NoError(l, os.MkdirAll(filepath.Dir(l.store.Location(name)), 0o755))
	require.NoError(l, os.WriteFile(l.store.Location(name), []byte(content), 0o644))
}

// A row holds its columns, and the functions of them that the cases have indexes over.
type row map[filter.Term]filter.Value

func (r row) matches(e filter.Expr) bool {
	return filter.MayMatch(e, func(term filter.Term) filter.Range { return filter.Exactly(r[term]) })
}

// contents holds the rows of a snapshot, by what their slice is read from.
type contents struct {
	snapshot *table.Snapshot
	rows     map[string][]row
}

// sourcesOf names a slice's base file and log blocks. Listings may differ in logs that have no committed block.
func (c contents) sourcesOf(t *testing.T, slice table.Slice) (sources string) {
	t.Helper()
	if slice.Base != nil {
		sources = slice.Base.Path
	}
	blocks, err := c.snapshot.LogBlocks(t.Context(), slice)
	require.NoError(t, err)
	for _, block := range blocks {
		sources += " " + block.File + "@" + block.Instant
	}
	return sources
}

// readAll reads a snapshot without the help of an index. Of large batches it keeps a sample.
func readAll(t *testing.T, snapshot *table.Snapshot, baseOnly bool) (contents, error) {
	t.Helper()
	r, err := reader.New(snapshot, reader.Options{Allocator: memory.NewGoAllocator()})
	if err != nil {
		return contents{}, err
	}
	found, err := fileindex.New(fileindex.Options{NoIndexes: true}).Locate(snapshot, fileindex.Query{BaseOnly: baseOnly}).All(t.Context())
	all := contents{snapshot, map[string][]row{}}
	for _, slice := range found {
		var rows []row
		for batch, err := range r.Read(t.Context(), slice) {
			if err != nil {
				return contents{}, err
			}
			for i := range min(int(batch.NumRows()), 200) {
				rows = append(rows, rowAt(batch, i*max(int(batch.NumRows())/200, 1)))
			}
		}
		all.rows[all.sourcesOf(t, slice)] = rows
	}
	return all, err
}

func rowAt(batch arrow.RecordBatch, i int) row {
	r := row{}
	for c, field := range batch.Schema().Fields() {
		if _, nested := field.Type.(arrow.NestedType); nested {
			continue
		}
		value := filter.ValueAt(batch.Column(c), i)
		text, isText := value.Any().(string)
		if isText {
			value = filter.Text(strings.Clone(text))
		}
		r[filter.Term{Column: field.Name}] = value
		derive := func(function string, result filter.Value, constants ...filter.Value) {
			if call, ok := spark.Call(function, field.Type, constants); ok && !value.IsNull() {
				r[filter.Term{Column: field.Name, Call: call}] = result
			}
		}
		if field.Name == "rider" {
			derive("lower", filter.Text(strings.ToLower(text)))
			derive("upper", filter.Text(strings.ToUpper(text)))
		} else if seconds, ok := value.Any().(int64); ok && field.Name == "ts" {
			derive("from_unixtime", filter.Text(arrow.Timestamp(seconds).ToTime(arrow.Second).Format("2006-01-02")), filter.Text("yyyy-MM-dd"))
		}
	}
	return r
}

// requireSameRows checks that the slices found hold each matching row once, and no other version of any.
func (c contents) requireSameRows(t *testing.T, e filter.Expr, found []table.Slice) {
	t.Helper()
	kept := map[string]bool{}
	for _, slice := range found {
		sources := c.sourcesOf(t, slice)
		if _, exists := c.rows[sources]; sources != "" && (!exists || kept[sources]) {
			t.Fatalf("%v finds %s, which is not a slice or is found twice", e, sources)
		}
		kept[sources] = true
	}
	for files, rows := range c.rows {
		if !kept[files] && slices.ContainsFunc(rows, func(r row) bool { return r.matches(e) }) {
			t.Fatalf("%v loses the rows of %s", e, files)
		}
	}
}

func firstError(t *testing.T, snapshot *table.Snapshot, slice table.Slice) error {
	t.Helper()
	r, err := reader.New(snapshot, reader.Options{})
	require.NoError(t, err)
	for _, err := range r.Read(t.Context(), slice) {
		if err != nil {
			return err
		}
	}
	return nil
}
