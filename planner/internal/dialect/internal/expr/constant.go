package expr

import (
	"fmt"
	"math/big"
	"strconv"
	"time"

	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkvalue"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 24 * 60 * 60
	microsPerDay    = secondsPerDay * microsPerSecond
)

// Constant returns a literal. The value is as [Expr.Value] describes.
func Constant(t types.Type, value any) Expr {
	x := Expr{Type: t, Known: true, Value: value}
	switch v := value.(type) {
	case nil:
		x.SQL, x.Text = sqltext.Cast("NULL", t.SQL()), "NULL"
	case bool:
		x.SQL, x.Text = strconv.FormatBool(v), strconv.FormatBool(v)
	case string:
		if x.SQL, x.Text = sqltext.Text(v), v; t == types.Binary {
			x.SQL, x.Text = sqltext.Blob([]byte(v)), fmt.Sprintf("X'%X'", v)
		}
	case int64:
		x.SQL, x.Text = countSQL(t, v), countText(t, v)
	case float64:
		if x.SQL, x.Text = sqltext.Double(v), sparkvalue.FloatingText(v, floatingBits(t)); t == types.Float {
			x.SQL = sqltext.Float(float32(v))
		}
	case *big.Int:
		x.SQL, x.Text = sqltext.Decimal(v, t.Precision, t.Scale), sparkvalue.DecimalText(x.rational().FloatString(t.Scale))
	}
	return x
}

// Null returns NULL of a type.
func Null(t types.Type) Expr { return Constant(t, nil) }

// Bool returns TRUE or FALSE.
func Bool(v bool) Expr { return Constant(types.Boolean, v) }

// Int returns an INT.
func Int(n int) Expr { return Constant(types.Int, int64(n)) }

// BigInt returns a BIGINT.
func BigInt(n int64) Expr { return Constant(types.BigInt, n) }

// String returns a STRING, whose escapes have been read.
func String(text string) Expr { return Constant(types.String, text) }

func countSQL(t types.Type, n int64) string {
	switch t.Kind {
	case types.DateKind:
		if hasPlainYear(time.Unix(n*secondsPerDay, 0)) {
			return sqltext.Date(int32(n))
		}
		return fmt.Sprintf("(DATE '1970-01-01' + CAST(%d AS INTEGER))", n)
	case types.TimestampKind:
		if hasPlainYear(time.UnixMicro(n)) {
			return sqltext.TimestampTZ(time.UnixMicro(n))
		}
		return fmt.Sprintf("make_timestamptz(%d)", n)
	case types.TimestampNTZKind:
		if hasPlainYear(time.UnixMicro(n)) {
			return sqltext.Timestamp(time.UnixMicro(n))
		}
		return fmt.Sprintf("make_timestamp(%d)", n)
	case types.YearMonthKind:
		return fmt.Sprintf("to_months(%d)", n)
	case types.DayTimeKind:
		return fmt.Sprintf("(to_days(%d) + to_microseconds(%d))", n/microsPerDay, n%microsPerDay)
	}
	return sqltext.Cast(strconv.FormatInt(n, 10), t.SQL()) // In a GROUP BY or an ORDER BY a bare number is a position.
}

func hasPlainYear(t time.Time) bool { return t.UTC().Year() >= 1 && t.UTC().Year() <= 9999 }

func countText(t types.Type, n int64) string {
	switch {
	case t == types.Date:
		return timeText(t, time.Unix(n*secondsPerDay, 0).UTC())
	case t.IsDatetime():
		return timeText(t, time.UnixMicro(n).UTC())
	case t.IsInterval():
		return sparkvalue.IntervalText(n, t.From.String(), t.To.String())
	}
	return strconv.FormatInt(n, 10)
}

func timeText(t types.Type, moment time.Time) string {
	layout := "2006-01-02 15:04:05.999999"
	if t == types.Date {
		layout = time.DateOnly
	}
	if moment.Year() > 9999 {
		layout = "+" + layout
	}
	return t.Spark() + " '" + moment.Format(layout) + "'"
}

func floatingBits(t types.Type) int {
	if t == types.Float {
		return 32
	}
	return 64
}

// rational returns the value of a known integer or decimal, and otherwise nil.
func (x Expr) rational() *big.Rat {
	if n, ok := x.Int(); ok {
		return new(big.Rat).SetInt64(n)
	} else if unscaled, ok := x.Value.(*big.Int); ok {
		return new(big.Rat).SetFrac(unscaled, powerOfTen(x.Type.Scale))
	}
	return nil
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
