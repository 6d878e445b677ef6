package differential

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A query has one right answer: as a list if it is ordered, and else as a bag.
type query struct {
	sql        string
	parameters []parameter
	ordered    bool
}

var placeholder = regexp.MustCompile(`\$\d+`)

// withLiterals returns the query's text with the values of its parameters.
func (q query) withLiterals() string {
	return placeholder.ReplaceAllStringFunc(q.sql, func(name string) string {
		n, _ := strconv.Atoi(name[1:])
		return q.parameters[n-1].literal()
	})
}

func generate(seed, number uint64) query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	g.withParameters = g.oneIn(4)
	r, ordered := g.selection(g.IntN(3)), !g.oneIn(3)
	if ordered {
		r.sql += " ORDER BY " + g.totalOrder(r.columns) + pick(g, "", "", "", g.limit())
	}
	if ordered && g.oneIn(5) { // DuckDB keeps the order of a subquery or a CTE, and users rely on it.
		r.sql = fmt.Sprintf(pick(g, "FROM (%s)", "WITH sorted AS (%s) FROM sorted", "WITH sorted AS MATERIALIZED (%s) FROM sorted"), r.sql)
	}
	// The generator drops some of the expressions that it makes, and their parameters with them.
	q := query{ordered: ordered}
	q.sql = placeholder.ReplaceAllStringFunc(r.sql, func(name string) string {
		n, _ := strconv.Atoi(name[1:])
		q.parameters = append(q.parameters, g.parameters[n-1])
		return "$" + strconv.Itoa(len(q.parameters))
	})
	return q
}

// A relation is a SELECT, or what stands after FROM.
type relation struct {
	sql     string
	columns []term
}

// totalOrder sorts by every column, so that only equal rows tie.
func (g *generator) totalOrder(columns []term) string {
	keys := make([]string, len(columns))
	for i, at := range g.Perm(len(columns)) {
		keys[i] = columns[at].sql + pick(g, "", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
	}
	return strings.Join(keys, ", ")
}

func (g *generator) limit() string {
	return fmt.Sprint(" LIMIT ", pick(g, 0, 1, 10, 3000, 150_000), pick(g, "", "", " OFFSET 5", " OFFSET 70000"))
}

func qualified(alias string, columns []term) []term {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].sql = alias + "." + columns[i].sql
	}
	return columns
}

func (g *generator) table() (_ relation, alias string) {
	alias = g.name("t")
	return relation{pick(g, "cow", "mor", "mor", "small", "evolved") + " AS " + alias, qualified(alias, tableColumns)}, alias
}

// source returns a table, a subquery or a join. A join is on a table's key, so that it multiplies no rows.
func (g *generator) source(depth int) relation {
	from, _ := g.table()
	if depth > 0 && g.oneIn(2) {
		inner, alias := g.selection(depth-1), g.name("q")
		if g.oneIn(4) {
			inner.sql += " ORDER BY " + g.totalOrder(inner.columns) + g.limit()
		}
		from = relation{"(" + inner.sql + ") AS " + alias, qualified(alias, inner.columns)}
	}
	if depth == 0 || g.oneIn(2) {
		return from
	}
	right, alias := g.table()
	join, both := pick(g, "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"), slices.Concat(from.columns, right.columns)
	on := g.joinKey(from.columns) + " = " + alias + ".id"
	if g.oneIn(3) {
		on += " AND " + g.condition(both, 0)
	}
	if from.sql += " " + join + " JOIN " + right.sql + " ON " + on; join != "SEMI" && join != "ANTI" {
		from.columns = both
	}
	return from
}

// joinKey is never a constant, which would make an outer join compare every pair of rows.
func (g *generator) joinKey(columns []term) string {
	for _, at := range g.Perm(len(columns)) {
		if columns[at].kind == integer {
			return columns[at].sql
		}
	}
	return "(hash(" + pick(g, columns...).sql + ") % 3000)::BIGINT"
}

func (g *generator) where(columns []term, depth int) string {
	if g.oneIn(5) {
		return ""
	} else if depth == 0 || !g.oneIn(3) {
		return " WHERE " + g.condition(columns, 2)
	}
	inner, alias := g.table()
	key, rows := g.joinKey(columns), " FROM "+inner.sql+" WHERE "+g.condition(inner.columns, 1)
	return " WHERE " + pick(g, "", "", g.condition(columns, 0)+pick(g, " AND ", " OR ")) + pick(g,
		key+pick(g, "", " NOT")+" IN (SELECT "+g.expressionOf(inner.columns, integer).sql+rows+")",
		pick(g, "", "NOT ")+"EXISTS (SELECT 1"+rows+" AND "+alias+".id = "+key+")",
		key+pick(g, " < ", " = ", " >= ")+"(SELECT "+pick(g, "min", "max")+"("+alias+".i)"+rows+")")
}

