package filter

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// A Value is one value of a column, as Arrow stores it: a date counts days, a timestamp
// microseconds, and a decimal is unscaled. The zero Value is null. Two Values that are equal in SQL
// are also equal under ==.
type Value struct {
	kind      kind
	high, low int64
	text      string
}

type kind uint8

const (
	nullKind kind = iota
	boolKind
	intKind
	floatKind
	decimalKind
	textKind
)

// Bool returns a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{kind: boolKind, low: 1}
	}
	return Value{kind: boolKind}
}

// Int returns an integer, date or timestamp value.
func Int(n int64) Value { return Value{kind: intKind, low: n} }

// Float returns a floating-point value.
func Float(f float64) Value {
	if math.IsNaN(f) {
		f = math.NaN()
	} else if f == 0 {
		f = 0 // -0 equals 0.
	}
	return Value{kind: floatKind, low: int64(math.Float64bits(f))}
}

// Decimal returns a decimal value, which has the scale of its column.
func Decimal(n decimal128.Num) Value {
	return Value{kind: decimalKind, high: n.HighBits(), low: int64(n.LowBits())}
}

// Text returns a string or binary value.
func Text(s string) Value { return Value{kind: textKind, text: s} }

// ValueOf is the inverse of [Value.Any]. Anything else becomes null.
func ValueOf(value any) Value {
	switch v := value.(type) {
	case bool:
		return Bool(v)
	case int64:
		return Int(v)
	case float64:
		return Float(v)
	case decimal128.Num:
		return Decimal(v)
	case string:
		return Text(v)
	}
	return Value{}
}

// ValueAt returns a row of a column; nested values count as null. Text shares
// the column's memory.
func ValueAt(column arrow.Array, row int) Value {
	if column.IsNull(row) {
		return Value{}
	}
	switch c := column.(type) {
	case *array.Int64:
		return Int(c.Value(row))
	case *array.Int32:
		return Int(int64(c.Value(row)))
	case *array.String:
		return Text(c.Value(row))
	case *array.Timestamp:
		return Int(int64(c.Value(row)))
	case *array.Date32:
		return Int(int64(c.Value(row)))
	case *array.Float64:
		return Float(c.Value(row))
	case *array.Float32:
		return Float(float64(c.Value(row)))
	case *array.Decimal128:
		return Decimal(c.Value(row))
	case *array.Binary:
		return Text(c.ValueString(row))
	case *array.Boolean:
		return Bool(c.Value(row))
	}
	return Value{}
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == nullKind }

// Any returns v as nil, bool, int64, float64, decimal128.Num or string.
func (v Value) Any() any {
	switch v.kind {
	case boolKind:
		return v.low != 0
	case intKind:
		return v.low
	case floatKind:
		return v.float()
	case decimalKind:
		return v.decimal()
	case textKind:
		return v.text
	}
	return nil
}

func (v Value) float() float64          { return math.Float64frombits(uint64(v.low)) }
func (v Value) decimal() decimal128.Num { return decimal128.New(v.high, uint64(v.low)) }

func (v Value) String() string {
	switch v.kind {
	case boolKind:
		return strconv.FormatBool(v.low != 0)
	case intKind:
		return strconv.FormatInt(v.low, 10)
	case floatKind:
		return strconv.FormatFloat(v.float(), 'g', -1, 64)
	case decimalKind:
		return v.decimal().BigInt().String()
	case textKind:
		return strconv.Quote(v.text)
	}
	return "NULL"
}

// Compare orders two values of one column as DuckDB and Spark do: text by its
// bytes, and NaN above every other number. Null comes first.
func Compare(a, b Value) int {
	if a.kind != b.kind {
		return cmp.Compare(a.kind, b.kind)
	}
	switch a.kind {
	case floatKind:
		return compareFloats(a.float(), b.float())
	case decimalKind:
		return compareDecimals(a.decimal(), b.decimal())
	case textKind:
		return strings.Compare(a.text, b.text)
	}
	return cmp.Compare(a.low, b.low)
}

// compareFloats negates both sides because cmp.Compare puts NaN first.
func compareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

func compareDecimals(a, b decimal128.Num) int {
	if a.HighBits() != b.HighBits() {
		return cmp.Compare(a.HighBits(), b.HighBits())
	}
	return cmp.Compare(a.LowBits(), b.LowBits())
}
