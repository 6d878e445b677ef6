package dialect

import (
	"slices"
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
		inner, err := s.nested().query(definition.Query)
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
	chain, isChain := operation.Left.(*ast.SetOperation)
	isChain = isChain && chain.Operator == operation.Operator && first.sql == left.sql
	if operator != "UNION ALL" {
		if second = s.asKeys(second); !isChain || chain.All {
			first = s.asKeys(first)
		}
	}
	if !isChain {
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

// asKeys returns a query whose rows are about to be merged with equal ones.
func (s scope) asKeys(r result) result {
	if !slices.ContainsFunc(r.columns, func(c column) bool { return c.value.Type.IsFloating() }) {
		return r
	}
	from := s.derive(r)
	for i, c := range from.columns {
		from.columns[i].value = expr.GroupKey(c.value)
	}
	return from.project(from.columns, "")
}
