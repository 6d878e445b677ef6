package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"hudiflight/planner"
)

func init() { shortcutQueries[planner.RuntimeFilters] = generateJoin }

// joinKeys are pairs of an expression over the large side and one over the small, for which each row
// of the small side meets few of the large.
var joinKeys = [][2]string{
	{"id", "id"}, {"id", "l"}, {"l", "id"}, {"i", "id"}, {"id", "i"}, {"id", "id + 120000"}, {"id", "price"}, {"i", "d"}, {"f", "f"}, {"f", "d"}, {"d", "f"},
	{"price", "price"}, {"price", "i"}, {"wide", "wide"}, {"s", "s"}, {"s", "lower(s)"}, {"s COLLATE nocase", "s"}, {"bytes", "bytes"},
	{"day", "day"}, {"day", "day + 300"}, {"day", "clock"}, {"clock::DATE", "day"}, {"moment", "moment"}, {"clock", "clock"}, {"moment", "clock"},
}

// generateJoin writes a query in which a few rows decide which of many matter, or seem to.
func generateJoin(seed, number uint64) query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, number))}
	key := pick(g, joinKeys...)
	if g.oneIn(8) {
		key = [2]string{"part", pick(g, "s", "nullif(part, 'oslo')", "part")}
	}
	large, small := g.largeSide(key[0]), g.smallSide(key[1])
	compare := pick(g, "=", "=", "=", "IS NOT DISTINCT FROM")
	on := "a.k " + compare + " b.k"
	from := pick(g,
		"a JOIN b ON "+on, "a JOIN b ON "+on, "a "+pick(g, "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")+" JOIN b ON "+on,
		"b LEFT JOIN a ON "+on, "a JOIN b ON "+on+" JOIN "+pick(g, "cow", "mor", "evolved")+" c ON c.id = a.n",
		"a WHERE k"+pick(g, "", "", " NOT")+" IN (SELECT k FROM b)"+pick(g, "", "", " OR n = 7"),
		"a WHERE "+pick(g, "", "", "NOT ")+"EXISTS (FROM b WHERE "+on+")",
		"a WHERE k "+pick(g, "=", "<", ">=")+" (SELECT "+pick(g, "min", "max")+"(k) FROM b)",
		"a WHERE k "+pick(g, "=", "<=", ">")+" (SELECT k FROM b ORDER BY k LIMIT 1)")
	sql := "SELECT count(*), count(a.k), sum(hash(a.n))::VARCHAR FROM " + from
	if g.oneIn(6) {
		sql += " UNION ALL SELECT count(*), 0, '' FROM a WHERE " + pick(g, "k IN (SELECT k FROM b WHERE k IS NOT NULL)", "n = ANY([5, 120005])")
	}
	materialized := func() string { return pick(g, "", "", "MATERIALIZED ", "NOT MATERIALIZED ") }
	return query{sql: fmt.Sprintf("WITH a AS %s(%s), b AS %s(%s) %s", materialized(), large, materialized(), small, sql)}
}

// largeSide selects a key as k, and as n a number that tells its rows apart.
func (g *generator) largeSide(key string) string {
	from := " FROM " + pick(g, "cow", "mor", "mor", "evolved") + pick(g, "", "", " WHERE "+g.condition(tableColumns, 0))
	rows := "SELECT " + key + " AS k, id AS n" + from
	return pick(g, rows, rows, rows,
		rows+pick(g, " UNION ALL ", " UNION ", " EXCEPT ")+"SELECT "+key+", id FROM evolved",
		rows+" ORDER BY id DESC LIMIT 150000",
		"SELECT "+key+" AS k, count(*) AS n"+from+pick(g, " GROUP BY k", " GROUP BY ROLLUP (k)"),
		"SELECT k, rank() OVER ("+pick(g, "", "PARTITION BY k ")+"ORDER BY n) AS n FROM ("+rows+")",
		"SELECT r.k, small.id AS n FROM small LEFT JOIN ("+rows+") r ON r.n = small.l")
}

// smallSide selects a few keys as k.
func (g *generator) smallSide(key string) string {
	few := func() string {
		first := g.IntN(smallRows)
		return pick(g, fmt.Sprintf("id BETWEEN %d AND %d", first, first+g.IntN(12)), fmt.Sprint("id % 400 = ", first%400), fmt.Sprint("hash(id) % 400 = ", first%400))
	}
	rows := "SELECT " + key + " AS k FROM " + pick(g, "small", "small", "small", "(FROM mor WHERE part = 'oslo' AND id < 2000)") + " WHERE " + few()
	if at := slices.IndexFunc(tableColumns, func(t term) bool { return t.sql == key }); at >= 0 && g.oneIn(5) {
		constants := []string{"NULL"}
		for range 4 {
			value, _ := g.value(tableColumns[at].kind)
			constants = append(constants, value.literal())
		}
		return pick(g, "FROM (VALUES ("+strings.Join(constants, "), (")+")) v(k)", "SELECT unnest(["+strings.Join(constants, ", ")+"]) AS k")
	}
	return pick(g, rows, rows, rows+" AND "+g.condition(tableColumns, 0), rows+" ORDER BY id LIMIT 2", rows+" GROUP BY k",
		rows+pick(g, " UNION ", " EXCEPT ")+"SELECT "+key+" FROM small WHERE "+few(),
		"SELECT "+key+" AS k FROM small WHERE id IN (SELECT l % 2000 FROM small WHERE "+few()+")")
}
