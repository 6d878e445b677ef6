package pushdown

import (
	"slices"

	"hudiflight/filter"
)

// maxDemands bounds the demands on one operator.
const maxDemands = 64

// A demand is a [Link] on its way down from a join to a table. The rows of an operator that fail it
// make no difference to the query's result.
type demand struct {
	column int
	// cast is the type that the column is cast to before it is compared, or zero.
	cast          sqlType
	op            filter.Op
	sides         supply
	orNull, exact bool
}

// A linker passes demands down a plan, through the operators that let it.
type linker struct {
	*Logical
	// Each table and each CTE gets the demands of each of its uses.
	onTables [][][]demand
	onCTEs   map[*relation][][]demand
}

// links returns the links of each table.
func (l *Logical) links() [][]Link {
	k := &linker{Logical: l, onTables: make([][][]demand, len(l.names)), onCTEs: map[*relation][][]demand{}}
	k.push(l.relationOf(l.root, map[uint64]*relation{}), nil)
	links := make([][]Link, len(l.names))
	for table, uses := range k.onTables {
		for _, d := range common(uses) {
			column := l.schemas[table].Field(d.column)
			o, ok := operand{Term: filter.Term{Column: column.Name}}, true
			if d.cast.ID != "" {
				o, ok = castOperand(column, d.cast)
				ok = ok && (l.inUTC || !o.readsZone)
			}
			if ok && !slices.ContainsFunc(d.sides, func(s Side) bool { return s.Table == table && !s.Aggregates }) {
				links[table] = append(links[table], Link{Sides: d.sides, Exact: d.exact, operand: o, op: d.op, orNull: d.orNull})
			}
		}
	}
	return links
}

// push hands down the demands on a relation's outputs, and those of the joins in it.
func (k *linker) push(r *relation, demands []demand) {
	demands = demands[:min(len(demands), maxDemands)]
	switch table := k.tableOf(r.operator); {
	case table >= 0:
		k.onTables[table] = append(k.onTables[table], demands)
	case r.cte != nil:
		k.onCTEs[r.cte] = append(k.onCTEs[r.cte], demands)
	case r.Type == cteType && len(r.inputs) == 2:
		k.push(r.inputs[1], demands)
		k.push(r.inputs[0], common(k.onCTEs[r.inputs[0]]))
	case r.joinKind() != "":
		k.pushIntoJoin(r, r.joinKind(), demands)
	case r.keepsMarked():
		k.pushIntoJoin(r.inputs[0], "SEMI", demands)
	case r.Type == aggregateType && len(r.Expressions) == 1 && len(r.outputs) == 1 && r.boundsTable(r.Expressions[0]):
		// Once a join has had the maximum computed, the query need find it again only among the rows that have it.
		k.push(r.inputs[0], joinCondition{}.addDemands(nil, r.Expressions[0].Children[0], filter.Equal, r.outputs[0]))
	default:
		demands = r.demandsOnInputs(demands)
		for _, input := range r.inputs {
			k.push(input, demands)
		}
	}
}

// keepsMarked reports a filter that makes a semi-join of the mark join below it, as for WHERE EXISTS.
func (r *relation) keepsMarked() bool {
	return r.Type == filterType && r.outputs != nil && r.inputs[0].joinKind() == "MARK" &&
		slices.ContainsFunc(r.Expressions, func(e expression) bool { return e.Class == referenceClass && e.Index == len(r.outputs)-1 })
}

// demandsOnInputs returns none for an operator whose other rows depend on those that would be
// dropped, such as a LIMIT, and for any that it does not know.
func (r *relation) demandsOnInputs(demands []demand) (below []demand) {
	if r.outputs == nil {
		return nil
	}
	for _, d := range demands {
		isColumn := func(e expression) bool { return e.Class == referenceClass && e.Index == d.column }
		ok := false
		switch r.Type {
		case filterType, "LOGICAL_ORDER_BY":
			ok = true
		case "LOGICAL_UNION":
			ok = r.KeepsDuplicates
		case projectionType:
			d, ok = d.on(r.Expressions[d.column])
		case aggregateType:
			if d.exact = true; d.column < len(r.Groups) && r.groupsOneWay() {
				d, ok = d.on(r.Groups[d.column])
			}
		case "LOGICAL_DISTINCT":
			d.exact, ok = true, slices.ContainsFunc(r.DistinctOn, isColumn)
		case "LOGICAL_WINDOW":
			d.exact, ok = true, !slices.ContainsFunc(r.Expressions, func(window expression) bool { return !slices.ContainsFunc(window.Partitions, isColumn) })
		case "LOGICAL_UNNEST":
			ok = d.column < len(r.inputs[0].outputs)
		}
		if ok {
			below = append(below, d)
		}
	}
	return below
}

