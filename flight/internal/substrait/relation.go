package substrait

import (
	"slices"
	"strconv"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

func (t *translator) relation(rel *pb.Rel) query {
	defer t.leave()
	if !t.enter() {
		return query{}
	}
	switch r := rel.GetRelType().(type) {
	case *pb.Rel_Read:
		return t.emit(t.read(r.Read), r.Read.GetCommon())
	case *pb.Rel_Filter:
		return t.emit(t.filter(t.relation(r.Filter.GetInput()), r.Filter.GetCondition()), r.Filter.GetCommon())
	case *pb.Rel_Project:
		return t.emit(t.project(r.Project), r.Project.GetCommon())
	case *pb.Rel_Aggregate:
		return t.emit(t.aggregate(r.Aggregate), r.Aggregate.GetCommon())
	case *pb.Rel_Sort:
		return t.emit(t.sort(r.Sort), r.Sort.GetCommon())
	case *pb.Rel_Fetch:
		return t.emit(t.fetch(r.Fetch), r.Fetch.GetCommon())
	case *pb.Rel_Join:
		return t.emit(t.join(r.Join), r.Join.GetCommon())
	case *pb.Rel_Cross:
		return t.emit(t.cross(r.Cross), r.Cross.GetCommon())
	case *pb.Rel_Set:
		return t.emit(t.set(r.Set), r.Set.GetCommon())
	case *pb.Rel_Reference:
		return t.relation(itemAt(t, t.plan.GetRelations(), r.Reference.GetSubtreeOrdinal(), "subtree").GetRel())
	}
	t.unsupported("relation %s", oneofName(rel))
	return query{}
}

// emit picks a relation's output from its columns.
func (t *translator) emit(q query, common *pb.RelCommon) query {
	if emit := common.GetEmit(); emit != nil {
		columns := make([]value, len(emit.GetOutputMapping()))
		for i, index := range emit.GetOutputMapping() {
			columns[i] = itemAt(t, q.columns, index, "field")
		}
		q.columns = columns
	}
	t.charge(64 * len(q.columns))
	return q
}

// read translates a ReadRel. It ignores the best-effort filter, which Substrait allows because the plan applies it
// again above.
func (t *translator) read(read *pb.ReadRel) (q query) {
	names, types := read.GetBaseSchema().GetNames(), t.dataTypes(read.GetBaseSchema().GetStruct().GetTypes())
	if len(types) == 0 { // DataFusion used to give only the names.
		types = make([]dataType, len(names))
	}
	schema := t.assignNames(types, names)
	switch source := read.GetReadType().(type) {
	case *pb.ReadRel_NamedTable_:
		q = t.namedTable(source.NamedTable.GetNames(), schema)
	case *pb.ReadRel_VirtualTable_:
		q = t.virtualTable(source.VirtualTable, schema)
	default:
		t.unsupported("read of %s", oneofName(read))
	}
	q = t.filter(q, read.GetFilter())
	if mask := read.GetProjection().GetSelect(); mask != nil {
		columns := make([]value, len(mask.GetStructItems()))
		for i, item := range mask.GetStructItems() {
			if item.GetChild() != nil {
				t.unsupported("projection of part of a nested column")
			}
			columns[i] = itemAt(t, q.columns, item.GetField(), "field")
		}
		q.columns = columns
	}
	return q
}

func (t *translator) namedTable(name []string, schema []field) query {
	if len(name) == 0 || len(name) > 3 {
		t.invalid("a table's name has %d parts", len(name))
		return query{}
	}
	t.checkNames(name)
	parts := make([]string, len(name))
	for i, part := range name {
		parts[i] = sqltext.Name(part)
	}
	alias := t.alias()
	q := query{from: strings.Join(parts, ".") + " AS " + alias}
	for _, column := range schema {
		q.columns = append(q.columns, value{sql: alias + "." + sqltext.Name(column.name), dataType: column.dataType, isColumn: true})
	}
	return q
}

func (t *translator) virtualTable(table *pb.ReadRel_VirtualTable, schema []field) query {
	var rows [][]value
	for _, row := range table.GetExpressions() {
		rows = append(rows, t.expressions(nil, row.GetFields()))
	}
	if len(rows) == 0 {
		for _, row := range table.GetValues() { //nolint:staticcheck // Producers still write it.
			rows = append(rows, t.literals(row.GetFields()))
		}
	}
	nulls := make([]value, len(schema))
	for i, column := range schema {
		nulls[i] = null(column.dataType)
	}
	empty := len(rows) == 0
	if empty {
		rows = append(rows, nulls)
	}
	width := len(rows[0])
	tuples := make([]string, len(rows))
	for i, row := range rows {
		if len(row) != width || len(schema) > 0 && len(schema) != width { // DuckDB gives no schema.
			t.invalid("the rows and schema of a virtual table differ in width")
		}
		tuples[i] = "(" + commaList(append(slices.Clip(row), value{sql: "0"})) + ")" // A tuple cannot be empty.
	}
	q := t.derived("(VALUES "+strings.Join(tuples, ", ")+")", rows[0])
	q.from += "(" + strings.Join(positionalNames(width+1), ", ") + ")"
	if empty {
		q.where = []string{"false"}
	}
	return q
}

func (t *translator) filter(q query, condition *pb.Expression) query {
	if condition != nil {
		q = t.nestIfNeeded(q)
		q.where = append(q.where, t.expression(q.columns, condition).sql)
	}
	return q
}

func (t *translator) project(project *pb.ProjectRel) query {
	q := t.nestIfNeeded(t.relation(project.GetInput()))
	added := t.expressions(q.columns, project.GetExpressions())
	if t.projectionsReplace && project.GetCommon().GetEmit() == nil {
		q.columns = nil
	}
	q.columns = slices.Concat(q.columns, added)
	return q
}

func (t *translator) sort(sort *pb.SortRel) query {
	q := t.nestIfNeeded(t.relation(sort.GetInput()))
	q.order = t.sortKeys(q.columns, sort.GetSorts())
	return q
}

var directions = map[pb.SortField_SortDirection]string{
	pb.SortField_SORT_DIRECTION_ASC_NULLS_FIRST:  "ASC NULLS FIRST",
	pb.SortField_SORT_DIRECTION_ASC_NULLS_LAST:   "ASC NULLS LAST",
	pb.SortField_SORT_DIRECTION_DESC_NULLS_FIRST: "DESC NULLS FIRST",
	pb.SortField_SORT_DIRECTION_DESC_NULLS_LAST:  "DESC NULLS LAST",
	pb.SortField_SORT_DIRECTION_CLUSTERED:        "ASC NULLS LAST",
}

func (t *translator) sortKeys(input []value, fields []*pb.SortField) (keys []sortKey) {
	for _, field := range fields {
		direction, ok := directions[field.GetDirection()]
		if !ok {
			t.unsupported("sort without a direction")
		}
		// Skip constants: they do not affect the order, and SQL might read one as a column position.
		if key := t.expression(input, field.GetExpr()); !key.constant {
			keys = append(keys, sortKey{key, direction})
		}
	}
	return keys
}

//nolint:staticcheck // Producers still write the deprecated count and offset.
func (t *translator) fetch(fetch *pb.FetchRel) query {
	const all, firstOptionalCount = -1, 63
	q := t.relation(fetch.GetInput())
	if q.limit != "" {
		q = t.nest(q)
	}
	if fetch.GetCount() < all || fetch.GetOffset() < 0 {
		t.invalid("a fetch has a negative count or offset")
	}
	switch {
	case fetch.GetCountExpr() != nil:
		q.limit = " LIMIT " + t.expression(nil, fetch.GetCountExpr()).sql
	case fetch.GetCountMode() != nil && fetch.GetCount() != all:
		q.limit = " LIMIT " + strconv.FormatInt(fetch.GetCount(), 10)
	case fetch.GetCountMode() == nil && fetch.GetOffsetMode() == nil && t.plan.GetVersion().GetMinorNumber() < firstOptionalCount:
		q.limit = " LIMIT 0" // In older plans count is not optional, and protobuf omits it when it is zero.
	}
	if fetch.GetOffsetExpr() != nil {
		q.limit += " OFFSET " + t.expression(nil, fetch.GetOffsetExpr()).sql
	} else if fetch.GetOffset() > 0 {
		q.limit += " OFFSET " + strconv.FormatInt(fetch.GetOffset(), 10)
	}
	return q
}
