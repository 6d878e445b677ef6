package functions

import (
	"time"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

const wrongWay = "CASE WHEN $1 <> $2 AND ($3 = 0 OR ($1 < $2) <> ($3 > 0)) THEN error('the step of a sequence must lead from its start to its end') "

// sequence counts up or down from its first argument to its second.
func sequence(c *call) expr.Expr {
	if bounds, ok := types.Wider(expr.TypesOf(c.Args[:2])...); ok && bounds.IsDatetime() {
		return c.timeSequence(c.Convert(c.Args[0], bounds), c.Convert(c.Args[1], bounds))
	}
	common, ok := types.Wider(expr.TypesOf(c.Args)...)
	if !ok || !common.IsIntegral() {
		return expr.Invalid("sequence takes integers, or dates or timestamps and an interval, and not (%s)", expr.TypeNames(c.Args))
	}
	step := direction(c.Args[0], c.Args[1])
	if len(c.Args) > 2 {
		step = c.Args[2]
	}
	return expr.Typed(types.Array(common), wrongWay+"WHEN $1 = $2 THEN [$1] ELSE generate_series($*) END", c.Args[0], c.Args[1], step)
}

func direction(start, stop expr.Expr) expr.Expr {
	return expr.Format(types.Int, "CASE WHEN $1 <= $2 THEN 1 ELSE -1 END", start, stop)
}

// timeSequence adds multiples of the step to the start, so that a short month or a change of the clocks does not shift what follows.
func (c *call) timeSequence(start, stop expr.Expr) expr.Expr {
	const day = int64(24 * time.Hour / time.Microsecond)
	unit, step := "day", direction(start, stop)
	if len(c.Args) > 2 {
		amount, known := c.Args[2].Value.(int64)
		switch kind := c.Args[2].Type.Kind; {
		case known && kind == types.YearMonthKind:
			unit = "month"
		case known && kind == types.DayTimeKind && amount%day == 0:
			amount /= day
		case known && kind == types.DayTimeKind && amount/day == 0 && start.Type != types.Date:
			unit = "microsecond"
		default:
			return expr.Unsupported("a sequence of times whose step is not a constant number of months, of days, or less than a day")
		}
		step = expr.BigInt(amount)
	}
	counts := expr.Format(types.Array(types.BigInt),
		wrongWay+"WHEN $1 = $2 THEN [0] ELSE generate_series(0, date_diff('"+unit+"', $1, $2) + sign($3), $3) END", start, stop, step)
	times := c.Transform(counts, func(count expr.Expr) expr.Expr {
		shift := func(from expr.Expr) expr.Expr { return expr.Typed(from.Type, "$1 + to_"+unit+"s($2)", from, count) }
		if start.Type == types.Date || unit == "microsecond" {
			return shift(start)
		}
		return c.OnClock(start, shift)
	})
	return expr.Typed(times.Type, "list_filter($1, lambda hudi_e: hudi_e BETWEEN least($2, $3) AND greatest($2, $3))", times, start, stop)
}
