// Package pgfunc has the functions of PostgreSQL that DuckDB lacks, or that mean something else there.
//
// A [Template] is an expression of DuckDB's that takes the place of a call. Where the meaning depends on
// an argument's type, which a syntax tree lacks, the template calls one of the [Macros]. What SQL cannot
// express calls back into Go, through [Callbacks].
package pgfunc

import (
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/spark"
)

// Prefix starts the names of the macros and the callbacks.
const Prefix = "postgres_"

var (
	text    = arrow.BinaryTypes.String
	long    = arrow.PrimitiveTypes.Int64
	instant = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	wall    = &arrow.TimestampType{Unit: arrow.Microsecond}
)

// Callbacks take and give lists as JSON.
var Callbacks = []spark.Function{
	define("to_char", func(r row) (any, error) { return formatTime(r.time(0).In(r.zone), true, r.text(1)) }, text, instant, text),
	define("to_char", func(r row) (any, error) { return formatTime(r.time(0), false, r.text(1)) }, text, wall, text),
	define("number_to_char", func(r row) (any, error) { return formatNumber(r.text(0), r.text(1)) }, text, text, text),
	define("to_timestamp", func(r row) (any, error) { return parseTime(r.text(0), r.text(1)) }, wall, text, text),
	define("zone", func(r row) (any, error) { return zoneName(r.text(0)) }, text, text),

	define("scalar_text", func(r row) (any, error) { return scalarText(r.text(0), r.text(1)), nil }, text, text, text),
	define("array_text", func(r row) (any, error) { return arrayText(r.text(0)) }, text, text),
	define("within_scale", func(r row) (any, error) { return withinScale(r.text(0)) }, text, text),
	define("format", func(r row) (any, error) { return format(r.text(0), r.text(1)) }, text, text, text),
	define("size_pretty", func(r row) (any, error) { return prettySize(r.int(0)), nil }, text, long),
	define("initcap", func(r row) (any, error) { return initcap(r.text(0)), nil }, text, text),

	define("regex", func(r row) (any, error) { return Regex(r.text(0)), nil }, text, text),
	define("similar", func(r row) (any, error) { return similar(r.text(0)), nil }, text, text),
	define("first_match", func(r row) (any, error) { return firstMatch(r.text(0), r.text(1)) }, text, text, text),

	define("quote_ident", func(r row) (any, error) { return QuoteName(r.text(0)), nil }, text, text),
	define("quote_literal", func(r row) (any, error) { return quoteText(r.text(0)), nil }, text, text),
	define("parse_ident", func(r row) (any, error) { return nameParts(r.text(0)) }, text, text),
	define("relation_key", func(r row) (any, error) { return RelationKey(r.text(0)), nil }, text, text),
	define("format_type", func(r row) (any, error) { return typeName(r.int(0), r.int(1)), nil }, text, long, long),
	define("type_oid", func(r row) (any, error) { return typeOID(r.text(0)), nil }, long, text),
}

// A row has the arguments of one call, none of which is NULL, and the session's time zone.
type row struct {
	values []filter.Value
	zone   *time.Location
}

func (r row) text(i int) string    { return r.values[i].Any().(string) }
func (r row) int(i int) int64      { return r.values[i].Any().(int64) }
func (r row) time(i int) time.Time { return time.UnixMicro(r.int(i)).UTC() }

// define takes a function that returns a string, an int64, or nil for NULL.
func define(name string, eval func(row) (any, error), result arrow.DataType, arguments ...arrow.DataType) spark.Function {
	return spark.Function{Name: Prefix + name, Args: arguments, Result: result, Eval: func(values []filter.Value, zone *time.Location) (filter.Value, error) {
		value, err := eval(row{values, zone})
		return filter.ValueOf(value), err
	}}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// leading returns the start of a text that consists of some characters.
func leading(text, characters string) string {
	return text[:len(text)-len(strings.TrimLeft(text, characters))]
}
