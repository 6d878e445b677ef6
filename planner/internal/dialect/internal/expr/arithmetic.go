package expr

import (
	"math/big"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

// Unary applies +, -, ~, NOT or !.
func (e *Env) Unary(operator string, x Expr) Expr {
	switch operator {
	case "NOT", "!":
		return Format(types.Boolean, "NOT $1", e.Condition("NOT", x)).Named("(NOT " + x.Text + ")")
	case "~":
		if x.Type == types.Null {
			x = e.Convert(x, types.Int)
		}
		if x.Type.IsIntegral() {
			return Format(x.Type, "~ $1", x).Named("~" + x.Text)
		}
	case "+", "-":
		if x.Type == types.Null || x.Type == types.String {
			x = e.Convert(x, types.Double)
		}
		if x.Type.IsNumeric() || x.Type.IsInterval() || x.Type == types.CalendarInterval {
			text := "(" + operator + " " + x.Text + ")"
			if operator == "-" {
				x = negate(x)
			}
			return x.Named(text)
		}
	}
	return Invalid("the operator %s does not take a value of the type %s", operator, x.Type.Spark()).From(x)
}

func negate(x Expr) Expr {
	switch v := x.Value.(type) {
	case int64:
		if x.Type.IsInterval() {
			return intervalConstant(x.Type, new(big.Int).Neg(big.NewInt(v)))
		}
		return Constant(x.Type, wrap(-v, x.Type))
	case float64:
		return Constant(x.Type, -v)
	case *big.Int:
		return Constant(x.Type, new(big.Int).Neg(v))
	}
	if x.Type.IsIntegral() {
		return unsimplified(Format(x.Type, "- $1", x))
	}
	return Format(x.Type, "- $1", x)
}

// Binary applies one of + - * / % DIV & | ^ = == <> != < <= > >= <=> AND OR. Words are in upper case.
// The operators || and RLIKE are the functions concat and rlike.
func (e *Env) Binary(operator string, a, b Expr) Expr {
	if failed := (Expr{}).From(a, b); failed.Err != nil {
		return failed
	}
	switch operator {
	case "AND", "OR":
		return e.connect(operator, a, b)
	case "<>", "!=":
		return e.compare("<>", a, b).Named("(NOT " + equalityText(a, "=", b) + ")")
	case "=", "==":
		return e.compare("=", a, b).Named(equalityText(a, "=", b))
	case "<=>":
		return e.compare(operator, a, b).Named(equalityText(a, operator, b))
	case "<", "<=", ">", ">=":
		roundsUp := operator == "<" || operator == ">="
		a, b = wholeBound(b, a, !roundsUp), wholeBound(a, b, roundsUp)
		return e.compare(operator, a, b).Named(infix(a, operator, b))
	}
	if isTemporal(a.Type) || isTemporal(b.Type) {
		return e.timeArithmetic(operator, a, b)
	}
	return e.arithmetic(operator, a, b).Named(infix(a, strings.ToLower(operator), b))
}

func infix(a Expr, operator string, b Expr) string {
	return "(" + a.Text + " " + operator + " " + b.Text + ")"
}

// equalityText is like infix, but Spark shows flag = 1 as flag, and flag = 0 as (NOT flag).
func equalityText(a Expr, operator string, b Expr) string {
	flag, number := a, b
	if b.Type == types.Boolean {
		flag, number = b, a
	}
	n, known := number.Int()
	if flag.Type != types.Boolean || !known || !number.numeral || n != 0 && n != 1 {
		return infix(a, operator, b)
	}
	text := flag.Text
	if n == 0 {
		text = "(NOT " + text + ")"
	}
	if operator == "<=>" {
		return "((" + flag.Text + " IS NOT NULL) AND " + text + ")"
	}
	return text
}

func mismatch(operator string, a, b Expr) Expr {
	return Invalid("the operator %s does not take values of the types %s and %s", operator, a.Type.Spark(), b.Type.Spark())
}

// Operands converts those of an arithmetic operator to one type of numbers, or to two decimals. Text counts as a DOUBLE.
func (e *Env) Operands(operator string, a, b Expr) (_, _ Expr) {
	number := func(x Expr) types.Type {
		if x.Type == types.String {
			return types.Double
		}
		return x.Type
	}
	common, ok := types.Wider(number(a), number(b))
	switch {
	case ok && common == types.Null:
		common = types.Double
	case !ok || !common.IsNumeric():
		return mismatch(operator, a, b), b
	case common.Kind == types.DecimalKind && a.Type != types.Null && b.Type != types.Null:
		return e.Convert(a, decimalTypeFor(a)), e.Convert(b, decimalTypeFor(b))
	}
	return e.Convert(a, common), e.Convert(b, common)
}

// decimalTypeFor returns the type that an integer has beside a decimal.
func decimalTypeFor(x Expr) types.Type {
	if x.numeral && x.Type.IsIntegral() && x.Type != types.TinyInt {
		return types.Decimal(len(strings.TrimPrefix(x.Text, "-")), 0)
	}
	return x.Type.AsDecimal()
}

func (e *Env) arithmetic(operator string, left, right Expr) Expr {
	bitwise := operator == "&" || operator == "|" || operator == "^"
	if left.Type == types.Null && right.Type == types.Null && (bitwise || operator == "DIV") {
		left = e.Convert(left, types.Int)
	}
	a, b := e.Operands(operator, left, right)
	switch t := a.Type; {
	case a.Err != nil:
		return a
	case bitwise && !t.IsIntegral(), operator == "DIV" && t.IsFloating():
		return mismatch(operator, left, right)
	case t.Kind == types.DecimalKind:
		return e.decimalArithmetic(operator, a, b)
	case operator == "/":
		return Format(types.Double, "$1 / $2", e.Convert(a, types.Double), unlessZero(e.Convert(b, types.Double)))
	case operator == "DIV":
		return Format(types.BigInt, "$1 // $2", e.Convert(a, types.BigInt), unlessZero(e.Convert(b, types.BigInt)))
	case operator == "%":
		return Format(t, "$1 % $2", a, unlessZero(b))
	case operator == "^":
		return Format(t, "xor($1, $2)", a, b)
	case t.IsIntegral() && !bitwise:
		return integerArithmetic(operator, a, b)
	default:
		return Format(t, "$1 "+operator+" $2", a, b)
	}
}

// unlessZero turns a divisor of zero into NULL.
func unlessZero(x Expr) Expr {
	if r := x.rational(); r != nil && r.Sign() != 0 || x.Known && x.Type.IsFloating() && x.Value != 0.0 {
		return x
	}
	return Format(x.Type, "CASE WHEN $1 <> 0 THEN $1 END", x)
}
