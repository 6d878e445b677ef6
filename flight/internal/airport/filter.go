package airport

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/sqltext"
)

// Filters beyond these limits are not pushed down, so that they cannot exceed the planner's limits. The client applies
// them anyway.
const (
	maxFilterDepth = 50
	maxFilterBytes = 256 << 10
)

// An expression is a bound DuckDB expression, as DuckDB serialises it. DuckDB 1 has named fields for the operands of
// comparisons and casts, while DuckDB 2 lists them as a function's children.
type expression struct {
	Type       string
	Children   []*expression
	ReturnType logicalType `json:"return_type"`

	Left, Right, Child, Input, Lower, Upper *expression

	LowerInclusive bool `json:"lower_inclusive"`
	UpperInclusive bool `json:"upper_inclusive"`

	Name  string
	QName struct{ Path []string }

	Value   constant
	Depth   int
	Binding *struct {
		Column int `json:"column_index"`
	}
}

var (
	comparisons = map[string]string{
		"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_LESSTHANOREQUALTO": "<=",
		"COMPARE_GREATERTHAN": ">", "COMPARE_GREATERTHANOREQUALTO": ">=",
		"COMPARE_DISTINCT_FROM": "IS DISTINCT FROM", "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
	}
	// safeFunctions can be pushed down: they cannot fail, and mean the same in every client version and time zone.
	safeFunctions = []string{
		"prefix(VARCHAR,VARCHAR)", "starts_with(VARCHAR,VARCHAR)", "suffix(VARCHAR,VARCHAR)", "contains(VARCHAR,VARCHAR)",
		"year(DATE)", "month(DATE)", "day(DATE)", "year(TIMESTAMP)", "month(TIMESTAMP)", "day(TIMESTAMP)",
	}
	// safeCasts can be pushed down for the same reasons.
	safeCasts = []string{"INTEGER BIGINT", "INTEGER DOUBLE", "BIGINT DOUBLE", "FLOAT DOUBLE"}
)

// whereCondition translates a client's filters to SQL on the given columns. The condition may keep more rows than the
// filters do, but never fewer. It is empty if no filter is understood.
func whereCondition(filters string, columns []arrow.Field) string {
	var pushed struct {
		Filters []*expression
		Names   []string `json:"column_binding_names_by_index"`
	}
	if json.Unmarshal([]byte(filters), &pushed) != nil {
		return "" // For example, the client writes infinite numbers in a form that is not valid JSON.
	}
	usable := map[string]bool{}
	for _, column := range columns {
		usable[column.Name] = column.Name != "rowid" // which is also the client's name for a virtual column
	}
	w := filterWriter{names: pushed.Names, usable: usable}
	condition := w.write(&expression{Type: "CONJUNCTION_AND", Children: pushed.Filters}, 0, true)
	if len(condition) > maxFilterBytes {
		return ""
	}
	return condition
}

type filterWriter struct {
	names  []string
	usable map[string]bool
	// nameBytes totals the column names written. A short filter can refer to a long name many times.
	nameBytes int
}

// write returns SQL for an expression, or "" if it cannot be translated. If mayWiden is set, the SQL may be true for
// more rows than the expression: "a AND unknown(b)" becomes "a". That is not safe under a NOT.
func (w *filterWriter) write(e *expression, depth int, mayWiden bool) string {
	if e == nil || depth > maxFilterDepth || w.nameBytes > maxFilterBytes {
		return ""
	}
	operands := slices.DeleteFunc(append([]*expression{e.Left, e.Right, e.Child, e.Input, e.Lower, e.Upper}, e.Children...),
		func(operand *expression) bool { return operand == nil })
	var args, types []string
	for _, operand := range operands {
		if arg := w.write(operand, depth+1, mayWiden && strings.HasPrefix(e.Type, "CONJUNCTION_")); arg != "" {
			args, types = append(args, arg), append(types, operand.typeName())
		} else if !mayWiden || e.Type != "CONJUNCTION_AND" {
			return ""
		}
	}
	if sql := w.combine(e, args, types); sql != "" && len(args) > 0 {
		return "(" + sql + ")"
	} else {
		return sql
	}
}

func (w *filterWriter) combine(e *expression, args, types []string) string {
	switch n := len(args); {
	case e.Type == "BOUND_COLUMN_REF" && n == 0:
		return w.column(e)
	case e.Type == "VALUE_CONSTANT" && n == 0:
		return e.Value.sql()
	case e.Type == "CONJUNCTION_AND":
		return strings.Join(args, " AND ")
	case e.Type == "CONJUNCTION_OR":
		return strings.Join(args, " OR ")
	case e.Type == "OPERATOR_NOT" && n == 1:
		return "NOT " + args[0]
	case e.Type == "OPERATOR_IS_NULL" && n == 1:
		return args[0] + " IS NULL"
	case e.Type == "OPERATOR_IS_NOT_NULL" && n == 1:
		return args[0] + " IS NOT NULL"
	case comparisons[e.Type] != "" && n == 2:
		return args[0] + " " + comparisons[e.Type] + " " + args[1]
	case e.Type == "COMPARE_IN" && n > 1:
		return args[0] + " IN (" + strings.Join(args[1:], ", ") + ")"
	case e.Type == "COMPARE_NOT_IN" && n > 1:
		return args[0] + " NOT IN (" + strings.Join(args[1:], ", ") + ")"
	case e.Type == "COMPARE_BETWEEN" && n == 3 && e.Input != nil && e.Input.Type == "BOUND_COLUMN_REF":
		orEqual := map[bool]string{true: "="}
		return args[0] + " >" + orEqual[e.LowerInclusive] + " " + args[1] + " AND " + args[0] + " <" + orEqual[e.UpperInclusive] + " " + args[2]
	case e.Type == "OPERATOR_CAST" && n == 1 && slices.Contains(safeCasts, types[0]+" "+e.typeName()):
		return sqltext.Cast(args[0], e.typeName())
	case e.Type == "BOUND_FUNCTION":
		name := e.Name
		if path := e.QName.Path; len(path) > 0 {
			name = path[len(path)-1]
		}
		if slices.Contains(safeFunctions, name+"("+strings.Join(types, ",")+")") {
			return name + "(" + strings.Join(args, ", ") + ")"
		}
	}
	return ""
}

func (w *filterWriter) column(e *expression) string {
	if e.Binding == nil || e.Depth != 0 || e.Binding.Column < 0 || e.Binding.Column >= len(w.names) {
		return ""
	}
	name := w.names[e.Binding.Column]
	if w.nameBytes += len(name); !w.usable[name] {
		return ""
	}
	return sqltext.Name(name)
}

func (e *expression) typeName() string {
	if e.Type == "VALUE_CONSTANT" {
		return e.Value.Type.ID
	}
	return e.ReturnType.ID
}
