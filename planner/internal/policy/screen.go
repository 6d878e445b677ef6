package policy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
)

// rowNumber leads from a row of DuckDB's result to the row of the batch that it came from.
var rowNumber = arrow.Field{Name: "hudi_policy_row", Type: arrow.PrimitiveTypes.Int32}

// A Screen turns batches of a table's own columns into some of the user's. DuckDB is given only the columns that
// the policy's expressions read, and the rest go around it. A screen is not safe for concurrent use.
type Screen struct {
	guard *Guard
	mem   memory.Allocator
	// shown are the columns of the result, and inputs the table's columns that those take.
	schema *arrow.Schema
	shown  []column
	inputs []int

	// sql is empty if there is nothing to compute. It reads operands, which are among the inputs.
	sql       string
	operands  []int
	evaluator *duckdb.Evaluator
	numbers   []int32
}

// NewScreen returns a screen for some columns of [Guard.Schema]. It drops hidden rows, unless
// the caller has read its batches with the filter of [Guard.Rows], and that is exact.
func (g *Guard) NewScreen(mem memory.Allocator, columns []int, readWithFilter bool) *Screen {
	s := &Screen{guard: g, mem: mem}
	fields, selected, where := make([]arrow.Field, len(columns)), []string{rowNumber.Name}, ""
	for i, at := range columns {
		shown := g.columns[at]
		if fields[i], s.shown = g.schema.Field(at), append(s.shown, shown); shown.mask == nil {
			s.inputs = append(s.inputs, shown.source)
		} else if shown.isComputed() {
			selected, s.operands = append(selected, shown.mask.sql), append(s.operands, shown.mask.inputs...)
		}
	}
	if g.rows != nil && (!readWithFilter || !g.pushed.Exact) {
		where, s.operands = " WHERE "+g.rows.sql, append(s.operands, g.rows.inputs...)
	}
	if s.schema = arrow.NewSchema(fields, nil); len(selected) > 1 || where != "" {
		s.sql = "SELECT " + strings.Join(selected, ", ") + " FROM " + duckdb.InputSQL(0) + where
	}
	s.operands, s.inputs = distinct(s.operands), distinct(append(s.inputs, s.operands...))
	return s
}

// IsNeeded reports false if the table's own columns of the same names are what the screen would show.
func (s *Screen) IsNeeded() bool { return s.sql != "" || slices.ContainsFunc(s.shown, column.isMasked) }

// Inputs returns the names of the table's columns that [Screen.Show] takes, in order. It is never nil.
func (s *Screen) Inputs() []string {
	names := make([]string, len(s.inputs))
	for i, column := range s.inputs {
		names[i] = s.guard.raw.Field(column).Name
	}
	return names
}

// Show returns what the user sees of n rows, which the caller releases, and which of those rows they
// are. That list is good until the next call. Every call must have the same context.
func (s *Screen) Show(ctx context.Context, inputs []arrow.Array, n int) (_ arrow.RecordBatch, rows []int32, err error) {
	for len(s.numbers) < n {
		s.numbers = append(s.numbers, int32(len(s.numbers)))
	}
	var masks []arrow.Array
	if rows = s.numbers[:n]; s.sql != "" {
		if rows, masks, err = s.compute(ctx, inputs, n); err != nil {
			return nil, nil, err
		}
	}
	columns, keepsAll := make([]arrow.Array, len(s.shown)), slices.Equal(rows, s.numbers[:n])
	defer func() { columnar.Release(columns); columnar.Release(masks) }()
	for i, shown := range s.shown {
		switch input := slices.Index(s.inputs, shown.source); {
		case shown.isComputed():
			columns[i], masks = masks[0], masks[1:]
		case shown.isMasked():
			columns[i], err = columnar.Repeat(s.mem, shown.mask.constant, len(rows))
		case keepsAll:
			columns[i] = inputs[input]
			columns[i].Retain()
		default:
			columns[i], err = columnar.Take(s.mem, inputs[input], rows)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return array.NewRecordBatch(s.schema, columns, int64(len(rows))), rows, nil
}

// compute returns the visible rows, and their value for each computed column.
func (s *Screen) compute(ctx context.Context, inputs []arrow.Array, n int) (rows []int32, masks []arrow.Array, err error) {
	pieces, err := s.evaluate(ctx, inputs, n)
	if err != nil {
		return nil, nil, withoutValues(ctx, err)
	}
	for _, piece := range pieces {
		defer piece.Release()
		rows = append(rows, piece.Column(0).(*array.Int32).Values()...)
	}
	for _, shown := range s.shown {
		if !shown.isComputed() {
			continue
		}
		parts := make([]arrow.Array, len(pieces))
		for i, piece := range pieces {
			parts[i] = piece.Column(1 + len(masks))
		}
		mask, err := columnar.Join(s.mem, shown.mask.result, parts)
		if err != nil {
			columnar.Release(masks)
			return nil, nil, err
		}
		masks = append(masks, mask)
	}
	return rows, masks, nil
}

func (s *Screen) evaluate(ctx context.Context, inputs []arrow.Array, n int) (_ []arrow.RecordBatch, err error) {
	if n == 0 {
		return nil, nil
	}
	schema := screenInput(s.guard.fields, s.operands)
	if s.evaluator == nil {
		if s.evaluator, err = s.guard.compiler.Engine.NewEvaluator(ctx, s.sql, schema, s.guard.session); err != nil {
			return nil, err
		}
	}
	data := array.NewData(rowNumber.Type, n, []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(s.numbers))}, nil, 0, 0)
	defer data.Release()
	operands := []arrow.Array{array.MakeFromData(data)}
	defer operands[0].Release()
	for _, column := range s.operands {
		operands = append(operands, inputs[slices.Index(s.inputs, column)])
	}
	batch := array.NewRecordBatch(schema, operands, int64(n))
	defer batch.Release()
	return s.evaluator.Run(batch)
}

// screenInput returns the schema in which DuckDB is given some of a table's columns.
func screenInput(fields []arrow.Field, columns []int) *arrow.Schema {
	given := []arrow.Field{rowNumber}
	for _, column := range columns {
		given = append(given, fields[column])
	}
	return arrow.NewSchema(given, nil)
}

// Close frees the screen.
func (s *Screen) Close() {
	if s.evaluator != nil {
		s.evaluator.Close()
	}
}

// withoutValues replaces an error of DuckDB's, which may quote the value that it failed on.
func withoutValues(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if errors.Is(err, fault.ErrNoMemory) {
		return fault.Limit("%w: your policy for it needs too much; try again later", fault.ErrNoMemory)
	}
	return errFailsOnRow
}
