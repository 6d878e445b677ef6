package expr

import (
	"fmt"

	"hudiflight/planner/internal/dialect/internal/types"
)

// castTime casts between dates and timestamps, and between those and numbers, which count seconds.
func (e *Env) castTime(x Expr, to types.Type, try bool) Expr {
	switch from := x.Type; {
	case to == types.Timestamp && !from.IsDatetime():
		return Format(to, "make_timestamptz($1)", e.microsOfSeconds(x))
	case to == types.Timestamp && !e.InUTC(): // Of a time that the clocks show twice, DuckDB would take the second.
		return Format(to, "to_timestamp($1)", x)
	case to.IsDatetime():
		return x.As(to)
	case from == types.Date:
		return Typed(to, "NULL", x)
	case to == types.Boolean:
		return Format(to, "epoch_us($1) <> 0", x)
	case to.IsIntegral():
		return e.cast(FloorDivide(Format(types.BigInt, "epoch_us($1)", x), microsPerSecond), to, try)
	}
	return e.cast(Format(types.Double, "CAST(epoch_us($1) AS DOUBLE) / 1e6", x), to, try)
}

func (e *Env) microsOfSeconds(x Expr) Expr {
	switch {
	case x.Type == types.Boolean: // True is one microsecond.
		return x.As(types.BigInt)
	case x.Type.IsFloating():
		return Format(types.BigInt, "CASE WHEN isfinite($1) THEN CAST(trunc(CAST($1 AS DOUBLE) * 1e6) AS BIGINT) END", x)
	case x.Type.IsIntegral():
		return Format(types.BigInt, "CAST($1 AS BIGINT) * 1000000", x)
	}
	return Typed(types.BigInt, fmt.Sprintf("trunc(CAST($1 AS DECIMAL(38,%d)) * 1000000)", x.Type.Scale), x)
}

// FloorDivide divides a BIGINT by a positive number, and rounds down.
func FloorDivide(x Expr, by int64) Expr {
	return Format(types.BigInt, fmt.Sprintf("$1 // %d - CAST($1 %% %[1]d < 0 AS BIGINT)", by), x)
}

// castInterval casts between intervals, and between those and numbers, which count an interval's last unit.
func (e *Env) castInterval(x Expr, to types.Type, try bool) Expr {
	from := x.Type
	switch {
	case from.IsInterval() && to.IsInterval():
		if to.To >= from.To || to.To == types.Second {
			return IntervalOf(to, Count(x))
		}
		return IntervalOf(to, Format(types.BigInt, fmt.Sprintf("$1 // %d * %[1]d", unitSizes[to.To]), Count(x)))
	case try:
		return e.Try([]Expr{x}, func(bound []Expr) Expr { return e.castInterval(bound[0], to, false) })
	case from.IsIntegral():
		return IntervalOf(to, Format(types.BigInt, fmt.Sprintf("CAST($1 AS BIGINT) * %d", unitSizes[to.To]), x))
	case to.To == types.Second:
		return IntervalOf(to, Typed(types.BigInt, fmt.Sprintf("CAST($1 AS DECIMAL(38,%d)) * 1000000", from.Scale), x))
	case to.IsInterval():
		return Unsupported("a cast from a decimal to %s", to.Spark())
	case from.To == types.Second && !to.IsIntegral():
		return Typed(to, "CAST($1 AS DECIMAL(19,0)) * 0.000001", Count(x))
	}
	return Typed(to, fmt.Sprintf("$1 // %d", unitSizes[from.To]), Count(x))
}
