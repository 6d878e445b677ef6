package source

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/syntax"
	"hudiflight/reader"
)

// standInSlices is how many slices' stand-ins make a batch.
const standInSlices = 1024

var weightField = arrow.Field{Name: syntax.WeightColumn, Type: arrow.PrimitiveTypes.Int64}

// Weighted reports whether the answer's schema ends in a [syntax.WeightColumn].
func (a *Answer) Weighted() bool { return a.scan.spec.Weighted }

// Schema returns the table's, with the weight if there is one.
func (a *Answer) Schema() *arrow.Schema {
	if !a.Weighted() {
		return a.scan.table.schema
	}
	return arrow.NewSchema(append(a.scan.table.schema.Fields(), weightField), nil)
}

// Open implements [Scan]. For each summarized slice it yields a few rows that stand in for the
// slice's own, and it yields the rows of the other slices, each with the weight 1.
func (a *Answer) Open(ctx context.Context, columns []int) (duckdb.Pass, error) {
	pass, schema := &answerPass{answer: a, weight: slices.Index(columns, a.scan.table.schema.NumFields())}, a.Schema()
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = schema.Field(column)
	}
	pass.schema = arrow.NewSchema(fields, nil)
	if pass.weight >= 0 {
		columns = slices.Delete(slices.Clone(columns), pass.weight, pass.weight+1)
	}
	rest := a.scan.only(a.rest)
	// DuckDB may compute a column that nothing uses, and so ask for more than stand-ins can give.
	if slices.ContainsFunc(columnNames(schema, columns), func(name string) bool { return !slices.Contains(a.columns, name) }) ||
		len(columns) > 0 && a.scan.spec.Shape.Aggregate.Counts && !a.Weighted() {
		rest = a.scan
		pass.taken.Store(int64(len(a.summaries)))
	}
	var err error
	pass.Pass, err = rest.Open(ctx, columns)
	return pass, err
}

// An answerPass yields the stand-ins, and then the rows of the pass that it embeds.
type answerPass struct {
	duckdb.Pass
	answer *Answer
	schema *arrow.Schema
	weight int // its column, or -1
	// taken counts the slices whose stand-ins cursors have taken.
	taken atomic.Int64
}

func (p *answerPass) Cursor() duckdb.Cursor { return &answerCursor{Cursor: p.Pass.Cursor(), pass: p} }

type answerCursor struct {
	duckdb.Cursor
	pass *answerPass
	ones []int64
}

func (c *answerCursor) Next() (arrow.RecordBatch, error) {
	p, all := c.pass, c.pass.answer.summaries
	if first := int(p.taken.Add(standInSlices) - standInSlices); first < len(all) {
		return p.standIns(all[first:min(first+standInSlices, len(all))]), nil
	}
	batch, err := c.Cursor.Next()
	if batch == nil || p.weight < 0 {
		return batch, err
	}
	defer batch.Release()
	rows := int(batch.NumRows())
	if len(c.ones) < rows {
		c.ones = slices.Repeat([]int64{1}, rows)
	}
	data := array.NewData(weightField.Type, rows, []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Int64Traits.CastToBytes(c.ones))}, nil, 0, 0)
	defer data.Release()
	weights := array.MakeFromData(data)
	defer weights.Release()
	return array.NewRecordBatch(p.schema, slices.Insert(slices.Clone(batch.Columns()), p.weight, weights), batch.NumRows()), nil
}

// standIns returns rows that have the same counts, minima and maxima as some slices.
//
// Imagine a slice in which each column has its minimum first, then its maximum over and over, and
// then its nulls. Each run of equal rows becomes one row, whose weight is the length of the run. For
// 10 rows in which x lies from 3 to 8 and has 2 nulls, those are 3, 8 and null, with weights 1, 7 and 2.
func (p *answerPass) standIns(all [][]*reader.Summary) arrow.RecordBatch {
	if p.schema.NumFields() == 0 { // Without columns, any number of rows is free, and needs no weights.
		var rows int64
		for _, summaries := range all {
			rows += summaries[0].Rows
		}
		return array.NewRecordBatch(p.schema, nil, rows)
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, p.schema)
	defer builder.Release()
	builder.Reserve(2 * len(all))
	summaryOf := make([]int, p.schema.NumFields())
	for i, field := range p.schema.Fields() {
		summaryOf[i] = slices.Index(p.answer.columns, field.Name)
	}
	var ends []int64
	for _, summaries := range all {
		ends = appendRunEnds(ends[:0], summaries)
		var first int64
		for _, end := range ends {
			for i, column := range builder.Fields() {
				if i == p.weight {
					column.(*array.Int64Builder).Append(end - first)
				} else {
					columnar.Append(column, standInValue(summaries[summaryOf[i]], first).Any())
				}
			}
			first = end
		}
	}
	return builder.NewRecordBatch()
}

// appendRunEnds appends, in order, the rows before which the runs of a slice end.
func appendRunEnds(ends []int64, summaries []*reader.Summary) []int64 {
	for _, summary := range summaries {
		ends = append(ends, summary.Rows, summary.Rows-summary.Nulls)
		if standInValue(summary, 0) != standInValue(summary, 1) {
			ends = append(ends, 1)
		}
	}
	slices.Sort(ends)
	return slices.DeleteFunc(slices.Compact(ends), func(end int64) bool { return end == 0 })
}

// standInValue returns that of a row. If the bounds are not exact, the query uses no value of the
// column but to test it, and the lower bound passes just as the true values do.
func standInValue(summary *reader.Summary, row int64) filter.Value {
	switch {
	case row >= summary.Rows-summary.Nulls:
		return filter.Value{}
	case row == 0 || !summary.Exact:
		return summary.Values.Min
	}
	return summary.Values.Max
}
