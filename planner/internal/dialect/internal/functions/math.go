package functions

import (
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var mathematics = []function{
	{names: "abs", args: "numeric", result: "$1", sql: "abs($1)"},
	{names: "abs", args: "interval", build: ofCount("abs($1)")},
	{names: "negative", args: "any", build: func(c *call) expr.Expr { return c.Unary("-", c.Args[0]) }},
	{names: "positive", args: "any", build: func(c *call) expr.Expr { return c.printedAsItIs(c.Unary("+", c.Args[0])) }},
	{names: "sign", args: "double", result: "double", sql: signum},
	{names: "signum", args: "double", result: "double", sql: signum, shown: "SIGNUM"},
	{names: "sign", args: "interval", build: intervalSign},
	{names: "signum", args: "interval", build: intervalSign, shown: "SIGNUM"},
	{names: "mod", args: "any, any", build: func(c *call) expr.Expr { return c.Binary("%", c.Args[0], c.Args[1]) }},
	{names: "pmod", args: "any, any", build: positiveRemainder},

	{names: "round", args: "numeric, const int=0", build: rounding(halfUp)},
	{names: "bround", args: "numeric, const int=0", build: rounding(halfEven)},
	{names: "ceil", args: "numeric", build: toWhole("ceil"), shown: "CEIL"},
	{names: "ceiling", args: "numeric", build: toWhole("ceil")},
	{names: "floor", args: "numeric", build: toWhole("floor"), shown: "FLOOR"},
	{names: "ceil ceiling", args: "decimal, const int!", build: rounding(up)},
	{names: "floor", args: "decimal, const int!", build: rounding(down)},
	{names: "rint", args: "double", result: "double", sql: "CASE WHEN abs($1 - trunc($1)) = 0.5 THEN 2 * round($1 / 2) ELSE round($1) END"},

	{names: "e", result: "double", sql: "exp(1)", shown: "E"},
	{names: "pi", result: "double", sql: "pi()", shown: "PI"},
	{names: "sqrt", args: "double", result: "double", sql: "sqrt($1)", shown: "SQRT"},
	{names: "cbrt", args: "double", result: "double", sql: "cbrt($1)", shown: "CBRT"},
	{names: "pow", args: "double, double", result: "double", sql: power},
	{names: "power", args: "double, double", result: "double", sql: power, shown: "POWER"},
	{names: "hypot", args: "double, double", result: "double", sql: "spark_hypot($1, $2)", shown: "HYPOT"},
	{names: "exp", args: "double", result: "double", sql: "exp($1)", shown: "EXP"},
	{names: "expm1", args: "double", result: "double", sql: "CASE WHEN $1 = 0 THEN $1 ELSE spark_expm1($1) END", shown: "EXPM1"},
	{names: "ln", args: "double", result: "double", sql: "CASE WHEN $1 > 0 THEN ln($1) END"},
	{names: "log", args: "double", build: func(c *call) expr.Expr {
		return c.printedAsItIs(c.invoke("log", c.invoke("e"), c.Args[0]))
	}},
	{names: "log", args: "double, double", result: "double", sql: "CASE WHEN $1 > 0 AND $2 > 0 THEN ln($2) / ln($1) END", shown: "LOG"},
	{names: "log2", args: "double", result: "double", sql: "CASE WHEN $1 > 0 THEN ln($1) / ln(2) END", shown: "LOG2"},
	{names: "log10", args: "double", result: "double", sql: "CASE WHEN $1 > 0 THEN log10($1) END", shown: "LOG10"},
	{names: "log1p", args: "double", result: "double", sql: "CASE WHEN $1 = 0 THEN $1 WHEN $1 > -1 THEN spark_log1p($1) END", shown: "LOG1P"},
	{names: "factorial", args: "int", result: "bigint", sql: "CASE WHEN $1 BETWEEN 0 AND 20 THEN factorial($1) END"},

	{names: "sin", args: "double", result: "double", sql: "sin($1)", shown: "SIN"},
	{names: "cos", args: "double", result: "double", sql: "cos($1)", shown: "COS"},
	{names: "tan", args: "double", result: "double", sql: "tan($1)", shown: "TAN"},
	{names: "cot", args: "double", result: "double", sql: "1 / tan($1)", shown: "COT"},
	{names: "sec", args: "double", result: "double", sql: "1 / cos($1)", shown: "SEC"},
	{names: "csc", args: "double", result: "double", sql: "1 / sin($1)", shown: "CSC"},
	{names: "asin", args: "double", result: "double", sql: "asin($1)", shown: "ASIN"},
	{names: "acos", args: "double", result: "double", sql: "acos($1)", shown: "ACOS"},
	{names: "atan", args: "double", result: "double", sql: "atan($1)", shown: "ATAN"},
	{names: "atan2", args: "double, double", result: "double", sql: "atan2($1 + 0e0, $2 + 0e0)", shown: "ATAN2"}, // The sums make -0 positive.
	{names: "sinh", args: "double", result: "double", sql: "sinh($1)", shown: "SINH"},
	{names: "cosh", args: "double", result: "double", sql: "cosh($1)", shown: "COSH"},
	{names: "tanh", args: "double", result: "double", sql: "tanh($1)", shown: "TANH"},
	// Spark computes these three by their formulas, and so loses digits that DuckDB's own would keep.
	{names: "asinh", args: "double", result: "double", shown: "ASINH",
		sql: "CASE WHEN $1 = 0 OR abs($1) > 1e150 THEN asinh($1) ELSE sign($1) * ln(abs($1) + sqrt($1 * $1 + 1)) END"},
	{names: "acosh", args: "double", result: "double", sql: "CASE WHEN $1 < 1 OR $1 > 1e150 THEN acosh($1) ELSE ln($1 + sqrt($1 * $1 - 1)) END", shown: "ACOSH"},
	{names: "atanh", args: "double", result: "double", sql: "CASE WHEN $1 = 0 THEN $1 ELSE (spark_log1p($1) - spark_log1p(- $1)) / 2 END", shown: "ATANH"},
	{names: "degrees", args: "double", result: "double", sql: "$1 * (180 / pi())", shown: "DEGREES"},
	{names: "radians", args: "double", result: "double", sql: "$1 * (pi() / 180)", shown: "RADIANS"},

	{names: "width_bucket", args: "double, double, double, bigint", result: "bigint", sql: widthBucket, strict: true},
	{names: "width_bucket", args: "interval, interval, interval, bigint", build: intervalBucket},
	{names: "conv", args: "string, int, int", result: "string", sql: "spark_conv($1, $2, $3)"},
	{names: "bin", args: "bigint", result: "string", sql: "bin($1)"},
	// With a seed, Spark's numbers depend on how it divides the rows.
	{names: "rand random", result: "double", sql: "random()", volatile: true, shown: "rand"},
	{names: "randn", result: "double", sql: "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())", volatile: true},

	{names: "try_add", args: "any, any", build: trying("+")},
	{names: "try_subtract", args: "any, any", build: trying("-")},
	{names: "try_multiply", args: "any, any", build: trying("*")},
	{names: "try_divide", args: "any, any", build: trying("/")},
}

const (
	signum = "CASE WHEN $1 = 0 OR isnan($1) THEN $1 ELSE sign($1) END"
	// power is NaN in Java, and 1 in C, for a base of 1 or -1 and an exponent that is not finite.
	power       = "CASE WHEN abs($1) = 1 AND NOT isfinite($2) THEN CAST('nan' AS DOUBLE) ELSE pow($1, $2) END"
	widthBucket = `CASE WHEN $4 <= 0 OR $4 = 9223372036854775807 OR isnan($1) OR $2 = $3 OR NOT isfinite($2) OR NOT isfinite($3) THEN NULL ` +
		`WHEN $2 < $3 AND $1 < $2 OR $2 > $3 AND $1 > $2 THEN 0 WHEN $2 < $3 AND $1 >= $3 OR $2 > $3 AND $1 <= $3 THEN $4 + 1 ` +
		`ELSE CAST(trunc($4 * ($1 - $2) / ($3 - $2)) AS BIGINT) + 1 END`
)

// ofCount applies a template to the months or the microseconds of an interval.
func ofCount(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		return expr.IntervalOf(c.Args[0].Type, expr.Format(types.BigInt, template, expr.Count(c.Args[0])))
	}
}

