package planner_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

func TestQueriesOpenOnlyTheFilesThatTheyNeed(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for sql, files := range map[string]int{
		"FROM trips":                           4,
		"FROM trips LIMIT 1":                   1,
		"FROM trips WHERE 1 = 0":               0,
		"WITH unused AS (FROM trips) SELECT 1": 0,
		"SELECT sum(fare) FROM trips WHERE city IN ('oslo', 'lima', NULL)":                                2,
		"FROM trips WHERE NOT (city <> 'oslo' AND city NOT LIKE 'li%')":                                   2,
		"FROM trips WHERE city LIKE 'o_l%o'":                                                              1,
		"FROM trips WHERE reverse(city) = 'olso'":                                                         1,
		"FROM trips WHERE city = if(now() > '2020-01-01', 'oslo', 'lima')":                                1,
		"FROM trips a JOIN trips b USING (city) WHERE a.city = 'rome'":                                    1,
		"WITH c AS MATERIALIZED (FROM trips) FROM c WHERE city = 'oslo' UNION FROM c WHERE city = 'rome'": 2,
	} {
		l.rows(sql)
		require.Equal(t, files, l.dataFilesOpened(), sql)
	}
	require.Equal(t, []string{`[1,1]`}, l.rows(`SELECT last(partitions), last(slices) FROM hudi_explain('FROM trips WHERE city = ''oslo''')`))
	require.Zero(t, l.dataFilesOpened())
}

func TestConsecutiveKeysAreLookedUpButARangeIsNot(t *testing.T) {
	l := open(t, "t", "record_index_h12")
	want := l.rows("FROM t WHERE id + 0.5 IN (1.5, 2.5)")
	require.Len(t, want, 2)
	for condition, lookedUp := range map[string]bool{
		"id IN (2, 1)": true, "id = 1 OR id = 2": true, "id IN (0, 1, 2) AND id > 0": true, "id IN [1, 2]": true,
		"id BETWEEN 1 AND 2": false, "id BETWEEN 1 AND 2 AND (ts IN (7, 8, 9) OR true)": false, "id >= 1 AND id <= 2 AND 7 IN (7, 8, 9)": false,
	} {
		require.ElementsMatch(t, want, l.rows("FROM t WHERE "+condition), condition)
		detail := l.rows("SELECT detail FROM hudi_explain('FROM t WHERE " + condition + "') WHERE step = 'record_index'")
		require.Equal(t, lookedUp, !strings.Contains(detail[0], "not used"), condition)
	}
	require.Len(t, l.rows("FROM t WHERE id BETWEEN -9223372036854775807 AND 9223372036854775807"), len(l.rows("FROM t")))
}

func TestSparksFunctionsOfAPartitionColumnPrune(t *testing.T) {
	l := open(t, "t", "partitions_typed_kept_h12")
	for _, condition := range []string{"date_sub(day, 1) = '2024-01-08'", "dateadd(day::VARCHAR, 1) = '2024-01-10'", "to_timestamp(day) = '2024-01-09'"} {
		got := l.rows("FROM t WHERE " + condition)
		require.Equal(t, 2, l.dataFilesOpened(), condition)
		require.ElementsMatch(t, l.rows("FROM t WHERE day = '2024-01-09'"), got, condition)
	}
}

func TestAnInvokedLambdaPrunes(t *testing.T) {
	l := open(t, "t", "partitions_typed_kept_h12")
	const nested = "invoke(lambda x, y: invoke(lambda z: z * 100 + x - hour, y - x), 3, dayofmonth(day)) = 601"
	got := l.rows("FROM t WHERE " + nested)
	require.Equal(t, 1, l.dataFilesOpened())
	require.ElementsMatch(t, l.rows("FROM t WHERE day = '2024-01-09' AND hour = 2"), got)
}

func TestFunctionsPruneThoughTheyFailOnAnUnlikelyReadingOfAPath(t *testing.T) {
	l := open(t, "t", "slash_dates_h12")
	for _, condition := range []string{"strptime(day, '%Y-%m-%d') < '2024-02-01'", "month(day::DATE) = 1"} {
		require.Equal(t, []string{"[1]"}, l.rows("SELECT id FROM t WHERE "+condition), condition)
		require.Equal(t, 1, l.dataFilesOpened(), condition)
	}
}

