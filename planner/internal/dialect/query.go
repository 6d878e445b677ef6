package dialect

import (
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// A cte is a query that WITH has named, and those that were named before it.
type cte struct {
	name, sqlName string
	columns       []column
	previous      *cte
}

func (s scope) query(q *ast.Query) (result, error) {
	var with []string
	for _, definition := range q.With {
		inner, err := s.query(definition.Query)
		if err != nil {
			return result{}, err
		}
		columns, err := aliased(inner.columns, definition.Alias)
		if err != nil {
			return result{}, err
		}
		// No table has a slash in its name, so this one hides none.
		s.ctes = &cte{definition.Alias.Name, sqltext.Name(s.newName("with/")), columns, s.ctes}
		with = append(with, s.ctes.sqlName+" AS ("+inner.sql+")")
	}
	body := q.Body
	for inner, ok := body.(*ast.Query); ok && inner.With == nil && inner.Order == nil && !isLimited(inner); inner, ok = body.(*ast.Query) {
		body = inner.Body // Brackets alone hide nothing from the ORDER BY.
	}
	r, err := s.sorted(body, q.Order)
	if err != nil {
		return result{}, err
	}
	limit, err := s.rowCount("LIMIT", q.Limit)
	if err != nil {
		return result{}, err
	}
	offset, err := s.rowCount("OFFSET", q.Offset)
	if err != nil {
		return result{}, err
	}
	if r.sql += limit + offset; with != nil {
		r.sql = "WITH " + strings.Join(with, ", ") + " " + r.sql
	}
	return r, s.spend(r.sql)
}

func isLimited(q *ast.Query) bool { return q.Limit != nil || q.Offset != nil }

// sorted returns SQL that a WITH may precede and a LIMIT may follow.
func (s scope) sorted(body ast.Body, order []ast.SortKey) (result, error) {
	if selection, ok := body.(*ast.Select); ok {
		return s.selection(selection, order)
	}
	inner, err := s.body(body)
	if _, isOperation := body.(*ast.SetOperation); err != nil || isOperation && order == nil {
		return inner, err
	}
	from := s.derive(inner)
	s.outputs, s.outputsFirst = from.columns, true
	keys, err := s.orderBy(order)
	r := from.project(from.columns, "")
	r.sql += clause("ORDER BY", keys)
	return r, err
}

func (s scope) body(body ast.Body) (result, error) {
	switch body := body.(type) {
	case *ast.Select:
		return s.selection(body, nil)
	case *ast.SetOperation:
		return s.setOperation(body)
	}
	return s.query(body.(*ast.Query))
}

func (s scope) setOperation(operation *ast.SetOperation) (result, error) {
	left, err := s.body(operation.Left)
	if err != nil {
		return result{}, err
	}
	right, err := s.body(operation.Right)
	if err != nil {
		return result{}, err
	} else if len(left.columns) != len(right.columns) {
		return result{}, fault.Invalid("the two sides of %s have %d and %d columns", operation.Operator, len(left.columns), len(right.columns))
	}
	operator := operation.Operator
	if operation.All {
		operator += " ALL"
	}
	columns, widened := slices.Clone(left.columns), make([]types.Type, len(left.columns))
	for i, c := range columns {
		var ok bool
		if widened[i], ok = types.Common(c.value.Type, right.columns[i].value.Type); !ok {
			return result{}, fault.Invalid("column %d of %s has the types %s and %s, which do not go together", i+1, operator, c.value.Type.Spark(), right.columns[i].value.Type.Spark())
		} else if operator != "UNION ALL" && widened[i].Holds(types.MapKind) {
			return result{}, fault.Invalid("%s cannot compare the maps in column %s", operator, c.name)
		}
		columns[i].value = expr.Column(positionName(i), c.name, widened[i])
	}
	first, err := s.converted(left, widened)
	if err != nil {
		return result{}, err
	}
	second, err := s.converted(right, widened)
	if err != nil {
		return result{}, err
	}
	// A long chain of one operator must not nest.
	if chain, ok := operation.Left.(*ast.SetOperation); !ok || chain.Operator != operation.Operator || first.sql != left.sql {
		first.sql = "(" + first.sql + ")"
	}
	sql := first.sql + " " + operator + " (" + second.sql + ")"
	return result{sql, columns}, s.spend(second.sql)
}

// converted returns a query whose columns have the given types.
func (s scope) converted(r result, to []types.Type) (result, error) {
	if slices.EqualFunc(r.columns, to, func(c column, t types.Type) bool { return c.value.Type.Equal(t) }) {
		return r, nil
	}
	from := s.derive(r)
	for i, c := range from.columns {
		from.columns[i].value = s.convert(c.value, to[i])
	}
	return from.project(from.columns, ""), firstError(valuesOf(from.columns)...)
}

// orderBy returns the keys that sort s.outputs.
func (s scope) orderBy(order []ast.SortKey) (string, error) {
	if len(order) == 1 && s.isWordAll(order[0].Value) {
		all := order[0]
		order = nil
		for i := range s.outputs {
			all.Value = &ast.Literal{Kind: ast.Number, Text: strconv.Itoa(i + 1)}
			order = append(order, all)
		}
	}
	var keys []string
	for _, key := range order {
		value := s.sortValue(key.Value)
		sorted := s.sortKey(value)
		if sorted.Err != nil {
			return "", sorted.Err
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
	} else if position, ok := ordinal(node); ok {
		return expr.Invalid("ORDER BY %d is outside the select list, which has %d columns", position, len(s.outputs))
	} else if s.holds(node, hasWindow) {
		return expr.Unsupported("a window function in ORDER BY, rather than its alias,")
	}
	return s.expression(node)
}

// outputNamed returns the index of the output that a node is just the position or the name of, or -1.
func (s scope) outputNamed(node ast.Expr) int {
	if position, ok := ordinal(node); ok && 1 <= position && position <= len(s.outputs) {
		return position - 1
	} else if name, ok := node.(*ast.Name); ok && len(name.Path) == 1 {
		if value, _, found := find(s.outputs, name.Path); found && value.Err == nil {
			return slices.IndexFunc(s.outputs, func(c column) bool { return strings.EqualFold(c.name, name.Path[0]) })
		}
	}
	return -1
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