// on turns a demand on the value of an expression into one on the column that it refers to.
func (d demand) on(e expression) (demand, bool) {
	if e.Type == castType && len(e.Children) == 1 && d.cast.ID == "" && e.Result.isPlain() {
		d.cast, e = e.Result, e.Children[0]
	}
	d.column = e.Index
	return d, e.Class == referenceClass && e.Result.isPlain()
}

// pushIntoJoin adds the demands of a join's conditions to those from above.
//
// An input whose unmatched rows appear in the result takes only the demands from above. One whose
// missing rows would appear as nulls takes only those of the conditions. For x NOT IN (...) and other
// mark joins even a null or an unmatched row on the right counts, so that input takes none.
func (k *linker) pushIntoJoin(r *relation, kind string, above []demand) {
	left, right := r.inputs[0], r.inputs[1]
	onLeft, onRight := r.splitDemands(above)
	switch kind {
	case "INNER", "SEMI":
		onLeft, onRight = r.demandsAcross(onLeft, onRight)
	case "LEFT", "SINGLE", "ANTI", "MARK":
		onLeft, onRight = exactly(onLeft), nil
	case "RIGHT":
		onLeft, onRight = nil, exactly(onRight)
	default:
		onLeft, onRight = nil, nil
	}
	for _, c := range r.Conditions {
		if slices.Contains([]string{"INNER", "SEMI", "RIGHT"}, kind) {
			onLeft = c.addDemands(onLeft, c.Left, c.op(), right.evaluate(c.Right))
		}
		if slices.Contains([]string{"INNER", "SEMI", "LEFT", "SINGLE", "ANTI"}, kind) {
			onRight = c.addDemands(onRight, c.Right, c.op().Mirror(), left.evaluate(c.Left))
		}
	}
	k.push(left, onLeft)
	k.push(right, onRight)
}

// splitDemands gives each demand on a join's outputs to the input that the output comes from.
func (r *relation) splitDemands(demands []demand) (onLeft, onRight []demand) {
	if r.outputs == nil {
		return nil, nil
	}
	width := len(pick(r.inputs[0].outputs, r.LeftMap))
	for _, d := range demands {
		if d.column < width {
			onLeft = append(onLeft, d.mapped(r.LeftMap))
		} else if d.column -= width; r.joinKind() != "MARK" {
			onRight = append(onRight, d.mapped(r.RightMap))
		}
	}
	return onLeft, onRight
}

func (d demand) mapped(columns []int) demand {
	if len(columns) > 0 {
		d.column = columns[d.column]
	}
	return d
}

// demandsAcross makes each demand of the columns that a join makes equal to its own, too.
func (r *relation) demandsAcross(onLeft, onRight []demand) (_, _ []demand) {
	across := func(to, from []demand, own, other expression) []demand {
		for _, d := range from {
			if own.Class == referenceClass && own.Index == d.column {
				if d, ok := d.on(other); ok {
					to = addDemand(to, d)
				}
			}
		}
		return to
	}
	for _, c := range r.Conditions {
		if c.op() == filter.Equal {
			onRight = across(onRight, onLeft, c.Left, c.Right)
			onLeft = across(onLeft, onRight, c.Right, c.Left)
		}
	}
	return onLeft, onRight
}

// addDemands adds that an expression must compare with the other one of the condition, for each supply of that.
func (c joinCondition) addDemands(demands []demand, own expression, op filter.Op, other output) []demand {
	d, ok := demand{op: op, orNull: c.matchesNulls() && !other.noNulls}.on(own)
	if !ok || op == 0 {
		return demands
	}
	for _, d.sides = range other.supplies {
		demands = addDemand(demands, d)
	}
	return demands
}

func addDemand(demands []demand, d demand) []demand {
	at := slices.IndexFunc(demands, func(old demand) bool { return old.sameTest(d) && slices.Equal(old.sides, d.sides) })
	if at < 0 {
		return append(demands, d)
	}
	demands[at].orNull, demands[at].exact = demands[at].orNull && d.orNull, demands[at].exact || d.exact
	return demands
}

func (d demand) sameTest(other demand) bool {
	return d.column == other.column && d.cast == other.cast && d.op == other.op
}

func exactly(demands []demand) []demand {
	for i := range demands {
		demands[i].exact = true
	}
	return demands
}

// common returns demands that a row fails only if it fails one in each use of a table or a CTE.
func common(uses [][]demand) []demand {
	if len(uses) == 0 {
		return nil
	}
	shared := uses[0]
	for _, demands := range uses[1:] {
		var kept []demand
		for _, d := range shared {
			at := slices.IndexFunc(demands, func(other demand) bool { return other.sameTest(d) && slices.Equal(other.sides, d.sides) })
			if at < 0 {
				at = slices.IndexFunc(demands, d.sameTest)
			}
			if at >= 0 && len(d.sides.with(demands[at].sides)) <= maxSupplies {
				d.sides, d.orNull, d.exact = d.sides.with(demands[at].sides), d.orNull || demands[at].orNull, d.exact || demands[at].exact
				kept = addDemand(kept, d)
			}
		}
		shared = kept
	}
	return shared
}