func TestExplainGivesFiltersAsTypedAndATotal(t *testing.T) {
	l := open(t, "t", "types_parquet_h12", "trips", "sql_h12")
	details := func(sql, step string) (all []string) {
		for _, row := range l.rows("SELECT detail FROM hudi_explain(" + sqltext.Text(sql) + ") WHERE step = '" + step + "'") {
			var detail []string
			require.NoError(t, json.Unmarshal([]byte(row), &detail))
			all = append(all, detail...)
		}
		return all
	}
	for _, condition := range []string{
		"small > 1000", "large <= -0.25", "f32 = 0.1", "text = 'it''s'", "day IN (DATE '2024-01-31', DATE '2024-03-01')",
		"wall < TIMESTAMP '2024-01-31 12:00:00.5'", "moment >= TIMESTAMPTZ '2024-01-31 12:00:00+00'",
		"substring(text, 2, 1) = 'a'", "to_date(text, 'yyyy') = DATE '2024-01-01'", "id = 1 OR flag IS NULL",
	} {
		require.Contains(t, details("FROM t WHERE "+condition, "partition_path")[0]+";", "filter: "+condition+";")
	}
	for sql, totals := range map[string][]string{
		"FROM trips":                 {"0 of 4 files ruled out"},
		"FROM trips WHERE city = ''": {"4 of 4 files ruled out"},
		"FROM trips WHERE city = 'oslo' UNION ALL FROM trips WHERE city IN ('lima', 'rome')": {"3 of 4 files ruled out", "2 of 4 files ruled out"},
	} {
		require.Equal(t, totals, details(sql, "total"), sql)
	}
}

func TestExplainNamesAScanOfChanges(t *testing.T) {
	l := open(t, "t", "sql_h12")
	for _, follow := range []string{"false", "true"} {
		got := l.rows(`SELECT scan, step FROM hudi_explain('FROM hudi_changes(''t'', ''earliest'', follow => ` + follow + `)')`)
		require.Equal(t, []string{`[1,"commits"]`}, got)
	}
}

// A predicates value makes random conditions from a table's own values.
type predicates struct {
	*rand.Rand
	columns [][2]string // name and type
	values  map[string][]string
}

func newPredicates(l *lake) *predicates {
	p := &predicates{Rand: rand.New(rand.NewPCG(3, 4)), values: map[string][]string{}}
	for _, row := range l.rows(`SELECT column_name, column_type FROM (DESCRIBE t) WHERE column_type NOT SIMILAR TO '(STRUCT|MAP).*|.*\]' AND column_name NOT LIKE '_hoodie%'`) {
		var column [2]string
		require.NoError(l.t, json.Unmarshal([]byte(row), &column))
		column[0] = sqltext.Name(column[0])
		p.columns = append(p.columns, column)
		for _, row := range l.rows("SELECT DISTINCT " + column[0] + "::VARCHAR FROM t ORDER BY 1") {
			var value []*string
			require.NoError(l.t, json.Unmarshal([]byte(row), &value))
			text := "NULL"
			if value[0] != nil {
				text = sqltext.Text(*value[0])
			}
			p.values[column[0]] = append(p.values[column[0]], sqltext.Cast(text, column[1]))
		}
	}
	return p
}

func (p *predicates) pick(options ...string) string { return options[p.IntN(len(options))] }

func (p *predicates) next(depth int) string {
	if depth > 0 && p.IntN(3) > 0 {
		return p.pick("", "", "NOT ") + "(" + p.next(depth-1) + p.pick(" AND ", " OR ") + p.next(depth-1) + ")"
	}
	column := p.columns[p.IntN(len(p.columns))]
	// Another type on either side makes DuckDB cast the column.
	variants := []string{"%s"}
	switch kind, _, _ := strings.Cut(column[1], "("); kind {
	case "INTEGER", "BIGINT", "DECIMAL":
		variants = append(variants, "%s::DOUBLE", "%s::DECIMAL(38,10)", "(%s + 0.5)", "%s::HUGEINT")
	case "FLOAT":
		variants = append(variants, "%s::DOUBLE")
	case "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE":
		variants = append(variants, "%s::DATE", "%s::TIMESTAMP", "%s::TIMESTAMPTZ", "(%s + INTERVAL 1 HOUR)", "date_trunc('month', %s)")
	case "VARCHAR":
		variants = append(variants, "lower(%s)", "(%s COLLATE NOCASE)", "left(%s, 2)")
	}
	vary := func(text string) string { return fmt.Sprintf(p.pick("%s", p.pick(variants...)), text) }
	subject, value := vary(column[0]), func() string { return vary(p.pick(p.values[column[0]]...)) }
	switch not := p.pick("", " NOT"); p.IntN(8) {
	case 0:
		return subject + " IS" + not + " NULL"
	case 1:
		return subject + not + " IN (" + value() + ", " + value() + ")"
	case 2:
		return subject + not + " BETWEEN " + value() + " AND " + value()
	case 3:
		return "(" + subject + " IS" + not + " DISTINCT FROM " + value() + ")"
	case 4:
		return subject + "::VARCHAR" + not + " LIKE left(" + value() + "::VARCHAR, 2) || '%'"
	}
	return subject + p.pick(" = ", " <> ", " < ", " <= ", " > ", " >= ") + value()
}

