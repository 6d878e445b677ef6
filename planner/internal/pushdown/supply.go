package pushdown

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/sqltext"
)

// maxSupplies bounds the supplies that are kept for a column, and the sides of each.
const maxSupplies = 8

// A supply is some sides that together have all the values of a column, apart from null, and perhaps others.
type supply []Side

// An output is what is known of one column of an operator's result.
type output struct {
	// supplies has several for a column that a join has made equal to another.
	supplies []supply
	noNulls  bool
}

// A relation is an operator, and what is known of its result.
type relation struct {
	*operator
	inputs []*relation
	// outputs is nil if not even their number is known.
	outputs []output
	// rows is set if there is one row for each row of a table that passes known conditions.
	rows *tableRows
	// cte is set for a reference to a materialized CTE.
	cte *relation
}

type tableRows struct {
	table int
	where []string
}

// relationOf finds the supplies of an operator and of those below it. ctes has the CTEs in scope.
func (l *Logical) relationOf(op *operator, ctes map[uint64]*relation) *relation {
	r := &relation{operator: op}
	if table := l.tableOf(op); table >= 0 {
		r.outputs, r.rows = tableOutputs(table, l.schemas[table].Fields()), &tableRows{table: table}
		return r
	}
	for i, child := range op.Children {
		if r.inputs = append(r.inputs, l.relationOf(child, ctes)); i == 0 && op.Type == cteType {
			ctes[op.TableIndex] = r.inputs[0]
		}
	}
	switch {
	case op.Type == "LOGICAL_DUMMY_SCAN":
		r.outputs = make([]output, 1)
	case op.Type == "LOGICAL_EMPTY_RESULT":
		r.outputs = valuesOutputs(nil, len(op.EmptyTypes))
	case op.Type == "LOGICAL_GET":
		if len(op.ColumnIndexes) > 0 && len(op.ProjectionIDs)+len(op.Children) == 0 {
			r.outputs = make([]output, len(op.ColumnIndexes))
		}
	case op.Type == "LOGICAL_CTE_REF":
		if r.cte, r.outputs = ctes[op.CTEIndex], make([]output, len(op.CTETypes)); r.cte != nil {
			copy(r.outputs, r.cte.outputs)
		}
	case op.Type == "LOGICAL_UNION":
		r.outputs = unionOutputs(r.inputs)
	case len(r.inputs) == 1:
		r.outputs, r.rows = r.outputsFrom(r.inputs[0]), l.rowsAfter(op, r.inputs[0])
	case len(r.inputs) != 2:
	case op.Type == cteType:
		delete(ctes, op.TableIndex)
		r.outputs = r.inputs[1].outputs
	case op.Type == "LOGICAL_INTERSECT" || op.Type == "LOGICAL_EXCEPT":
		r.outputs = r.inputs[0].outputs
	default:
		r.outputs = r.joinOutputs()
	}
	return r
}

func tableOutputs(table int, columns []arrow.Field) []output {
	outputs := make([]output, len(columns))
	for i, column := range columns {
		outputs[i].supplies = []supply{{{Table: table, Column: column.Name, SQL: sqltext.Name(column.Name)}}}
	}
	return outputs
}

// rowsAfter returns the rows of a table that an operator stands for, if it is a projection or the table's filter.
func (l *Logical) rowsAfter(op *operator, input *relation) *tableRows {
	table := l.tableOf(input.operator)
	if op.Type == projectionType {
		return input.rows
	} else if op.Type != filterType || table < 0 {
		return nil
	}
	rows := &tableRows{table: table}
	for _, e := range op.Expressions {
		condition, ok := conditionOf(e, l.schemas[table].Fields())
		if !ok {
			return nil
		}
		rows.where = append(rows.where, condition.SQL)
	}
	return rows
}

// outputsFrom returns the outputs of an operator with one input. One that only drops rows, even at
// random, keeps its input's supplies.
func (r *relation) outputsFrom(input *relation) []output {
	switch r.Type {
	case projectionType:
		if r.isBarrier { // Which rows of another table a run-time filter passes would tell of hidden values.
			return make([]output, len(r.Expressions))
		}
		return input.evaluateEach(r.Expressions)
	case filterType, "LOGICAL_ORDER_BY", "LOGICAL_LIMIT", "LOGICAL_SAMPLE", "LOGICAL_DISTINCT":
		if len(r.ProjectionMap)+len(r.Projections) == 0 {
			return input.outputs
		}
	case aggregateType:
		return r.aggregateOutputs(input)
	case "LOGICAL_WINDOW", "LOGICAL_UNNEST":
		if input.outputs != nil {
			return slices.Concat(input.outputs, input.evaluateEach(r.Expressions))
		}
	case "LOGICAL_EXPRESSION_GET":
		return valuesOutputs(r.Expressions, len(r.RowTypes))
	}
	return nil
}

