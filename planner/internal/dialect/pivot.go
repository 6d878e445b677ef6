package dialect

import (
	"cmp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

// pivot groups by all the columns that it does not mention.
func (s scope) pivot(n *ast.Pivot) (relation, error) {
	input, err := s.relation(n.Input)
	if err != nil {
		return relation{}, err
	}
	s.input, s.groups = input.columns, s.newGrouper()
	trial := s
	trial.groups = s.newGrouper()
	mentioned, plain := slices.Clone(n.Columns), true
	for _, item := range n.Aggregates {
		value := trial.expression(item.Value)
		if value.Err != nil || !s.holds(item.Value, isAggregate) {
			return relation{}, cmp.Or(value.Err, fault.Invalid("PIVOT takes aggregates, and %s is not one", value.Text))
		}
		mentioned, plain = append(mentioned, item.Value), plain && (value.Type.IsNumeric() || value.Type == types.Boolean)
	}
	columns := s.unmentioned(mentioned)
	for _, c := range columns {
		s.groups.addKey(c.value)
	}
	for i, c := range columns {
		columns[i].value = s.groups.column(c.value)
	}
	for _, value := range n.Values {
		match := s.belowGroups().pivotMatch(n.Columns, value.Value)
		for _, item := range n.Aggregates {
			cell := column{name: aliasOr(value, match.Text), value: s.pivotCell(item.Value, match, plain)}
			if len(n.Aggregates) > 1 {
				cell.name += "_" + aliasOr(item, trial.expression(item.Value).Text)
			}
			if columns = append(columns, cell); cell.value.Err != nil {
				return relation{}, cell.value.Err
			}
		}
	}
	return s.derive(s.groups.relation(input, "").project(columns, "")), nil
}

// unmentioned returns the input columns that some expressions do not use.
func (s scope) unmentioned(nodes []ast.Expr) []column {
	used := map[string]bool{}
	for _, node := range nodes {
		s.holds(node, func(part ast.Expr) bool {
			if name, ok := part.(*ast.Name); ok {
				value, _, _ := s.find(s.input, name.Path)
				used[value.SQL] = true
			}
			return false
		})
	}
	return slices.DeleteFunc(visible(s.input), func(c column) bool { return used[c.value.SQL] })
}

// pivotMatch returns the test of whether a row has a value in the pivot's columns. Its text is the value's.
func (s scope) pivotMatch(columns []ast.Expr, value ast.Expr) expr.Expr {
	parts := []ast.Expr{value}
	if row, ok := value.(*ast.Row); ok && len(columns) > 1 {
		parts = row.Operands()
	}
	if len(parts) != len(columns) {
		return expr.Invalid("PIVOT is for %d columns, and one of its values has %d", len(columns), len(parts))
	}
	var match expr.Expr
	texts := make([]string, len(parts))
	for i, part := range parts {
		subject, constant := s.expression(columns[i]), s.expression(part)
		if constant.Varies {
			return expr.Invalid("the values of a PIVOT are constants, and %s is not one", constant.Text)
		}
		if equal := s.env.Binary("<=>", subject, s.convert(constant, subject.Type)); i == 0 {
			match = equal
		} else {
			match = s.env.Binary("AND", match, equal)
		}
		if texts[i], _ = s.env.Convert(constant, types.String).Str(); constant.IsNull() {
			texts[i] = "null"
		} else if texts[i] == "" {
			texts[i] = strings.TrimSuffix(strings.TrimPrefix(constant.Text, constant.Type.Spark()+" '"), "'")
		}
	}
	if len(parts) > 1 {
		return match.Named("{" + strings.Join(texts, ", ") + "}")
	}
	return match.Named(texts[0])
}

// pivotCell computes an aggregate over the matching rows. If all of a pivot's results are plain numbers, Spark
// gives NULL where no row matches. Otherwise it aggregates over all rows, with NULL for the arguments of the others.
func (s scope) pivotCell(aggregate ast.Expr, match expr.Expr, plain bool) expr.Expr {
	s.groups.restrict = func(call *functions.Call) {
		if plain && call.Filter != nil {
			call.Filter = new(s.env.Binary("AND", match, *call.Filter))
		} else if plain {
			call.Filter = &match
		} else {
			call.IgnoreNulls = call.IgnoreNulls || strings.HasPrefix(call.Name, "first") || strings.HasPrefix(call.Name, "last")
			for i, argument := range call.Args {
				if argument.Varies || i == 0 {
					call.Args[i] = s.env.Case(nil, []expr.When{{If: match, Then: argument}}, nil)
				}
			}
		}
	}
	value := s.expression(aggregate).From(expr.Expr{Traits: expr.Traits{Err: match.Err}})
	if !plain {
		return value
	}
	matches := s.groups.column(expr.Substitute(types.Boolean, "bool_or($1)", match))
	return expr.Format(value.Type, "CASE WHEN $1 THEN $2 END", matches, value)
}

// unpivot is a generator of one row for each set of columns.
func (s scope) unpivot(n *ast.Unpivot) (relation, error) {
	input, err := s.relation(n.Input)
	if err != nil {
		return relation{}, err
	}
	generated, input := s.startGenerating(input, "")
	s.input = input.columns
	var mentioned []ast.Expr
	rows := make([][]expr.Expr, len(n.Sets))
	for i, set := range n.Sets {
		if len(set.Columns) != len(n.ValueColumns) {
			return relation{}, fault.Invalid("UNPIVOT gives %d columns of values, and one of its sets has %d", len(n.ValueColumns), len(set.Columns))
		}
		values := s.expressions(set.Columns)
		label := cmp.Or(set.Label, strings.Join(mapped(values, expr.Expr.Name), "_"))
		rows[i], mentioned = append([]expr.Expr{expr.String(label)}, values...), append(mentioned, set.Columns...)
	}
	if _, err := s.widen("UNPIVOT", rows); err != nil {
		return relation{}, err
	}
	names := append([]string{n.NameColumn}, n.ValueColumns...)
	structs := mapped(rows, func(row []expr.Expr) expr.Expr { return expr.Struct(names, row) })
	array := expr.Substitute(types.Array(structs[0].Type), "list_value($*)", structs...)
	columns := generated.addArray(s, array)
	var where string
	if !n.IncludeNulls {
		where = strings.Join(mapped(columns[1:], func(c column) string { return c.value.SQL + " IS NOT NULL" }), " OR ")
	}
	all := relation{sql: generated.over(input.sql)}
	return s.derive(all.project(append(s.unmentioned(mentioned), columns...), where)), firstError(append(valuesOf(columns), array)...)
}
