package reader_test

import (
	"context"
	"iter"
	"log/slog"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/fileindex"
	"hudiflight/internal/testlake"
	"hudiflight/reader"
	"hudiflight/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// tester is what *testing.T and *rapid.T share.
type tester interface {
	require.TestingT
	Helper()
	Context() context.Context
}

// A result holds rows as JSON, with values formatted as in a case.json.
type result struct {
	schema *arrow.Schema
	rows   []string
}

func locate(snapshot *table.Snapshot, query fileindex.Query) *fileindex.Listing {
	return fileindex.New(fileindex.Options{Log: slog.New(slog.DiscardHandler)}).Locate(snapshot, query)
}

// readAll reads every slice that a query locates, and checks that no buffer leaks.
func readAll(t tester, snapshot *table.Snapshot, query fileindex.Query, options reader.Options) (result, error) {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer mem.AssertSize(t, 0)
	options.Allocator = mem
	r, err := reader.New(snapshot, options)
	if err != nil {
		return result{}, err
	}
	all, err := locate(snapshot, query).All(t.Context())
	got := result{schema: r.Schema()}
	for i := 0; err == nil && i < len(all); i++ {
		err = got.addAll(r.Read(t.Context(), all[i]))
	}
	return got, err
}

// readLatest is readAll of a table's latest snapshot.
func readLatest(t tester, tbl *table.Table, options reader.Options) (result, error) {
	t.Helper()
	snapshot, err := tbl.Latest(t.Context())
	if err != nil {
		return result{}, err
	}
	return readAll(t, snapshot, fileindex.Query{}, options)
}

func (r *result) addAll(batches iter.Seq2[arrow.RecordBatch, error]) error {
	for batch, err := range batches {
		if err != nil {
			return err
		}
		r.add(batch)
	}
	return nil
}

func (r *result) add(batch arrow.RecordBatch) { r.rows = append(r.rows, testlake.Rows(batch)...) }
