package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/expr"
	"hudiflight/planner/internal/dialect/internal/functions"
	"hudiflight/planner/internal/dialect/internal/types"
)

// maxTypeSize stops a type that doubles in each of a chain of subqueries, while their SQL stays short.
const maxTypeSize = 20_000

// A use is what becomes of an expression's value. It passes through AND, OR and NOT, and matters only to IN (SELECT ...).
type use uint8

const (
	asValue use = iota
	asNegatedValue
	asFilter
	asNegatedFilter
	// A column is a value that another expression may use by its name.
	asColumn
	asNegatedColumn
)

func (u use) negated() use { return u ^ 1 }

func (s scope) expression(node ast.Expr) expr.Expr { return s.translate(node, asValue) }

func (s scope) expressions(nodes []ast.Expr) []expr.Expr { return mapped(nodes, s.expression) }

func (s scope) translate(node ast.Expr, as use) expr.Expr {
	if s.work > maxWork {
		return expr.Failed(errTooLarge)
	}
	mark := s.zone.mark()
	value, isKey := s.asKey(node)
	if !isKey {
		value = s.build(node, as)
	}
	size := value.Type.Size()
	if s.work += size; size > maxTypeSize {
		return expr.Failed(fault.Limit("a value has more than %d fields and elements within its type, which is the limit", maxTypeSize))
	}
	if err := cmp.Or(value.Err, s.spend(value.SQL), s.zone.note(node, value.Type, mark)); err != nil {
		return expr.Failed(err)
	}
	return value
}

// convert is a cast that the user did not write.
func (s scope) convert(value expr.Expr, to types.Type) expr.Expr {
	if err := s.zone.conversion(value.Type, to); err != nil {
		return expr.Failed(err)
	}
	return s.env.Convert(value, to)
}

func (s scope) build(node ast.Expr, as use) expr.Expr {
	switch n := node.(type) {
	case *ast.Literal:
		return s.literal(n)
	case *ast.Interval:
		return interval(n)
	case *ast.Parameter:
		return s.parameters.value(n.Index)
	case *ast.Name:
		return s.name(n.Path)
	case *starred:
		return s.ofInput(n.column.value, n.fields)
	case *ast.Field:
		return s.env.Field(s.expression(n.Of), n.Name)
	case *ast.Operation:
		return s.operation(n, as)
	case *ast.LikeMany:
		return s.expression(n.Tests).Named(n.Name + "(" + s.expression(n.Value).Text + ")")
	case *ast.Case:
		return s.caseWhen(n)
	case *ast.Cast:
		return s.cast(n)
	case *ast.Call:
		return s.call(n)
	case *ast.Row:
		return s.row(n)
	case *ast.Subquery:
		return s.scalarSubquery(n.Query)
	case *ast.Exists:
		return s.exists(n.Query)
	case *ast.InQuery:
		return s.inSubquery(n, as)
	case *ast.Lambda:
		return expr.Invalid("a lambda can only be an argument of a function such as transform")
	}
	return expr.Invalid("a star can only be an item of a select list, or an argument")
}

func (s scope) literal(n *ast.Literal) expr.Expr {
	switch n.Kind {
	case ast.Null:
		return expr.Null(types.Null)
	case ast.Boolean:
		return expr.Bool(n.Text == "TRUE")
	case ast.Number:
		return expr.Number(n.Text)
	case ast.String:
		return expr.String(n.Text)
	}
	return s.env.TypedLiteral(string(n.Kind), n.Text)
}

func interval(n *ast.Interval) expr.Expr {
	if n.To != "" {
		return expr.IntervalRange(false, n.Values[0], n.Units[0], n.To)
	}
	parts := make([]expr.IntervalPart, len(n.Values))
	for i := range parts {
		parts[i] = expr.IntervalPart{Amount: n.Values[i], Unit: n.Units[i]}
	}
	return expr.Interval(parts...)
}

