package dialect

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A grouper writes an aggregation as a subquery that selects its keys and its aggregates. All that lies
// above it sees those as plain columns, which it may use as often as Spark's rules need.
type grouper struct {
	alias string
	// values has the keys, and then the aggregates so far. positions finds them by their SQL.
	values    []expr.Expr
	positions map[string]int
	keyCount  int
	// sets is nil without ROLLUP, CUBE or GROUPING SETS.
	sets [][]int
	// needsRows leaves out the one group that an aggregation without keys has when there are no rows.
	needsRows bool

	// keyNodes has the items of the select list that are keys. keyHeights spares most other
	// expressions from being compared with the keys. heights remembers those of all.
	keyNodes   map[ast.Expr]expr.Expr
	keyHeights map[int]bool
	heights    map[ast.Expr]int

	// owners has, by their SQL, the keys of grouping sets that name an item. To Spark no other expression is that key.
	owners map[string]ast.Expr

	// selected, unless nil, has the only columns that may be used.
	selected map[string]bool
	// restrict, unless nil, changes each aggregate.
	restrict func(*functions.Call)
}

func (t *translator) newGrouper() *grouper {
	return &grouper{
		alias: t.newName("t"), positions: map[string]int{}, owners: map[string]ast.Expr{},
		keyNodes: map[ast.Expr]expr.Expr{}, keyHeights: map[int]bool{}, heights: map[ast.Expr]int{},
	}
}

func (g *grouper) has(value expr.Expr) bool {
	_, ok := g.positions[value.SQL]
	return ok
}

// add returns the position of a value among those that the subquery selects.
func (g *grouper) add(value expr.Expr) int {
	if !g.has(value) {
		g.positions[value.SQL], g.values = len(g.values), append(g.values, value)
	}
	return g.positions[value.SQL]
}

// addKey must come before any aggregate.
func (g *grouper) addKey(value expr.Expr) int {
	position := g.add(value)
	g.keyCount = len(g.values)
	return position
}

// written returns the value at a position as the subquery has it. In GROUPING, DuckDB would take a bare number for a position.
func (g *grouper) written(position int) expr.Expr {
	value := g.values[position]
	if value.Known {
		return value.As(value.Type)
	} else if position < g.keyCount {
		return expr.GroupKey(value)
	}
	return value
}

// column returns a value, which keeps its name, as it is seen above the subquery.
func (g *grouper) column(value expr.Expr) expr.Expr {
	if value.Err != nil {
		return value
	} else if g.selected != nil && (!g.has(value) || !g.selected[g.alias+"."+positionName(g.positions[value.SQL])]) {
		return expr.Invalid("after SELECT DISTINCT, ORDER BY cannot use %s, which is not selected", value.Text)
	}
	above := expr.Column(g.alias+"."+positionName(g.add(value)), value.Text, value.Type)
	above.Label = value.Label
	return above
}

// key returns the column of a value that is a key.
func (g *grouper) key(value expr.Expr) (expr.Expr, bool) {
	if !g.isKey(value) || g.owners[value.SQL] != nil {
		return expr.Expr{}, false
	}
	return g.column(value), true
}

func (g *grouper) isKey(value expr.Expr) bool {
	position, ok := g.positions[value.SQL]
	return ok && position < g.keyCount && value.Err == nil && value.Type.Equal(g.values[position].Type)
}

// closed returns a grouper that offers only some of its columns. It is nil if g is.
func (g *grouper) closed(selected map[string]bool) *grouper {
	if g == nil {
		return nil
	}
	closed := *g
	closed.selected, closed.positions = selected, maps.Clone(g.positions)
	return &closed
}

func (g *grouper) isInASet(key int) bool {
	return slices.ContainsFunc(g.sets, func(set []int) bool { return slices.Contains(set, key) })
}

// grouping returns 1 in the rows whose grouping set lacks a key, and else 0.
func (g *grouper) grouping(key expr.Expr) expr.Expr {
	if g == nil || g.sets == nil {
		return expr.Invalid("grouping and grouping_id need ROLLUP, CUBE or GROUPING SETS")
	} else if !g.isKey(key) {
		return expr.Invalid("grouping takes a key of the GROUP BY, which %s is not", key.Text).From(key)
	}
	position := g.positions[key.SQL]
	if !g.isInASet(position) {
		return expr.Constant(types.TinyInt, int64(1)).Named("grouping(" + key.Text + ")")
	}
	return g.column(expr.Substitute(types.BigInt, "GROUPING($1)", g.written(position)).As(types.TinyInt).Named("grouping(" + key.Text + ")"))
}

// groupingID returns the bits of [grouper.grouping] for all the keys, which the call may repeat.
func (g *grouper) groupingID(keys []expr.Expr) expr.Expr {
	if g == nil || g.sets == nil {
		return g.grouping(expr.Expr{})
	}
	all := g.values[:g.keyCount]
	if len(keys) > 0 && !slices.EqualFunc(keys, all, func(a, b expr.Expr) bool { return a.SQL == b.SQL }) {
		return expr.Invalid("grouping_id takes all the keys of the GROUP BY in their order, or none").From(keys...)
	} else if len(all) > 62 {
		return expr.Unsupported("grouping_id of more than 62 keys")
	}
	bits, template := make([]expr.Expr, len(all)), "0"
	for i, key := range all {
		bits[i] = g.grouping(key).As(types.BigInt)
		template += " + $" + strconv.Itoa(i+1) + " * " + strconv.FormatInt(1<<(len(all)-1-i), 10)
	}
	return expr.Typed(types.BigInt, template, bits...).Named("grouping_id(" + expr.Texts(keys) + ")")
}

// relation returns the subquery, over the rows of a FROM for which a condition holds.
func (g *grouper) relation(from relation, where string) relation {
	byPosition := func(set []int) string {
		return strings.Join(mapped(set, func(position int) string { return strconv.Itoa(position + 1) }), ", ")
	}
	all := make([]int, len(g.values))
	for i := range all {
		all[i] = i
	}
	values, groupBy := mapped(all, g.written), byPosition(all[:g.keyCount])
	if g.sets != nil {
		for i := range g.keyCount {
			if !g.isInASet(i) {
				values[i] = expr.Null(values[i].Type)
			}
		}
		groupBy = "GROUPING SETS ((" + strings.Join(mapped(g.sets, byPosition), "), (") + "))"
	} else if len(values) == 0 {
		values = append(values, expr.Expr{SQL: "count(*)"})
	}
	sql := "SELECT " + selectList(values) + clause("FROM", from.sql) + clause("WHERE", where) + clause("GROUP BY", groupBy)
	if g.sets != nil || g.needsRows { // To Spark, even the empty grouping set needs rows.
		sql += " HAVING count(*) > 0"
	}
	return relation{sql: "(" + sql + ") AS " + g.alias}
}
