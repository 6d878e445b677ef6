package expr

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

// unitSizes are in months or in microseconds.
var unitSizes = [...]int64{types.Year: 12, types.Month: 1, types.Day: microsPerDay, types.Hour: 3600e6, types.Minute: 60e6, types.Second: microsPerSecond}

// otherUnits are those that a literal can have and a type cannot, with the unit that they count as.
var otherUnits = map[string]struct {
	unit types.Unit
	size int64
}{"week": {types.Day, 7 * microsPerDay}, "millisecond": {types.Second, 1000}, "microsecond": {types.Second, 1}}

var (
	wholeAmount   = regexp.MustCompile(`^[+-]?\d{1,19}$`)
	secondsAmount = regexp.MustCompile(`^[+-]?(?:\d{1,19}\.?\d{0,9}|\.\d{1,9})$`)
	spacedSign    = regexp.MustCompile(`([+-])\s+`)
)

// An IntervalPart is an amount, as it was written with its sign and without quotes, and a unit such as DAYS.
type IntervalPart struct{ Amount, Unit string }

// Interval returns a literal such as INTERVAL 1 DAY '2' HOURS.
func Interval(parts ...IntervalPart) Expr {
	total, from, to := new(big.Int), types.Second, types.Year
	for _, part := range parts {
		name, amount := strings.TrimSuffix(strings.ToLower(part.Unit), "s"), spacedSign.ReplaceAllString(strings.TrimSpace(part.Amount), "$1")
		unit, known := types.UnitNamed(name)
		size := int64(0)
		if other, isOther := otherUnits[name]; isOther {
			unit, size = other.unit, other.size
		} else if known {
			size = unitSizes[unit]
		}
		if size == 0 || !wholeAmount.MatchString(amount) && (name != "second" || !secondsAmount.MatchString(amount)) {
			return Invalid("%.40s %.40s is not a part of an interval, such as 3 DAYS or 1.5 SECONDS", part.Amount, part.Unit)
		}
		total.Add(total, countOf(amount, size))
		from, to = min(from, unit), max(to, unit)
	}
	if from > to || from <= types.Month && to > types.Month {
		return Invalid("an interval has either years and months, or days and time; add two intervals to a date one after the other")
	}
	return intervalConstant(types.Interval(from, to), total)
}

// countOf multiplies a valid amount, and drops what is left of a microsecond.
func countOf(amount string, size int64) *big.Int {
	r, _ := new(big.Rat).SetString(amount)
	r.Mul(r, new(big.Rat).SetInt64(size))
	return new(big.Int).Quo(r.Num(), r.Denom())
}

func intervalConstant(t types.Type, count *big.Int) Expr {
	if n := count.Int64(); count.IsInt64() && (t.Kind == types.DayTimeKind || n == int64(int32(n))) {
		return Constant(t, count.Int64())
	}
	return Invalid("the %s is too long", t)
}

// intervalOfWords reads text such as '1 day 2 hours'.
func intervalOfWords(text string) Expr {
	words := strings.Fields(spacedSign.ReplaceAllString(text, "$1"))
	if len(words) > 0 && strings.EqualFold(words[0], "interval") {
		words = words[1:]
	}
	if len(words) == 0 || len(words)%2 == 1 {
		return Invalid("%.100q is not an interval such as '1 day 2 hours'", text)
	}
	var parts []IntervalPart
	for ; len(words) > 0; words = words[2:] {
		parts = append(parts, IntervalPart{words[0], words[1]})
	}
	return Interval(parts...)
}

// laterFields has the form of each field that follows another, with its separator and within its range.
var laterFields = [...]string{types.Month: `-0*(1[01]|\d)`, types.Hour: ` (2[0-3]|[01]?\d)`, types.Minute: `:([0-5]?\d)`, types.Second: `:([0-5]?\d(?:\.\d{1,9})?)`}

// IntervalRange returns a literal such as INTERVAL -'1 02:03' DAY TO MINUTE.
func IntervalRange(negated bool, text, from, to string) Expr {
	t, err := types.Parse("interval " + from + " to " + to)
	if err != nil || !t.IsInterval() {
		return Invalid("there is no interval from %.40s to %.40s", from, to)
	}
	x := readInterval(text, t)
	if count, ok := x.Value.(int64); ok && negated {
		return intervalConstant(t, new(big.Int).Neg(big.NewInt(count)))
	}
	return x
}

// readInterval reads the fields of an interval's type, as in '-1 02:03'.
func readInterval(text string, t types.Type) Expr {
	form := `^([+-]?)(\d{1,19})`
	if t.From == types.Second {
		form = `^([+-]?)(\d{1,19}(?:\.\d{1,9})?)`
	}
	match := regexp.MustCompile(form + strings.Join(laterFields[t.From+1:t.To+1], "") + "$").FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Invalid("%.100q is not an %s", text, t)
	}
	total := new(big.Int)
	for i, amount := range match[2:] {
		total.Add(total, countOf(match[1]+amount, unitSizes[int(t.From)+i]))
	}
	return intervalConstant(t, total)
}

// Count returns the months or the microseconds of an interval, as a BIGINT.
func Count(interval Expr) Expr {
	if interval.Known {
		return Constant(types.BigInt, interval.Value)
	} else if interval.Type.Kind == types.YearMonthKind {
		return Format(types.BigInt, "datepart('year', $1) * 12 + datepart('month', $1)", interval)
	}
	return Format(types.BigInt, "epoch_us($1)", interval)
}

// IntervalOf is the inverse of [Count].
func IntervalOf(t types.Type, count Expr) Expr {
	if n, ok := count.Int(); ok {
		return intervalConstant(t, big.NewInt(n))
	} else if t.Kind == types.YearMonthKind {
		return Format(t, "to_months(CAST($1 AS INTEGER))", count)
	}
	return Format(t, fmt.Sprintf("to_days(CAST($1 // %d AS INTEGER)) + to_microseconds($1 %% %[1]d)", microsPerDay), count.As(types.BigInt))
}

// CalendarParts returns the months, days and microseconds of any interval, which it names often.
func CalendarParts(interval Expr) (months, days, micros Expr) {
	return Format(types.BigInt, "datepart('year', $1) * 12 + datepart('month', $1)", interval),
		Format(types.BigInt, "datepart('day', $1)", interval),
		Format(types.BigInt, "datepart('hour', $1) * 3600000000 + datepart('minute', $1) * 60000000 + datepart('microsecond', $1)", interval)
}
