package planner

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner/internal/syntax"
)

// A value fills a hole in a statement.
type value struct {
	SQL string `json:"sql"`
	// Fallback, if set, is another spelling for a statement that does not bind with SQL.
	Fallback string `json:"fallback,omitempty"`
	// key is the value again if it is text or an integer, and else null.
	key filter.Value
}

// constantValue prefers a subquery to a long list. The list is the fallback where a subquery does not
// bind: in a lambda, or where its strings would have to become dates.
func constantValue(constant syntax.Constant) value {
	if constant.Table != "" {
		return value{SQL: constant.Table, Fallback: constant.SQL}
	}
	return value{SQL: constant.SQL, key: constant.Value}
}

// parameterValues returns the value of each parameter.
func parameterValues(names []string, bound arrow.RecordBatch) ([]value, error) {
	columns, err := parameterColumns(names, bound)
	values := make([]value, len(columns))
	for i, column := range columns {
		v := &values[i]
		if v.SQL, err = sqltext.Literal(column, 0); err != nil {
			return nil, fault.Invalid("parameter %s: %w", names[i], err)
		}
		// Python sends 64 bits for every int, which round(x, ?) and day + ? do not take.
		if narrow, _ := sqltext.NarrowLiteral(column, 0); narrow != v.SQL { // It fails only where Literal does.
			v.Fallback = narrow
		}
		if id := column.DataType().ID(); id == arrow.STRING && column.IsValid(0) {
			v.key = filter.Text(strings.Clone(column.ValueStr(0)))
		} else if id == arrow.INT32 || id == arrow.INT64 {
			v.key = filter.ValueAt(column, 0)
		}
	}
	return values, err
}

// parameterColumns returns the column that is bound to each parameter. They go
// by name if all have theirs, and else by position.
func parameterColumns(names []string, bound arrow.RecordBatch) ([]arrow.Array, error) {
	var fields []arrow.Field
	if bound != nil && bound.NumRows() > 0 {
		fields = bound.Schema().Fields()
	}
	if len(fields) != len(names) {
		return nil, wrongParameterCount(len(names), len(fields))
	} else if len(names) == 0 {
		return nil, nil
	}
	columnOf := map[string]arrow.Array{}
	for i, field := range fields {
		columnOf[strings.ToLower(strings.TrimPrefix(field.Name, "$"))] = bound.Column(i)
	}
	columns := make([]arrow.Array, len(names))
	for i, name := range names {
		if columns[i] = columnOf[name]; columns[i] == nil {
			return bound.Columns(), nil
		}
	}
	return columns, nil
}

func wrongParameterCount(wanted, bound int) error {
	return fault.Invalid("the statement has %d parameters, and %d values are bound", wanted, bound)
}

func (v value) preferred() string { return v.SQL }
func (v value) fallback() string  { return cmp.Or(v.Fallback, v.SQL) }

func spell(values []value, one func(value) string) []string {
	spelled := make([]string, len(values))
	for i, v := range values {
		spelled[i] = one(v)
	}
	return spelled
}

// lookUpKeys returns the values by placeholder, if all are text or integers.
func lookUpKeys(values []value) map[string]filter.Value {
	keys := map[string]filter.Value{}
	for i, v := range values {
		if v.key.IsNull() {
			return nil
		}
		keys[placeholderName(i)] = v.key
	}
	return keys
}

// placeholders have names, so that DuckDB does not miss those that were in arguments.
func placeholders(n int) []string {
	spelled := make([]string, n)
	for i := range spelled {
		spelled[i] = "$" + placeholderName(i)
	}
	return spelled
}

func placeholderName(i int) string { return "p" + strconv.Itoa(i+1) }
