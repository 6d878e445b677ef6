package functions

import (
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

var (
	skipNulls   = []string{"first", "first_value", "last", "last_value", "any_value", "nth_value", "lead", "lag"}
	orderedSets = []string{"percentile_cont", "percentile_disc"}
)

// checkClauses refuses what a function of some kind cannot have after its arguments or within them.
func (c Call) checkClauses(kind Kind) error {
	parts := expr.Expr{}.From(c.Args...).From(c.clauses()...)
	switch {
	case parts.Err != nil:
		return parts.Err
	case kind != Aggregate && (c.Distinct || c.Filter != nil):
		return fault.Invalid("%s is not an aggregate, so it takes neither DISTINCT nor FILTER", c.Name)
	case c.IgnoreNulls && !slices.Contains(skipNulls, c.Name):
		return fault.Invalid("%s does not take IGNORE NULLS", c.Name)
	case (c.Within != nil) != slices.Contains(orderedSets, c.Name):
		return fault.Invalid("WITHIN GROUP goes with %s, and only with those", strings.Join(orderedSets, " and "))
	case kind == Window && (c.Over == nil || !c.Over.Ordered):
		return fault.Invalid("%s needs a window that is ordered: OVER (ORDER BY ...)", c.Name)
	case c.Over != nil && kind != Aggregate && kind != Window:
		return fault.Invalid("%s is neither an aggregate nor a window function, so it takes no OVER", c.Name)
	case c.Over != nil && (c.Distinct || c.Filter != nil):
		return fault.Invalid("%s takes neither DISTINCT nor FILTER over a window", c.Name)
	case kind == Aggregate && c.Over == nil && (parts.Aggregate || parts.Window):
		return fault.Invalid("the aggregate %s cannot hold another, or a window function; compute that in a subquery", c.Name)
	case c.Over != nil && parts.Window:
		return fault.Unsupported("a window function within %s is not supported in the Spark dialect; compute it in a subquery", c.Name)
	case kind == Aggregate && c.Over == nil && parts.Volatile:
		return fault.Invalid("the aggregate %s cannot hold a random value; compute that in a subquery", c.Name)
	}
	return nil
}

// clauses returns the expressions that follow the arguments.
func (c Call) clauses() (all []expr.Expr) {
	for _, clause := range []*expr.Expr{c.Filter, c.Within} {
		if clause != nil {
			all = append(all, *clause)
		}
	}
	if c.Over != nil {
		all = append(all, c.Over.Keys...)
	}
	return all
}

func (c Call) distinctText() string {
	if c.Distinct {
		return "DISTINCT "
	}
	return ""
}

// withClauses adds the text and the traits of the clauses to a call's result.
func (c *call) withClauses(result expr.Expr, kind Kind) expr.Expr {
	if c.Filter != nil {
		result = result.Named(result.Text + " FILTER (WHERE " + c.Filter.Text + ")")
	}
	if c.Over != nil {
		result = result.Named(result.Text + " OVER (" + c.Over.Text + ")")
		result.Window, result.Varies = true, true
	} else if kind == Aggregate {
		result.Aggregate, result.Varies = true, true
	}
	return result.From(c.clauses()...)
}

// aggregate writes one of DuckDB's aggregates or window functions, such as sum($1), with the call's DISTINCT, FILTER and OVER.
func (c *call) aggregate(result types.Type, template string, args ...expr.Expr) expr.Expr {
	return c.aggregateWhere(result, template, "", args...)
}

// aggregateWhere is like aggregate, over the rows that also meet a condition, which is a template too.
func (c *call) aggregateWhere(result types.Type, template, condition string, args ...expr.Expr) expr.Expr {
	x := expr.Substitute(result, strings.Replace(template, "(", "("+c.distinctText(), 1), args...)
	var conditions []string
	if condition != "" {
		conditions = append(conditions, expr.Substitute(types.Boolean, condition, args...).SQL)
	}
	if c.Filter != nil {
		filter := c.Condition("FILTER", *c.Filter)
		x, conditions = x.From(filter), append(conditions, filter.SQL)
	}
	if len(conditions) > 0 {
		x.SQL += " FILTER (WHERE " + strings.Join(conditions, " AND ") + ")"
	}
	if c.Over != nil {
		x.SQL += " OVER (" + c.Over.SQL + ")"
	}
	x.Varies = true
	return x
}
