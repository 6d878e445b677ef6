package dialect

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
)

func (s scope) call(n *ast.Call) expr.Expr {
	switch {
	case n.Name == "grouping" && len(n.Arguments) == 1:
		return s.groups.grouping(s.groupingKey(n.Arguments[0]))
	case n.Name == "grouping_id":
		return s.groups.groupingID(mapped(n.Arguments, s.groupingKey))
	case isGenerator(ast.Item{Value: n}):
		return expr.Invalid("the generator %s must be a whole item of a select list, or be in a FROM or a LATERAL VIEW", n.Name)
	case n.Over != nil && s.inWindow && s.lower != nil:
		return s.lower.column(s.buildCall(n, nil))
	case !isAggregate(n):
		s.inWindow = s.inWindow || n.Over != nil
		return s.buildCall(n, nil)
	case s.groups == nil:
		return expr.Invalid("the aggregate %s cannot be here; it belongs in the select list, the HAVING or the ORDER BY of a query that groups, and not within another", n.Name)
	}
	return s.groups.column(s.belowGroups().buildCall(n, s.groups.restrict))
}

// groupingKey returns an argument of grouping or grouping_id: an expression of the input, or an output that is a key.
func (s scope) groupingKey(node ast.Expr) expr.Expr {
	key := s.belowGroups().expression(node)
	if at := s.outputNamed(node); key.Err != nil && at >= 0 && s.groups != nil {
		for _, candidate := range s.groups.values[:s.groups.keyCount] {
			if s.groups.isKey(candidate) && s.groups.column(candidate).SQL == s.outputs[at].value.SQL {
				return candidate
			}
		}
	}
	return key
}

// buildCall lets adjust, unless it is nil, change the call once its parts are translated.
func (s scope) buildCall(n *ast.Call, adjust func(*functions.Call)) expr.Expr {
	call := functions.Call{Name: n.Name, Distinct: n.Distinct, IgnoreNulls: n.IgnoreNulls}
	var err error
	if call.Args, err = s.arguments(n); err != nil {
		return expr.Failed(err)
	}
	if n.Filter != nil {
		call.Filter = new(s.expression(n.Filter))
	}
	if n.WithinGroup != nil {
		call.Within, call.Descending = new(s.expression(n.WithinGroup.Value)), n.WithinGroup.Descending
	}
	if n.Over != nil {
		if call.Over, err = s.window(n, call.Args); err != nil {
			return expr.Failed(err)
		}
	}
	if adjust != nil {
		adjust(&call)
	}
	return functions.Build(s.env, call)
}

func (s scope) arguments(n *ast.Call) ([]expr.Expr, error) {
	if n.Name == "count" && !n.Distinct && len(n.Arguments) == 1 {
		if star, ok := n.Arguments[0].(*ast.Star); ok && star.Of == nil {
			return []expr.Expr{expr.Int(1)}, nil
		} else if ok {
			return nil, expr.Invalid("count(%s.*) is ambiguous; write count(*), or list the columns", strings.Join(star.Of, ".")).Err
		}
	}
	items, err := s.expandStars(mapped(n.Arguments, func(node ast.Expr) ast.Item { return ast.Item{Value: node} }))
	return mapped(items, func(item ast.Item) expr.Expr {
		if lambda, ok := item.Value.(*ast.Lambda); ok {
			return s.lambda(lambda)
		}
		return s.expression(item.Value)
	}), err
}

func (s scope) lambda(n *ast.Lambda) expr.Expr {
	return expr.Lambda(len(n.Parameters), func(parameters []expr.Expr) expr.Expr {
		variables := make([]column, len(parameters))
		for i, name := range n.Parameters {
			parameters[i].Label = name
			variables[i] = column{name: name, value: parameters[i]}
		}
		body := s
		body.variables = slices.Concat(variables, s.variables)
		return body.expression(n.Body)
	})
}
