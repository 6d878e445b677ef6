package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// orderBy returns the keys that sort s.outputs.
func (s scope) orderBy(order []ast.SortKey) (string, error) {
	if len(order) == 1 && s.isWordAll(order[0].Value) {
		all := order[0]
		order = nil
		for i := range s.outputs {
			all.Value = position(i)
			order = append(order, all)
		}
	}
	var keys []string
	for _, key := range order {
		value := s.sortValue(key.Value)
		sorted := s.sortKey(value)
		if err := cmp.Or(sorted.Err, s.search(s.outputs)); err != nil {
			return "", err
		} else if sorted.Known {
			continue // DuckDB would take a number for a position.
		}
		// By its position, an output is computed once, and so a random one sorts as it is shown.
		at := slices.IndexFunc(s.outputs, func(c column) bool { return c.value.SQL == sorted.SQL })
		if value.Volatile {
			at = s.outputNamed(key.Value)
		}
		if at >= 0 && s.outputs[at].value.SQL == sorted.SQL {
			sorted.SQL = strconv.Itoa(at + 1)
		} else if at >= 0 {
			return "", unsupported("sorting by a random array or struct")
		}
		keys = append(keys, sorted.SQL+direction(key))
	}
	return strings.Join(keys, ", "), nil
}

func (s scope) sortValue(node ast.Expr) expr.Expr {
	if at := s.outputNamed(node); at >= 0 {
		return s.outputs[at].value
	} else if n, ok := ordinal(node); ok {
		return expr.Invalid("ORDER BY %d is outside the select list, which has %d columns", n, len(s.outputs))
	} else if s.holds(node, hasWindow) {
		return expr.Unsupported("a window function in ORDER BY, rather than its alias,")
	}
	return s.expression(node)
}

// outputNamed returns the index of the output that a node is just the position or the name of, or -1.
func (s scope) outputNamed(node ast.Expr) int {
	if n, ok := ordinal(node); ok && 1 <= n && n <= len(s.outputs) {
		return n - 1
	} else if name, ok := node.(*ast.Name); ok && len(name.Path) == 1 {
		if value, _, found := s.find(s.outputs, name.Path); found && value.Err == nil {
			return slices.IndexFunc(s.outputs, func(c column) bool { return strings.EqualFold(c.name, name.Path[0]) })
		}
	}
	return -1
}

// position returns the literal that stands for the output at an index.
func position(index int) ast.Expr {
	return &ast.Literal{Kind: ast.Number, Text: strconv.Itoa(index + 1)}
}

// ordinal returns the value of an INT literal, which GROUP BY and ORDER BY take for a position.
func ordinal(node ast.Expr) (int, bool) {
	literal, ok := node.(*ast.Literal)
	if !ok || literal.Kind != ast.Number {
		return 0, false
	}
	n, err := strconv.ParseInt(literal.Text, 10, 32)
	return int(n), err == nil
}

// isWordAll reports whether a node is the ALL of GROUP BY ALL or ORDER BY ALL, rather than a column of that name.
func (s scope) isWordAll(node ast.Expr) bool {
	name, ok := node.(*ast.Name)
	if !ok || len(name.Path) > 1 || !strings.EqualFold(name.Path[0], "all") {
		return false
	}
	_, found := s.resolve(name.Path)
	return !found
}

func (s scope) sortKey(value expr.Expr) expr.Expr {
	if value.Type.Holds(types.MapKind, types.CalendarIntervalKind) {
		return expr.Invalid("%s cannot be sorted, since it is of type %s", value.Text, value.Type.Spark())
	}
	return s.env.SortKey(value)
}

func direction(key ast.SortKey) string {
	order, nulls := " ASC", " NULLS LAST"
	if key.Descending {
		order = " DESC"
	}
	if key.NullsFirst {
		nulls = " NULLS FIRST"
	}
	return order + nulls
}

// rowCount returns a LIMIT or an OFFSET clause, if the query has it.
func (s scope) rowCount(keyword string, node ast.Expr) (string, error) {
	if node == nil || s.parameters.suggest(node, types.Int) {
		return "", nil
	}
	value := s.expression(node)
	n, known := value.Int()
	switch {
	case value.Err != nil:
		return "", value.Err
	case known && n >= 0:
		return clause(keyword, strconv.FormatInt(n, 10)), nil
	case value.Known || value.Varies || !value.Type.IsIntegral():
		return "", fault.Invalid("%s takes a constant whole number that is not negative, not %s", keyword, value.Text)
	}
	return clause(keyword, value.SQL), nil
}
