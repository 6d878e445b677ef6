package functions

import (
	"fmt"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A roundingMode is a template for the condition under which a number moves away from zero.
// $1 is the number, $2 the unit that it is rounded to, and $3 the remainder of the two.
type roundingMode string

const (
	halfUp   roundingMode = "abs($3) >= $2 - abs($3)"
	halfEven roundingMode = "abs($3) > $2 - abs($3) OR abs($3) = $2 - abs($3) AND ($1 - $3) % ($2 + $2) <> 0"
	up       roundingMode = "$3 > 0"
	down     roundingMode = "$3 < 0"
)

// maxExactPower is the greatest power of ten that a double holds exactly.
const maxExactPower = 22

// rounding rounds to a number of places, which are before the point if it is negative.
func rounding(mode roundingMode) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		x := c.Args[0]
		n, given := c.Args[1].Int()
		places, result := int(n), x.Type
		if result.Kind == types.DecimalKind {
			scale := min(max(places, 0), x.Type.Scale)
			result = types.Decimal(max(x.Type.WholeDigits(), -places)+1+scale, scale)
		}
		switch {
		case !given:
			return expr.Null(result)
		case x.Type.IsFloating():
			return c.Convert(roundDouble(c.Convert(x, types.Double), places, mode), result)
		case places >= x.Type.Scale:
			return c.Convert(x, result)
		case mode == halfUp && places >= 0:
			return expr.Typed(result, fmt.Sprintf("round($1, %d)", places), x)
		case x.Type.Scale-places >= types.MaxPrecision-1:
			return expr.Unsupported("rounding a %s to %d places", x.Type.Spark(), places)
		}
		return c.Convert(c.roundExactly(x, places, mode), result)
	}
}

func (c *call) roundExactly(x expr.Expr, places int, mode roundingMode) expr.Expr {
	wide := types.Decimal(types.MaxPrecision, x.Type.Scale)
	unit := c.Convert(expr.String(fmt.Sprint("1e", -places)), wide)
	return c.With(x.As(wide), func(x expr.Expr) expr.Expr {
		template := "$1 - $3 + CASE WHEN " + string(mode) + " THEN sign($3) ELSE 0 END * $2"
		return expr.Typed(wide, template, x, unit, expr.Format(wide, "$1 % $2", x, unit))
	})
}

// roundDouble calls into Go only near a tie. Adding 0 makes -0 positive.
func roundDouble(x expr.Expr, places int, mode roundingMode) expr.Expr {
	exact := fmt.Sprintf("spark_round($1, %d)", places)
	if mode == halfEven {
		exact = fmt.Sprintf("spark_round_even($1, %d)", places)
	}
	if places < 0 || places > maxExactPower {
		return expr.Format(types.Double, exact, x)
	}
	template := fmt.Sprintf("CASE WHEN %s THEN round($1 * 1e%d) / 1e%[2]d + 0e0 ELSE %[3]s END", expr.RoundsAlike(places), places, exact)
	return expr.Format(types.Double, template, x)
}

// toWhole applies DuckDB's ceil or floor.
func toWhole(name string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		switch x := c.Args[0]; {
		case x.Type == types.BigInt, x.Type.Kind == types.DecimalKind && x.Type.Scale == 0:
			return x
		case x.Type.IsIntegral():
			return c.Convert(x, types.BigInt)
		case x.Type.IsFloating():
			return c.Convert(expr.Format(types.Double, name+"($1)", c.Convert(x, types.Double)), types.BigInt)
		default:
			return expr.Typed(types.Decimal(x.Type.WholeDigits()+1, 0), name+"($1)", x)
		}
	}
}
