package substrait

import (
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
)

// operand returns one side of a join, which has only a FROM clause.
func (t *translator) operand(rel *pb.Rel) query {
	q := t.relation(rel)
	return t.derived(t.subquery(q), q.columns)
}

func (t *translator) cross(cross *pb.CrossRel) query {
	left, right := t.operand(cross.GetLeft()), t.operand(cross.GetRight())
	return query{columns: slices.Concat(left.columns, right.columns), from: left.from + " CROSS JOIN " + right.from}
}

func (t *translator) join(join *pb.JoinRel) query {
	left, right := t.operand(join.GetLeft()), t.operand(join.GetRight())
	both := slices.Concat(left.columns, right.columns)
	on := "true"
	if join.GetExpression() != nil {
		on = t.expression(both, join.GetExpression()).sql
	}
	joined := func(first query, kind string, second query, columns []value) query {
		return query{columns: columns, from: first.from + " " + kind + " JOIN " + second.from + " ON " + on}
	}
	var q query
	switch join.GetType() {
	case pb.JoinRel_JOIN_TYPE_INNER:
		q = joined(left, "INNER", right, both)
	case pb.JoinRel_JOIN_TYPE_OUTER:
		q = joined(left, "FULL", right, both)
	case pb.JoinRel_JOIN_TYPE_LEFT:
		q = joined(left, "LEFT", right, both)
	case pb.JoinRel_JOIN_TYPE_RIGHT:
		q = joined(left, "RIGHT", right, both)
	case pb.JoinRel_JOIN_TYPE_LEFT_SEMI:
		q = joined(left, "SEMI", right, left.columns)
	case pb.JoinRel_JOIN_TYPE_RIGHT_SEMI:
		q = joined(right, "SEMI", left, right.columns)
	case pb.JoinRel_JOIN_TYPE_LEFT_ANTI:
		q = joined(left, "ANTI", right, left.columns)
	case pb.JoinRel_JOIN_TYPE_RIGHT_ANTI:
		q = joined(right, "ANTI", left, right.columns)
	case pb.JoinRel_JOIN_TYPE_LEFT_MARK:
		q = t.markJoin(left, right, on)
	case pb.JoinRel_JOIN_TYPE_RIGHT_MARK:
		q = t.markJoin(right, left, on)
	default:
		t.unsupported("%s", join.GetType())
	}
	return t.filter(q, join.GetPostJoinFilter())
}

// markJoin adds a column that tells whether each row has a match on the other side. Where the condition is unknown the
// mark is null, except for DataFusion, which expects false.
func (t *translator) markJoin(q, partners query, on string) query {
	exists := func(condition string) string {
		return "(EXISTS (SELECT 1 FROM " + partners.from + " WHERE " + condition + "))"
	}
	mark := exists(on)
	if t.producer != dataFusion {
		mark = "(" + mark + " OR (" + exists(on+" IS NULL") + " AND NULL))"
	}
	q.columns = append(q.columns, value{sql: mark})
	return q
}

// setOperators holds two SQL operators for each set operation, to write it as "a OP1 (b OP2 c OP2 ...)".
var setOperators = map[pb.SetRel_SetOp][2]string{
	pb.SetRel_SET_OP_UNION_ALL:                 {" UNION ALL ", " UNION ALL "},
	pb.SetRel_SET_OP_UNION_DISTINCT:            {" UNION ", " UNION ALL "},
	pb.SetRel_SET_OP_MINUS_PRIMARY:             {" EXCEPT ", " UNION ALL "},
	pb.SetRel_SET_OP_MINUS_PRIMARY_ALL:         {" EXCEPT ALL ", " UNION ALL "},
	pb.SetRel_SET_OP_INTERSECTION_PRIMARY:      {" INTERSECT ", " UNION ALL "},
	pb.SetRel_SET_OP_INTERSECTION_MULTISET:     {" INTERSECT ", " INTERSECT "},
	pb.SetRel_SET_OP_INTERSECTION_MULTISET_ALL: {" INTERSECT ALL ", " INTERSECT ALL "},
}

func (t *translator) set(set *pb.SetRel) query {
	operators, ok := setOperators[set.GetOp()]
	if !ok {
		t.unsupported("%s", set.GetOp())
	}
	if len(set.GetInputs()) < 2 {
		t.invalid("a set operation has fewer than two inputs")
		return query{}
	}
	first := t.relation(set.GetInputs()[0])
	var others []string
	for _, input := range set.GetInputs()[1:] {
		q := t.relation(input)
		if len(q.columns) != len(first.columns) {
			t.invalid("the inputs of a set operation differ in width")
		}
		others = append(others, t.subquery(q))
	}
	return t.derived("("+t.subquery(first)+operators[0]+"("+strings.Join(others, operators[1])+"))", first.columns)
}
