package dialect

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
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

func isColumn(node ast.Expr) bool { return is[*ast.Name](node) || is[*starred](node) }

func isAggregate(node ast.Expr) bool {
	call, ok := node.(*ast.Call)
	if !ok || call.Over != nil {
		return false
	}
	kind, _ := functions.KindOf(call.Name)
	return kind == functions.Aggregate
}

// groupBy starts the aggregation of a SELECT, which may have no GROUP BY.
func (s scope) groupBy(group *ast.Grouping, items []ast.Item) (*grouper, error) {
	g := s.newGrouper()
	if group == nil {
		return g, nil
	}
	// A key may name an item, so each stands here as an output: one of the keys if it has no aggregate.
	keys, candidates := group.Keys, s
	var plain []ast.Expr
	for _, item := range items {
		value := expr.Invalid("GROUP BY cannot name an item that holds an aggregate or a generator")
		if !s.holds(item.Value, isAggregate) && !isGenerator(item) {
			value, plain = candidates.expression(item.Value), append(plain, item.Value)
		}
		candidates.outputs = append(candidates.outputs, column{name: append(slices.Clip(item.Aliases), value.Name())[0], value: value})
	}
	if len(keys) == 1 && group.Sets == nil && candidates.isWordAll(keys[0]) {
		keys = nil
		for i, item := range items {
			if slices.Contains(plain, item.Value) {
				keys = append(keys, &ast.Literal{Kind: ast.Number, Text: strconv.Itoa(i + 1)})
			}
		}
	}
	positions := make([]int, len(keys))
	for i, node := range keys {
		value, item := candidates.groupValue(node)
		owner := ast.Expr(nil)
		if item >= 0 {
			node, g.keyNodes[items[item].Value] = items[item].Value, value
			if group.Sets != nil && (items[item].Aliases != nil || !isColumn(node)) {
				owner = node
			}
		}
		switch {
		case value.Err != nil:
			return nil, value.Err
		case value.Window || value.Type.Holds(types.MapKind):
			return nil, fault.Invalid("GROUP BY cannot hold a window function or a map, as %s does", value.Text)
		case value.Volatile && (item < 0 || g.has(value)):
			return nil, unsupported("GROUP BY on a random value, other than by the position or the alias of one item,")
		case g.has(value) && g.owners[value.SQL] != owner:
			return nil, unsupported("a grouping set that has %s under two names", value.Text)
		}
		positions[i], g.keyHeights[g.height(node)], g.owners[value.SQL] = g.addKey(value), true, owner
	}
	for _, set := range group.Sets {
		g.sets = append(g.sets, mapped(set, func(key int) int { return positions[key] }))
	}
	return g, nil
}

