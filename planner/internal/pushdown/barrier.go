package pushdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/sqltext"
)

// firstBarrier is the constant that marks barrier 0. Any number from 1 up is above every value of random().
const firstBarrier = 2

// Barrier returns a select list that passes some columns on unchanged. DuckDB takes them for volatile, and so moves no
// expression over them to below the SELECT, where it would meet the rows that a view drops. A LIMIT would do the same,
// but in one thread. number tells a query's barriers apart.
func Barrier(number int, columns *arrow.Schema) string {
	items := make([]string, columns.NumFields())
	for i, column := range columns.Fields() {
		items[i] = fmt.Sprintf("CASE WHEN random() < %d THEN %s END AS %[2]s", firstBarrier+number, sqltext.Name(column.Name))
	}
	return strings.Join(items, ", ")
}

// findBarriers notes the filter above each barrier, and makes the barrier the plain projection that it amounts to,
// through which run-time filters pass down.
func (l *Logical) findBarriers(op, parent *operator) {
	for _, child := range op.Children {
		l.findBarriers(child, op)
	}
	if op.Type != projectionType || len(op.Expressions) == 0 {
		return
	}
	number := op.Expressions[0].barrier()
	if number < 0 || slices.ContainsFunc(op.Expressions, func(e expression) bool { return e.barrier() != number }) {
		return
	}
	op.isBarrier = true
	for i, e := range op.Expressions {
		op.Expressions[i] = e.Checks[0].Then
	}
	var above []expression
	if parent != nil && parent.Type == filterType {
		above = parent.Expressions
	}
	l.aboveBarriers[number] = append(l.aboveBarriers[number], above)
}

// barrier returns the number of the one that an expression is an item of, or -1.
func (e expression) barrier() int {
	if len(e.Checks) != 1 {
		return -1
	}
	when := e.Checks[0].When
	if when.Type != "COMPARE_LESSTHAN" || len(when.Children) != 2 || when.Children[0].function() != "random" {
		return -1
	}
	constant, _ := when.Children[1].value().Any().(float64)
	return max(int(constant)-firstBarrier, -1)
}

// IsPlain reports whether a query has one row for each row of a table that an exact filter passes.
func (l *Logical) IsPlain() bool {
	op := l.root
	for op.Type == projectionType && len(op.Children) == 1 {
		op = op.Children[0]
	}
	if op.Type != filterType || len(op.Children) != 1 {
		return l.tableOf(op) >= 0
	}
	table := l.tableOf(op.Children[0])
	return table >= 0 && (&planReader{Logical: l}).useOf(op, l.schemas[table].Fields()).Exact
}

// Crossing returns a condition that may be put below a barrier with some columns, or "". It holds for every row that
// the query can use, and fails on no value.
func (l *Logical) Crossing(number int, columns *arrow.Schema) string {
	var either []string
	for _, above := range l.aboveBarriers[number] {
		var all []string
		for _, e := range above {
			if condition, ok := conditionOf(e.withoutCase(), columns.Fields()); ok && e.withoutCase().cannotFail() {
				all = append(all, condition.SQL)
			}
		}
		if all == nil {
			return ""
		}
		either = append(either, "("+strings.Join(all, " AND ")+")")
	}
	return strings.Join(either, " OR ")
}

var (
	dateParts = strings.Fields("year quarter month week weekofyear day dayofmonth dayofweek dayofyear isodow isoyear hour minute second")
	// totalFunctions have a result for all arguments.
	totalFunctions = slices.Concat(dateParts, strings.Fields("lower upper length prefix suffix contains starts_with ends_with ~~ !~~ isnan"))
	totalOperators = strings.Fields("COMPARE_BETWEEN COMPARE_IN COMPARE_NOT_IN OPERATOR_NOT OPERATOR_IS_NULL OPERATOR_IS_NOT_NULL OPERATOR_COALESCE")
)

func (e expression) cannotFail() bool {
	switch {
	case e.Class == constantClass:
		return true
	case e.Class == referenceClass:
		return e.Result.isPlain()
	case slices.ContainsFunc(e.Children, func(child expression) bool { return !child.cannotFail() }):
		return false
	case e.Type == castType && len(e.Children) == 1:
		from := e.Children[0]
		return e.Data.Try || from.Result.alwaysCastsTo(e.Result) || slices.Contains(dateParts, from.function()) && e.Result.ID == "INTEGER"
	}
	return operators[e.Type] != "" || slices.Contains(totalOperators, e.Type) || slices.Contains(totalFunctions, e.function())
}

// integerDigits has the most that each type's values have.
var integerDigits = map[string]int32{"TINYINT": 3, "SMALLINT": 5, "INTEGER": 10, "BIGINT": 19}

func (t sqlType) alwaysCastsTo(other sqlType) bool {
	digits, isExact := integerDigits[t.ID]
	if t.ID == "DECIMAL" {
		digits, isExact = t.Info.Width-t.Info.Scale, true
	}
	switch other.ID {
	case "VARCHAR":
		return true
	case "DOUBLE", "HUGEINT":
		return isExact || t.widensTo(other)
	case "DECIMAL":
		return isExact && other.Info.Scale >= t.Info.Scale && other.Info.Width-other.Info.Scale >= digits
	case "DATE", "TIMESTAMP", timestampTZ: // Only a year beyond 290,000 would fail.
		return t.ID == "DATE" || t.ID == "TIMESTAMP" || t.ID == timestampTZ
	}
	return t.widensTo(other)
}
