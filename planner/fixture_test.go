package planner_test

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/catalog"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/storage"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A lake is a planner over some cases. The test fails if it leaks a buffer.
type lake struct {
	*planner.Planner
	t      *testing.T
	dir    string
	store  *testlake.CountingStore
	tables *catalog.Catalog
	// sources has the source files of the bootstrapped tables.
	sources map[string]storage.Store
}

// open takes pairs of a path and the case to put there.
func open(t *testing.T, tables ...string) *lake {
	t.Helper()
	l := &lake{t: t, dir: t.TempDir(), sources: map[string]storage.Store{}}
	for i := 0; i < len(tables); i += 2 {
		store, err := storage.Local(testlake.Unpack(t, tables[i+1], filepath.Join(l.dir, tables[i])))
		require.NoError(t, err)
		maps.Copy(l.sources, testlake.BootstrapSources(t, tables[i+1], store))
	}
	return l.reopen(planner.Options{})
}

func serve(t *testing.T, dir string, options planner.Options) *lake {
	t.Helper()
	return lake{t: t, dir: dir}.reopen(options)
}

// reopen returns another planner over the same tables.
func (l lake) reopen(options planner.Options) *lake {
	t := l.t
	t.Helper()
	root, err := storage.Local(l.dir)
	require.NoError(t, err)
	l.store = &testlake.CountingStore{Store: root}
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	options.Allocator, options.Log = buffers, slog.New(slog.DiscardHandler)
	l.tables, err = catalog.New(t.Context(), catalog.Options{Roots: []storage.Store{l.store}, BootstrapSources: table.NewBootstrapSources(l.sources), Log: options.Log})
	require.NoError(t, err)
	l.Planner, err = planner.New(l.tables, options)
	require.NoError(t, err)
	t.Cleanup(func() {
		l.Close()
		buffers.AssertSize(t, 0)
	})
	return &l
}

func (l *lake) try(request planner.Request) ([]string, error) {
	plan, err := l.Plan(l.t.Context(), request)
	if err != nil {
		return nil, err
	}
	return rowsOf(l.t.Context(), plan)
}

func rowsOf(ctx context.Context, plan *planner.Plan) (rows []string, _ error) {
	for batch, err := range plan.Run(ctx) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, testlake.Rows(batch.Rows)...)
	}
	return rows, nil
}

func (l *lake) rows(sql string) []string {
	l.t.Helper()
	rows, err := l.try(planner.Request{SQL: sql})
	require.NoError(l.t, err, sql)
	return rows
}

// fails checks an error's class and a part of its message.
func (l *lake) fails(sql string, class error, message string) {
	l.t.Helper()
	_, err := l.try(planner.Request{SQL: sql})
	short := sql[:min(len(sql), 200)]
	require.ErrorIs(l.t, err, class, short)
	require.ErrorContains(l.t, err, message, short)
}

// dataFilesOpened counts them since the last call.
func (l *lake) dataFilesOpened() (count int) {
	_, opened := l.store.Take()
	seen := map[string]bool{}
	for _, name := range opened {
		if strings.HasSuffix(name, ".parquet") && !strings.Contains(name, ".hoodie/") && !seen[name] {
			seen[name], count = true, count+1
		}
	}
	return count
}

// parameters returns one row, given as a JSON object.
func parameters(t *testing.T, row string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader("["+row+"]"))
	require.NoError(t, err)
	return batch
}
