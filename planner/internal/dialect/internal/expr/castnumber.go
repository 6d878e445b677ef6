package expr

import (
	"fmt"
	"math"

	"hudiflight/planner/internal/dialect/internal/types"
)

// exactDigits is how many digits a FLOAT and a DOUBLE always hold. DuckDB converts a longer decimal with two roundings.
var exactDigits = map[types.Type]int{types.Float: 7, types.Double: 15}

// castNumber casts between numbers and booleans, and from an integer to its bytes.
func (e *Env) castNumber(x Expr, to types.Type, try bool) Expr {
	from := x.Type
	switch {
	case to == types.Boolean:
		return Format(to, "$1 <> 0", x)
	case from == types.Boolean:
		return e.cast(x.As(types.TinyInt), to, try)
	case to == types.Binary:
		return Format(to, fmt.Sprintf("unhex(right(lpad(hex(CAST($1 AS BIGINT)), 16, '0'), %d))", from.Bits()/4), x)
	case to.Kind == types.DecimalKind:
		return toDecimal(x, to)
	case to.IsIntegral():
		return toIntegral(x, to, try)
	case from == types.Double:
		return Format(to, "coalesce(TRY_CAST($1 AS FLOAT), CAST($1 * CAST('inf' AS DOUBLE) AS FLOAT))", x)
	case from.Precision > exactDigits[to]:
		if from.Scale >= exactDigits[to] {
			return x.As(types.String).As(to)
		}
		bound := powerOfTen(exactDigits[to] - from.Scale)
		return Format(to, fmt.Sprintf("CASE WHEN abs($1) < %s THEN CAST($1 AS %s) ELSE CAST(CAST($1 AS VARCHAR) AS %[2]s) END", bound, to.SQL()), x)
	}
	return x.As(to)
}

func toDecimal(x Expr, to types.Type) Expr {
	if x.Type.IsFloating() {
		const template = "CASE WHEN %s THEN TRY_CAST($1 AS %s) ELSE TRY_CAST(spark_read_decimal(spark_floating_text($1, 64)) AS %[2]s) END"
		return Format(to, fmt.Sprintf(template, RoundsAlike(to.Scale), to.SQL()), x.As(types.Double))
	} else if from := x.Type.AsDecimal(); to.WholeDigits() > from.WholeDigits() || to.WholeDigits() == from.WholeDigits() && to.Scale >= from.Scale {
		return x.As(to)
	}
	return tryAs(x, to)
}

// RoundsAlike returns a template for the condition that a double is clear of a tie at so many places.
// Then it does not matter that Spark rounds the number's text, and DuckDB its value.
func RoundsAlike(places int) string {
	return fmt.Sprintf("abs($1 * 1e%d) < 1e13 AND abs($1 * 1e%[1]d - round($1 * 1e%[1]d)) < 0.49", places)
}

// tryAs is like [Expr.As], but gives NULL for a value that does not fit.
func tryAs(x Expr, to types.Type) Expr { return Format(to, "TRY_CAST($1 AS "+to.SQL()+")", x) }

func toIntegral(x Expr, to types.Type, try bool) Expr {
	from := x.Type
	switch {
	case from.IsFloating() && try:
		if x = Format(types.Double, "trunc(CAST($1 AS DOUBLE))", x); to == types.BigInt { // Spark takes 2^63 for the greatest BIGINT.
			return Format(to, fmt.Sprintf("CASE WHEN $1 = %d THEN %d ELSE TRY_CAST($1 AS BIGINT) END", uint64(1<<63), math.MaxInt64), x)
		}
		return tryAs(x, to)
	case from.IsFloating() && to.Bits() < 32:
		return Wrap(saturate(x, types.Int), to)
	case from.IsFloating():
		return saturate(x, to)
	case from.Kind == types.DecimalKind:
		if x = Format(types.Decimal(from.Precision, 0), "trunc($1)", x); powerOfTen(from.WholeDigits()).BitLen() < to.Bits() {
			return x.As(to)
		}
		x = Format(types.BigInt, "CAST($1 AS HUGEINT)", x)
	case from.Bits() <= to.Bits():
		return x.As(to)
	}
	if try {
		return tryAs(x, to)
	}
	return Wrap(x, to)
}

// saturate truncates a double as Java does: to the nearest bound if it does not fit, and NaN to 0.
func saturate(x Expr, to types.Type) Expr {
	limit := uint64(1) << (to.Bits() - 1)
	template := fmt.Sprintf("coalesce(TRY_CAST(trunc($1) AS %s), CASE WHEN isnan($1) THEN 0 WHEN $1 > 0 THEN %d WHEN $1 < 0 THEN -%d END)", to.SQL(), limit-1, limit)
	return Typed(to, template, x)
}

// Wrap keeps the low bits of an integer, which may be one of DuckDB's HUGEINTs, as an overflow in Java does.
func Wrap(x Expr, to types.Type) Expr {
	sign := uint64(1) << (to.Bits() - 1)
	return Typed(to, fmt.Sprintf("xor($1 & %d, %d) - %[2]d", sign<<1-1, sign), x)
}
