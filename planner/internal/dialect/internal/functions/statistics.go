package functions

import (
	"fmt"
	"math"

	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var statistics = []function{
	{names: "stddev stddev_samp std", args: "double", result: "double", sql: "stddev_samp($1)"},
	{names: "stddev_pop", args: "double", result: "double", sql: "stddev_pop($1)"},
	{names: "variance var_samp", args: "double", result: "double", sql: "var_samp($1)"},
	{names: "var_pop", args: "double", result: "double", sql: "var_pop($1)"},
	{names: "skewness", args: "double", build: ofMoments(3, "$2 / sqrt($1 * $1 * $1)")},
	{names: "kurtosis", args: "double", build: ofMoments(4, "$2 / ($1 * $1) - 3")},

	{names: "covar_pop", args: "double, double", result: "double", sql: "covar_pop($1, $2)"},
	{names: "covar_samp", args: "double, double", result: "double", sql: "covar_samp($1, $2)"},
	{names: "corr", args: "double, double", build: ofPairs("CASE WHEN $1 * $2 <> 0 THEN $3 / sqrt($1 * $2) END")},
	{names: "regr_count", args: "numeric, numeric", result: "bigint", sql: "regr_count($1, $2)"},
	{names: "regr_avgx", args: "numeric, numeric", build: func(c *call) expr.Expr { return c.average(unlessNull(c.Args[1], c.Args[0])) }},
	{names: "regr_avgy", args: "numeric, numeric", build: func(c *call) expr.Expr { return c.average(unlessNull(c.Args[0], c.Args[1])) }},
	{names: "regr_sxx", args: "double, double", result: "double", sql: "regr_sxx($1, $2)"},
	{names: "regr_syy", args: "double, double", result: "double", sql: "regr_syy($1, $2)"},
	{names: "regr_sxy", args: "double, double", result: "double", sql: "regr_sxy($1, $2)"},
	{names: "regr_slope", args: "double, double", build: ofPairs("CASE WHEN $1 <> 0 THEN $3 / $1 END")},
	{names: "regr_intercept", args: "double, double", build: ofPairs("CASE WHEN $1 <> 0 THEN $5 - $3 / $1 * $4 END")},
	{names: "regr_r2", args: "double, double", build: ofPairs("CASE WHEN $1 = 0 THEN NULL WHEN $2 = 0 THEN 1 ELSE pow($3 / sqrt($1 * $2), 2) END")},

	{names: "approx_count_distinct", args: "any, const double?", build: estimateDistinct},

	{names: "median", args: "measure", build: func(c *call) expr.Expr { return c.interpolated(c.Args[0], expr.Constant(types.Double, 0.5)) }},
	{names: "percentile", args: "measure, any, const integral=1", build: func(c *call) expr.Expr {
		if frequency, _ := c.Args[2].Int(); frequency != 1 {
			return expr.Unsupported("percentile with a frequency")
		}
		return c.interpolated(c.Args[0], c.Args[1])
	}},
	{names: "percentile_cont percentile_disc", args: "double", build: withinGroup},
	// While the rows are fewer than half the accuracy, Spark's answer is this exact one. Beyond that it depends on their order.
	{names: "percentile_approx approx_percentile", args: "ordered, any, const integral=10000", build: func(c *call) expr.Expr {
		x := c.Args[0]
		if x.Type == types.String || x.Type == types.Null {
			x = c.Convert(x, types.Double)
		}
		if accuracy, _ := c.Args[2].Int(); accuracy <= 0 || !x.Type.IsNumeric() && !x.Type.IsDatetime() && !x.Type.IsInterval() {
			return expr.Invalid("%s takes numbers, times or intervals, and an accuracy above 0", c.Name)
		}
		if x.Type == types.BigInt || x.Type.Kind == types.DecimalKind && x.Type.Precision > 15 { // Spark keeps them as doubles.
			return c.each(c.discrete(x, c.Args[1]), func(value expr.Expr) expr.Expr { return c.Convert(c.Convert(value, types.Double), x.Type) })
		}
		return c.discrete(x, c.Args[1])
	}},
}

// estimateDistinct gives Spark's own estimate, which depends only on the values' hashes.
func estimateDistinct(c *call) expr.Expr {
	x := c.Args[0]
	if len(c.Args) > 1 && c.Args[1].Value != 0.05 {
		return expr.Unsupported("%s with another error than 0.05, rather than count(DISTINCT ...),", c.Name)
	}
	c.text = c.Name + "(" + c.distinctText() + x.Text + ")"
	mark := expr.Format(types.BigInt, "spark_hll_mark($1)", c.invoke("xxhash64", expr.GroupKey(x)))
	c.Distinct = true
	marks := c.aggregateWhere(types.Array(types.BigInt), "list($1)", "$2 IS NOT NULL", mark, x)
	return expr.Format(types.BigInt, "coalesce(spark_hll_estimate(CAST($1 AS VARCHAR)), 0)", marks)
}

// ofPairs fills a template with the sums of squares xx, yy and xy, and the means of x and y, of a call f(y, x).
func ofPairs(template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		var parts []expr.Expr
		for _, name := range []string{"sxx", "syy", "sxy", "avgx", "avgy"} {
			parts = append(parts, c.aggregate(types.Double, "regr_"+name+"($1, $2)", c.Args...))
		}
		return expr.Typed(types.Double, template, parts...)
	}
}

