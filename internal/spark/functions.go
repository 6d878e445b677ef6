// Package spark holds the Spark SQL functions that Hudi's expression indexes are built on.
// [Functions] implements those that DuckDB lacks. [Call] gives a call in a query the name by which
// it is matched with an index. [Indexed] says what such an index proves about the query's values.
// It also has what several packages need of Spark's dialect: its spelling and its [Settings].
package spark

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/javazone"
)

// A Function is one overload of a scalar function.
type Function struct {
	Name   string
	Args   []arrow.DataType
	Result arrow.DataType
	// Eval must not be given null arguments. As in Spark, text that is not a valid time gives null,
	// and a bad pattern gives an error. zone is the session's. It is safe for concurrent use.
	Eval func(args []filter.Value, zone *time.Location) (filter.Value, error)
}

// Functions are the overloads that DuckDB lacks, some of them of functions that it has. DuckDB's
// date_add is a macro, which cannot be overloaded, so Spark's goes by its synonym dateadd.
var Functions = overloads()

const (
	defaultPattern = "yyyy-MM-dd HH:mm:ss"
	secondsPerDay  = 24 * 60 * 60
)

var (
	text    = arrow.BinaryTypes.String
	integer = arrow.PrimitiveTypes.Int32
	long    = arrow.PrimitiveTypes.Int64
	double  = arrow.PrimitiveTypes.Float64
	date    = arrow.FixedWidthTypes.Date32
	zoned   = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	local   = &arrow.TimestampType{Unit: arrow.Microsecond}
)

// Every function reads a time from its arguments, and writes what that time's own clock shows in another form.
type (
	timeReader func(args []filter.Value, zone *time.Location) (t time.Time, ok bool, err error)
	timeWriter func(t time.Time, args []filter.Value) (filter.Value, error)
)

func overloads() []Function {
	var all []Function
	add := func(name string, read timeReader, write timeWriter, result arrow.DataType, args ...arrow.DataType) {
		all = append(all, Function{name, args, result, func(args []filter.Value, zone *time.Location) (filter.Value, error) {
			t, ok, err := read(args, zone)
			if !ok {
				return filter.Value{}, err
			}
			return write(t, args)
		}})
	}
	for _, seconds := range []arrow.DataType{long, double} {
		add("from_unixtime", readSeconds, writeText, text, seconds)
		add("from_unixtime", readSeconds, writeText, text, seconds, text)
	}
	for _, from := range []arrow.DataType{zoned, local, date} {
		add("date_format", readStored(from), writeText, text, from, text)
		add("unix_timestamp", readStored(from), writeSeconds, long, from)
		add("unix_timestamp", readStored(from), writeSeconds, long, from, text)
		add("to_date", readClock(from), writeDate, date, from)
		add("to_timestamp", readStored(from), writeTimestamp, zoned, from)
		add("dateadd", readClock(from), writeShiftedDate(+1), date, from, integer)
		add("date_sub", readClock(from), writeShiftedDate(-1), date, from, integer)
	}
	add("date_format", readLoose(CastTimestamp), writeText, text, text, text)
	add("unix_timestamp", readText, writeSeconds, long, text)
	add("unix_timestamp", readText, writeSeconds, long, text, text)
	add("to_date", readLoose(castDate), writeDate, date, text)
	add("to_date", readText, writeDate, date, text, text)
	add("to_timestamp", readLoose(CastTimestamp), writeTimestamp, zoned, text)
	add("to_timestamp", readText, writeTimestamp, zoned, text, text)
	add("dateadd", readLoose(castDate), writeShiftedDate(+1), date, text, integer)
	add("date_sub", readLoose(castDate), writeShiftedDate(-1), date, text, integer)
	add("year", readLoose(castDate), writePart(time.Time.Year), long, text)
	add("month", readLoose(castDate), writePart(time.Time.Month), long, text)
	add("day", readLoose(castDate), writePart(time.Time.Day), long, text)
	add("hour", readLoose(CastTimestamp), writePart(time.Time.Hour), long, text)
	// These are for Spark's dialect. Spark 3.5 rounds a time before 1970 up, and fails on text that nearly fits a pattern.
	add("spark_unix_timestamp", readStored(zoned), writeTruncatedSeconds, long, zoned)
	add("spark_unix_timestamp", readTextOrFail, writeTruncatedSeconds, long, text, text)
	add("spark_to_date", readTextOrFail, writeDate, date, text, text)
	add("spark_to_timestamp", readTextOrFail, writeTimestamp, zoned, text, text)
	return all
}

