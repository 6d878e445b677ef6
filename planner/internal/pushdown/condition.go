package pushdown

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/sqltext"
)

// maxUnnested is the longest list that is written as SQL again. DuckDB takes kilobytes for each item.
const maxUnnested = 1000

// pureFunctions give the same result for the same arguments, and keep all of
// their arguments in the plan. So do the callbacks into Go, which start with spark_ or postgres_.
var pureFunctions = strings.Fields(`+ - * / // % || & xor abs floor ceil trunc greatest isnan
	epoch_us make_timestamp make_timestamptz to_months
	year quarter month week weekofyear yearweek day dayofmonth dayofweek dayofyear isodow isoyear hour minute second epoch epoch_ms
	dayname monthname last_day make_date date_part date_trunc strftime strptime
	lower upper length strlen substring substr left right replace split_part trim ltrim rtrim lpad rpad concat reverse
	prefix suffix contains starts_with ends_with ~~ !~~ ~~* !~~* like_escape ilike_escape regexp_matches regexp_full_match regexp_extract
	date_format from_unixtime to_date to_timestamp unix_timestamp dateadd date_sub`)

var operators = map[string]string{
	"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_LESSTHANOREQUALTO": "<=",
	"COMPARE_GREATERTHAN": ">", "COMPARE_GREATERTHANOREQUALTO": ">=", "CONJUNCTION_AND": "AND", "CONJUNCTION_OR": "OR",
	"COMPARE_DISTINCT_FROM": "IS DISTINCT FROM", "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
}

// conditionOf writes an expression as SQL again, if it knows all of its parts.
func conditionOf(e expression, columns []arrow.Field) (Condition, bool) {
	w := &writer{columns: columns, ok: true}
	sql := w.write(e)
	return Condition{sql, w.used}, w.ok && len(w.used) > 0
}

type writer struct {
	columns []arrow.Field
	used    []string
	ok      bool
}

func (w *writer) write(e expression) string {
	if e.sql != "" {
		return e.sql
	} else if column, ok := e.column(w.columns); ok {
		if !slices.Contains(w.used, column.Name) {
			w.used = append(w.used, column.Name)
		}
		return sqltext.Name(column.Name)
	} else if e.Class == constantClass {
		return "CAST(" + w.constant(e) + " AS " + w.typeName(e.Value.Type) + ")"
	} else if e.Else != nil {
		return w.choice(e)
	} else if e.function() == "invoke" && len(e.Children) > 1 && e.Children[0].Body != nil {
		return w.invocation(e.Children[0], e.Children[1:])
	} else if e.Type == "COMPARE_BETWEEN" {
		e = expression{Type: "CONJUNCTION_AND", Children: betweenBounds(e)}
	}
	parts := make([]string, len(e.Children))
	for i, child := range e.Children {
		parts[i] = w.write(child)
	}
	list := strings.Join(parts, ", ")
	switch {
	case operators[e.Type] != "":
		return "(" + strings.Join(parts, " "+operators[e.Type]+" ") + ")"
	case e.Type == castType && e.Data.Try:
		return "TRY_CAST(" + list + " AS " + w.typeName(e.Result) + ")"
	case e.Type == castType:
		return "CAST(" + list + " AS " + w.typeName(e.Result) + ")"
	case e.Type == "OPERATOR_NOT":
		return "(NOT " + list + ")"
	case e.Type == "OPERATOR_IS_NULL":
		return "(" + list + " IS NULL)"
	case e.Type == "OPERATOR_IS_NOT_NULL":
		return "(" + list + " IS NOT NULL)"
	case e.Type == "OPERATOR_TRY":
		return "TRY(" + list + ")"
	case e.Type == "OPERATOR_COALESCE":
		return "coalesce(" + list + ")"
	case e.Type == "COMPARE_IN":
		return "(" + parts[0] + " IN (" + strings.Join(parts[1:], ", ") + "))"
	case e.Type == "COMPARE_NOT_IN":
		return "(" + parts[0] + " NOT IN (" + strings.Join(parts[1:], ", ") + "))"
	case slices.Contains(pureFunctions, e.function()) || strings.HasPrefix(e.function(), "spark_") || strings.HasPrefix(e.function(), "postgres_"):
		return "CAST(" + sqltext.Name(e.function()) + "(" + list + ") AS " + w.typeName(e.Result) + ")"
	}
	w.ok = false
	return ""
}

// invocation writes invoke(lambda, arguments), by which Spark's dialect names a value that it uses twice.
// In the plan, all that the lambda captures follows its arguments, and the body numbers its own parameters backwards.
func (w *writer) invocation(lambda expression, arguments []expression) string {
	variables := make([]arrow.Field, len(arguments))
	names, values := make([]string, len(arguments)), make([]string, len(arguments))
	for i := range arguments {
		argument := i
		if i < lambda.Arity {
			argument = lambda.Arity - 1 - i
		}
		variables[i] = arrow.Field{Name: "hudi_argument" + strconv.Itoa(i), Type: arrow.Null}
		names[i], values[i] = variables[i].Name, w.write(arguments[argument])
	}
	body := &writer{columns: variables, ok: true}
	sql := "invoke(lambda " + strings.Join(names, ", ") + ": " + body.write(*lambda.Body) + ", " + strings.Join(values, ", ") + ")"
	w.ok = w.ok && body.ok
	return sql
}

func (w *writer) choice(e expression) string {
	sql := "CASE"
	for _, check := range e.Checks {
		sql += " WHEN " + w.write(check.When) + " THEN " + w.write(check.Then)
	}
	return sql + " ELSE " + w.write(*e.Else) + " END"
}

// unnest writes an expression that has a row for each of some constants.
func (w *writer) unnest(constants []expression, of sqlType) string {
	if w.ok = w.ok && len(constants) <= maxUnnested; !w.ok {
		return ""
	}
	items := make([]string, len(constants))
	for i, constant := range constants {
		items[i] = w.write(constant)
	}
	return "unnest(CAST([" + strings.Join(items, ", ") + "] AS " + w.typeName(of) + "[]))"
}

func (w *writer) constant(e expression) string {
	switch id, value := e.Value.Type.ID, e.value().Any(); {
	case e.Value.IsNull:
		return "NULL"
	case id == "INTERVAL":
		var interval struct{ Months, Days, Micros int64 }
		w.ok = w.ok && json.Unmarshal(e.Value.Value, &interval) == nil
		return fmt.Sprintf("to_months(%d) + to_days(%d) + to_microseconds(%d)", interval.Months, interval.Days, interval.Micros)
	case value == nil:
		w.ok = false
		return ""
	case id == "DATE":
		return fmt.Sprintf("DATE '1970-01-01' + (%d)", value)
	case id == "TIMESTAMP":
		return fmt.Sprintf("make_timestamp(%d)", value)
	case id == timestampTZ:
		return fmt.Sprintf("make_timestamptz(%d)", value)
	case id == "DECIMAL" || id == "HUGEINT":
		return sqltext.Text(value.(decimal128.Num).ToString(e.Value.Type.Info.Scale))
	default:
		return sqltext.Text(fmt.Sprint(value))
	}
}

func (w *writer) typeName(t sqlType) string {
	switch t.ID {
	case "DECIMAL":
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Info.Width, t.Info.Scale)
	case "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP", timestampTZ, "INTERVAL":
		w.ok = w.ok && t.Info.Collation == "" && t.Info.Alias == ""
	default:
		w.ok = false
	}
	return t.ID
}
