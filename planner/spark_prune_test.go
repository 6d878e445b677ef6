package planner_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

var indexedCall = regexp.MustCompile(`\w+\(.*?\)`)

func TestSparksCastsAndTimesPruneAsDuckDBsDo(t *testing.T) {
	l := open(t, "stats", "column_stats_h12", "calendar", "legacy_calendar_stats_h12", "texts", "slash_dates_h12", "days", "partitions_typed_kept_h12")
	// A condition is the same in both dialects, unless DuckDB's follows an arrow.
	for line := range strings.Lines(`stats WHERE year(day) = 2024
		stats WHERE year(day) > 2024
		stats WHERE year(day) BETWEEN 2025 AND 2026
		stats WHERE year(seen) IN (2023, 2025)
		stats WHERE month(seen) = 2 AND day(day) < 3
		stats WHERE date_add(day, 7) = '2024-02-01' → dateadd(day, 7) = '2024-02-01'
		stats WHERE date_sub(day, 7) = '2024-02-01'
		stats WHERE date_add(seen, 7) = '2024-02-01' → dateadd(seen, 7) = '2024-02-01'
		stats WHERE date_format(seen, 'yyyy-MM') = '2024-02'
		stats WHERE unix_timestamp(seen) > 1706745600
		stats WHERE unix_timestamp(rider, 'yyyy') > 0
		stats WHERE to_date(seen) = '2024-02-11'
		stats WHERE to_date(rider, 'yyyy') < '2024-02-11' OR to_timestamp(rider) < '2024-02-11'
		stats WHERE hour(rider) = 3 OR year(rider) = 2024
		stats WHERE date_trunc('month', seen) = '2024-02-01'
		stats WHERE trunc(day, 'MM') = '2024-02-01' → date_trunc('month', day) = '2024-02-01'
		stats WHERE day IN ('2024-02-11', '2024-01-01')
		stats WHERE id IN ('1', '101')
		stats WHERE price > 3 AND fare < 1.5
		stats WHERE day > add_months('2024-01-15', 1) → day > '2024-02-15'
		stats WHERE day > DATE '2024-01-15' + make_interval(0, 1) → day > '2024-02-15'
		stats WHERE price < 10 / 4.0 → price < 2.5
		calendar WHERE year(day) = 1000
		calendar WHERE month(day) = 12
		calendar WHERE hour(moment) = 22
		texts WHERE day > DATE '2024-02-01' → day::DATE > '2024-02-01'
		texts WHERE substr(day, 6, 2) = 2 → substr(day, 6, 2)::INT = 2
		days WHERE CAST(day AS STRING) LIKE '%09'
		days WHERE datediff('2024-01-10', day) = 1 → DATE '2024-01-10' - day = 1
		days WHERE dayofweek(day) = 3 → dayofweek(day) = 2
		days WHERE add_months(day, 1) = '2024-02-09' → day + INTERVAL 1 MONTH = '2024-02-09'
		days WHERE hour div 3 = 3 → hour // 3 = 3
		days WHERE hour * 2 > 10
		stats WHERE id + 1 = 102 OR id - 5 BETWEEN 1000 AND 2000`) {
		spark, duckdb, differs := strings.Cut(strings.TrimSpace(line), " → ")
		if table, _, _ := strings.Cut(spark, " "); differs {
			duckdb = table + " WHERE " + duckdb
		} else {
			duckdb = spark
		}
		const explain = "SELECT step, partitions, slices FROM hudi_explain("
		steps := l.rows(explain + sqltext.Text("SELECT id FROM "+duckdb) + ")")
		assert.Equal(t, steps, l.rowsFor(planner.Request{SQL: explain + `"SELECT id FROM ` + spark + `")`, Dialect: planner.Spark}), spark)

		// The table may lack the index, but the filter names the calls that one would serve.
		const firstDetail = "SELECT first(detail) FROM hudi_explain("
		filter := l.rowsFor(planner.Request{SQL: firstDetail + `"SELECT id FROM ` + spark + `")`, Dialect: planner.Spark})[0]
		for _, call := range indexedCall.FindAllString(l.rows(firstDetail + sqltext.Text("SELECT id FROM "+duckdb) + ")")[0], -1) {
			assert.Contains(t, filter, call, spark)
		}
		assert.ElementsMatch(t, l.rows("SELECT id FROM "+duckdb), l.rowsFor(planner.Request{SQL: "SELECT id FROM " + spark, Dialect: planner.Spark}), spark)
	}
}
