package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/types"
)

// The qualifiers of a table that is written without them.
const (
	catalogName     = "spark_catalog"
	defaultDatabase = "default"
)

func isCatalog(name string) bool {
	return strings.EqualFold(name, catalogName) || strings.EqualFold(name, "hudi")
}

func isDefaultDatabase(name string) bool {
	return strings.EqualFold(name, defaultDatabase) || strings.EqualFold(name, "main")
}

// relation translates a part of a FROM, or nil for none.
func (s scope) relation(node ast.Relation) (r relation, err error) {
	switch n := node.(type) {
	case *ast.Table:
		return s.table(n)
	case *ast.TableFunction:
		return s.tableFunction(n)
	case *ast.Values:
		return s.values(n.Rows)
	case *ast.Query:
		inner, err := s.nested().query(n)
		return s.derive(inner).under(nil), err
	case *ast.Aliased:
		if r, err = s.relation(n.Relation); err == nil {
			r.columns, err = aliased(r.columns, n.Alias)
		}
	case *ast.Lateral:
		return s.relation(n.Relation)
	case *ast.Join:
		return s.join(n)
	case *ast.LateralView:
		return s.lateralView(n)
	case *ast.Pivot:
		return s.pivot(n)
	case *ast.Unpivot:
		return s.unpivot(n)
	}
	return r, err
}

func (s scope) table(n *ast.Table) (relation, error) {
	for c := s.ctes; c != nil && len(n.Path) == 1; c = c.previous {
		if !strings.EqualFold(c.name, n.Path[0]) {
			continue
		} else if n.AsOf != nil {
			return relation{}, fault.Invalid("%s is a CTE, which has no past; put AS OF on the table inside it", c.name)
		}
		alias := s.newName("t")
		return relation{sql: c.sqlName + " AS " + alias, columns: columnsUnder(alias, c.columns)}, s.spend(sqlList(valuesOf(c.columns)))
	}
	path, database := n.Path, s.session.Schema
	if len(path) == 1 && len(s.views) > 0 {
		path = []string{s.views[len(s.views)-1].Schema, path[0]}
	}
	if len(path) > 1 {
		database = path[len(path)-2]
	}
	if isDefaultDatabase(database) {
		database = defaultDatabase
	}
	if len(path) == 3 && isCatalog(path[0]) {
		path = path[1:]
	}
	if len(s.views) > 0 && s.session.IsTemporary != nil && s.session.IsTemporary(path) {
		return relation{}, fault.Invalid("the view reads %s, which a temporary table of this session hides; drop that table", strings.Join(path, "."))
	}
	var at string
	if n.AsOf != nil {
		time, err := s.argument(n.AsOf)
		if err != nil {
			return relation{}, err
		}
		at = " AT (TIMESTAMP => " + time + ")"
	}
	return s.source(strings.Join(mapped(path, sqltext.Name), "."), at, []string{catalogName, database, path[len(path)-1]})
}

// source returns a relation that the planner provides. at is its clause for time travel, if any.
func (s scope) source(name, at string, qualifier []string) (relation, error) {
	schema, view, err := s.session.Catalog.Relation(s.ctx, name+at)
	if err != nil {
		return relation{}, err
	} else if view != nil {
		inner, err := s.view(view)
		return s.derive(inner).under(qualifier), err
	}
	alias := s.newName("t")
	r := relation{sql: name + " AS " + alias + at, columns: make([]column, schema.NumFields())}
	for i, field := range columnar.SQLNames(schema.Fields()) {
		value := expr.Column(alias+"."+sqltext.Name(field.Name), field.Name, types.FromArrow(field.Type))
		if isComputed(schema) && value.Type.Kind != types.OtherKind {
			value.SQL = sqltext.Cast(value.SQL, sqltext.Type(field.Type))
		}
		r.columns[i] = column{name: field.Name, qualifier: qualifier, value: value}
	}
	return r, nil
}

// argument returns the SQL of a value that the planner evaluates before the query, and so sees none of its names.
func (s scope) argument(node ast.Expr) (string, error) {
	reads := s.parameters.reads
	value := scope{translator: s.translator, env: s.env, views: s.views, zone: s.zone}.expression(node)
	if n, ok := value.Int(); ok {
		value.SQL = strconv.FormatInt(n, 10)
	} else if s.parameters.unbound && s.parameters.reads > reads {
		value.SQL = "$1" // The planner knows which arguments it can describe a call without.
	}
	return value.SQL, value.Err
}

