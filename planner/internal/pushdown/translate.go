package pushdown

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/spark"
)

var comparisons = map[string]filter.Op{
	"COMPARE_EQUAL": filter.Equal, "COMPARE_NOTEQUAL": filter.NotEqual,
	"COMPARE_LESSTHAN": filter.Less, "COMPARE_LESSTHANOREQUALTO": filter.LessOrEqual,
	"COMPARE_GREATERTHAN": filter.Greater, "COMPARE_GREATERTHANOREQUALTO": filter.GreaterOrEqual,
}

// A translator turns DuckDB's expressions into filters.
type translator struct {
	// columns are what an expression refers to by index.
	columns []arrow.Field
	inUTC   bool
}

// translate returns a filter that holds wherever e is true or, if negated, false.
// If it is exact, it holds nowhere else.
func (t translator) translate(e expression, negated bool) (f filter.Expr, exact bool) {
	switch e.Type {
	case "OPERATOR_NOT":
		return t.translate(e.Children[0], !negated)
	case "CONJUNCTION_AND", "CONJUNCTION_OR":
		return t.join(e.Children, (e.Type == "CONJUNCTION_AND") != negated, negated)
	case "COMPARE_BETWEEN":
		return t.join(betweenBounds(e), !negated, negated)
	case "COMPARE_NOT_IN":
		e.Type = "COMPARE_IN"
		return t.translate(e, !negated)
	case "COMPARE_DISTINCT_FROM":
		e.Type = "COMPARE_NOT_DISTINCT_FROM"
		return t.translate(e, !negated)
	}
	if e.Class == constantClass {
		if e.Value.IsNull || (string(e.Value.Value) == "true") == negated {
			return filter.Or{}, true
		}
		return nil, true
	}
	if e.function() == "~~" && !negated {
		return t.likePrefix(e), false
	}
	f, of, ok := t.leaf(e)
	if !ok {
		return nil, false
	} else if of.readsZone && !t.inUTC {
		return of.inAnyZone(e, negated), false
	}
	if negated {
		f = filter.Not(f)
		if e.Type == "COMPARE_IN" && hasNull(e.Children[1:]) {
			f = filter.Or{}
		}
	}
	return f, of.Call == ""
}

func (t translator) join(parts []expression, all, negated bool) (_ filter.Expr, exact bool) {
	var joined []filter.Expr
	exact, always := true, false
	for _, part := range parts {
		f, exactPart := t.translate(part, negated)
		if exact, always = exact && exactPart, always || f == nil; f != nil {
			joined = append(joined, f)
		}
	}
	switch {
	case all && len(joined) > 0:
		return filter.And(joined), exact
	case all || always:
		return nil, exact
	}
	return filter.Or(joined), exact
}

// likePrefix returns the filter for what comes before the first wildcard of a LIKE, or nil.
func (t translator) likePrefix(like expression) filter.Expr {
	column, isColumn := like.Children[0].column(t.columns)
	pattern, _ := like.Children[1].value().Any().(string)
	if end := strings.IndexAny(pattern, "%_"); isColumn && end > 0 && like.Children[0].Result.Info.Collation == "" {
		return filter.HasPrefix(filter.Term{Column: column.Name}, pattern[:end])
	}
	return nil
}

func betweenBounds(e expression) []expression {
	lower, upper := "COMPARE_GREATERTHAN", "COMPARE_LESSTHAN"
	if e.Data.LowerInclusive {
		lower += "OREQUALTO"
	}
	if e.Data.UpperInclusive {
		upper += "OREQUALTO"
	}
	if len(e.Children) != 3 {
		return []expression{{}}
	}
	return []expression{{Type: lower, Children: e.Children[:2]}, {Type: upper, Children: []expression{e.Children[0], e.Children[2]}}}
}

func hasNull(constants []expression) bool {
	for _, e := range constants {
		if e.Value.IsNull {
			return true
		}
	}
	return false
}

