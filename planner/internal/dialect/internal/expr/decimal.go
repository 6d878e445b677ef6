package expr

import (
	"fmt"
	"math/big"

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

// Quotient divides two decimals, and rounds half up to a type. DuckDB's decimal_division rounds half to even.
// So the dividend first moves away from zero, by too little to change any result but that of a tie.
func (e *Env) Quotient(a, b Expr, result types.Type) Expr {
	scale := max(a.Type.Scale, result.Scale+b.Type.Scale+1) + 1
	if scale >= types.MaxPrecision {
		return Exactly("/", a, b, result)
	}
	digits := max(a.Type.WholeDigits()+scale, b.Type.WholeDigits()+scale-result.Scale)
	wide := types.Decimal(digits, scale)
	divide := func(a, b Expr) Expr {
		moved := Typed(wide, "$1 + sign($2) * $3", a.As(wide), a, Constant(types.Decimal(scale, scale), big.NewInt(1)))
		return tryAs(Format(result, fmt.Sprintf("decimal_division($1, $2, %d)", result.Scale), moved, unlessZero(b)), result)
	}
	if digits <= types.MaxPrecision {
		return e.Let([]Expr{a, b}, func(operands []Expr) Expr { return divide(operands[0], operands[1]) })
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