func intervalSign(c *call) expr.Expr {
	return expr.Typed(types.Double, "sign($1)", expr.Count(c.Args[0]))
}

func intervalBucket(c *call) expr.Expr {
	value, low, high := c.Args[0], c.Args[1], c.Args[2]
	if value.Type.Kind != low.Type.Kind || value.Type.Kind != high.Type.Kind {
		return expr.Invalid("width_bucket needs intervals of one kind, and has %s", expr.TypeNames(c.Args[:3]))
	}
	return c.invoke("width_bucket", expr.Count(value), expr.Count(low), expr.Count(high), c.Args[3])
}

func positiveRemainder(c *call) expr.Expr {
	a, b := c.Operands("pmod", c.Args[0], c.Args[1])
	return c.Let([]expr.Expr{c.Binary("%", a, b), b}, func(v []expr.Expr) expr.Expr {
		remainder, divisor := v[0], v[1]
		if t := remainder.Type; t.Kind == types.DecimalKind {
			return expr.Format(t, "CASE WHEN $1 < 0 AND $2 > 0 THEN $3 ELSE $1 END", remainder, divisor, expr.Exactly("+", remainder, divisor, t))
		} else if t.IsIntegral() && t.Bits() < 32 { // Java adds those as ints.
			divisor = c.Convert(divisor, types.Int)
		}
		shifted := c.Convert(c.Binary("%", c.Binary("+", remainder, divisor), divisor), remainder.Type)
		return expr.Format(remainder.Type, "CASE WHEN $1 < 0 THEN $2 ELSE $1 END", remainder, shifted)
	})
}

// trying applies an operator, and gives NULL for an overflow or a division by zero.
func trying(operator string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		a, b := c.Args[0], c.Args[1]
		if plain := c.Binary(operator, a, b); plain.Type.IsNumeric() && !plain.Type.IsIntegral() || plain.Err != nil {
			return plain
		}
		return c.Try(c.Args, func(v []expr.Expr) expr.Expr { return c.Binary(operator, v[0], v[1]) })
	}
}
