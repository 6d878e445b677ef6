package dialect

import (
	"cmp"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
)

func (s scope) join(n *ast.Join) (relation, error) {
	left, err := s.relation(n.Left)
	if err != nil {
		return relation{}, err
	}
	rightScope, generators := s, s.generators
	_, isLateral := n.Right.(*ast.Lateral)
	if isLateral {
		rightScope = s.over(left.columns).inner()
	}
	right, err := rightScope.relation(n.Right)
	if err != nil {
		return relation{}, err
	} else if isLateral && n.Kind == ast.Left && n.On == nil && s.generators > generators {
		// Spark may drop the rows for which the generator gives none.
		return relation{}, fault.Unsupported("LEFT JOIN LATERAL of a generator without a condition is not supported in the Spark dialect; add ON true")
	} else if right.isJoin {
		right.sql = "(" + right.sql + ")"
	}
	keys := n.Using
	if n.Natural {
		keys = commonNames(left.columns, right.columns)
	}
	var on string
	joined := relation{columns: slices.Concat(left.columns, right.columns), isJoin: true}
	if keys != nil {
		joined.columns, on, err = s.using(n.Kind, keys, slices.Clone(left.columns), slices.Clone(right.columns))
	} else if on, err = s.over(joined.columns).condition("ON", n.On); keepsOnlyLeft(n.Kind) {
		joined.columns = left.columns
	}
	if n.Kind == ast.Inner && on == "" {
		joined.sql = left.sql + " CROSS JOIN " + right.sql
	} else {
		joined.sql = left.sql + " " + string(n.Kind) + " JOIN " + right.sql + " ON " + cmp.Or(on, "true")
	}
	return joined, cmp.Or(err, s.search(joined.columns))
}

func keepsOnlyLeft(kind ast.JoinKind) bool { return kind == ast.Semi || kind == ast.Anti }

// commonNames returns the keys of a NATURAL JOIN. Here alone, Spark heeds letter case.
func commonNames(left, right []column) []string {
	others := namesOf(visible(right))
	return slices.DeleteFunc(namesOf(visible(left)), func(name string) bool { return !slices.Contains(others, name) })
}

// using returns the columns and the condition of a join on keys that both sides have. Each key comes first, and once.
// Those that it stands for are hidden. The two lists are used up.
func (s scope) using(kind ast.JoinKind, names []string, left, right []column) (columns []column, on string, _ error) {
	var conditions []string
	for _, name := range names {
		named := func(c column) bool { return !c.hidden && strings.EqualFold(c.name, name) }
		l, r := slices.IndexFunc(left, named), slices.IndexFunc(right, named)
		if l < 0 || r < 0 {
			return nil, "", fault.Invalid("the key %s of the join must be a column of both sides, and be listed once", name)
		}
		equal, key := s.env.Binary("=", left[l].value, right[r].value), left[l]
		zoneErr := s.zone.conversion(left[l].value.Type, right[r].value.Type)
		left[l].hidden, right[r].hidden = true, true
		switch kind {
		case ast.Full:
			both := []expr.Expr{left[l].value, right[r].value}
			key = column{name: key.name, value: functions.Build(s.env, functions.Call{Name: "coalesce", Args: both})}
		case ast.Right:
			key = right[r]
			key.hidden, right = false, slices.Delete(right, r, r+1)
		default:
			left = slices.Delete(left, l, l+1)
		}
		if err := cmp.Or(firstError(equal, key.value), zoneErr); err != nil {
			return nil, "", err
		}
		columns, conditions = append(columns, key), append(conditions, equal.SQL)
	}
	if keepsOnlyLeft(kind) {
		right = nil
	}
	return slices.Concat(columns, left, right), strings.Join(conditions, " AND "), nil
}