// groupValue returns a key, and the index of the item that it is the position or the alias of, or -1.
func (s scope) groupValue(node ast.Expr) (_ expr.Expr, item int) {
	if name, ok := node.(*ast.Name); ok {
		if _, _, isInput := find(s.input, name.Path); isInput {
			return s.expression(node), -1
		}
	}
	if item = s.outputNamed(node); item >= 0 {
		return s.outputs[item].value, item
	} else if position, ok := ordinal(node); ok {
		return expr.Invalid("GROUP BY %d is outside the select list, which has %d columns", position, len(s.outputs)), -1
	}
	return s.expression(node), -1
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
	if value.Known { // DuckDB would take a bare number for a position.
		g.values[position].SQL = sqltext.Cast(value.SQL, value.Type.SQL())
	}
	return position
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

// asKey returns the column of an expression that the GROUP BY has too.
func (s scope) asKey(node ast.Expr) (expr.Expr, bool) {
	g := s.groups
	if g == nil {
		return expr.Expr{}, false
	} else if value, ok := g.keyNodes[node]; ok {
		return g.column(value), true
	} else if isColumn(node) || !g.keyHeights[g.height(node)] {
		return expr.Expr{}, false
	}
	// In an ORDER BY, a name of an output means that, whatever the GROUP BY meant by it.
	renamed := func(part ast.Expr) bool {
		name, ok := part.(*ast.Name)
		if !ok || !s.outputsFirst {
			return false
		}
		output, _, isOutput := find(s.outputs, name.Path)
		input, _, _ := find(s.input, name.Path)
		return isOutput && output.SQL != s.ofInput(input, nil).SQL
	}
	if s.holds(node, func(part ast.Expr) bool { return isAggregate(part) || isSubquery(part) || renamed(part) }) {
		return expr.Expr{}, false
	}
	// A constant stays one, unless a grouping set can make it NULL.
	if value := s.belowGroups().expression(node); !value.Volatile && (value.Varies || g.sets != nil) {
		return g.key(value)
	}
	return expr.Expr{}, false
}

func (g *grouper) height(node ast.Expr) int {
	height, known := g.heights[node]
	if !known {
		for _, operand := range node.Operands() {
			height = max(height, g.height(operand)+1)
		}
		g.heights[node] = height
	}
	return height
}

// grouping returns 1 in the rows whose grouping set lacks a key, and else 0.
func (g *grouper) grouping(key expr.Expr) expr.Expr {
	if g == nil || g.sets == nil {
		return expr.Invalid("grouping and grouping_id need ROLLUP, CUBE or GROUPING SETS")
	} else if !g.isKey(key) {
		return expr.Invalid("grouping takes a key of the GROUP BY, which %s is not", key.Text).From(key)
	}
	position := g.positions[key.SQL]
	if !slices.ContainsFunc(g.sets, func(set []int) bool { return slices.Contains(set, position) }) {
		return expr.Constant(types.TinyInt, int64(1)).Named("grouping(" + key.Text + ")")
	}
	return g.column(expr.Substitute(types.BigInt, "GROUPING($1)", g.values[position]).As(types.TinyInt).Named("grouping(" + key.Text + ")"))
}

// groupingID returns the bits of [grouper.grouping] for all the keys, which the call may repeat.
func (g *grouper) groupingID(keys []expr.Expr) expr.Expr {
	if g == nil || g.sets == nil {
		return g.grouping(expr.Expr{})
	}
	all := g.values[:g.keyCount]
	if len(keys) > 0 && (len(keys) != len(all) || slices.ContainsFunc(keys, func(key expr.Expr) bool {
		return !g.has(key) || keys[min(g.positions[key.SQL], len(keys)-1)].SQL != key.SQL
	})) {
		return expr.Invalid("grouping_id takes all the keys of the GROUP BY in their order, or none").From(keys...)
	} else if len(all) > 62 {
		return expr.Unsupported("grouping_id of more than 62 keys")
	}
	bits, template := make([]expr.Expr, len(all)), "0"
	for sql, position := range g.positions {
		if position < len(all) {
			key := all[position]
			key.SQL = sql
			bits[position] = g.grouping(key).As(types.BigInt)
		}
	}
	for i := range bits {
		template += " + $" + strconv.Itoa(i+1) + " * " + strconv.FormatInt(1<<(len(all)-1-i), 10)
	}
	return expr.Typed(types.BigInt, template, bits...).Named("grouping_id(" + expr.Texts(keys) + ")")
}

// relation returns the subquery, over the rows of a FROM for which a condition holds.
func (g *grouper) relation(from relation, where string) relation {
	byPosition := func(set []int) string {
		return strings.Join(mapped(set, func(position int) string { return strconv.Itoa(position + 1) }), ", ")
	}
	values, all := slices.Clone(g.values), make([]int, g.keyCount)
	for i := range all {
		all[i] = i
	}
	groupBy := byPosition(all)
	if g.sets != nil {
		for i := range all {
			if !slices.ContainsFunc(g.sets, func(set []int) bool { return slices.Contains(set, i) }) {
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
