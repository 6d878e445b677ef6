// Package sparkvalue reads, rounds and prints numbers, times and intervals as Spark does, where DuckDB's own
// expressions cannot. The dialect calls it for constants, and DuckDB calls [Functions] back for the rows of a column.
package sparkvalue

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/spark"
)

var (
	text    = arrow.BinaryTypes.String
	long    = arrow.PrimitiveTypes.Int64
	double  = arrow.PrimitiveTypes.Float64
	instant = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	wall    = &arrow.TimestampType{Unit: arrow.Microsecond}
)

// Functions have names that start with spark_. Decimals travel as text, and so do doubles that may be a negative zero.
var Functions = []spark.Function{
	define("read_integer", func(r row) (any, error) { return orNull(ReadInteger(r.text(0), true)) }, long, text),
	define("read_exact_integer", func(r row) (any, error) { return orNull(ReadInteger(r.text(0), false)) }, long, text),
	define("read_floating", func(r row) (any, error) { return orNull(ReadFloating(r.text(0))) }, text, text),
	define("read_decimal", func(r row) (any, error) { return orNull(ReadDecimal(r.text(0))) }, text, text),
	define("floating_text", func(r row) (any, error) { return FloatingText(r.float(0), int(r.int(1))), nil }, text, double, long),
	define("decimal_text", func(r row) (any, error) { return DecimalText(r.text(0)), nil }, text, text),
	define("calculate", func(r row) (any, error) { return orNull(calculate(r.text(0), r.text(1), r.text(2), int(r.int(3)))) }, text, text, text, text, long),
	define("round", func(r row) (any, error) { return round(r.float(0), int(r.int(1)), false), nil }, double, double, long),
	define("round_even", func(r row) (any, error) { return round(r.float(0), int(r.int(1)), true), nil }, double, double, long),
	define("hypot", func(r row) (any, error) { return math.Hypot(r.float(0), r.float(1)), nil }, double, double, double),
	define("expm1", func(r row) (any, error) { return math.Expm1(r.float(0)), nil }, double, double),
	define("log1p", func(r row) (any, error) { return math.Log1p(r.float(0)), nil }, double, double),
	define("conv", func(r row) (any, error) { return orNull(convertBase(r.text(0), int(r.int(1)), int(r.int(2)))) }, text, text, long, long),

	define("interval_text", func(r row) (any, error) { return IntervalText(r.int(0), r.text(1), r.text(2)), nil }, text, long, text, text),
	define("calendar_text", func(r row) (any, error) { return CalendarText(r.int(0), r.int(1), r.int(2)), nil }, text, long, long, long),
	define("read_wall_time", readWallTime, wall, text),
	define("parse_wall_time", parseWallTime, wall, text, text),
	define("wall_time_in", wallTimeIn, wall, instant, text),
	define("instant_in", instantIn, instant, wall, text),
	define("instant_near", instantNear, instant, wall, instant),
}

// A row has the arguments of one call, none of which is NULL, and the session's time zone.
type row struct {
	values []filter.Value
	zone   *time.Location
}

func (r row) text(i int) string    { return r.values[i].Any().(string) }
func (r row) int(i int) int64      { return r.values[i].Any().(int64) }
func (r row) float(i int) float64  { return r.values[i].Any().(float64) }
func (r row) time(i int) time.Time { return time.UnixMicro(r.int(i)).UTC() }

// define declares a function whose evaluation gives a string, an int64, a float64, or nil for NULL.
func define(name string, eval func(row) (any, error), result arrow.DataType, parameters ...arrow.DataType) spark.Function {
	return spark.Function{Name: "spark_" + name, Args: parameters, Result: result, Eval: func(args []filter.Value, zone *time.Location) (filter.Value, error) {
		value, err := eval(row{args, zone})
		return filter.ValueOf(value), err
	}}
}

func orNull[T any](value T, ok bool) (any, error) {
	if !ok {
		return nil, nil
	}
	return value, nil
}
