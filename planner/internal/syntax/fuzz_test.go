package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
)

// seeds have a name in each place where SQL takes one.
var seeds = []string{
	"SELECT a, t.b AS c, count(*) FILTER (a > 1) FROM s.t JOIN u USING (a) WHERE a = 1 AND b LIKE 'x%' ESCAPE '!' GROUP BY ROLLUP (a, b) ORDER BY 1 DESC LIMIT 5",
	"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT sum(n) OVER w FROM r WINDOW w AS (ORDER BY n ROWS 1 PRECEDING)",
	"SELECT * EXCLUDE (a) REPLACE (b + 1 AS b) RENAME (c AS d), COLUMNS('a') FROM (VALUES (1, 2.50, 'c')) v(a, b, c)",
	"SELECT {k: 1}.k, [x * 2 FOR x IN [1] IF x > 0], list_filter([1], lambda y: y = 1), round(x := 1.5), 'a' COLLATE nocase, MAP {'k': 1}['k']",
	"SELECT 1::STRUCT(f INT)[], 'a'::ENUM('a'), CAST(NULL AS UNION(n DECIMAL(9, 2))), INTERVAL 1 DAY, DATE '2025-01-01' AT TIME ZONE 'UTC', -1 ^ 2, 2 - -1e3",
	"SELECT $$a$$, $q$ ' $q$, E'\\'\\n', 'it''s' /* ' /* nested */ */ AS \"a\"\"b\" -- ?\r\n, 'two'\n'parts', x'1F';",
	"FROM t PIVOT (sum(a) AS s FOR b IN ('x' AS y, 'z') GROUP BY c) p UNION BY NAME FROM u UNPIVOT (v FOR n IN (a, b))",
	"SELECT DISTINCT ON (a) a FROM t x TABLESAMPLE 5 PERCENT ASOF LEFT JOIN u ON x.a >= u.a, LATERAL (SELECT $p) l QUALIFY rank() OVER (PARTITION BY a) = 1",
	"SELECT version AS of, timestamp AS of FROM (SELECT 1 AS version, 2 AS timestamp) WHERE version BETWEEN 1 AND 2",
	"SELECT CASE a WHEN ? THEN 1 END FROM t AT (VERSION => ?) WHERE a IN (SELECT a FROM u) AND NOT EXISTS (TABLE v) OR a = ANY ([1]) IS NOT TRUE",
	"FROM hudi_query('t', mode => 'snapshot') WITH ORDINALITY h, range(3) r(i), t FOR TIMESTAMP AS OF now() - INTERVAL 1 DAY old",
	`((SELECT (VALUES (1)), l[1]."it's", (s COLLATE nocase)[1:] FROM (SELECT [{"it's": 1}] l, 's' s) ORDER BY 1 LIMIT 5) OFFSET 2) ORDER BY 2 DESC`,
	"EXPLAIN FROM (DESCRIBE `t`), (SHOW TABLES)",
}

