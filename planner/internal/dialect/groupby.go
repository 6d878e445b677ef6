package dialect

import (
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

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
	var plain []ast.Expr // as positions
	for i, item := range items {
		value := expr.Invalid("GROUP BY cannot name an item that holds an aggregate or a generator")
		if !s.holds(item.Value, isAggregate) && !isGenerator(item) {
			value, plain = candidates.expression(item.Value), append(plain, position(i))
		}
		candidates.outputs = append(candidates.outputs, column{name: aliasOr(item, value.Name()), value: value})
	}
	if len(keys) == 1 && group.Sets == nil && candidates.isWordAll(keys[0]) {
		keys = plain
	}
	positions := make([]int, len(keys))
	for i, node := range keys {
		value, item := candidates.groupValue(node)
		var owner ast.Expr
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
		if _, _, isInput := s.find(s.input, name.Path); isInput {
			return s.expression(node), -1
		}
	}
	if item = s.outputNamed(node); item >= 0 {
		return s.outputs[item].value, item
	} else if n, ok := ordinal(node); ok {
		return expr.Invalid("GROUP BY %d is outside the select list, which has %d columns", n, len(s.outputs)), -1
	}
	return s.expression(node), -1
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
		output, _, isOutput := s.find(s.outputs, name.Path)
		input, _, _ := s.find(s.input, name.Path)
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
