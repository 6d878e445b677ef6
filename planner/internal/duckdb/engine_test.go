package duckdb

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/internal/testlake"
	"hudiflight/planner/internal/syntax"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T) *Engine {
	e, err := Open(Options{TempDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return e
}

func run(t *testing.T, e *Engine, sql string, inputs ...Input) (rows []string, _ error) {
	for batch, err := range e.Run(t.Context(), Query{SQL: sql, Inputs: inputs}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, testlake.Rows(batch)...)
	}
	return rows, nil
}

// A repeater is a scan of one column, a number of times over, that then fails with err.
type repeater struct {
	column arrow.Array
	left   atomic.Int32
	err    error
	open   *atomic.Int32
}

// inputOf fails the test if a scan or a cursor is left open.
func inputOf(t *testing.T, column arrow.Array, times int32, err error) Input {
	var open atomic.Int32
	// One of DuckDB's threads may let go of a scan just after the query has ended.
	t.Cleanup(func() { require.Eventually(t, func() bool { return open.Load() == 0 }, time.Minute, time.Millisecond) })
	return Input{Schema: schemaOf(column), Open: func(context.Context, []int) (Pass, error) {
		r := &repeater{column: column, err: err, open: &open}
		r.left.Store(times)
		open.Add(1)
		return r, nil
	}}
}

func schemaOf(column arrow.Array) *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{{Name: "v", Type: column.DataType(), Nullable: true}}, nil)
}

func batchOf(column arrow.Array) arrow.RecordBatch {
	return array.NewRecordBatch(schemaOf(column), []arrow.Array{column}, int64(column.Len()))
}

func (r *repeater) Cursor() Cursor { r.open.Add(1); return r }
func (r *repeater) Close()         { r.open.Add(-1) }

func (r *repeater) Next() (arrow.RecordBatch, error) {
	if r.left.Add(-1) < 0 {
		return nil, r.err
	}
	return batchOf(r.column), nil
}

// columnOf repeats some JSON values over several vectors, from an offset that is not a whole byte.
func columnOf(t *testing.T, dataType arrow.DataType, values string) arrow.Array {
	all, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader("["+strings.Repeat(values+", null, ", 1500)+"null]"))
	require.NoError(t, err)
	return array.NewSlice(all, 3, int64(all.Len()))
}

func TestValuesSurviveDuckDB(t *testing.T) {
	e, text := start(t), arrow.BinaryTypes.String
	for values, dataType := range map[string]arrow.DataType{
		`true, false`: arrow.FixedWidthTypes.Boolean,
		`-1, 7`:       arrow.PrimitiveTypes.Int32,
		`"-9.99"`:     &arrow.Decimal128Type{Precision: 3, Scale: 2},
		`"-1234567"`:  &arrow.Decimal128Type{Precision: 9},
		`"-1e17"`:     &arrow.Decimal128Type{Precision: 18},
		`"-1e30"`:     &arrow.Decimal128Type{Precision: 38, Scale: 1},
		`"", "abc", "abcd", "abcde", "twelve bytes", "thirteen byte", "é"`: text,
		`"/wA=", "////////////////////"`:                                   arrow.BinaryTypes.Binary,
		`[], ["a rather long element", null, "b", "c"]`:                    arrow.ListOf(text),
		`[{"key": "k", "value": [1]}], []`:                                 arrow.MapOf(text, arrow.ListOf(arrow.PrimitiveTypes.Int64)),
		`{"a": "x"}, {"a": null}`:                                          arrow.StructOf(arrow.Field{Name: "a", Type: text, Nullable: true}),
		`[1.5, 2]`:                                                         arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Float32),
	} {
		column := columnOf(t, dataType, values)
		input := inputOf(t, column, 1, nil)
		input.Serial = true
		got, err := run(t, e, "FROM "+InputSQL(0), input)
		require.NoError(t, err)
		require.Equal(t, testlake.Rows(batchOf(column)), got, dataType)
	}
}

func TestShortAndLongTextCompareAsDuckDBsOwn(t *testing.T) {
	input := inputOf(t, columnOf(t, arrow.BinaryTypes.String, `"a", "abcde", "twelve bytes", "thirteen byte"`), 4, nil)
	got, err := run(t, start(t), "SELECT count(DISTINCT v) FROM "+InputSQL(0)+" JOIN (VALUES ('a'), ('abcde'), ('twelve bytes'), ('thirteen byte')) t(v) USING (v)", input)
	require.NoError(t, err)
	require.Equal(t, []string{"[4]"}, got)
}

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues([]string{"a\xc3", "\xa9b"}, nil) // Together they are valid.
	got, err := run(t, start(t), "SELECT upper(v) FROM "+InputSQL(0), inputOf(t, builder.NewArray(), 1, nil))
	require.NoError(t, err)
	require.Equal(t, []string{`["A�"]`, `["�B"]`}, got)
}

func TestAnInputsErrorArrivesWhole(t *testing.T) {
	failure := errors.New("the disk is gone")
	_, err := run(t, start(t), "SELECT v + 1 FROM "+InputSQL(0), inputOf(t, columnOf(t, arrow.PrimitiveTypes.Int64, "1"), 100, failure))
	require.ErrorIs(t, err, failure)
}

func TestUncheckedSQLStillReachesNoFile(t *testing.T) {
	e, secret := start(t), filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, []byte("x"), 0o600))
	for _, sql := range []string{"FROM read_text(" + sqltext.Text(secret) + ")", "CREATE TABLE t (a INT)", "SET enable_external_access = true"} {
		_, err := run(t, e, sql)
		require.ErrorIs(t, err, fault.ErrForbidden, sql)
	}
}

// A new DuckDB may bring new macros, which the safety check cannot see into.
func TestNoAllowedMacroHidesAForbiddenQuery(t *testing.T) {
	e := start(t)
	check := func(expression string) (*syntax.Statement, error) {
		text, err := syntax.Lex("SELECT "+expression, syntax.Limits{Bytes: 1 << 20, Nesting: 100})
		require.NoError(t, err)
		tree, err := syntax.Parse(t.Context(), text, e)
		if err != nil {
			return nil, err
		}
		return syntax.Rewrite(t.Context(), tree, e)
	}
	macros := 0
	const sql = "SELECT function_name, macro_definition FROM duckdb_functions() WHERE function_type = 'macro' AND internal"
	for batch, err := range e.Run(t.Context(), Query{SQL: sql}) {
		require.NoError(t, err)
		for row := range int(batch.NumRows()) {
			name, body := batch.Column(0).ValueStr(row), batch.Column(1).ValueStr(row)
			if inner, err := check(body); errors.Is(err, fault.ErrForbidden) || err == nil && len(inner.References) > 0 {
				_, err := check(sqltext.Name(name) + "()")
				require.ErrorIs(t, err, fault.ErrForbidden, "%s is %s", name, body)
			}
			macros++
		}
	}
	require.Greater(t, macros, 50)
}

func TestValuesThatDoNotFitFailTheirQueryAlone(t *testing.T) {
	e, err := Open(Options{Memory: 16 << 20, TempDir: t.TempDir()})
	require.NoError(t, err)
	defer e.Close()
	text := array.NewStringBuilder(memory.DefaultAllocator)
	text.Append(strings.Repeat("x", 32<<20))
	_, err = run(t, e, "SELECT max(length(v)) FROM "+InputSQL(0), inputOf(t, text.NewArray(), 1, nil))
	require.ErrorIs(t, err, fault.ErrNoMemory)
	got, err := run(t, e, "SELECT 1")
	require.NoError(t, err)
	require.Equal(t, []string{"[1]"}, got)
}
