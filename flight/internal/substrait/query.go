package substrait

import (
	"slices"
	"strconv"
	"strings"
)

// A value is a SQL expression, parenthesised as needed so that it can be the operand of any operator.
type value struct {
	sql string
	dataType
	// isColumn marks a bare column of the FROM clause, which can be repeated without being computed again.
	isColumn bool
	// constant marks a literal.
	constant bool
}

// A query is a SELECT that later relations may still add clauses to. That keeps
// the SQL of a simple plan flat.
type query struct {
	columns []value
	from    string
	where   []string
	groupBy string
	order   []sortKey
	limit   string
}

type sortKey struct {
	value
	direction string
}

// nestIfNeeded makes q a subquery if it has a GROUP BY, a LIMIT or computed columns. Expressions on the columns of the
// returned query can then go into any clause.
func (t *translator) nestIfNeeded(q query) query {
	if q.groupBy != "" || q.limit != "" || slices.ContainsFunc(q.columns, func(v value) bool { return !v.isColumn }) {
		return t.nest(q)
	}
	return q
}

// nest makes q a subquery. SQL forgets a subquery's order, so the sort keys are
// passed up as hidden columns and sorted by again.
func (t *translator) nest(q query) query {
	visible, order := len(q.columns), slices.Clone(q.order)
	for _, key := range order {
		q.columns = append(slices.Clip(q.columns), key.value)
	}
	outer := t.derived(t.subquery(q), q.columns)
	for i := range order {
		order[i].value = outer.columns[visible+i]
	}
	outer.columns, outer.order = outer.columns[:visible:visible], order
	return outer
}

// subquery writes q in parentheses, for a place where its order does not matter.
func (t *translator) subquery(q query) string {
	if q.limit == "" {
		q.order = nil
	}
	return "(" + t.render(q, positionalNames(len(q.columns))) + ")"
}

// derived returns a query on a table expression whose columns have positional names.
func (t *translator) derived(table string, columns []value) query {
	alias := t.alias()
	q := query{from: table + " AS " + alias}
	for i, name := range positionalNames(len(columns)) {
		q.columns = append(q.columns, value{sql: alias + "." + name, dataType: columns[i].dataType, isColumn: true})
	}
	return q
}

// alias returns a table name that is unique in the plan, so that no subquery hides another's columns.
func (t *translator) alias() string {
	t.aliases++
	return "t" + strconv.Itoa(t.aliases)
}

func positionalNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return names
}

func (t *translator) render(q query, names []string) string {
	if t.err != nil {
		return ""
	}
	var sql strings.Builder
	write := func(parts ...string) {
		for _, part := range parts {
			if t.charge(len(part)) {
				sql.WriteString(part)
			}
		}
	}
	separator := "SELECT "
	for i, column := range q.columns {
		write(separator, column.sql, " AS ", names[i])
		separator = ", "
	}
	if len(q.columns) == 0 {
		write("SELECT 1") // A relation without columns still has a number of rows.
	}
	write(" FROM ", q.from)
	if len(q.where) > 0 {
		write(" WHERE ", strings.Join(q.where, " AND "))
	}
	write(q.groupBy, orderBy(q.order), q.limit)
	return sql.String()
}

func orderBy(keys []sortKey) string {
	if len(keys) == 0 {
		return ""
	}
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = key.sql + " " + key.direction
	}
	return " ORDER BY " + strings.Join(terms, ", ")
}

func sqlOf(values []value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.sql
	}
	return texts
}

func commaList(values []value) string { return strings.Join(sqlOf(values), ", ") }