func readSeconds(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
	seconds := intOf(args[0])
	if fractional, ok := args[0].Any().(float64); ok { // As in from_unixtime(millis / 1000).
		if math.IsNaN(fractional) || math.Abs(fractional) >= math.MaxInt64 {
			return time.Time{}, false, nil
		}
		seconds = int64(fractional)
	}
	return time.UnixMicro(seconds * 1e6).In(zone), true, nil // Overflows as in Spark.
}

// readStored reads an instant. A date or a time without a zone is one in the session's.
func readStored(from arrow.DataType) timeReader {
	read := readClock(from)
	if from == zoned {
		return read
	}
	return func(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
		wall, ok, err := read(args, zone)
		return javazone.At(wall, zone), ok, err
	}
}

// readClock is for the functions that need only the day, and so leave a date or a time without a zone as it is.
func readClock(from arrow.DataType) timeReader {
	return func(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
		switch from {
		case date:
			return time.Unix(intOf(args[0])*secondsPerDay, 0).UTC(), true, nil
		case local:
			zone = time.UTC
		}
		return time.UnixMicro(intOf(args[0])).In(zone), true, nil
	}
}

func readLoose(cast func(string, *time.Location) (time.Time, bool)) timeReader {
	return func(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
		t, ok := cast(textOf(args[0]), zone)
		return t, ok, nil
	}
}

func readText(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
	return parse(patternOf(args), textOf(args[0]), zone)
}

func readTextOrFail(args []filter.Value, zone *time.Location) (time.Time, bool, error) {
	t, ok, err := readText(args, zone)
	if err == nil && !ok {
		err = checkUnreadable(patternOf(args), textOf(args[0]))
	}
	return t, ok, err
}

func writeText(t time.Time, args []filter.Value) (filter.Value, error) {
	formatted, err := format(patternOf(args), t)
	return filter.Text(formatted), err
}

func writeSeconds(t time.Time, _ []filter.Value) (filter.Value, error) {
	return filter.Int(t.Unix()), nil
}

func writeTruncatedSeconds(t time.Time, _ []filter.Value) (filter.Value, error) {
	return filter.Int(t.UnixMicro() / 1e6), nil
}

func writeTimestamp(t time.Time, _ []filter.Value) (filter.Value, error) {
	return filter.Int(t.UnixMicro()), nil
}

func writeDate(t time.Time, _ []filter.Value) (filter.Value, error) {
	return filter.Int(dayOf(t)), nil
}

func writeShiftedDate(direction int64) timeWriter {
	return func(t time.Time, args []filter.Value) (filter.Value, error) {
		return filter.Int(int64(int32(dayOf(t) + direction*intOf(args[1])))), nil
	}
}

func writePart[T ~int](part func(time.Time) T) timeWriter {
	return func(t time.Time, _ []filter.Value) (filter.Value, error) { return filter.Int(int64(part(t))), nil }
}

func dayOf(t time.Time) int64 {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset)*time.Second).Truncate(24*time.Hour).Unix() / secondsPerDay
}

func patternOf(args []filter.Value) string {
	if len(args) > 1 {
		return textOf(args[1])
	}
	return defaultPattern
}

func textOf(v filter.Value) string {
	s, _ := v.Any().(string)
	return s
}

func intOf(v filter.Value) int64 {
	n, _ := v.Any().(int64)
	return n
}
