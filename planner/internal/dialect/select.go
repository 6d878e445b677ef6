package dialect

import (
	"slices"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

const maxColumns = 10_000

// selection writes a SELECT in up to four layers: its aggregation, its generators, the windows within others, and its outputs
// with their windows and their order. One that needs only the last stays a single SELECT, as the planner's shortcuts like it.
func (s scope) selection(q *ast.Select, order []ast.SortKey) (result, error) {
	beforeRows := s.outer.progress()
	from, err := s.relation(q.From)
	if err != nil {
		return result{}, err
	}
	s.input, s.windows = from.columns, q.Windows
	where, err := s.condition("WHERE", q.Where)
	if err != nil {
		return result{}, err
	}
	afterRows := s.outer.progress()
	items, err := s.expandStars(q.Items)
	if err != nil {
		return result{}, err
	} else if len(items) > maxColumns {
		return result{}, fault.Limit("a SELECT has more than %d columns, which is the limit", maxColumns)
	}
	var generated generators
	if q.Group != nil || q.Having != nil || slices.ContainsFunc(items, func(item ast.Item) bool { return s.holds(item.Value, isAggregate) }) {
		if s.groups, err = s.groupBy(q.Group, items); err != nil {
			return result{}, err
		} else if err := s.outer.adjust(s.groups, beforeRows, afterRows); err != nil {
			return result{}, err
		}
		generated.alias = s.groups.alias
	} else if slices.ContainsFunc(items, isGenerator) || slices.ContainsFunc(items, s.nestsWindows) {
		generated, from = s.startGenerating(from, where)
		s.input, where = from.columns, ""
		if items, err = s.expandStars(q.Items); err != nil {
			return result{}, err
		}
	}
	s.lower = &lowerWindows{alias: generated.alias}
	for _, item := range items {
		outputs, err := s.outputsOf(item, &generated)
		if err != nil {
			return result{}, err
		}
		s.outputs = append(s.outputs, outputs...)
	}
	having, err := s.having(q.Having)
	if err != nil {
		return result{}, err
	}
	quantifier, values := "", valuesOf(s.outputs)
	if s.outputsFirst = true; q.Distinct {
		if quantifier = "DISTINCT "; slices.ContainsFunc(s.outputs, func(c column) bool { return c.value.Type.Holds(types.MapKind) }) {
			return result{}, fault.Invalid("SELECT DISTINCT cannot compare maps")
		}
		values = mapped(values, expr.GroupKey)
	}
	keys, err := s.sortScope(q.Distinct).orderBy(order)
	if err != nil {
		return result{}, err
	}
	if s.groups != nil { // Only now are all of its aggregates known.
		from, where = s.groups.relation(from, where), having
	}
	rows := s.lower.over(clause("FROM", generated.over(from.sql)) + clause("WHERE", where))
	return result{"SELECT " + quantifier + selectList(values) + rows + clause("ORDER BY", keys), s.outputs}, nil
}

// outputsOf returns one column, or all those of a generator.
func (s scope) outputsOf(item ast.Item, generated *generators) ([]column, error) {
	if isGenerator(item) {
		return generated.add(s, item.Value.(*ast.Call), false, item.Aliases)
	} else if len(item.Aliases) > 1 {
		return nil, fault.Invalid("only a generator, such as explode, takes several aliases")
	}
	value := s.translate(item.Value, s.outputUse)
	output := column{name: aliasOr(item, value.Name()), value: value}
	if part, ok := item.Value.(*starred); ok {
		output.qualifier = part.column.qualifier
	} else if name, ok := item.Value.(*ast.Name); ok && len(name.Path) > 1 && item.Aliases == nil {
		if _, fields, _ := s.find(s.input, name.Path); len(fields) == 0 {
			output.qualifier = name.Path[:len(name.Path)-1]
		}
	}
	return []column{output}, value.Err
}

func aliasOr(item ast.Item, otherwise string) string {
	if item.Aliases == nil {
		return otherwise
	}
	return item.Aliases[0]
}

func (s scope) having(node ast.Expr) (string, error) {
	s.inHaving = true
	return s.condition("HAVING", node)
}

// sortScope returns that of the ORDER BY. After DISTINCT, it sees only the input columns that are outputs too.
func (s scope) sortScope(distinct bool) scope {
	if distinct {
		selected := make(map[string]bool, len(s.outputs))
		for _, c := range s.outputs {
			selected[c.value.SQL] = true
		}
		s.input = slices.DeleteFunc(slices.Clone(s.input), func(c column) bool { return !selected[s.ofInput(c.value, nil).SQL] })
		s.groups = s.groups.closed(selected)
	}
	return s
}

// condition returns the SQL of a clause that keeps the rows for which it is true, or nothing if there is none.
func (s scope) condition(keyword string, node ast.Expr) (string, error) {
	if node == nil {
		return "", nil
	}
	s.parameters.suggest(node, types.Boolean)
	value := s.env.Condition(keyword, s.translate(node, asFilter))
	if value.Err == nil && value.Window {
		return "", fault.Invalid("%s cannot hold a window function; compute that in a subquery", keyword)
	}
	return value.SQL, value.Err
}

// holds reports whether an expression has a part that passes a test, outside any subquery.
func (s scope) holds(node ast.Expr, test func(ast.Expr) bool) bool {
	within := func(part ast.Expr) bool { return s.holds(part, test) }
	if test(node) || s.spend("") == nil && slices.ContainsFunc(node.Operands(), within) {
		return true
	} else if call, ok := node.(*ast.Call); ok && call.Over != nil {
		window, err := s.windowOf(call)
		s.windows = nil // A window that named itself would never end.
		return err == nil && (slices.ContainsFunc(window.Partition, within) || slices.ContainsFunc(window.Order, func(key ast.SortKey) bool { return within(key.Value) }))
	}
	return false
}
