package dialect

import (
	"strings"

	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A correlation is the way from a subquery to the clause that holds it.
type correlation struct {
	scope scope
	// isTest is set for the subquery of EXISTS or IN.
	isTest bool
	// used has the values that the subquery takes from there, which are a part of its name.
	used []expr.Expr
	// totals counts its aggregations without keys over rows that depend on those.
	totals int
}

// A progress is how many values and totals a correlation has had.
type progress struct{ used, totals int }

func (c *correlation) progress() progress {
	if c == nil {
		return progress{}
	}
	return progress{len(c.used), c.totals}
}

// adjust has an aggregation, whose rows were translated between two points, give what Spark's does. Spark groups
// correlated rows by the outer values, so a total of no rows goes missing. It restores only that of a subquery's
// outermost aggregation, and not for EXISTS or IN.
func (c *correlation) adjust(g *grouper, before, after progress) error {
	if after.totals > before.totals && !c.isTest {
		return unsupported("an aggregate over a correlated aggregate without GROUP BY")
	} else if after.used > before.used && g.keyCount == 0 {
		c.totals++
		g.needsRows = c.isTest
	}
	return nil
}

func isSubquery(node ast.Expr) bool {
	return is[*ast.Subquery](node) || is[*ast.Exists](node) || is[*ast.InQuery](node)
}

// subquery also returns the outer values that it uses, as Spark lists them in its name.
func (s scope) subquery(q *ast.Query, isTest bool) (r result, correlations string, err error) {
	inner := s.inner()
	inner.outer.isTest = isTest
	r, err = inner.query(q)
	return r, "(" + expr.Texts(inner.outer.used) + ")", err
}

func (s scope) scalarSubquery(q *ast.Query) expr.Expr {
	r, correlations, err := s.subquery(q, false)
	if err != nil {
		return expr.Failed(err)
	} else if len(r.columns) != 1 {
		return expr.Invalid("a subquery that is a value must have one column, not %d", len(r.columns))
	}
	value := expr.Column("("+r.sql+")", "", r.columns[0].value.Type).Named("scalarsubquery" + correlations)
	value.Volatile = r.columns[0].value.Volatile
	return value
}

func (s scope) exists(q *ast.Query) expr.Expr {
	r, correlations, err := s.subquery(q, true)
	if err != nil {
		return expr.Failed(err)
	}
	return expr.Column("(EXISTS ("+r.sql+"))", "", types.Boolean).Named("exists" + correlations)
}

// inSubquery follows Spark: where SQL has NULL, IN is false and NOT IN is false too.
// A filter cannot tell that from NULL, so it keeps the plain form, of which DuckDB makes a semi join.
func (s scope) inSubquery(n *ast.InQuery, as use) expr.Expr {
	r, correlations, err := s.subquery(n.Query, true)
	if err != nil {
		return expr.Failed(err)
	}
	nodes := []ast.Expr{n.Value}
	if row, ok := n.Value.(*ast.Row); ok && len(r.columns) > 1 {
		nodes = row.Operands()
	}
	if len(nodes) != len(r.columns) {
		return expr.Invalid("IN has %d values before it, and a subquery of %d columns", len(nodes), len(r.columns))
	}
	values, common := make([]expr.Expr, len(nodes)), make([]types.Type, len(nodes))
	for i, node := range nodes {
		s.parameters.suggest(node, r.columns[i].value.Type)
		value, other := s.expression(node), r.columns[i].value.Type
		var ok bool
		if common[i], ok = types.Common(value.Type, other); !ok || common[i].Holds(types.MapKind) {
			return expr.Invalid("IN cannot compare %s with %s", value.Type.Spark(), other.Spark()).From(value)
		}
		values[i] = s.convert(value, common[i])
	}
	if err := firstError(values...); err != nil {
		return expr.Failed(err)
	} else if r, err = s.converted(r, common); err != nil {
		return expr.Failed(err)
	}
	test := expr.Column("("+values[0].SQL+" IN ("+r.sql+"))", "", types.Boolean).From(values...)
	if len(values) > 1 || common[0].IsNested() {
		test = s.inRows(values, r, as)
	}
	switch {
	case len(values) == 1 && values[0].IsNull(): // Spark does not look at the subquery.
		test = expr.Null(types.Boolean)
	case as == asValue || as == asNegatedValue:
		test = expr.Format(types.Boolean, "coalesce($1, $2)", test, expr.Bool(as == asNegatedValue))
	case as == asColumn || as == asNegatedColumn: // Spark's answer depends on whether it merges the column into a NOT.
		test = expr.Format(types.Boolean, "coalesce($1, "+expr.Raise("a subquery's column of IN (SELECT ...) that meets a NULL, unless it is within an IF or a CASE,")+")", test)
	}
	return test.Named("(" + expr.Texts(values) + " IN (listquery" + correlations + "))")
}

// inRows compares values with a subquery's columns one by one, since DuckDB treats a NULL within a row in another way.
func (s scope) inRows(values []expr.Expr, r result, as use) expr.Expr {
	from := s.derive(r)
	tests := make([]expr.Expr, len(values))
	for i, value := range values {
		if tests[i] = s.env.Binary("=", value, from.columns[i].value); value.Volatile {
			return expr.Unsupported("a random value in a row before IN (SELECT ...)")
		}
	}
	exists := func(condition string) expr.Expr {
		return expr.Column("(EXISTS (SELECT 1 FROM "+from.sql+" WHERE "+condition+"))", "", types.Boolean).From(tests...)
	}
	condition := strings.Join(mapped(tests, func(x expr.Expr) string { return x.SQL }), " AND ")
	surely, perhaps := exists(condition), exists("coalesce("+condition+", true)")
	switch as {
	case asColumn, asNegatedColumn:
		return expr.Format(types.Boolean, "CASE WHEN $1 THEN true WHEN NOT $2 THEN false END", surely, perhaps)
	case asNegatedValue, asNegatedFilter:
		return perhaps
	}
	return surely
}
