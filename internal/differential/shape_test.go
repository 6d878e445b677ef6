package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"hudiflight/planner"
)

func init() {
	shortcutQueries[planner.MetadataAnswers] = generateAggregate
	shortcutQueries[planner.TopN] = generateTop
}

// plainColumn returns one that is not nested.
func (g *generator) plainColumn(columns []term) term {
	return pick(g, slices.DeleteFunc(slices.Clone(columns), func(t term) bool { return t.kind >= list })...)
}

// whereBySlice returns a condition that whole slices often pass or fail, or none.
func (g *generator) whereBySlice(from relation) string {
	one := func() string {
		return pick(g, "part = 'oslo'", "part >= 'oslo'", "upper(part) <> 'ROME'", "version = 0", "id >= 0", "id >= 1000", "id < 121000",
			"i > -100", "s IS NOT NULL", g.condition(from.columns, 0))
	}
	return pick(g, "", "", " WHERE "+one(), " WHERE "+one()+pick(g, " AND ", " OR ")+one())
}

// generateAggregate writes a query that summaries of slices can answer, in whole or in part.
func generateAggregate(seed, number uint64) query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	from, _ := g.table()
	terms := several(g.IntN(2), func() term { return term{pick(g, "part", "part", "length(part)", "part > 'm'"), text} })
	terms = append(terms, several(g.IntN(4)+1-len(terms), func() term {
		column := g.plainColumn(from.columns).sql
		return term{pick(g, "count(*)", "count(1)", "count("+column+")", "min("+column+")", "max("+column+")", "count(DISTINCT part)"), integer}
	})...)
	items, _ := g.selectList(terms)
	sql := "SELECT " + items + " FROM " + from.sql + g.whereBySlice(from) + " GROUP BY ALL"
	if g.oneIn(5) {
		column := g.plainColumn(tableColumns).sql
		sql = fmt.Sprintf("SELECT id FROM mor WHERE %[1]s = (SELECT %[2]s(%[1]s) FROM %[3]s%[4]s) AND id %% 100 = 0", column, pick(g, "min", "max"), from.sql, g.whereBySlice(from))
	}
	return query{sql: sql}
}

// generateTop writes an ORDER BY with a LIMIT. It selects only its keys, unless one of them is the table's key.
func generateTop(seed, number uint64) query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	from, _ := g.table()
	keys := several(1+g.IntN(2), func() term { return g.plainColumn(from.columns) })
	var selected, order []string
	for _, key := range keys {
		selected, order = append(selected, key.sql), append(order, key.sql+pick(g, "", " DESC", " NULLS FIRST", " DESC NULLS FIRST"))
	}
	if g.oneIn(2) {
		selected, order = append(selected, "id", pick(g, from.columns...).sql), append(order, "id")
	}
	return query{ordered: true, sql: fmt.Sprintf("SELECT %s FROM %s%s ORDER BY %s LIMIT %d%s",
		strings.Join(selected, ", "), from.sql, g.whereBySlice(from), strings.Join(order, ", "), pick(g, 1, 10, 100, 3000), pick(g, "", "", " OFFSET 7", " OFFSET 5000"))}
}
