package substrait

import (
	"fmt"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

func (t *translator) expressions(input []value, expressions []*pb.Expression) []value {
	values := make([]value, len(expressions))
	for i, e := range expressions {
		values[i] = t.expression(input, e)
	}
	return values
}

// expression translates an expression on a relation's input columns.
func (t *translator) expression(input []value, expression *pb.Expression) (v value) {
	defer t.leave()
	if !t.enter() {
		return value{}
	}
	switch e := expression.GetRexType().(type) {
	case *pb.Expression_Literal_:
		v = t.literal(e.Literal)
	case *pb.Expression_Selection:
		v = t.reference(input, e.Selection)
	case *pb.Expression_ScalarFunction_:
		v = t.scalar(input, e.ScalarFunction)
	case *pb.Expression_Cast_:
		v = t.cast(t.expression(input, e.Cast.GetInput()), e.Cast)
	case *pb.Expression_IfThen_:
		v = t.ifThen(input, e.IfThen)
	case *pb.Expression_SwitchExpression_:
		var branches [][2]value
		for _, branch := range e.SwitchExpression.GetIfs() {
			branches = append(branches, [2]value{t.literal(branch.GetIf()), t.expression(input, branch.GetThen())})
		}
		v = t.cases(input, t.expression(input, e.SwitchExpression.GetMatch()).sql, branches, e.SwitchExpression.GetElse())
	case *pb.Expression_SingularOrList_:
		v.sql = "(false)"
		if options := t.expressions(input, e.SingularOrList.GetOptions()); len(options) > 0 {
			v.sql = "(" + t.expression(input, e.SingularOrList.GetValue()).sql + " IN (" + commaList(options) + "))"
		}
	case *pb.Expression_MultiOrList_:
		v = t.rowInList(input, e.MultiOrList)
	case *pb.Expression_Subquery_:
		v = t.subqueryExpression(input, e.Subquery)
	default:
		t.unsupported("expression %s", oneofName(expression))
	}
	if !t.charge(len(v.sql)) {
		return value{}
	}
	return v
}

func (t *translator) reference(input []value, reference *pb.Expression_FieldReference) value {
	segment := reference.GetDirectReference()
	if segment == nil {
		t.unsupported("masked field reference")
	}
	switch root := reference.GetRootType().(type) {
	case *pb.Expression_FieldReference_Expression:
		return t.descend(t.expression(input, root.Expression), segment)
	case *pb.Expression_FieldReference_OuterReference_:
		steps := int(root.OuterReference.GetStepsOut())
		if steps < 1 || steps > len(t.scopes) {
			t.invalid("a field is %d subqueries out, within %d", steps, len(t.scopes))
			return value{}
		}
		input = t.scopes[len(t.scopes)-steps]
	case *pb.Expression_FieldReference_LambdaParameterReference_:
		t.unsupported("lambda")
	}
	column := segment.GetStructField()
	if column == nil {
		t.invalid("a field reference does not start at a column")
	}
	return t.descend(itemAt(t, input, column.GetField(), "field"), column.GetChild())
}

// descend follows a path into a nested value.
func (t *translator) descend(v value, segment *pb.Expression_ReferenceSegment) value {
	for segment != nil && t.charge(len(v.sql)) {
		var part field
		var subscript string
		switch s := segment.GetReferenceType().(type) {
		case *pb.Expression_ReferenceSegment_StructField_:
			if part = itemAt(t, v.fields, s.StructField.GetField(), "struct member"); part.name == "" {
				t.unsupported("reference into a computed struct")
			}
			subscript, segment = sqltext.Text(part.name), s.StructField.GetChild()
		case *pb.Expression_ReferenceSegment_ListElement_:
			position := int64(s.ListElement.GetOffset())
			if position >= 0 { // SQL counts from 1, and both count back from -1.
				position++
			}
			subscript, segment = fmt.Sprint(position), s.ListElement.GetChild()
		case *pb.Expression_ReferenceSegment_MapKey_:
			subscript, segment = t.literal(s.MapKey.GetMapKey()).sql, s.MapKey.GetChild()
		default:
			t.invalid("a field reference has an empty step")
		}
		if v.family != structure && len(v.fields) > 0 {
			part = v.fields[len(v.fields)-1]
		}
		v = value{sql: "(" + v.sql + ")[" + subscript + "]", dataType: part.dataType}
	}
	return v
}

func (t *translator) cast(v value, cast *pb.Expression_Cast) value {
	declared := cast.GetType()
	to := t.dataType(declared)
	if to.name == "" {
		t.unsupported("cast to this %s", oneofName(declared))
	}
	if to.family == integral && (v.family == floating || v.family == decimal) && t.producer != duckDB {
		v.sql = "trunc(" + v.sql + ")" // DuckDB's cast rounds, while other producers expect truncation.
	}
	sql := sqltext.Cast(v.sql, to.name)
	if cast.GetFailureBehavior() == pb.Expression_Cast_FAILURE_BEHAVIOR_RETURN_NULL {
		sql = "TRY_" + sql
	}
	if length := max(declared.GetVarchar().GetLength(), declared.GetFixedChar().GetLength()); length > 0 {
		sql = fmt.Sprintf("left(%s, %d)", sql, length)
	}
	if declared.GetPrecisionTimestamp() != nil || declared.GetPrecisionTimestampTz() != nil {
		precision := max(declared.GetPrecisionTimestamp().GetPrecision(), declared.GetPrecisionTimestampTz().GetPrecision())
		if unit, coarse := map[int32]string{0: "second", 3: "millisecond"}[precision]; coarse {
			sql = "date_trunc('" + unit + "', " + sql + ")"
		}
	}
	return value{sql: sql, dataType: to}
}

func (t *translator) ifThen(input []value, e *pb.Expression_IfThen) value {
	clauses, subject := e.GetIfs(), ""
	// DataFusion writes the x of CASE x WHEN as a first clause without a result.
	if len(clauses) > 0 && clauses[0].GetThen() == nil {
		clauses, subject = clauses[1:], t.expression(input, clauses[0].GetIf()).sql
	}
	var branches [][2]value
	for _, clause := range clauses {
		branches = append(branches, [2]value{t.expression(input, clause.GetIf()), t.expression(input, clause.GetThen())})
	}
	return t.cases(input, subject, branches, e.GetElse())
}

// cases writes a CASE from pairs of a test and a result. The subject may be empty.
func (t *translator) cases(input []value, subject string, branches [][2]value, otherwise *pb.Expression) value {
	if len(branches) == 0 {
		return t.expression(input, otherwise)
	}
	words := []string{"CASE", subject}
	var results []value
	for _, branch := range branches {
		words, results = append(words, "WHEN", branch[0].sql, "THEN", branch[1].sql), append(results, branch[1])
	}
	if otherwise != nil {
		last := t.expression(input, otherwise)
		words, results = append(words, "ELSE", last.sql), append(results, last)
	}
	return value{sql: strings.Join(append(words, "END"), " "), dataType: commonType(results)}
}

// rowInList compares field by field, since DuckDB's IN treats nulls inside a row as equal.
func (t *translator) rowInList(input []value, e *pb.Expression_MultiOrList) value {
	row := t.expressions(input, e.GetValue())
	alternatives := []string{"false"}
	for _, option := range e.GetOptions() {
		tests := []string{"true"}
		if len(option.GetFields()) != len(row) {
			t.invalid("the rows of an IN list differ in width")
			break
		}
		for i, v := range t.expressions(input, option.GetFields()) {
			if t.charge(len(row[i].sql)) {
				tests = append(tests, row[i].sql+" = "+v.sql)
			}
		}
		alternatives = append(alternatives, strings.Join(tests, " AND "))
	}
	return value{sql: "(" + strings.Join(alternatives, " OR ") + ")"}
}

// The SQL of a subquery comparison's operators, indexed by their protobuf enum values.
var (
	comparisons = []string{1: "=", "<>", "<", ">", "<=", ">="}
	reductions  = []string{1: "ANY", "ALL"}
)

func (t *translator) subqueryExpression(input []value, subquery *pb.Expression_Subquery) value {
	inner := func(rel *pb.Rel) value {
		t.scopes = append(t.scopes, input)
		q := t.relation(rel)
		t.scopes = t.scopes[:len(t.scopes)-1]
		return value{sql: t.subquery(q), dataType: commonType(q.columns)}
	}
	switch s := subquery.GetSubqueryType().(type) {
	case *pb.Expression_Subquery_Scalar_:
		return inner(s.Scalar.GetInput())
	case *pb.Expression_Subquery_InPredicate_:
		return value{sql: "((" + commaList(t.expressions(input, s.InPredicate.GetNeedles())) + ") IN " + inner(s.InPredicate.GetHaystack()).sql + ")"}
	case *pb.Expression_Subquery_SetPredicate_:
		if op := s.SetPredicate.GetPredicateOp(); op != pb.Expression_Subquery_SetPredicate_PREDICATE_OP_EXISTS {
			t.unsupported("%s", op)
		}
		return value{sql: "(EXISTS " + inner(s.SetPredicate.GetTuples()).sql + ")"}
	case *pb.Expression_Subquery_SetComparison_:
		comparison := itemAt(t, comparisons, int32(s.SetComparison.GetComparisonOp()), "comparison")
		reduction := itemAt(t, reductions, int32(s.SetComparison.GetReductionOp()), "reduction")
		if comparison == "" || reduction == "" {
			t.invalid("a comparison with a subquery has no operator")
		}
		left := t.expression(input, s.SetComparison.GetLeft())
		return value{sql: "(" + left.sql + " " + comparison + " " + reduction + " " + inner(s.SetComparison.GetRight()).sql + ")"}
	}
	t.unsupported("subquery %s", oneofName(subquery))
	return value{}
}
