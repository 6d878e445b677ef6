package filter_test

import (
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/stretchr/testify/assert"

	"hudiflight/filter"
)

func TestSQLWritesValuesAsTheyAreTyped(t *testing.T) {
	types := map[string]arrow.DataType{
		"cents": &arrow.Decimal128Type{Precision: 7, Scale: 2}, "whole": &arrow.Decimal128Type{Precision: 7},
		"single": arrow.PrimitiveTypes.Float32, "day": arrow.FixedWidthTypes.Date32, "bytes": arrow.BinaryTypes.Binary,
		"wall": &arrow.TimestampType{Unit: arrow.Microsecond}, "moment": arrow.FixedWidthTypes.Timestamp_us,
	}
	is := func(column string, value filter.Value) filter.Expr {
		return filter.Comparison{Term: filter.Term{Column: column}, Op: filter.Equal, Value: value}
	}
	decimal := func(n int64) filter.Value { return filter.Decimal(decimal128.FromI64(n)) }
	var days []filter.Value
	for day := range int64(11) {
		days = append(days, filter.Int(day))
	}
	day, a := filter.Term{Column: "day"}, is("a", filter.Bool(true))
	for want, e := range map[string]filter.Expr{
		"cents = 1000":           is("cents", decimal(100000)),
		"cents = -0.5":           is("cents", decimal(-50)),
		"cents = 0":              is("cents", decimal(0)),
		"whole = 100":            is("whole", decimal(100)),
		"single = 0.1":           is("single", filter.Float(float64(float32(0.1)))),
		"x = 25000000":           is("x", filter.Float(25e6)),
		"x = 'it''s'":            is("x", filter.Text("it's")),
		"bytes = from_hex('ff')": is("bytes", filter.Text("\xff")),

		"day = DATE '1969-12-31'":                       is("day", filter.Int(-1)),
		"day = DATE '-infinity'":                        is("day", filter.Int(-math.MaxInt32)),
		"wall = TIMESTAMP '1970-01-01 00:00:01.5'":      is("wall", filter.Int(1_500_000)),
		"moment = TIMESTAMPTZ '1970-01-01 00:00:00+00'": is("moment", filter.Int(0)),

		"day NOT IN (DATE '1970-01-01', DATE '1970-01-02')":            filter.Not(filter.OneOf(day, days[:2]...)),
		"day IN 11 values from DATE '1970-01-01' to DATE '1970-01-11'": filter.OneOf(day, days...),
		"a = true AND (day IS NULL OR false)":                          filter.And{a, filter.And{filter.Or{filter.IsNull{Term: day}, filter.Or{}}}},
	} {
		assert.Equal(t, want, filter.SQL(e, func(term filter.Term) (string, arrow.DataType) { return term.Column, types[term.Column] }))
	}
}

func TestFunctionUndoesCall(t *testing.T) {
	for _, want := range [][]string{nil, {""}, {`[a "b"] \d`, "1"}} {
		name, arguments := filter.Term{Call: filter.Call("f", want...)}.Function()
		assert.Equal(t, "f", name)
		assert.Equal(t, want, arguments)
	}
}
