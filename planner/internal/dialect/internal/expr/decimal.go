package expr

import (
	"fmt"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

const (
	// minKeptScale is how much of its fraction a result keeps when it must lose digits.
	minKeptScale = 6
	// bigIntDigits is how many digits a BIGINT always holds, and so the most of a decimal that DuckDB computes in one.
	bigIntDigits = 18
)

// decimalArithmetic applies + - * / % or DIV. The result is exact but for one rounding, and NULL if it does not fit its type.
func (e *Env) decimalArithmetic(operator string, a, b Expr) Expr {
	s, t := a.Type, b.Type
	scale, whole := max(s.Scale, t.Scale), max(s.WholeDigits(), t.WholeDigits())
	switch operator {
	case "/":
		scale = max(minKeptScale, s.Scale+t.Precision+1)
		return e.Quotient(a, b, adjusted(s.WholeDigits()+t.Scale, scale))
	case "DIV":
		return e.Convert(Exactly(operator, a, b, types.Decimal(types.MaxPrecision, 0)), types.BigInt)
	case "%":
		result := adjusted(min(s.WholeDigits(), t.WholeDigits()), scale)
		if whole+scale > types.MaxPrecision { // DuckDB would use doubles.
			return Exactly(operator, a, b, result)
		}
		return Typed(result, "$1 % $2", a, unlessZero(b))
	case "*":
		whole, scale = s.WholeDigits()+t.WholeDigits(), s.Scale+t.Scale
		if s.Precision+t.Precision > bigIntDigits && max(s.Precision, t.Precision) <= bigIntDigits { // DuckDB would stay within a BIGINT.
			a = a.As(types.Decimal(bigIntDigits+1, s.Scale))
		}
	}
	result, template := adjusted(whole+1, scale), "$1 "+operator+" $2"
	if whole+1+scale <= types.MaxPrecision {
		return Typed(result, template, a, b)
	} else if scale > types.MaxPrecision {
		return Exactly(operator, a, b, result)
	}
	return e.orCalculated(operator, a, b, result, func(a, b Expr) Expr { return tryAs(Format(result, template, a, b), result) })
}

// adjusted returns the type of a result that needs so many digits before and after its point.
func adjusted(whole, scale int) types.Type {
	if whole+scale <= types.MaxPrecision {
		return types.Decimal(max(whole+scale, 1), scale)
	}
	return types.Decimal(types.MaxPrecision, max(types.MaxPrecision-whole, min(scale, minKeptScale)))
}

// Quotient divides two decimals, and rounds half up to a type. DuckDB's own division gives a double, or rounds
// half to even. So this divides the unscaled integers to one more place than the result has, and lets a cast round that.
func (e *Env) Quotient(a, b Expr, result types.Type) Expr {
	places := result.Scale + 1
	shift := places - a.Type.Scale + b.Type.Scale
	up, down := max(shift, 0), max(-shift, 0)
	if places >= types.MaxPrecision || a.Type.Scale+up >= types.MaxPrecision || b.Type.Scale+down >= types.MaxPrecision {
		return Exactly("/", a, b, result)
	}
	digits := max(a.Type.Precision+max(a.Type.Scale, up), b.Type.Precision+max(b.Type.Scale, down), places+1)
	integer, width := "HUGEINT", types.MaxPrecision
	if digits <= bigIntDigits {
		integer, width = "BIGINT", bigIntDigits
	}
	unscaled := func(x Expr, shift int) Expr {
		template := fmt.Sprintf("CAST(CAST($1 AS DECIMAL(%d,%d)) * %s AS %s) * %s", width, x.Type.Scale, powerOfTen(x.Type.Scale), integer, powerOfTen(shift))
		return Format(types.BigInt, template, x)
	}
	divide := func(a, b Expr) Expr {
		template := fmt.Sprintf("CAST($1 // $2 AS DECIMAL(%d,0)) * 0.%s1", width, strings.Repeat("0", places-1))
		return tryAs(Format(result, template, unscaled(a, up), unscaled(unlessZero(b), down)), result)
	}
	if digits <= types.MaxPrecision {
		return divide(a, b)
	}
	return e.orCalculated("/", a, b, result, divide)
}

// orCalculated computes with DuckDB's 38 digits, and leaves the rare rows that need more on the way to Go.
func (e *Env) orCalculated(operator string, a, b Expr, result types.Type, native func(a, b Expr) Expr) Expr {
	return e.Let([]Expr{a, b}, func(operands []Expr) Expr {
		fast := e.Try(operands, func(operands []Expr) Expr { return native(operands[0], operands[1]) })
		return Format(result, "coalesce($1, $2)", fast, Exactly(operator, operands[0], operands[1], result))
	})
}

// Exactly has Go apply an operator to two decimals or integers, and round half up to a decimal type.
func Exactly(operator string, a, b Expr, result types.Type) Expr {
	template := fmt.Sprintf("spark_calculate('%s', CAST($1 AS VARCHAR), CAST($2 AS VARCHAR), %d)", operator, result.Scale)
	return tryAs(Format(types.String, template, a, b), result)
}
