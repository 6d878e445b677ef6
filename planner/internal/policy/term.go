package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/syntax"
)

// A term is an expression that has been bound to a table's columns.
type term struct {
	sql    string
	inputs []int
	result arrow.DataType
	// constant, unless nil, has the value that it always gives.
	constant arrow.Array
}

// parseMask gives a mask a type that a table can have, and a null that of its column.
func (b *builder) parseMask(ctx context.Context, sql string, column arrow.DataType) (*term, error) {
	if sql = strings.TrimSpace(sql); sql == "" || strings.EqualFold(sql, "NULL") {
		sql = sqltext.Cast("NULL", sqltext.Type(column))
	}
	mask, isConstant, err := b.parse(ctx, sql)
	switch {
	case err != nil || isTableType(mask.result):
	case mask.result.ID() == arrow.UINT64: // as from hash()
		mask, err = b.bind(ctx, sqltext.Cast(mask.sql, "DECIMAL(20,0)"), mask.inputs)
	case arrow.IsInteger(mask.result.ID()):
		mask, err = b.bind(ctx, sqltext.Cast(mask.sql, "BIGINT"), mask.inputs)
	default:
		mask, err = b.bind(ctx, sqltext.Cast(mask.sql, "VARCHAR"), mask.inputs)
	}
	if err != nil || !isConstant {
		return mask, err
	}
	for batch, err := range b.Engine.Run(ctx, duckdb.Query{SQL: "SELECT " + mask.sql, Memory: duckdb.Streams}) {
		if err == nil {
			mask.constant, err = columnar.Take(memory.NewGoAllocator(), batch.Column(0), []int32{0})
		}
		if err != nil {
			return nil, err
		}
	}
	return mask, nil
}

func (b *builder) parse(ctx context.Context, sql string) (_ *term, isConstant bool, _ error) {
	parsed, err := syntax.ParseExpression(ctx, sql, b.Limits, b.Engine)
	if err != nil {
		return nil, false, err
	}
	b.usesClock, b.usesNames = b.usesClock || parsed.UsesClock, b.usesNames || parsed.UsesNames
	var inputs []int
	for i, field := range b.fields {
		if slices.ContainsFunc(parsed.Names, func(name string) bool { return strings.EqualFold(name, field.Name) }) {
			if err := b.checkKept(i); err != nil {
				return nil, false, err
			}
			inputs = append(inputs, i)
		}
	}
	// Without such a column DuckDB takes the name for current_user, and user = current_user would show every row.
	if slices.Contains(parsed.Names, "user") && columnar.Find(b.fields, "user") < 0 {
		return nil, false, fault.Invalid("there is no column user; for the user's name, write current_user")
	}
	bound, err := b.bind(ctx, parsed.SQL, inputs)
	return bound, parsed.IsConstant, err
}

// bind finds an expression's type. It binds it in a WHERE too, which takes no aggregate, window or unnest.
func (b *builder) bind(ctx context.Context, sql string, inputs []int) (*term, error) {
	described, err := b.Engine.Describe(ctx, duckdb.Query{
		SQL:    fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NULL", sql, duckdb.InputSQL(0)),
		Inputs: []duckdb.Input{{Schema: screenInput(b.fields, inputs)}}, Session: b.session,
	})
	if err != nil {
		return nil, err
	} else if described.Result == nil {
		return nil, fault.Invalid("its type is not known; cast it")
	}
	return &term{sql: sql, inputs: inputs, result: described.Result.Field(0).Type}, nil
}

// isTableType reports whether a table's column can have a type. Filters and images of changes know no others.
func isTableType(t arrow.DataType) bool {
	switch t := t.(type) {
	case *arrow.TimestampType:
		return t.Unit == arrow.Microsecond
	case *arrow.StructType, *arrow.ListType, *arrow.FixedSizeListType, *arrow.MapType:
		return !slices.ContainsFunc(t.(arrow.NestedType).Fields(), func(f arrow.Field) bool { return !isTableType(f.Type) })
	}
	return slices.Contains([]arrow.Type{
		arrow.BOOL, arrow.INT32, arrow.INT64, arrow.FLOAT32, arrow.FLOAT64, arrow.DECIMAL128, arrow.STRING, arrow.BINARY, arrow.DATE32,
	}, t.ID())
}