func (s scope) tableFunction(n *ast.TableFunction) (relation, error) {
	call := &ast.Call{Name: n.Name, Arguments: mapped(n.Arguments, func(item ast.Item) ast.Expr { return item.Value })}
	if strings.HasPrefix(n.Name, ast.HudiPrefix) {
		return s.hudiFunction(n)
	} else if slices.ContainsFunc(n.Arguments, func(item ast.Item) bool { return item.Aliases != nil }) {
		return relation{}, unsupported("naming an argument of %s", n.Name)
	} else if n.Name == "range" {
		return s.numbers(call.Arguments)
	} else if isGenerator(ast.Item{Value: call}) {
		return s.lateralView(&ast.LateralView{Generator: call})
	}
	return relation{}, unsupported("the table function %s", n.Name)
}

func (s scope) hudiFunction(n *ast.TableFunction) (relation, error) {
	arguments := make([]string, len(n.Arguments))
	for i, item := range n.Arguments {
		node := item.Value
		if len(s.views) > 0 && i == 0 { // Its table is one of the view's database, not of the session's.
			name, ok := node.(*ast.Literal)
			if !ok || name.Kind != ast.String || item.Aliases != nil || n.Name == "hudi_explain" {
				return relation{}, unsupported("%s in a view, unless it starts with a table's name,", n.Name)
			} else if !strings.Contains(name.Text, ".") {
				node = &ast.Literal{Kind: ast.String, Text: s.views[len(s.views)-1].Schema + "." + name.Text}
			}
		}
		var err error
		if arguments[i], err = s.argument(node); err != nil {
			return relation{}, err
		} else if item.Aliases != nil {
			arguments[i] = sqltext.Name(item.Aliases[0]) + " => " + arguments[i]
		}
	}
	return s.source(sqltext.Name(n.Name)+"("+strings.Join(arguments, ", ")+")", "", []string{n.Name})
}

// numbers is range([start,] end [, step [, partitions]]).
func (s scope) numbers(nodes []ast.Expr) (relation, error) {
	if len(nodes) < 1 || len(nodes) > 4 {
		return relation{}, fault.Invalid("range takes ([start,] end [, step [, partitions]])")
	}
	bounds := make([]expr.Expr, min(len(nodes), 3))
	for i := range bounds {
		if s.parameters.suggest(nodes[i], types.BigInt) {
			bounds[i] = expr.Int(1)
		} else if bounds[i] = s.expression(nodes[i]); bounds[i].Varies || bounds[i].IsNull() || !types.CastsImplicitly(bounds[i].Type, types.BigInt) {
			return relation{}, cmp.Or(bounds[i].Err, fault.Invalid("range takes constant numbers, and %s is not one", bounds[i].Text))
		}
		bounds[i] = s.env.Convert(bounds[i], types.BigInt)
	}
	alias := s.newName("t")
	id := column{name: "id", value: expr.Column(alias+".id", "id", types.BigInt)}
	return relation{sql: "range(" + sqlList(bounds) + ") AS " + alias + "(id)", columns: []column{id}}, firstError(bounds...)
}

func (s scope) values(nodes [][]ast.Expr) (relation, error) {
	rows := mapped(nodes, s.expressions)
	if at := slices.IndexFunc(rows, func(row []expr.Expr) bool { return len(row) != len(rows[0]) || len(row) == 0 }); at >= 0 {
		return relation{}, fault.Invalid("row %d of VALUES has %d columns, and the first has %d", at+1, len(rows[at]), len(rows[0]))
	}
	common, err := s.widen("VALUES", rows)
	if err != nil {
		return relation{}, err
	}
	alias := s.newName("t")
	columns, names := make([]column, len(common)), make([]string, len(common))
	for i, t := range common {
		name := "col" + strconv.Itoa(i+1)
		columns[i], names[i] = column{name: name, value: expr.Column(alias+"."+positionName(i), name, t)}, positionName(i)
	}
	sql := "(VALUES (" + strings.Join(mapped(rows, sqlList), "), (") + ")) AS " + alias + "(" + strings.Join(names, ", ") + ")"
	return relation{sql: sql, columns: columns}, nil
}

// widen converts each column of some rows to one type, and returns those types. what names their place, for an error.
func (s scope) widen(what string, rows [][]expr.Expr) ([]types.Type, error) {
	common := make([]types.Type, len(rows[0]))
	for i := range common {
		cells := mapped(rows, func(row []expr.Expr) expr.Expr { return row[i] })
		var ok bool
		if common[i], ok = types.Wider(expr.TypesOf(cells)...); !ok {
			return nil, cmp.Or(firstError(cells...), fault.Invalid("a column of %s has values of types that do not go together; cast them to one", what))
		}
		for _, row := range rows {
			if row[i] = s.convert(row[i], common[i]); row[i].Err != nil {
				return nil, row[i].Err
			}
		}
	}
	return common, nil
}
