package expr

import (
	"fmt"
	"math"

	"hudiflight/planner/internal/dialect/internal/types"
)

// integerArithmetic applies +, - or *. Where Spark wraps around, constants do so too, and for others DuckDB raises an error.
func integerArithmetic(operator string, a, b Expr) Expr {
	x, knownA := a.Int()
	y, knownB := b.Int()
	if knownA && knownB {
		return Constant(a.Type, wrap(map[string]int64{"+": x + y, "-": x - y, "*": x * y}[operator], a.Type))
	} else if knownA && operator != "-" {
		a, b = b, a
	}
	plain := Format(a.Type, "$1 "+operator+" $2", a, b)
	if a.Varies == b.Varies {
		return plain
	}
	result := unsimplified(plain)
	if by, known := b.Int(); known && by > 0 && a.repeatable() {
		result.offset = &offset{result.SQL, plain.SQL, overflowTest(a, operator, by)}
	}
	return result
}

// unsimplified keeps DuckDB from turning x + 1 > 0 into x > -1, which would miss an overflow. It does not look into greatest.
func unsimplified(x Expr) Expr { return Format(x.Type, "greatest($1)", x) }

// An offset describes an integer plus, minus or times a constant, which is written as sql.
type offset struct {
	sql string
	// plain is the form that DuckDB simplifies, which is right unless overflows holds.
	plain, overflows string
}

func overflowTest(x Expr, operator string, by int64) string {
	high := int64(math.MaxInt64) >> (64 - x.Type.Bits())
	switch low := -high - 1; operator {
	case "+":
		return fmt.Sprintf("%s > %d", x.SQL, high-by)
	case "-":
		return fmt.Sprintf("%s < %d", x.SQL, low+by)
	default:
		return fmt.Sprintf("%s < %d OR %[1]s > %[3]d", x.SQL, low/by, high/by)
	}
}

// prunable adds a condition that a comparison of x with a constant implies, and that DuckDB may simplify, so that it prunes.
func prunable(comparison, x Expr, operator string, constant Expr) Expr {
	if x.offset == nil || x.offset.sql != x.SQL || !constant.Known {
		return comparison
	}
	implied := Expr{SQL: fmt.Sprintf("(%s %s %s OR %s)", x.offset.plain, operator, constant.SQL, x.offset.overflows)}
	return Format(types.Boolean, "$1 AND $2", implied, comparison)
}
