package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/sqltext"
)

// A kind is a family of types whose values can be compared with each other.
type kind int

const (
	integer kind = iota
	floating
	decimal
	text
	date
	timestamp
	boolean
	blob
	list
	structure
	mapping
)

// A term is an expression, or the name of a column.
type term struct {
	sql  string
	kind kind
}

var tableColumns = []term{
	{"id", integer}, {"version", integer}, {"flag", boolean}, {"i", integer}, {"l", integer}, {"f", floating}, {"d", floating},
	{"price", decimal}, {"wide", decimal}, {"s", text}, {"bytes", blob}, {"day", date}, {"moment", timestamp}, {"clock", timestamp},
	{"tags", list}, {"place", structure}, {"attributes", mapping}, {"part", text},
}

// A parameter is a value as text, and its type in SQL.
type parameter struct{ value, sqlType string }

func (p parameter) literal() string { return sqltext.Cast(sqltext.Text(p.value), p.sqlType) }

// A generator writes one query. Its expressions never fail, and never depend on the order of rows.
type generator struct {
	*rand.Rand
	withParameters bool
	parameters     []parameter
	names          int
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

// value returns one that the tables have, or nearly so. Lists, structs and maps have none.
func (g *generator) value(of kind) (p parameter, ok bool) {
	day := fmt.Sprintf("%d-%02d-%02d", 1969+g.IntN(2), 1+g.IntN(12), 1+g.IntN(28))
	switch of {
	case integer:
		return parameter{strconv.Itoa(g.IntN(pick(g, 10, 500, 2000, largeRows)) - 2), pick(g, "INTEGER", "BIGINT")}, true
	case floating:
		return parameter{pick(g, "NaN", "+Inf", "-Inf", "0", "0.1", fmt.Sprint(float64(g.IntN(2000)-200)/8)), pick(g, "FLOAT", "DOUBLE")}, true
	case decimal:
		return parameter{fmt.Sprintf("%d.%03d", g.IntN(200)-100, pick(g, 0, 250, 255)), "DECIMAL(9,3)"}, true
	case text:
		return parameter{pick(g, "", "oslo", "Oslo", "lima", "rome", "la-paz", "it's", "zürich", "東京", "m", "oslo131", "100%"), "VARCHAR"}, true
	case date:
		return parameter{day, "DATE"}, true
	case timestamp:
		return parameter{day + pick(g, " 00:00:00", " 12:30:00.000001"), "TIMESTAMP"}, true
	case boolean:
		return parameter{pick(g, "true", "false"), "BOOLEAN"}, true
	case blob:
		return parameter{pick(g, "", "A", "zz"), "BLOB"}, true
	}
	return parameter{}, false
}

// constant returns something to compare a kind with, sometimes of another type.
func (g *generator) constant(of kind) string {
	if g.oneIn(6) {
		switch of {
		case integer:
			of = pick(g, floating, decimal)
		case floating, decimal:
			of = integer
		case date, timestamp:
			of = pick(g, date, timestamp)
		}
	}
	value, ok := g.value(of)
	switch {
	case !ok || g.oneIn(25):
		return "NULL"
	case g.withParameters && g.oneIn(2):
		g.parameters = append(g.parameters, value)
		return "$" + strconv.Itoa(len(g.parameters))
	case of == integer || of == decimal:
		return value.value
	case of == text:
		return sqltext.Text(value.value)
	}
	return value.literal()
}

// functions has, for each kind, expressions of one such value.
var functions = map[kind][]term{
	integer:   {{"(@ % 10)", integer}, {"(@ // 1000)", integer}, {"(-@)", integer}, {"@::DOUBLE", floating}, {"@::VARCHAR", text}, {"coalesce(@, -1)", integer}},
	floating:  {{"(@::DOUBLE * 2)", floating}, {"floor(@)", floating}, {"isnan(@)", boolean}, {"try_cast(@ AS INTEGER)", integer}, {"abs(@)", floating}},
	decimal:   {{"round(@, 1)", decimal}, {"(-@)", decimal}, {"@::DOUBLE", floating}, {"sign(@)::INTEGER", integer}},
	text:      {{"upper(@)", text}, {"left(@, 2)", text}, {"length(@)", integer}, {"(@ || '!')", text}, {"nullif(@, 'oslo')", text}},
	date:      {{"year(@)", integer}, {"(@ + 30)", date}, {"date_trunc('month', @)", timestamp}, {"@::TIMESTAMP", timestamp}, {"strftime(@, '%Y-%m')", text}},
	timestamp: {{"@::DATE", date}, {"month(@::TIMESTAMP)", integer}, {"(@::TIMESTAMP + INTERVAL 36 HOUR)", timestamp}, {"epoch_us(@)", integer}},
	boolean:   {{"(NOT @)", boolean}, {"@::INTEGER", integer}},
	blob:      {{"hex(@)", text}, {"octet_length(@)", integer}},
	list:      {{"@[1]", integer}, {"len(@)", integer}, {"list_contains(@, 3)", boolean}, {"list_transform(@, lambda x: x + 1)", list}},
	structure: {{"(@).city", text}, {"(@).zip", integer}},
	mapping:   {{"@['a']", integer}, {"cardinality(@)::BIGINT", integer}},
}

// expression returns a column, or a function of one.
func (g *generator) expression(columns []term) term {
	e := pick(g, columns...)
	for g.oneIn(4) {
		f := pick(g, functions[e.kind]...)
		e = term{strings.ReplaceAll(f.sql, "@", e.sql), f.kind}
	}
	if g.oneIn(20) {
		e.sql = "CASE WHEN " + g.condition(columns, 0) + " THEN " + e.sql + " END"
	}
	return e
}

// expressionOf returns an expression of one of some kinds, or a constant if the columns give none.
func (g *generator) expressionOf(columns []term, kinds ...kind) term {
	for range 20 {
		if e := pick(g, columns...); slices.Contains(kinds, e.kind) {
			return e
		}
	}
	value, _ := g.value(kinds[0])
	return term{value.literal(), kinds[0]}
}

func (g *generator) condition(columns []term, depth int) string {
	if depth > 0 && g.oneIn(2) {
		return pick(g, "", "", "NOT ") + "(" + g.condition(columns, depth-1) + pick(g, " AND ", " OR ") + g.condition(columns, depth-1) + ")"
	}
	e, not := g.expression(columns), pick(g, "", "", " NOT")
	if e.kind > blob {
		return "(" + e.sql + " IS" + pick(g, "", " NOT", " NOT") + " NULL)"
	}
	switch g.IntN(12) {
	case 0:
		return "(" + e.sql + " IS" + not + " NULL)"
	case 1:
		return "(" + e.sql + not + " IN (" + g.constant(e.kind) + ", " + g.constant(e.kind) + ", " + g.constant(e.kind) + "))"
	case 2:
		return "(" + e.sql + not + " BETWEEN " + g.constant(e.kind) + " AND " + g.constant(e.kind) + ")"
	case 3:
		return "(" + e.sql + " IS" + not + " DISTINCT FROM " + g.constant(e.kind) + ")"
	case 4:
		return "(" + g.expressionOf(columns, text).sql + not + pick(g, " LIKE ", " ILIKE ") + pick(g, "'o%'", "'%a'", "'_s%'", "'la-%'") + ")"
	case 5:
		first := g.IntN(500)
		return fmt.Sprintf("(%s%s IN (%d, %d, %d))", g.expressionOf(columns, integer).sql, not, first+1, first, first+2)
	case 6:
		return "(" + e.sql + pick(g, " < ", " >= ", " <> ") + g.expressionOf(columns, e.kind).sql + ")"
	}
	return e.sql + pick(g, " = ", " <> ", " < ", " <= ", " > ", " >= ") + g.constant(e.kind)
}