// selectList names each term.
func (g *generator) selectList(terms []term) (string, []term) {
	items, columns := make([]string, len(terms)), make([]term, len(terms))
	for i, t := range terms {
		columns[i] = term{g.name("c"), t.kind}
		items[i] = t.sql + " AS " + columns[i].sql
	}
	return strings.Join(items, ", "), columns
}

func several(n int, one func() term) (terms []term) {
	for range n {
		terms = append(terms, one())
	}
	return terms
}

// selection returns a query to which an ORDER BY of its columns can be added.
func (g *generator) selection(depth int) relation {
	if depth > 0 && g.oneIn(4) {
		return pick(g, g.setOperation, g.withCTE)(depth - 1)
	}
	from := g.source(depth)
	terms := several(1+g.IntN(3), func() term { return g.expression(from.columns) })
	verb, rest := "SELECT ", " FROM "+from.sql+g.where(from.columns, depth)
	switch g.IntN(10) {
	case 0:
		verb = "SELECT DISTINCT "
	case 1, 2, 3:
		terms = append(terms[1:], several(1+g.IntN(3), func() term { return g.aggregate(from.columns) })...)
		rest += " GROUP BY ALL" + pick(g, "", "", " HAVING count(*) > 2")
	case 4:
		terms = append(terms, g.window(terms))
	}
	items, columns := g.selectList(terms)
	return relation{verb + items + rest, columns}
}

// aggregate never sums floats, whose sum depends on their order.
func (g *generator) aggregate(columns []term) term {
	e, exact := g.expressionOf(columns, integer, floating, decimal, text, date, timestamp, blob), g.expressionOf(columns, integer, decimal)
	return pick(g,
		term{"count(*)", integer}, term{"count(" + g.expression(columns).sql + ")", integer}, term{"count(DISTINCT " + e.sql + ")", integer},
		term{"min(" + e.sql + ")", e.kind}, term{"max(" + e.sql + ")", e.kind}, term{"sum(" + exact.sql + ")::DECIMAL(38,6)", decimal},
		term{"count(*) FILTER (" + g.condition(columns, 0) + ")", integer})
}

// window sorts by all the other terms of its row, so that it does not matter which of two ties comes first.
func (g *generator) window(others []term) term {
	first := others[0]
	over := " OVER (" + pick(g, "", "PARTITION BY "+pick(g, others...).sql+" ") + "ORDER BY " + g.totalOrder(others)
	return pick(g,
		term{pick(g, "row_number()", "rank()", "dense_rank()", "ntile(7)") + over + ")", integer},
		term{pick(g, "lag", "lead", "first_value") + "(" + first.sql + ")" + over + ")", first.kind},
		term{"count(" + first.sql + ")" + over + " ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING)", integer})
}

func (g *generator) setOperation(depth int) relation {
	left := g.selection(depth)
	from, _ := g.table()
	var items []string
	for _, column := range left.columns {
		matching := slices.DeleteFunc(slices.Clone(from.columns), func(t term) bool { return t.kind != column.kind })
		items = append(items, pick(g, matching...).sql)
	}
	operator := pick(g, "UNION ALL", "UNION ALL", "UNION", "EXCEPT", "EXCEPT ALL", "INTERSECT", "INTERSECT ALL")
	return relation{fmt.Sprintf("(%s) %s (SELECT %s FROM %s%s)", left.sql, operator, strings.Join(items, ", "), from.sql, g.where(from.columns, 0)), left.columns}
}

// withCTE reads a CTE once or twice, each time with another filter.
func (g *generator) withCTE(depth int) relation {
	inner, name := g.selection(depth), g.name("cte")
	sql := fmt.Sprintf("WITH %s AS %s(%s) FROM %[1]s%[4]s", name, pick(g, "", "MATERIALIZED ", "NOT MATERIALIZED "), inner.sql, g.where(inner.columns, 0))
	if g.oneIn(2) {
		sql += " UNION ALL FROM " + name + g.where(inner.columns, 0)
	}
	return relation{sql, inner.columns}
}
