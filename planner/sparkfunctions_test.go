package planner_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
	"hudiflight/planner"
)

func TestAnUnknownFunctionOfSparksNamesTheDialect(t *testing.T) {
	l := open(t)
	for _, sql := range []string{"SELECT nvl(1, 2)", "SELECT NVL(1, 2)", "SELECT collect_list(1) OVER ()", "SELECT explode([1])", "FROM explode([1])", "DESCRIBE SELECT size([1])"} {
		l.fails(sql, fault.ErrInvalid, "is a function of Spark, and does not exist here in DuckDB's dialect; to write Spark SQL, change the setting dialect")
	}
	l.fails("SELECT xpath('', '')", fault.ErrInvalid, "not supported with the setting dialect = spark either")
	l.fails("SELECT lowr('a')", fault.ErrInvalid, `Did you mean "lower"`)
	l.fails("FROM read_csv('a')", fault.ErrForbidden, "not allowed")
}

func TestTextFunctionsGiveIndexesTheSameFilterInBothDialects(t *testing.T) {
	l := open(t, "t", "expression_index_h11")
	explain := func(condition string, dialect planner.Dialect) string {
		query := sqltext.Text("SELECT id FROM t WHERE " + condition)
		if dialect == planner.Spark {
			query = `"SELECT id FROM t WHERE ` + condition + `"`
		}
		return strings.Join(l.rowsFor(planner.Request{SQL: "SELECT step, slices, detail FROM hudi_explain(" + query + ")", Dialect: dialect}), "\n")
	}
	for spark, duckDB := range map[string]string{
		"lower(rider) = 'c2'": "", "ucase(rider) IN ('C2', 'A1')": "", "length(rider) > 2": "", "length(rider) = 3": "", "substring(rider, 2, 1) = '2'": "",
		"trim(rider) = 'c2'": "", "ltrim(rider) >= 'c'": "", "rtrim(rider) = 'c2'": "", "regexp_extract(rider, '([a-z]+)', 1) = 'c'": "",
		"trim('x' FROM rider) = 'c2'":              "trim(rider, 'x') = 'c2'",
		"startswith(rider, 'c')":                   "starts_with(rider, 'c')",
		"regexp_replace(rider, '[0-9]', '') = 'c'": "regexp_replace(rider, '[0-9]', '', 'g') = 'c'",
	} {
		want := explain(cmp.Or(duckDB, spark), planner.DuckDB)
		assert.Contains(t, want, "filter: ", spark)
		assert.Equal(t, want, explain(spark, planner.Spark), spark)
	}
}