func (r *relation) aggregateOutputs(input *relation) []output {
	outputs := input.evaluateEach(r.Groups)
	if !r.groupsOneWay() {
		outputs = withNulls(outputs)
	}
	for _, call := range r.Expressions {
		var out output
		name := call.name()
		if len(call.Children) == 1 && slices.Contains([]string{"min", "max", "first", "last", "any_value"}, name) {
			out.supplies = input.evaluate(call.Children[0]).supplies
		}
		if r.boundsTable(call) {
			out.supplies = mapSides(out.supplies, func(s Side) (Side, bool) {
				return Side{Table: s.Table, SQL: name + "(" + s.SQL + ")", Aggregates: true, Where: strings.Join(input.rows.where, " AND ")}, s.Table >= 0
			})
		}
		outputs = append(outputs, out)
	}
	return append(outputs, make([]output, len(r.GroupingFunctions))...)
}

// boundsTable reports whether a call of an aggregate is the minimum or maximum of all the rows that one table's filter passes.
func (r *relation) boundsTable(call expression) bool {
	return (call.name() == "min" || call.name() == "max") && len(call.Children) == 1 && call.Filter == nil && len(r.Groups) == 0 && r.inputs[0].rows != nil
}

// groupsOneWay reports that an aggregate has no ROLLUP or the like.
func (op *operator) groupsOneWay() bool {
	return len(op.GroupingSets) == 0 || len(op.GroupingSets) == 1 && len(op.GroupingSets[0]) == len(op.Groups)
}

// valuesOutputs returns the outputs of VALUES, whose rows follow each other in cells.
func valuesOutputs(cells []expression, width int) []output {
	outputs := make([]output, width)
	for i := range outputs {
		var column []expression
		for at := i; at < len(cells); at += width {
			column = append(column, cells[at])
		}
		outputs[i] = constantOutput(column)
	}
	return outputs
}

func constantOutput(expressions []expression) output {
	values, ok := valuesOf(expressions)
	if !ok {
		return output{}
	}
	return output{supplies: []supply{{{Table: -1, Constants: &Constants{values, expressions}}}}}
}

func unionOutputs(inputs []*relation) []output {
	if len(inputs) == 0 {
		return nil
	}
	outputs := slices.Clone(inputs[0].outputs)
	for _, input := range inputs[1:] {
		if len(input.outputs) != len(outputs) {
			return nil
		}
		for i, out := range input.outputs {
			both := output{noNulls: outputs[i].noNulls && out.noNulls}
			// The branches of a union tend to be alike, so supplies that are as old belong together.
			for at := range min(len(outputs[i].supplies), len(out.supplies)) {
				if sides := outputs[i].supplies[at].with(out.supplies[at]); len(sides) <= maxSupplies {
					both.supplies = append(both.supplies, sides)
				}
			}
			outputs[i] = both
		}
	}
	return outputs
}

func (s supply) with(other supply) supply {
	both := slices.Clip(s)
	for _, side := range other {
		if !slices.Contains(both, side) {
			both = append(both, side)
		}
	}
	return both
}

func (r *relation) joinOutputs() []output {
	left, right := slices.Clone(r.inputs[0].outputs), slices.Clone(r.inputs[1].outputs)
	kind := r.joinKind()
	if kind == "INNER" || kind == "SEMI" {
		for _, c := range r.Conditions {
			if c.op() == filter.Equal {
				fromLeft, fromRight := r.inputs[0].evaluate(c.Left), r.inputs[1].evaluate(c.Right)
				equate(left, c.Left, fromRight, !c.matchesNulls())
				equate(right, c.Right, fromLeft, !c.matchesNulls())
			}
		}
	}
	left, right = pick(left, r.LeftMap), pick(right, r.RightMap)
	switch {
	case kind == "SEMI" || kind == "ANTI" || left == nil:
		return left
	case kind == "MARK":
		return append(left, output{})
	case right == nil:
		return nil
	case kind == "INNER":
		return append(left, right...)
	case kind == "LEFT" || kind == "SINGLE" || kind == "RIGHT" || kind == "FULL":
		return withNulls(append(left, right...))
	}
	return nil
}

