package expr

import (
	"fmt"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

func isTemporal(t types.Type) bool { return t.IsDatetime() || isSpan(t) }

func isSpan(t types.Type) bool { return t.IsInterval() || t == types.CalendarInterval }

func isDayCount(t types.Type) bool { return t == types.Null || t.IsIntegral() && t != types.BigInt }

// timeArithmetic applies an arithmetic operator, one of whose operands is a date, a timestamp or an interval.
func (e *Env) timeArithmetic(operator string, a, b Expr) Expr {
	text, adds := infix(a, strings.ToLower(operator), b), operator == "+" || operator == "-"
	if operator == "+" && (b.Type.IsDatetime() || b.Type == types.String) || operator == "*" && isSpan(b.Type) {
		a, b = b, a
	}
	switch {
	case adds && (a.Type.IsDatetime() || a.Type == types.String) && isSpan(b.Type):
		return e.addInterval(operator, a, b)
	case operator == "+" && a.Type == types.Date && isDayCount(b.Type):
		return Format(types.Date, "$1 + $2", a, e.Convert(b, types.Int)).Named("date_add(" + a.Text + ", " + b.Text + ")")
	case operator == "-" && a.Type == types.Date && isDayCount(b.Type):
		return Format(types.Date, "$1 - $2", a, e.Convert(b, types.Int)).Named("date_sub(" + a.Text + ", " + b.Text + ")")
	case operator == "-" && (b.Type.IsDatetime() || a.Type.IsDatetime() && b.Type == types.Null):
		if common, ok := types.Compared(a.Type, b.Type); ok && (a.Type != types.String || common == types.Date) {
			return e.timeBetween(e.Convert(a, common), e.Convert(b, common)).Named(text)
		}
	case adds || operator == "DIV":
		if common, ok := types.Wider(a.Type, b.Type); ok && isSpan(common) && (adds || common.IsInterval()) {
			if a, b = e.Convert(a, common), e.Convert(b, common); adds && common.Kind == types.DayTimeKind {
				return IntervalOf(common, Format(types.BigInt, "$1 "+operator+" $2", Count(a), Count(b))).Named(text)
			} else if adds {
				return Format(common, "$1 "+operator+" $2", a, b).Named(text)
			}
			return e.arithmetic("DIV", Count(a), Count(b)).Named(text)
		}
	case (operator == "*" || operator == "/") && a.Type.IsInterval() && types.CastsImplicitly(b.Type, types.Double):
		return e.scaleInterval(operator, a, b).Named(infix(a, operator, b))
	case a.Type == types.CalendarInterval:
		return Unsupported("the operator %s on an interval that mixes months and days", operator)
	}
	return mismatch(operator, a, b)
}

// timeBetween subtracts what the clocks show, and so ignores that they may have changed in between.
func (e *Env) timeBetween(a, b Expr) Expr {
	if a.Type == types.Date {
		return IntervalOf(types.Interval(types.Day, types.Day), Format(types.BigInt, fmt.Sprintf("($1 - $2) * %d", microsPerDay), a, b))
	}
	return IntervalOf(types.DayTime, Format(types.BigInt, "epoch_us($1) - epoch_us($2)", e.WallTime(a), e.WallTime(b)))
}

// WallTime returns what the session's clocks show at a time, as a TIMESTAMP_NTZ.
func (e *Env) WallTime(x Expr) Expr {
	if x.Type == types.Timestamp && e.InUTC() { // A cast would go through DuckDB's slow calendar.
		return Format(types.TimestampNTZ, "make_timestamp(epoch_us($1))", x)
	}
	return e.Convert(x, types.TimestampNTZ)
}

// OnClock applies a change to what the clocks show at a timestamp, with or without a zone. It names x twice.
func (e *Env) OnClock(x Expr, change func(wall Expr) Expr) Expr {
	if x.Type == types.TimestampNTZ {
		return change(x)
	} else if e.InUTC() {
		return Format(x.Type, "make_timestamptz(epoch_us($1))", change(e.WallTime(x)))
	}
	return Format(x.Type, "spark_instant_near($1, $2)", change(e.WallTime(x)), x)
}

func (e *Env) addInterval(operator string, x, interval Expr) Expr {
	text, daysText := x.Text+" "+operator+" "+interval.Text, "extractansiintervaldays("+interval.Text+")"
	if operator == "-" {
		interval, daysText = negate(interval), "(- "+daysText+")"
	}
	switch t := interval.Type; {
	case x.Type == types.String && t.Kind == types.YearMonthKind:
		return mismatch(operator, x, interval)
	case x.Type == types.String:
		return e.Convert(e.addToTimestamp(e.Convert(x, types.Timestamp), interval), types.String).Named(text)
	case x.Type != types.Date:
		return e.addToTimestamp(x, interval).Named(text)
	case t.From == types.Day && t.To == types.Day:
		days := Typed(types.Int, fmt.Sprintf("$1 // %d", microsPerDay), Count(interval))
		if micros, ok := interval.Value.(int64); ok {
			days = Int(int(micros / microsPerDay))
		}
		return Format(types.Date, "$1 + $2", x, days).Named("date_add(" + x.Text + ", " + daysText + ")")
	case t.Kind == types.YearMonthKind:
		return Typed(types.Date, "$1 + $2", x, interval).Named(text)
	case t.Kind == types.DayTimeKind:
		return e.addToTimestamp(e.Convert(x, types.Timestamp), interval).Named(text)
	}
	return e.Convert(e.addToTimestamp(e.Convert(x, types.Timestamp), interval), types.Date).Named(text)
}

// addToTimestamp adds months and whole days on the clock, and the rest as time that passes.
func (e *Env) addToTimestamp(x, interval Expr) Expr {
	if x.Type == types.TimestampNTZ || e.InUTC() && interval.Type.IsInterval() {
		return Format(x.Type, "$1 + $2", x, interval)
	}
	return e.Let([]Expr{x, interval}, func(bound []Expr) Expr {
		x, interval := bound[0], bound[1]
		months, days, micros := CalendarParts(interval)
		moved := e.OnClock(x, func(wall Expr) Expr {
			return Format(wall.Type, "$1 + to_months(CAST($2 AS INTEGER)) + to_days(CAST($3 AS INTEGER))", wall, months, days)
		})
		return Format(x.Type, "make_timestamptz(epoch_us($1) + $2)", moved, micros)
	})
}

// scaleInterval multiplies or divides, and rounds half up to a month or a microsecond. A division by zero
// is an error. A cast raises it, because try_divide could not catch one from DuckDB's error().
func (e *Env) scaleInterval(operator string, interval, by Expr) Expr {
	result, count := types.DayTime, Count(interval)
	if interval.Type.Kind == types.YearMonthKind {
		result = types.YearMonth
	}
	if !by.Type.IsIntegral() && by.Type.Kind != types.DecimalKind {
		return IntervalOf(result, Format(types.Double, "round($1 "+operator+" $2)", count.As(types.Double), e.Convert(by, types.Double)))
	} else if operator == "*" && by.Type.IsIntegral() {
		return IntervalOf(result, Format(types.BigInt, "$1 * $2", count, by))
	}
	return IntervalOf(result, e.Let([]Expr{count, by}, func(v []Expr) Expr {
		const template = "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN CAST(coalesce(CAST($3 AS VARCHAR), 'an overflow or a division by zero') AS BIGINT) END"
		return Format(types.BigInt, template, v[0], v[1], Exactly(operator, v[0], v[1], types.Decimal(types.MaxPrecision, 0)))
	}))
}
