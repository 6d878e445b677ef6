package dialect

import (
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
)

// A scope is what names mean in one clause. It is passed by value, so a clause changes only its own.
type scope struct {
	*translator
	env *expr.Env
	// views are those that are being expanded, the innermost last.
	views []*View
	zone  *zoneWatch
	ctes  *cte
	// outer is the clause that holds this query, or nil.
	outer *correlation
	// outputUse is asColumn in a query that another selects from.
	outputUse use

	// variables are the parameters of lambdas, the innermost first.
	variables []column
	// input has the columns of the FROM. Above an aggregation, groups is set, and they count only as its keys or within its aggregates.
	input  []column
	groups *grouper
	// outputs are the items of the select list that may be named. They come after input, unless outputsFirst is set.
	outputs      []column
	outputsFirst bool
	inHaving     bool
	windows      map[string]*ast.Window
	// lower takes the window functions that are inWindow, which is within another. It is nil where there may be none.
	lower    *lowerWindows
	inWindow bool
}

// inner returns the scope in which a query within this clause starts.
func (s scope) inner() scope {
	return scope{translator: s.translator, env: s.env, views: s.views, zone: s.zone, ctes: s.ctes, outer: &correlation{scope: s}}
}

// nested returns the scope of a query that another selects from.
func (s scope) nested() scope {
	s.outputUse = asColumn
	return s
}

// over returns the scope of a clause that sees some columns.
func (s scope) over(input []column) scope {
	s.input = input
	return s
}

// belowGroups returns the scope of an aggregate's arguments.
func (s scope) belowGroups() scope {
	s.groups, s.outputs, s.lower = nil, nil, nil
	return s
}

// bareFunctions may be called without brackets, unless a column has that name.
var bareFunctions = []string{"current_date", "current_timestamp", "current_user", "user", "session_user"}

func (s scope) name(path []string) expr.Expr {
	if value, found := s.resolve(path); found {
		return value
	}
	written, near := strings.Join(path, "."), visible(s.input)
	if len(near) == 0 {
		return expr.Invalid("there is no column %s", written)
	}
	last := path[len(path)-1]
	slices.SortStableFunc(near, func(a, b column) int { return commonPrefix(b.name, last) - commonPrefix(a.name, last) })
	return expr.Invalid("there is no column %s; some that are in scope are %s", written, strings.Join(mapped(near[:min(len(near), 5)], column.fullName), ", "))
}

func commonPrefix(a, b string) (n int) {
	for a, b = strings.ToLower(a), strings.ToLower(b); n < min(len(a), len(b)) && a[n] == b[n]; {
		n++
	}
	return n
}

// resolve searches in Spark's order.
func (s scope) resolve(path []string) (_ expr.Expr, found bool) {
	if at := slices.IndexFunc(s.variables, func(c column) bool { return strings.EqualFold(c.name, path[0]) }); at >= 0 {
		return s.fields(s.variables[at].value, path[1:]), true
	}
	if s.outputsFirst {
		if output, fields, ok := s.output(path); ok {
			return s.fields(output, fields), true
		}
	}
	if value, fields, ok := s.find(s.input, path); ok {
		if value = s.ofInput(value, fields); value.Err != nil && s.inHaving {
			if output, fields, ok := s.output(path); ok {
				return s.fields(output, fields), true
			}
		}
		return value, true
	} else if bare := strings.ToLower(path[0]); len(path) == 1 && slices.Contains(bareFunctions, bare) {
		return functions.Build(s.env, functions.Call{Name: strings.Replace(bare, "session_", "current_", 1)}), true
	} else if len(path) == 1 && bare == "grouping__id" {
		return s.groups.groupingID(nil).Named(path[0]), true
	}
	if output, fields, ok := s.output(path); ok {
		output.Text = "lateralAliasReference(" + output.Text + ")"
		return s.fields(output, fields), true
	} else if s.outer == nil {
		return expr.Expr{}, false
	}
	value, found := s.outer.scope.resolve(path)
	if found {
		s.outer.used = append(s.outer.used, value)
		value.Text = "outer(" + value.Text + ")"
	}
	return value, found
}

// output is [translator.find] for an item of the select list, whose SQL is then written again.
func (s scope) output(path []string) (value expr.Expr, fields []string, found bool) {
	if value, fields, found = s.find(s.outputs, path); value.Volatile {
		value = expr.Unsupported("using the random value %s within another expression of its SELECT", value.Label)
	}
	return value, fields, found
}

// ofInput returns a column of the FROM, or a field within it. Above an aggregation, it or a struct around it must be a key.
func (s scope) ofInput(value expr.Expr, fields []string) expr.Expr {
	if s.groups == nil || value.Err != nil {
		return s.fields(value, fields)
	}
	for i := len(fields); i >= 0; i-- {
		if key, ok := s.groups.key(s.fields(value, fields[:i])); ok {
			return s.fields(key, fields[i:])
		}
	}
	return expr.Invalid("the column %s must be in the GROUP BY, or within an aggregate such as any_value", value.Label).From(s.fields(value, fields))
}

func (s scope) fields(value expr.Expr, names []string) expr.Expr {
	for _, name := range names {
		value = s.env.Field(value, name)
	}
	return value
}

// find returns the column that starts a path, under its name as the path spells it, and the fields that follow.
// The longest qualifier wins, so t.a is a column of t before it is a field of a struct t.
func (t *translator) find(columns []column, path []string) (value expr.Expr, fields []string, found bool) {
	if err := t.search(columns); err != nil {
		return expr.Failed(err), nil, true
	}
	for _, hidden := range []bool{false, true} {
		for at := min(len(path)-1, maxQualifiers); at >= 0; at-- {
			var match *column
			for i := range columns {
				if c := &columns[i]; c.hidden != hidden || c.repeated || !strings.EqualFold(c.name, path[at]) || !c.isOf(path[:at]) {
					continue
				} else if match == nil {
					match = c
				} else if match.value.SQL != c.value.SQL {
					return expr.Invalid("%s is ambiguous: it could be %s or %s", strings.Join(path, "."), match.fullName(), c.fullName()), nil, true
				}
			}
			if match != nil {
				value = match.value
				value.Text, value.Label = path[at], path[at]
				return value, path[at+1:], true
			}
		}
	}
	return expr.Expr{}, nil, false
}

// maxQualifiers are a catalog, a database and a table.
const maxQualifiers = 3

// isOf reports whether a column may be written after some qualifiers.
func (c column) isOf(qualifiers []string) bool {
	extra := len(c.qualifier) - len(qualifiers)
	return extra >= 0 && slices.EqualFunc(c.qualifier[extra:], qualifiers, sameQualifier)
}

// sameQualifier knows the two names of the default database, and of the catalog.
func sameQualifier(a, b string) bool {
	return strings.EqualFold(a, b) || a == defaultDatabase && isDefaultDatabase(b) || a == catalogName && isCatalog(b)
}

func (c column) fullName() string {
	if len(c.qualifier) == 0 {
		return c.name
	}
	return c.qualifier[len(c.qualifier)-1] + "." + c.name
}
