package expr

import (
	"math/big"
	"strconv"
	"strings"

	"hudiflight/internal/spark"
	"hudiflight/planner/internal/dialect/internal/types"
	"hudiflight/planner/internal/sparkvalue"
)

// foldCast casts the constants that functions need to know and that filters compare with. DuckDB folds the rest.
func (e *Env) foldCast(x Expr, to types.Type, try bool) (_ Expr, ok bool) {
	var value any
	if text, isText := x.Str(); isText && x.Type == types.String {
		value, ok = e.foldText(text, to, try)
	} else if number := x.rational(); number != nil {
		value, ok = foldNumber(number, x.Type, to, try)
	} else if x.Known && x.Type == types.Float && to == types.Double {
		value, ok = x.Value, true
	}
	return Constant(to, value), ok
}

func (e *Env) foldText(text string, to types.Type, try bool) (value any, folded bool) {
	orNull := func(value any, valid bool) (any, bool) {
		if !valid {
			return nil, true
		}
		return value, true
	}
	switch {
	case to.IsIntegral():
		n, ok := sparkvalue.ReadInteger(text, !try)
		return orNull(n, ok && wrap(n, to) == n)
	case to.IsFloating():
		spelling, ok := sparkvalue.ReadFloating(text)
		f, _ := strconv.ParseFloat(spelling, floatingBits(to)) // Out of range, it is infinite.
		return orNull(f, ok)
	case to.Kind == types.DecimalKind:
		return readDecimal(text, to), true
	case to == types.Binary:
		return text, true
	case !to.IsDatetime() || dependsOnToday(text):
		return nil, false
	case to == types.Date:
		day, ok := spark.CastDate(text)
		return orNull(day.Unix()/secondsPerDay, ok)
	case to == types.TimestampNTZ:
		wall, ok := spark.CastWallTime(text)
		return orNull(wall.UnixMicro(), ok)
	}
	instant, ok := spark.CastTimestamp(text, e.zone())
	return orNull(instant.UnixMicro(), ok)
}

func dependsOnToday(text string) bool {
	_, isSpecial := specialTimes[strings.ToLower(strings.TrimSpace(text))]
	return isSpecial || spark.IsTimeOfDay(text)
}

func foldNumber(number *big.Rat, from, to types.Type, try bool) (value any, folded bool) {
	switch {
	case to.IsIntegral():
		whole := new(big.Int).Quo(number.Num(), number.Denom())
		n := wrap(whole.Int64(), to)
		return n, whole.IsInt64() && (!try || n == whole.Int64())
	case to == types.Float:
		f, _ := number.Float32()
		return float64(f), true
	case to == types.Double:
		f, _ := number.Float64()
		return f, true
	case to.Kind == types.DecimalKind:
		return unscaled(number, to), true
	}
	return number.Num().String(), to == types.String && from.IsIntegral()
}

// wrap lets an integer overflow as Java's do.
func wrap(n int64, t types.Type) int64 { return n << (64 - t.Bits()) >> (64 - t.Bits()) }

// readDecimal returns the [Expr.Value] of text as a decimal.
func readDecimal(text string, t types.Type) any {
	plain, _ := sparkvalue.ReadDecimal(text)
	if number, ok := new(big.Rat).SetString(plain); ok {
		return unscaled(number, t)
	}
	return nil
}

// unscaled returns the [Expr.Value] of a number as a decimal: it is rounded half up, and NULL if it does not fit.
func unscaled(number *big.Rat, t types.Type) any {
	n, _ := new(big.Int).SetString(strings.Replace(number.FloatString(t.Scale), ".", "", 1), 10)
	if n.CmpAbs(powerOfTen(t.Precision)) >= 0 {
		return nil
	}
	return n
}