// ofMoments fills a template with the second central moment and a higher one. It passes over the values
// twice, since DuckDB's own aggregates add up raw powers, which cancel if the values are far from zero.
func ofMoments(order int, template string) func(*call) expr.Expr {
	return func(c *call) expr.Expr {
		if c.Over != nil {
			return expr.Unsupported("%s over a window", c.Name)
		}
		parts := []expr.Expr{c.valuesOf(c.Args[0]), c.aggregate(types.Double, "avg($1)", c.Args[0])}
		return c.Bind(parts, func(v []expr.Expr) expr.Expr {
			moment := func(order int) expr.Expr {
				return expr.Format(types.Double, "list_avg($1)", c.Transform(v[0], func(x expr.Expr) expr.Expr {
					return expr.Format(types.Double, fmt.Sprintf("pow($1 - $2, %d)", order), x, v[1])
				}))
			}
			return expr.Format(types.Double, "CASE WHEN list_max($3) - list_min($3) <> 0 THEN "+template+" END", moment(2), moment(order), v[0])
		})
	}
}

// valuesOf returns the list of those that are not NULL, or NULL if there is none.
func (c *call) valuesOf(x expr.Expr) expr.Expr {
	return c.aggregateWhere(types.Array(x.Type), "list($1)", "$1 IS NOT NULL", x)
}

func withinGroup(c *call) expr.Expr {
	x, direction := *c.Within, ""
	if c.Descending {
		direction = " DESC"
	}
	c.text = c.Name + "(" + c.Args[0].Text + ") WITHIN GROUP (ORDER BY " + x.Text + direction + ")"
	if x.Type.IsInterval() {
		return expr.Unsupported("%s of intervals", c.Name)
	} else if !types.CastsImplicitly(x.Type, types.Double) {
		return expr.Invalid("%s takes numbers, and not values of the type %s", c.Name, x.Type.Spark())
	}
	quantile := c.interpolated
	if x = c.Convert(x, types.Double); c.Name == "percentile_disc" {
		quantile = c.discrete
	}
	if c.Descending {
		return expr.Format(types.Double, "0e0 - $1", quantile(c.Unary("-", x), c.Args[0]))
	}
	return quantile(x, c.Args[0])
}

// fractions returns a percentile's argument as a DOUBLE or an array of them.
func (c *call) fractions(x expr.Expr) expr.Expr {
	to := types.Double
	if x.Type.Kind == types.ArrayKind {
		to = types.Array(to)
	}
	converted := c.Convert(x, to)
	if f, known := converted.Value.(float64); x.Varies || converted.IsNull() || known && (f < 0 || f > 1) || !types.CastsImplicitly(x.Type, to) {
		return expr.Invalid("%s takes a constant between 0 and 1, or an array of them, which %.100s is not", c.Name, x.Text)
	}
	return converted
}

// each applies a function to a number, or to each of an array of them.
func (c *call) each(x expr.Expr, apply func(expr.Expr) expr.Expr) expr.Expr {
	if x.Type.Kind == types.ArrayKind {
		return c.Transform(x, apply)
	}
	return apply(x)
}

func (c *call) interpolated(x, at expr.Expr) expr.Expr {
	if at = c.fractions(at); !x.Type.IsInterval() {
		return c.aggregate(at.Type, "quantile_cont($1, $2)", c.Convert(x, types.Double), at)
	}
	return c.each(c.interpolated(expr.Count(x), at), func(count expr.Expr) expr.Expr {
		return expr.IntervalOf(widestInterval(x.Type), c.Convert(count, types.BigInt))
	})
}

// discrete takes the value whose rank is the fraction of the count, rounded up. DuckDB's quantile_disc subtracts that
// product from the count, which is exact only for some fractions. For the others it may take the value's neighbour.
func (c *call) discrete(x, at expr.Expr) expr.Expr {
	at = c.fractions(at)
	if f, known := at.Value.(float64); known && (f >= 0.5 || math.Mod(f*1024, 1) == 0) {
		return c.aggregate(x.Type, "quantile_disc($1, $2)", x, at)
	} else if c.Over != nil {
		return expr.Unsupported("%s at %.100s over a window", c.Name, at.Text)
	}
	sorted := expr.Format(types.Array(x.Type), "list_sort($1)", c.valuesOf(x))
	return c.Bind([]expr.Expr{sorted, at}, func(v []expr.Expr) expr.Expr {
		return unlessNull(c.each(v[1], func(fraction expr.Expr) expr.Expr {
			return expr.Format(x.Type, "list_extract($1, greatest(CAST(ceil($2 * len($1)) AS BIGINT), 1))", v[0], fraction)
		}), v[0])
	})
}