// leaf returns a filter that is true, false and unknown for the same rows as e is.
// The nulls of an IN list are left to the caller.
func (t translator) leaf(e expression) (_ filter.Expr, _ operand, ok bool) {
	if column, ok := e.column(t.columns); ok {
		term := filter.Term{Column: column.Name}
		return filter.Comparison{Term: term, Op: filter.Equal, Value: filter.Bool(true)}, operand{Term: term}, column.Type.ID() == arrow.BOOL
	} else if len(e.Children) == 0 {
		return nil, operand{}, false
	}
	op, compares := comparisons[e.Type]
	subject, constants := e.Children[0], e.Children[1:]
	if (compares || e.Type == "COMPARE_NOT_DISTINCT_FROM") && subject.Class == constantClass {
		subject, constants, op = e.Children[1], e.Children[:1], op.Mirror()
	}
	o, ok := t.operand(subject)
	var f filter.Expr
	switch name := e.function(); {
	case !ok:
	case compares:
		f, ok = o.compare(op, constants[0].value())
	case e.Type == "COMPARE_NOT_DISTINCT_FROM":
		f, ok = o.compare(filter.Equal, constants[0].value())
		f = filter.And{f, filter.IsNull{Term: o.Term, Negated: true}}
	case e.Type == "COMPARE_IN":
		values, known := valuesOf(constants)
		f, ok = o.oneOf(values)
		ok = ok && known
	case e.Type == "OPERATOR_IS_NULL" || e.Type == "OPERATOR_IS_NOT_NULL":
		f = filter.IsNull{Term: o.Term, Negated: e.Type == "OPERATOR_IS_NOT_NULL"}
	case name == "prefix" || name == "starts_with" || name == "^@":
		prefix, isText := constants[0].value().Any().(string)
		f, ok = filter.HasPrefix(o.Term, prefix), isText
	default:
		ok = false
	}
	return f, o, ok
}

// operand recognises a column, a cast of one, and a function of one that an index may know.
func (t translator) operand(e expression) (operand, bool) {
	if column, ok := e.column(t.columns); ok {
		return operand{Term: filter.Term{Column: column.Name}}, true
	} else if len(e.Checks) == 1 && e.Else != nil {
		return t.eitherCall(e.Checks[0].Then, *e.Else)
	} else if len(e.Children) == 0 {
		return operand{}, false
	}
	column, ok := firstArgument(e).column(t.columns)
	if !ok {
		// Spark's dialect gives length(s) or year(d) as an INTEGER, and DuckDB as a BIGINT.
		if e.Type != castType || e.Data.Try || e.Result.ID != "INTEGER" || e.Children[0].Result.ID != "BIGINT" {
			return operand{}, false
		}
		call, ok := t.operand(e.Children[0])
		return call, ok && call.Call != ""
	} else if e.Type == castType {
		return castOperand(column, e.Result)
	}
	var constants []filter.Value
	for _, argument := range e.Children[1:] {
		if constants = append(constants, argument.value()); constants[len(constants)-1].IsNull() {
			return operand{}, false
		}
	}
	call, ok := spark.Call(e.function(), column.Type, constants)
	return operand{Term: filter.Term{Column: column.Name, Call: call}, readsZone: spark.ReadsZone(e.function(), column.Type)}, ok
}

// firstArgument sees through a cast that the function, as an index computes it, makes by itself.
func firstArgument(call expression) expression {
	first := call.Children[0]
	if first.Type != castType || len(first.Children) != 1 {
		return first
	}
	from, to := first.Children[0].Result.ID, first.Result.ID
	switch name := call.function(); {
	case name == "from_unixtime" && from == "INTEGER" && to == "BIGINT",
		name == "year" && (from == timestampTZ || from == "TIMESTAMP") && to == "DATE": // So Spark's dialect writes an instant's year.
		return first.Children[0]
	}
	return first
}

// eitherCall recognises the two branches of a CASE, if an index takes them for the same function. Spark's lower(s) is written so.
func (t translator) eitherCall(a, b expression) (operand, bool) {
	first, firstOK := t.operand(a)
	second, secondOK := t.operand(b)
	return first, firstOK && secondOK && first.Call != "" && first.Term == second.Term
}
