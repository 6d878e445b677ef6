package source

import (
	"context"
	"maps"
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

const reportBatchRows, reportBatchBytes = 4096, 2 << 20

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
	// textBytes counts those in the batch that is being built.
	textBytes int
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

// MayHave reports whether the query can use rows that have a value in a column.
func (w *ReportWriter) MayHave(column string, value filter.Value) bool {
	return filter.MayMatch(w.filter, func(term filter.Term) filter.Range {
		if term == (filter.Term{Column: column}) {
			return filter.Exactly(value)
		}
		return filter.Range{}
	})
}

// Add takes a value for each column: those of [columnar.Append], an int, a []string, a []any for a struct, or a map[string]any.
func (w *ReportWriter) Add(values ...any) {
	for i, value := range values {
		w.append(w.builder.Field(i), value)
	}
	if w.builder.Field(0).Len() == reportBatchRows || w.textBytes >= reportBatchBytes {
		w.flush()
	}
}

func (w *ReportWriter) append(to array.Builder, value any) {
	switch value := value.(type) {
	case int:
		columnar.Append(to, int64(value))
	case string:
		w.textBytes += len(value)
		columnar.Append(to, value)
	case []string:
		list := to.(*array.ListBuilder)
		list.Append(true)
		for _, element := range value {
			w.append(list.ValueBuilder(), element)
		}
	case []any:
		members := to.(*array.StructBuilder)
		members.Append(true)
		for i, member := range value {
			w.append(members.FieldBuilder(i), member)
		}
	case map[string]any:
		entries := to.(*array.MapBuilder)
		entries.Append(true)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			w.append(entries.KeyBuilder(), key)
			w.append(entries.ItemBuilder(), value[key])
		}
	default:
		columnar.Append(to, value)
	}
}

func (w *ReportWriter) flush() {
	all := w.builder.NewRecordBatch()
	defer all.Release()
	w.textBytes = 0
	if !w.stopped && all.NumRows() > 0 {
		selected := columnar.Project(all, w.wanted)
		defer selected.Release()
		w.stopped = !w.yield(selected, nil)
	}
}