func TestPushedFiltersAgreeWithDuckDB(t *testing.T) {
	for _, name := range []string{"types_parquet_h12", "column_stats_h12", "partitions_typed_dropped_h12", "partitions_timestamp_h12"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := open(t, "t", name)
			random, compared := newPredicates(l), 0
			const rounds = 250
			for range rounds {
				condition := random.next(2)
				// No filter passes through a LIMIT.
				want, err := l.try(planner.Request{SQL: "SELECT id FROM (FROM t LIMIT 1000000) WHERE " + condition})
				if err != nil {
					continue // A cast overflows.
				}
				got, err := l.try(planner.Request{SQL: "SELECT id FROM t WHERE " + condition})
				if err == nil || !strings.Contains(err.Error(), "Conversion Error") {
					require.NoError(t, err, condition)
					require.ElementsMatch(t, want, got, condition)
					compared++
				}
			}
			require.Greater(t, compared, rounds*2/3)
		})
	}
}

func TestOneBindingServesEveryKey(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	fields := []arrow.Field{{Name: "city", Type: arrow.BinaryTypes.String}, {Name: "n", Type: arrow.PrimitiveTypes.Int64}}
	for _, sql := range []string{
		"SELECT id FROM trips WHERE city = %s AND id > %s", "SELECT id FROM trips WHERE city IN (%s, 'x') AND NOT ts = %s",
		"SELECT id FROM trips WHERE city LIKE %s AND fare > %s", "SELECT id FROM trips WHERE city = %s AND id < %s + 1",
	} {
		for row, constants := range map[string][]any{
			`{"city": "oslo", "n": 4}`: {"'oslo'", "4"}, `{"city": "lima", "n": 3000000000}`: {"'lima'", "3000000000"},
			`{"city": null, "n": 1}`: {"NULL", "1"}, `{"city": "rome", "n": null}`: {"'rome'", "NULL"},
		} {
			got, err := l.try(planner.Request{SQL: fmt.Sprintf(sql, "?", "?"), Parameters: parameters(t, row, fields...)})
			require.NoError(t, err)
			require.LessOrEqual(t, l.dataFilesOpened(), 1, sql)
			require.ElementsMatch(t, l.rows(fmt.Sprintf(sql, constants...)), got, sql, row)
			l.dataFilesOpened()
		}
	}
}

func TestStatementsThatShareATemplateKeepTheirOwnConstants(t *testing.T) {
	l := open(t, "t", "sql_h12")
	constants := []string{"4", "0012", "3000000000", "99999999999999999999", "4.5", "'4'", "'oslo'", "'o''slo'", "''", "'oslo' COLLATE NOCASE", "'lima"}
	for _, shape := range []string{
		"SELECT id FROM %s WHERE id = %s", "SELECT count(*) FROM %s WHERE city >= %s GROUP BY city HAVING count(*) > 1", "FROM %s SELECT id WHERE NOT (city = %s)",
		"SELECT sum(id) FROM %s WHERE id BETWEEN 2 AND %s", "SELECT id = 4 FROM %s WHERE fare <> %s OR id<3;", "SELECT id FROM %s WHERE 4 = %s",
	} {
		for _, constant := range constants {
			// So long a statement has no template, and no filter passes through a LIMIT.
			want, wantErr := l.try(planner.Request{SQL: "-- " + strings.Repeat("long ", 1000) + "\n" + fmt.Sprintf(shape, "(FROM t LIMIT 99)", constant)})
			got, err := l.try(planner.Request{SQL: fmt.Sprintf(shape, "t", constant)})
			require.Equal(t, wantErr == nil, err == nil, "%s with %s: %v", shape, constant, err)
			require.ElementsMatch(t, want, got, "%s with %s", shape, constant)
		}
	}
	l.dataFilesOpened()
	require.Equal(t, []string{"[0]"}, l.rows("SELECT count(fare) FROM t WHERE city = 'atlantis'"))
	require.Zero(t, l.dataFilesOpened())
}

func TestNonFiniteNumbersStillPrune(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for _, condition := range []string{"fare < 'nan'", "fare < 'inf'", "fare > '-inf'"} {
		require.Len(t, l.rows("FROM trips WHERE city = 'oslo' AND "+condition), 4)
		require.Equal(t, 1, l.dataFilesOpened(), condition)
	}
}
