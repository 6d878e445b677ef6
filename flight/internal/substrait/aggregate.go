package substrait

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

func (t *translator) aggregate(rel *pb.AggregateRel) query {
	q := t.nestIfNeeded(t.relation(rel.GetInput()))
	q.order = nil
	input := q.columns
	keys, sets := t.groupings(input, rel)
	// Computed keys move into a subquery's columns. In GROUP BY itself, SQL would read a constant as a column position,
	// and would merge two equal keys.
	if len(sets) > 1 || slices.ContainsFunc(keys, func(key value) bool { return !key.isColumn }) {
		q.columns = slices.Concat(keys, input)
		q = t.nest(q)
		keys, input = q.columns[:len(keys)], q.columns[len(keys):]
	}
	q.columns = slices.Clone(keys)
	for _, measure := range rel.GetMeasures() {
		q.columns = append(q.columns, t.measure(input, measure))
	}
	tuples := make([]string, len(sets))
	for i, set := range sets {
		members := make([]value, len(set))
		for j, key := range set {
			members[j] = itemAt(t, keys, key, "grouping expression")
			if !t.charge(len(members[j].sql)) {
				return query{}
			}
		}
		tuples[i] = commaList(members)
	}
	switch {
	case t.err != nil:
	case len(sets) > 1:
		q.groupBy = " GROUP BY GROUPING SETS ((" + strings.Join(tuples, "), (") + "))"
		switch {
		case len(rel.GetGroupingExpressions()) == 0:
			// Older producers, which write the keys inside each grouping, expect no column for the set's index.
		case t.producer == dataFusion && rel.GetCommon().GetEmit() == nil:
			// DataFusion expects a column of its own before the measures: a bit mask of the absent keys.
			q.columns = slices.Insert(q.columns, len(keys), value{sql: "GROUPING(" + commaList(keys) + ")", dataType: bigint})
		default:
			q.columns = append(q.columns, t.groupingIndex(keys, sets))
		}
	case len(keys) > 0 && len(sets) == 1:
		q.groupBy = " GROUP BY " + tuples[0]
	default:
		q.groupBy = " GROUP BY ()"
	}
	return q
}

// groupings returns the keys, and for each grouping set the positions of its keys.
func (t *translator) groupings(input []value, rel *pb.AggregateRel) (keys []value, sets [][]uint32) {
	// DataFusion also fills the shared list of keys, but repeats a key for each set that uses it, and expects one
	// output column for it.
	inline := len(rel.GetGroupingExpressions()) == 0 || t.producer == dataFusion && rel.GetCommon().GetEmit() == nil
	listed := t.expressions(input, rel.GetGroupingExpressions())
	if !inline {
		for _, grouping := range rel.GetGroupings() {
			sets = append(sets, grouping.GetExpressionReferences())
		}
		return listed, sets
	}
	positions := map[string]uint32{}
	for _, grouping := range rel.GetGroupings() {
		var members []value
		for _, index := range grouping.GetExpressionReferences() {
			members = append(members, itemAt(t, listed, index, "grouping expression"))
		}
		if len(members) == 0 {
			members = t.expressions(input, grouping.GetGroupingExpressions()) //nolint:staticcheck // Producers still write it.
		}
		var set []uint32
		for _, key := range members {
			if !t.charge(len(key.sql)) {
				return nil, nil
			}
			// Several sets share one column for equal keys. With a single set, a repeated key stays repeated.
			if _, seen := positions[key.sql]; !seen || len(rel.GetGroupings()) == 1 {
				positions[key.sql] = uint32(len(keys))
				keys = append(keys, key)
			}
			set = append(set, positions[key.sql])
		}
		sets = append(sets, set)
	}
	return keys, sets
}

// groupingIndex returns the position of the set that a row belongs to.
func (t *translator) groupingIndex(keys []value, sets [][]uint32) value {
	const maxKeys = 63 // GROUPING has a bit for each, which is set when the key is absent.
	if len(keys) > maxKeys {
		t.unsupported("grouping sets with more than %d keys", maxKeys)
		return value{}
	}
	var cases strings.Builder
	seen := map[uint64]bool{}
	for i, set := range sets {
		absent := uint64(1)<<len(keys) - 1
		for _, key := range set {
			absent &^= 1 << (len(keys) - 1 - int(key))
		}
		if seen[absent] {
			t.unsupported("repetition of a grouping set")
		}
		seen[absent] = true
		fmt.Fprintf(&cases, " WHEN %d THEN %d", absent, i)
	}
	return value{sql: "CASE GROUPING(" + commaList(keys) + ")" + cases.String() + " END", dataType: integer}
}

func (t *translator) measure(input []value, measure *pb.AggregateRel_Measure) value {
	call := measure.GetMeasure()
	if phase := call.GetPhase(); phase != pb.AggregationPhase_AGGREGATION_PHASE_UNSPECIFIED && phase != pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_RESULT {
		t.unsupported("%s", phase)
	}
	name, args := t.signature(input, call)
	f := t.lookUp(aggregates, name, len(args))
	if t.err != nil {
		return value{}
	}
	sql := f.sql + "("
	if call.GetInvocation() == pb.AggregateFunction_AGGREGATION_INVOCATION_DISTINCT {
		sql += "DISTINCT "
	}
	sql += commaList(args) + orderBy(t.sortKeys(input, call.GetSorts())) + ")"
	if measure.GetFilter() != nil {
		sql += " FILTER (WHERE " + t.expression(input, measure.GetFilter()).sql + ")"
	}
	if name == "sum0" {
		sql = "coalesce(" + sql + ", 0)"
	}
	result := t.castResult(sql, f, args, call.GetOutputType())
	if f.sql == "sum" && call.GetOutputType() == nil && result.family == integral {
		return value{sql: sqltext.Cast(sql, bigint.name), dataType: bigint} // not DuckDB's 128 bits
	}
	return result
}