// equate records that an expression, if it is one of the outputs, has been made equal to another.
func equate(outputs []output, e expression, other output, noNulls bool) {
	if e.Class != referenceClass || e.Index >= len(outputs) || !e.Result.isPlain() {
		return
	}
	out := &outputs[e.Index]
	out.supplies, out.noNulls = slices.Concat(out.supplies, other.supplies), out.noNulls || other.noNulls || noNulls
	out.supplies = out.supplies[:min(len(out.supplies), maxSupplies)]
}

// pick applies a join's map of columns, which is empty for all of them.
func pick(outputs []output, columns []int) []output {
	if len(columns) == 0 {
		return outputs
	}
	picked := make([]output, len(columns))
	for i, column := range columns {
		if column < len(outputs) {
			picked[i] = outputs[column]
		}
	}
	return picked
}

func withNulls(outputs []output) []output {
	for i := range outputs {
		outputs[i].noNulls = false
	}
	return outputs
}

func (r *relation) evaluateEach(expressions []expression) []output {
	outputs := make([]output, len(expressions))
	for i, e := range expressions {
		outputs[i] = r.evaluate(e)
	}
	return outputs
}

// evaluate returns what is known of an expression over the relation's outputs.
func (r *relation) evaluate(e expression) output {
	switch {
	case e.Class == constantClass:
		return constantOutput([]expression{e})
	case !e.Result.isPlain():
	case e.Class == referenceClass && e.Index < len(r.outputs):
		return r.outputs[e.Index]
	case e.Unnested != nil && e.Unnested.Class == constantClass:
		return listOutput(e.Unnested.Value, e.Result)
	case len(e.Checks) == 1 && e.Checks[0].Then.function() == "error" && e.Else != nil:
		return r.evaluate(*e.Else) // This is how a scalar subquery checks that it has one row.
	case e.Type == castType || e.function() != "concat":
		return r.evaluateCall(e)
	}
	return output{}
}

// listOutput returns the items of a constant list.
func listOutput(list constant, itemType sqlType) output {
	var items struct {
		Children []constant `json:"children"`
	}
	if list.Type.ID != "LIST" || json.Unmarshal(list.Value, &items) != nil {
		return output{}
	}
	expressions := make([]expression, len(items.Children))
	for i, item := range items.Children {
		item.Type = itemType
		expressions[i] = expression{Class: constantClass, Value: item}
	}
	return constantOutput(expressions)
}

// evaluateCall handles a cast, or a function of one value and of constants. A supply says nothing of
// nulls, so the function must give null for null, as all pure ones but concat do.
func (r *relation) evaluateCall(e expression) output {
	varies := func(argument expression) bool { return argument.Class != constantClass }
	at := slices.IndexFunc(e.Children, varies)
	if at < 0 || slices.ContainsFunc(e.Children[at+1:], varies) || e.Type != castType && e.function() == "" {
		return output{}
	}
	argument, from := r.evaluate(e.Children[at]), e.Children[at].Result
	keepsValues := e.Type == castType && from.widensTo(e.Result)
	if !keepsValues && from.isFloat() { // A supply may have 0 for -0, and a function could tell them apart.
		return output{}
	}
	e.Children = slices.Clone(e.Children)
	return output{noNulls: keepsValues && argument.noNulls, supplies: mapSides(argument.supplies, func(s Side) (Side, bool) {
		if s.Constants != nil && keepsValues {
			return s, true
		}
		w := &writer{ok: true}
		if s.Constants != nil {
			s.SQL, s.Constants = w.unnest(s.Constants.expressions, from), nil
		} else if !keepsValues {
			s.Column = ""
		}
		e.Children[at] = expression{sql: s.SQL}
		s.SQL = w.write(e)
		return s, w.ok
	})}
}

// mapSides changes every side, and drops the supplies in which one cannot be changed.
func mapSides(supplies []supply, change func(Side) (Side, bool)) (changed []supply) {
	for _, sides := range supplies {
		mapped, all := make(supply, len(sides)), true
		for i := 0; all && i < len(sides); i++ {
			mapped[i], all = change(sides[i])
		}
		if all {
			changed = append(changed, mapped)
		}
	}
	return changed
}