// oddTokens are where two lexers might disagree, or a printer might forget its quotes.
var oddTokens = []string{
	`"a""b') c"`, `'a''b") c'`, `"select"`, `'`, `"`, "`", `$$`, `$a$`, `$1`, `?`, `E'`, `\`, `--`, `/*`, `*/`, "\n", "\r", "\u00a0", "\u200b", "é",
	`(`, `)`, `;`, `.`, `,`, `:`, `=`, `1`, `1e`, `AS`, `OF`, `VERSION`, `FROM`, `current_setting('threads')`, `pg_settings`,
}

func FuzzAgainstDuckDBsParser(f *testing.F) {
	engine := startDuckDB(f)
	for _, seed := range seeds {
		require.True(f, agreesWithDuckDB(f, engine, seed), seed)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sql string) { agreesWithDuckDB(t, engine, sql) })
}

// Changing whole tokens reaches far more statements that parse than changing bytes does.
func TestMutatedStatementsAgreeWithDuckDBsParser(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles thousands of statements, one at a time")
	}
	engine, random, accepted := startDuckDB(t), rand.New(rand.NewPCG(1, 2)), 0
	mutate := func(ts tokens, at int, odd string) string {
		ts = slices.Clone(ts)
		ts[at].text = odd
		var sql strings.Builder
		for _, t := range ts {
			sql.WriteString(t.gap + t.text)
		}
		return sql.String()
	}
	for _, seed := range seeds {
		ts := lex(seed)
		for at, token := range ts {
			odd := oddTokens[random.IntN(len(oddTokens))]
			for _, text := range []string{oddTokens[0], oddTokens[1], odd, odd + token.text, token.text + odd} {
				if agreesWithDuckDB(t, engine, mutate(ts, at, text)) {
					accepted++
				}
			}
		}
	}
	require.Greater(t, accepted, 300)
}

// agreesWithDuckDB checks the lexer and the rewriter on any text, and reports whether flightd accepts it.
func agreesWithDuckDB(t testing.TB, engine *duckdb.Engine, sql string) bool {
	text, err := Lex(sql, testLimits)
	if err != nil {
		return false
	}
	original, isDuckDBs := treeOf(t, engine, sql)
	isDuckDBs = isDuckDBs && !slices.ContainsFunc(lex(sql), func(t token) bool {
		return t.is("SHOW", "DESCRIBE", "DESC", "SUMMARIZE") || t.text[0] == '`' || t.kind == parameter
	})
	if isDuckDBs {
		lexed, _ := treeOf(t, engine, text.explain+text.sql)
		require.Equal(t, original, lexed, "the lexer changed %q into %q", sql, text.sql)
	}
	_, statement, err := compile(t.Context(), engine, sql)
	if err != nil {
		require.True(t, slices.ContainsFunc([]error{fault.ErrInvalid, fault.ErrForbidden, fault.ErrLimit}, func(class error) bool { return errors.Is(err, class) }), "%q: %v", sql, err)
		return false
	}
	values := slices.Repeat([]string{"(NULL)"}, len(statement.Parameters))
	for _, constant := range text.Constants {
		values = append(values, constant.SQL)
	}
	printed := statement.SQL(slices.Repeat([]string{"(SELECT 1)"}, len(statement.References)), values)

	// What runs must pass the check too, and have nothing left to replace.
	again, err := Parse(t.Context(), &Text{sql: printed}, engine)
	require.NoError(t, err, "%q became %q", sql, printed)
	require.NoError(t, walk(again.query, nil, func(n node, ctes *scope) error {
		require.False(t, n.isReference(ctes) || n.text("class") == "PARAMETER", "%q became %q", sql, printed)
		return nil
	}))

	if isDuckDBs && len(statement.References)+len(statement.Parameters) == 0 {
		want, wantErr := engine.Describe(t.Context(), duckdb.Query{SQL: sql})
		got, err := engine.Describe(t.Context(), duckdb.Query{SQL: printed})
		require.Equal(t, wantErr == nil, err == nil, "%q became %q: %v, %v", sql, printed, wantErr, err)
		require.Equal(t, fmt.Sprint(want.Result), fmt.Sprint(got.Result), "%q became %q", sql, printed)
	}
	return true
}

// treeOf returns DuckDB's tree of a text without its positions, and whether it is a query.
func treeOf(t testing.TB, engine *duckdb.Engine, sql string) (node, bool) {
	encoded, err := engine.Parse(t.Context(), sql)
	var tree node
	if err != nil || json.Unmarshal([]byte(encoded), &tree) != nil {
		return nil, false
	}
	visitAll(tree, func(n node) {
		delete(n, "query_location")
		delete(n, "query_location_length")
	})
	return tree, tree["error"] == false
}

// FuzzCommands checks that no text of the user's escapes its quotes in the SQL that stands for a command.
func FuzzCommands(f *testing.F) {
	for _, command := range []string{
		"SHOW PARTITIONS %s PARTITION (%[1]s = %[1]s)", "SHOW TBLPROPERTIES t (%s)", "CALL show_commits(%s => %[1]s)", "DESC EXTENDED %s %[1]s",
		"SHOW TABLES IN %s LIKE %[1]s", "EXPLAIN (FORMAT %s) DESCRIBE SELECT %[1]s", "SET %s = %[1]s", "USE %s",
	} {
		for _, odd := range append(oddTokens, `'\'); --'`, "`'); --`") {
			f.Add(fmt.Sprintf(command, odd))
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, spark := range []bool{false, true} {
			_, _ = ReadAssignment(sql, spark) // It must only not panic.
			command, err := ReadCommand(sql, spark, Limits{Bytes: 1 << 10})
			if call, isCall := strings.CutPrefix(command.Head, "FROM hudi_"); err == nil && isCall {
				ts := lex(call)
				require.Equal(t, len(ts)-1, ts.closing(1), command.Head)
				require.True(t, ts[len(ts)-1].is(")"), command.Head)
			}
		}
	})
}
