package source

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
)

const reportBatchRows = 4096

// Report returns a source whose rows Go code writes each time that it is read.
func Report(schema *arrow.Schema, write func(context.Context, *ReportWriter) error) Source {
	return report{schema: schema, write: write}
}

type report struct {
	schema *arrow.Schema
	write  func(context.Context, *ReportWriter) error
	filter filter.Expr
}

func (r report) Schema() *arrow.Schema   { return r.schema }
func (report) Spec() ScanSpec            { return ScanSpec{} }
func (r report) Scan(spec ScanSpec) Scan { return report{r.schema, r.write, spec.Filter} }

func (r report) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	return prefetchInOrder(ctx, func(ctx context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			out := &ReportWriter{filter: r.filter, wanted: columns, builder: array.NewRecordBuilder(memory.DefaultAllocator, r.schema), yield: yield}
			defer out.builder.Release()
			if err := r.write(ctx, out); err == nil {
				out.flush()
			} else if !out.stopped {
				yield(nil, err)
			}
		}
	}), nil
}

// A ReportWriter takes a report's rows, and tells which of them are worth the work.
type ReportWriter struct {
	filter  filter.Expr
	wanted  []int
	builder *array.RecordBuilder
	yield   func(arrow.RecordBatch, error) bool
	stopped bool
}

// Wants reports whether the query reads a column. One that it does not may be left null.
func (w *ReportWriter) Wants(column string) bool {
	return slices.Contains(w.wanted, w.builder.Schema().FieldIndices(column)[0])
}

// Filtered reports whether [ReportWriter.MayUse] can rule out any row.
func (w *ReportWriter) Filtered() bool { return w.filter != nil }

// MayUse reports whether the query can use rows that have the given texts, by column.
func (w *ReportWriter) MayUse(known map[string]string) bool {
	return filter.MayMatch(w.filter, func(term filter.Term) filter.Range {
		if text, ok := known[term.Column]; ok && term.Call == "" {
			return filter.Exactly(filter.Text(text))
		} else if ok && term.Call == filter.Call("lower") && utf8.RuneCountInString(text) == len(text) { // Beyond ASCII, DuckDB may fold otherwise.
			return filter.Exactly(filter.Text(strings.ToLower(text)))
		}
		return filter.Range{}
	})
}

// Add takes a value for each column: those of [columnar.Append], or an int.
func (w *ReportWriter) Add(values ...any) {
	for i, value := range values {
		if n, ok := value.(int); ok {
			value = int64(n)
		}
		columnar.Append(w.builder.Field(i), value)
	}
	if w.builder.Field(0).Len() == reportBatchRows {
		w.flush()
	}
}

func (w *ReportWriter) flush() {
	all := w.builder.NewRecordBatch()
	defer all.Release()
	if !w.stopped && all.NumRows() > 0 {
		selected := project(all, w.wanted)
		defer selected.Release()
		w.stopped = !w.yield(selected, nil)
	}
}
