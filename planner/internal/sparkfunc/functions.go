// Package sparkfunc holds the parts of Spark's functions that DuckDB's own expressions cannot imitate. DuckDB calls
// them back, row by row, so the dialect uses them only where it must. They take and give plain values: a list is a JSON array.
package sparkfunc

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/sparkfunc/sparkjson"
)

// Functions all have names that start with spark_.
var Functions = slices.Concat(textFunctions, encodingFunctions, regexFunctions, formatFunctions, hashFunctions, hyperLogLogFunctions, urlFunctions, jsonFunctions)

var (
	text    = arrow.BinaryTypes.String
	binary  = arrow.BinaryTypes.Binary
	long    = arrow.PrimitiveTypes.Int64
	double  = arrow.PrimitiveTypes.Float64
	boolean = arrow.FixedWidthTypes.Boolean
)

// arguments are those of one row. None is NULL.
type arguments []filter.Value

func (a arguments) text(i int) string   { return a[i].Any().(string) }
func (a arguments) int(i int) int       { return int(a[i].Any().(int64)) }
func (a arguments) float(i int) float64 { return a[i].Any().(float64) }

// define declares a function whose evaluation gives a string, an int64, a bool, or nil for NULL.
func define(name string, eval func(arguments) (any, error), result arrow.DataType, parameters ...arrow.DataType) spark.Function {
	return spark.Function{Name: "spark_" + name, Args: parameters, Result: result, Eval: func(args []filter.Value, _ *time.Location) (filter.Value, error) {
		value, err := eval(args)
		return filter.ValueOf(value), err
	}}
}

// ofText adapts a function that cannot fail.
func ofText[T any](f func(string) T) func(arguments) (any, error) {
	return func(a arguments) (any, error) { return f(a.text(0)), nil }
}

// orNull adapts a result that may be missing.
func orNull[T any](value T, found bool, err error) (any, error) {
	if !found {
		return nil, err
	}
	return value, err
}

// checkGrowth bounds a result by its input, since the server's memory budget does not count it.
func checkGrowth(inputBytes, resultBytes int) error {
	if limit := 64<<10 + 32*inputBytes; resultBytes > limit {
		return fault.Limit("the result for a text of %d bytes would have over %d", inputBytes, limit)
	}
	return nil
}

// remembered keeps what parse gives for the few patterns that are in use. It starts afresh when they are many.
func remembered[T any](parse func(string) (T, error)) func(string) (T, error) {
	const maxBytes, entryBytes = 128 << 10, 256
	var parsed sync.Map
	var bytes atomic.Int64
	return func(source string) (T, error) {
		if known, ok := parsed.Load(source); ok {
			return known.(T), nil
		}
		value, err := parse(source)
		if err == nil {
			if bytes.Add(int64(len(source)+entryBytes)) > maxBytes {
				parsed.Clear()
				bytes.Store(0)
			}
			parsed.Store(source, value)
		}
		return value, err
	}
}

var jsonFunctions = []spark.Function{
	define("get_json_object", getJSONObject, text, text, text),
	define("from_json", fromJSON, text, text, text),
	define("json_member", func(a arguments) (any, error) { return orNull(sparkjson.Member(a.text(0), a.text(1))) }, text, text, text),
	define("json_object_keys", func(a arguments) (any, error) { return orNull(sparkjson.Keys(a.text(0))) }, text, text),
	define("json_array_length", func(a arguments) (any, error) {
		length, isArray := sparkjson.Length(a.text(0))
		return orNull(int64(length), isArray, nil)
	}, long, text),
}

var (
	jsonPath = remembered(func(source string) (*sparkjson.Path, error) {
		if path, ok := sparkjson.ParsePath(source); ok {
			return &path, nil
		}
		return nil, nil
	})
	jsonSchema = remembered(sparkjson.ParseSchema)
)

func getJSONObject(a arguments) (any, error) {
	path, err := jsonPath(a.text(1))
	if path == nil {
		return nil, err
	}
	return orNull(path.Get(a.text(0)))
}

func fromJSON(a arguments) (any, error) {
	schema, err := jsonSchema(a.text(1))
	if err != nil {
		return nil, err
	}
	return schema.Read(a.text(0))
}
