package duckdb

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/pgfunc"
	"hudiflight/planner/internal/sparkfunc"
	"hudiflight/planner/internal/sparkvalue"
)

// A scalar is one of Spark's or PostgreSQL's functions. Unlike a macro, it is still there in
// the plan for an expression index to recognise.
type scalar struct {
	spark.Function
	db *database
}

func (db *database) registerFunctions(c *conn) error {
	for _, function := range slices.Concat(spark.Functions, sparkfunc.Functions, sparkvalue.Functions, pgfunc.Callbacks) {
		if err := (scalar{function, db}).register(c); err != nil {
			return fmt.Errorf("registering %s: %w", function.Name, err)
		}
	}
	return c.exec(pgfunc.Macros() + "CREATE MACRO identity(x) AS x") // An index on identity is one on the column.
}

func (s scalar) register(c *conn) error {
	function := capi.CreateScalarFunction()
	defer capi.DestroyScalarFunction(&function)
	capi.ScalarFunctionSetName(function, s.Name)
	capi.ScalarFunctionSetExtraInfo(function, newHandle(s), cReleaseHandle)
	capi.ScalarFunctionSetBind(function, cScalarBind)
	capi.ScalarFunctionSetFunction(function, cScalarCall)
	err := withType(s.Result, func(t capi.LogicalType) { capi.ScalarFunctionSetReturnType(function, t) })
	for _, argument := range s.Args {
		err = errors.Join(err, withType(argument, func(t capi.LogicalType) { capi.ScalarFunctionAddParameter(function, t) }))
	}
	if err == nil && capi.RegisterScalarFunction(c.handle, function) != capi.StateSuccess {
		return errors.New("DuckDB refused it")
	}
	return err
}

// timeZone returns that of the query in which a call is being bound.
func (s scalar) timeZone(info capi.BindInfo) (*time.Location, error) {
	var client capi.ClientContext
	capi.ScalarFunctionGetClientContext(info, &client)
	inUse, ok := s.db.inUse.Load(connectionID(client))
	if !ok {
		return nil, errors.New("a function is bound outside a query")
	}
	return javazone.Parse(inUse.(*execution).timeZone)
}

func (s scalar) call(input capi.DataChunk, output capi.Vector, zone *time.Location) (err error) {
	defer fault.Recover(&err)
	rows := int(capi.DataChunkGetSize(input))
	columns := make([][]filter.Value, len(s.Args))
	for i, argument := range s.Args {
		columns[i] = readVector(capi.DataChunkGetVector(input, capi.IdxT(i)), argument, rows)
	}
	results := array.NewBuilder(memory.DefaultAllocator, s.Result)
	defer results.Release()
	arguments := make([]filter.Value, len(columns))
	for row := range rows {
		for i, column := range columns {
			arguments[i] = column[row]
		}
		var result filter.Value
		if !slices.ContainsFunc(arguments, filter.Value.IsNull) {
			if result, err = s.Eval(arguments, zone); err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
		}
		columnar.Append(results, result.Any())
	}
	built := results.NewArray()
	defer built.Release()
	return writeVector(output, built, 0, rows, nil)
}

func readVector(vector capi.Vector, t arrow.DataType, rows int) []filter.Value {
	switch t.ID() {
	case arrow.STRING, arrow.BINARY:
		return readValues(vector, rows, func(s *capi.StringT) filter.Value { return filter.Text(capi.StringTData(s)) })
	case arrow.FLOAT64:
		return readValues(vector, rows, func(f *float64) filter.Value { return filter.Float(*f) })
	case arrow.INT32, arrow.DATE32:
		return readValues(vector, rows, func(n *int32) filter.Value { return filter.Int(int64(*n)) })
	case arrow.INT64, arrow.TIMESTAMP:
		return readValues(vector, rows, func(n *int64) filter.Value { return filter.Int(*n) })
	}
	panic(fmt.Sprintf("a function takes a %s", t))
}

func readValues[T any](vector capi.Vector, rows int, convert func(*T) filter.Value) []filter.Value {
	stored, valid := valuesOf[T](vector, rows), capi.VectorGetValidity(vector)
	values := make([]filter.Value, rows)
	for i := range values {
		if valid == nil || capi.ValidityMaskValueIsValid(valid, capi.IdxT(i)) {
			values[i] = convert(&stored[i])
		}
	}
	return values
}