func (s scope) operation(n *ast.Operation, as use) expr.Expr {
	switch n.Operator {
	case "NOT":
		return s.env.Unary(n.Operator, s.translate(n.Arguments[0], as.negated()))
	case "AND", "OR":
		return s.junction(n.Operator, n.Arguments, as)
	}
	operands := s.expressions(n.Arguments)
	if n.Operator != "[]" {
		s.parameters.matchOperands(n.Arguments, operands)
	}
	switch first := operands[0]; n.Operator {
	case "[]":
		return s.env.Element(first, operands[1])
	case "IS NULL", "IS NOT NULL":
		return s.env.Is(first, n.Operator != "IS NULL", "NULL")
	case "BETWEEN":
		return s.env.Between(first, operands[1], operands[2])
	case "IN":
		return s.env.In(first, operands[1:]...)
	case "LIKE", "ILIKE":
		return s.like(operands, n.Operator == "ILIKE")
	case "RLIKE":
		return functions.Build(s.env, functions.Call{Name: "rlike", Args: operands})
	case "||":
		return functions.Build(s.env, functions.Call{Name: "concat", Args: operands})
	}
	if len(operands) == 1 {
		return s.env.Unary(n.Operator, operands[0])
	} else if slices.ContainsFunc(n.Arguments, is[*ast.InQuery]) { // Spark's answer for NULL depends on how it simplifies that.
		return expr.Unsupported("comparing the result of IN (SELECT ...)")
	}
	return s.env.Binary(n.Operator, operands[0], operands[1])
}

func is[T ast.Expr](node ast.Expr) bool {
	_, ok := node.(T)
	return ok
}

// junction joins the operands of AND or OR in a balanced tree, as Spark does.
func (s scope) junction(operator string, operands []ast.Expr, as use) expr.Expr {
	if len(operands) == 1 {
		return s.translate(operands[0], as)
	}
	half := (len(operands) + 1) / 2
	return s.env.Binary(operator, s.junction(operator, operands[:half], as), s.junction(operator, operands[half:], as))
}

func (s scope) like(operands []expr.Expr, ignoreCase bool) expr.Expr {
	escape := `\`
	if len(operands) > 2 {
		escape, _ = operands[2].Str()
	}
	if utf8.RuneCountInString(escape) != 1 {
		return expr.Invalid("ESCAPE takes one character, not %q", escape)
	}
	return s.env.Like(operands[0], operands[1], []rune(escape)[0], ignoreCase)
}

func (s scope) caseWhen(n *ast.Case) expr.Expr {
	var branches []expr.When
	values := s.expressions(n.Branches)
	for ; len(values) > 1; values = values[2:] {
		branches = append(branches, expr.When{If: values[0], Then: values[1]})
	}
	if len(values) == 0 {
		return s.env.Case(nil, branches, nil)
	}
	return s.env.Case(nil, branches, &values[0])
}

func (s scope) cast(n *ast.Cast) expr.Expr {
	to, err := types.Parse(n.Type)
	if err != nil {
		return expr.Failed(err)
	} else if n.Try {
		return s.env.TryCast(s.expression(n.Value), to)
	}
	return s.env.Cast(s.expression(n.Value), to)
}

// row names a field after its alias, its column or its position.
func (s scope) row(n *ast.Row) expr.Expr {
	items, err := s.expandStars(n.Items)
	if err != nil {
		return expr.Failed(err)
	}
	names, texts, values := make([]string, len(items)), make([]string, len(items)), make([]expr.Expr, len(items))
	for i, item := range items {
		values[i] = s.expression(item.Value)
		switch {
		case item.Aliases != nil:
			names[i] = item.Aliases[0]
		case isColumn(item.Value), is[*ast.Field](item.Value):
			names[i] = values[i].Label
		case is[*ast.Operation](item.Value) && item.Value.(*ast.Operation).Operator == "[]":
			if key, ok := item.Value.Operands()[1].(*ast.Literal); ok && key.Kind == ast.String {
				names[i] = key.Text
			}
		}
		if names[i] == "" {
			names[i] = "col" + strconv.Itoa(i+1)
		}
		if texts[i] = values[i].Text; item.Aliases != nil {
			texts[i] += " AS " + names[i]
		}
		if n.Bare {
			texts[i] = names[i] + ", " + texts[i]
		}
	}
	function := "struct"
	if n.Bare {
		function = "named_struct"
	}
	return expr.Struct(names, values).Named(function + "(" + strings.Join(texts, ", ") + ")")
}
