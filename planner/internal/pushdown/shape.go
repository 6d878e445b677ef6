package pushdown

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Shape says that a query needs less of a scan than all the rows that pass its filter. At most
// one of its fields is set.
type Shape struct {
	Aggregate *Aggregate
	Top       *Top
}

// An Aggregate describes a scan whose rows only go into counts, minima, maxima and distinct values.
// Rows that agree in all Keys may be replaced by any others that do too, that pass the same
// filter, and that have the same figures.
type Aggregate struct {
	// Keys are the columns of groups, of distinct values and of conditions that a filter cannot express.
	Keys []string
	// Bounded are the columns whose minimum or maximum is taken, and Counted those whose values are counted.
	Bounded, Counted []string
	// Counts reports whether the number of rows or of values matters.
	Counts bool
}

// A Top describes a scan of which only the first rows in some order are used. Its filter is exact.
type Top struct {
	// Column is the first key of the order. Ties reports that there are others.
	Column                       string
	Descending, NullsFirst, Ties bool
	// Rows is the LIMIT plus the OFFSET.
	Rows int64
}

// A sortKey is one term of an ORDER BY.
type sortKey struct {
	Direction  string     `json:"type"`
	Nulls      string     `json:"null_order"`
	Expression expression `json:"expression"`
}

// An origin tells how an operator's output comes from the columns of a table.
type origin struct {
	// column is set if the output is just that column.
	column string
	// known reports that the output is a deterministic function of inputs.
	known  bool
	inputs []string
}

// findShapes sets the shapes of the tables that are scanned once, under the last of a path of
// operators from the root.
func (r *planReader) findShapes(plan *Plan, path []*operator) {
	above, op := path[:len(path)-1], path[len(path)-1]
	if table := r.tableOf(op); table < 0 {
		for _, child := range op.Children {
			r.findShapes(plan, append(path, child))
		}
	} else if len(r.uses[table]) == 1 {
		plan.Scans[table].Shape = r.shapeOf(above, r.schemas[table].Fields())
	}
}

// shapeOf examines the operators above a table's scan, of which the nearest is last.
func (r *planReader) shapeOf(above []*operator, columns []arrow.Field) Shape {
	var filters []expression
	if last := len(above) - 1; last >= 0 && above[last].Type == "LOGICAL_FILTER" {
		filters, above = above[last].Expressions, above[:last]
	}
	projections, above := splitProjections(above)
	if len(above) == 0 {
		return Shape{}
	}
	op, above := above[len(above)-1], above[:len(above)-1]
	if !slices.Contains([]string{"LOGICAL_AGGREGATE_AND_GROUP_BY", "LOGICAL_DISTINCT", "LOGICAL_ORDER_BY"}, op.Type) {
		return Shape{}
	}
	origins := make([]origin, len(columns))
	for i, column := range columns {
		origins[i] = origin{column.Name, true, []string{column.Name}}
	}
	var conditions []origin
	for _, e := range filters {
		if _, exact := (translator{columns, r.inUTC}).translate(e.withoutCase().bind(r.parameters), false); !exact {
			conditions = append(conditions, r.originOf(e, origins))
		}
	}
	for _, projection := range slices.Backward(projections) {
		origins = r.originsOf(projection.Expressions, origins)
	}
	switch {
	case op.Type == "LOGICAL_AGGREGATE_AND_GROUP_BY":
		return Shape{Aggregate: r.aggregateOf(op.Expressions, origins, append(conditions, r.originsOf(op.Groups, origins)...))}
	case op.Type == "LOGICAL_DISTINCT":
		return Shape{Aggregate: r.aggregateOf(nil, origins, append(conditions, origins...))}
	case len(conditions) == 0:
		return Shape{Top: r.topOf(op.Orders, origins, above)}
	}
	return Shape{}
}

// splitProjections takes the projections off the end of some operators.
func splitProjections(operators []*operator) (projections, rest []*operator) {
	end := len(operators)
	for end > 0 && operators[end-1].Type == "LOGICAL_PROJECTION" {
		end--
	}
	return operators[end:], operators[:end]
}

func (r *planReader) originsOf(expressions []expression, inputs []origin) []origin {
	origins := make([]origin, len(expressions))
	for i, e := range expressions {
		origins[i] = r.originOf(e, inputs)
	}
	return origins
}

func (r *planReader) originOf(e expression, inputs []origin) origin {
	if e.Class == constantClass {
		return origin{known: true}
	} else if e.Class == referenceClass && e.Index < len(inputs) && e.Result.Info.Collation == "" {
		return inputs[e.Index]
	}
	numbered := make([]arrow.Field, len(inputs))
	for i := range numbered {
		numbered[i] = arrow.Field{Name: strconv.Itoa(i), Type: arrow.Null}
	}
	condition, deterministic := conditionOf(e.bind(r.parameters), numbered)
	o := origin{known: deterministic}
	for _, name := range condition.Columns {
		i, _ := strconv.Atoi(name)
		o.known, o.inputs = o.known && inputs[i].known, append(o.inputs, inputs[i].inputs...)
	}
	o.inputs = distinct(o.inputs)
	return o
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// aggregateOf returns nil unless it knows every call, and how every key is computed.
func (r *planReader) aggregateOf(calls []expression, inputs, keys []origin) *Aggregate {
	a := &Aggregate{}
	for _, call := range calls {
		if len(call.Children) > 1 || call.Filter != nil {
			return nil
		}
		name, argument := call.name(), origin{known: true}
		if len(call.Children) == 1 {
			argument = r.originOf(call.Children[0], inputs)
		}
		switch bounds := name == "min" || name == "max"; {
		case bounds && argument.column != "":
			a.Bounded = append(a.Bounded, argument.column)
		case bounds || name == "count" && call.Distinction == "DISTINCT":
			keys = append(keys, argument)
		case name == "count" && argument.column != "":
			a.Counts, a.Counted = true, append(a.Counted, argument.column)
		case (name == "count" || name == "count_star") && argument.known && len(argument.inputs) == 0:
			a.Counts = true
		default:
			return nil
		}
	}
	for _, key := range keys {
		if a.Keys = append(a.Keys, key.inputs...); !key.known {
			return nil
		}
	}
	a.Keys, a.Bounded, a.Counted = distinct(a.Keys), distinct(a.Bounded), distinct(a.Counted)
	return a
}

// topOf returns nil unless an order starts with a column, and a constant LIMIT follows it.
func (r *planReader) topOf(order []sortKey, inputs []origin, above []*operator) *Top {
	if _, above = splitProjections(above); len(above) == 0 || len(order) == 0 {
		return nil
	}
	limit, first := above[len(above)-1], order[0]
	column := r.originOf(first.Expression, inputs).column
	if column == "" || limit.Type != "LOGICAL_LIMIT" || limit.Limit.Type != "CONSTANT_VALUE" ||
		limit.Offset.Type != "UNSET" && limit.Offset.Type != "CONSTANT_VALUE" ||
		first.Direction != "ASCENDING" && first.Direction != "DESCENDING" || first.Nulls != "NULLS FIRST" && first.Nulls != "NULLS LAST" {
		return nil
	}
	return &Top{
		Column: column, Descending: first.Direction == "DESCENDING", NullsFirst: first.Nulls == "NULLS FIRST", Ties: len(order) > 1,
		Rows: int64(min(limit.Limit.Value, 1<<61) + min(limit.Offset.Value, 1<<61)),
	}
}
