package syntax

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/duckdb"
)

func startDuckDB(t testing.TB) *duckdb.Engine {
	engine, err := duckdb.Open(duckdb.Options{Memory: 256 << 20, TempDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	return engine
}

var testLimits = Limits{Bytes: 2000, Nesting: 12}

func compile(ctx context.Context, grammar Grammar, sql string) (*Text, *Statement, error) {
	text, err := Lex(sql, testLimits)
	if err != nil {
		return nil, nil, err
	}
	tree, err := Parse(ctx, text, grammar)
	if err != nil {
		return nil, nil, err
	}
	statement, err := Rewrite(ctx, tree, grammar)
	return text, statement, err
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// show fills a statement's holes with T0, T1... and V0, V1..., and adds what the references stand for.
func show(s *Statement) string {
	shown := s.Explain + s.SQL(numbered("T", len(s.References)), numbered("V", maxConstants))
	for _, reference := range s.References {
		shown += fmt.Sprint(" | ", reference.Function, reference.Path)
		if reference.At != nil {
			reference.Arguments = []Argument{*reference.At}
		}
		for _, argument := range reference.Arguments {
			if shown += " " + argument.Name + "=" + argument.Constant; argument.Query != nil {
				shown += "{" + show(argument.Query) + "}"
			}
		}
	}
	return shown
}

func TestStatementsBecomeHolesAndReferences(t *testing.T) {
	engine := startDuckDB(t)
	for sql, want := range map[string]string{
		"from `a b` where id = 4 and s > 'x'":                  `SELECT * FROM T0 AS "a b" WHERE ((id = V0) AND (s > V1)) | [a b]`,
		"EXPLAIN (FORMAT json) SELECT $b, $a, $B":              `EXPLAIN (FORMAT json) SELECT V0, V1, V0`,
		"SELECT hudi.s.t.c FROM s.t, u.t":                      `SELECT "s.t".c FROM T0 AS "s.t" , T1 AS "u.t" | [s t] | [u t]`,
		"WITH t AS (FROM t) FROM t":                            `WITH t AS (SELECT * FROM T0 AS t) SELECT * FROM t | [t]`,
		"FROM t FOR VERSION AS OF 12 AS x(a) LIMIT ?":          `SELECT * FROM T0 AS x(a) LIMIT V0 | [t] =12`,
		"FROM t TIMESTAMP AS OF ? - 1 JOIN u ON true":          `SELECT * FROM (T0 AS t INNER JOIN T1 AS u ON (true)) | [t] ={SELECT CAST((V0 - 1) AS VARCHAR)} | [u]`,
		"SELECT version AS of FROM (SELECT 1 AS version)":      `SELECT "version" AS "of" FROM (SELECT 1 AS "version")`,
		"FROM version AS of(a)":                                `SELECT * FROM T0 AS "of"(a) | [version]`,
		`FROM Hudi_F("t", A => (FROM u), b = true)`:            `SELECT * FROM T0 AS hudi_f | hudi_f[] =t a={SELECT CAST((SELECT * FROM T0 AS u) AS VARCHAR) | [u]} b=true`,
		"FROM hudi_f() WITH ORDINALITY x":                      `SELECT * FROM (SELECT *, row_number() OVER () AS ordinality FROM T0) AS x | hudi_f[]`,
		"DESC TABLE t":                                         `DESCRIBE (SELECT * FROM T0 AS t) | [t]`,
		"SELECT CASE (FROM t) WHEN 1 THEN 2 WHEN 3 THEN 4 END": "",
	} {
		_, statement, err := compile(t.Context(), engine, sql)
		require.NoError(t, err, sql)
		if want == "" {
			require.Len(t, statement.References, 1, sql)
		} else {
			require.Equal(t, want, show(statement), sql)
		}
	}
}

func TestOnlyAnOrderBySorts(t *testing.T) {
	engine := startDuckDB(t)
	for sql, sorts := range map[string]bool{
		"SELECT upper(s) FROM t LIMIT 5": false, "SELECT 'ORDER BY' FROM t": false, "FROM t ORDER BY ALL": true,
		"FROM (FROM t ORDER BY 1) LIMIT 5": true, "WITH c AS (FROM t UNION FROM u ORDER BY 1) FROM c": true,
	} {
		_, statement, err := compile(t.Context(), engine, sql)
		require.NoError(t, err, sql)
		require.Equal(t, sorts, statement.Sorts, sql)
	}
}

func TestAStatementFitsOtherConstantsOnlyIfItHasHolesForThem(t *testing.T) {
	engine := startDuckDB(t)
	for shape, shared := range map[string]bool{
		"FROM t WHERE id = %d": true, "FROM t WHERE id BETWEEN 0 AND %d ORDER BY 1": true,
		"FROM t WHERE EXISTS (FROM u WINDOW unused AS (ORDER BY id = %d))": false,
	} {
		first, statement, err := compile(t.Context(), engine, fmt.Sprintf(shape, 1))
		require.NoError(t, err, shape)
		second, err := Lex(fmt.Sprintf(shape, 22), testLimits)
		require.NoError(t, err)
		require.Equal(t, first.Template(), second.Template(), shape)
		require.True(t, statement.Fits(first), shape)
		require.Equal(t, shared, statement.Fits(second), shape)
	}
}

func TestANameCannotPassForSQL(t *testing.T) {
	_, _, err := compile(t.Context(), startDuckDB(t), `SELECT "current_setting('threads'), count"() OVER ()`)
	require.ErrorIs(t, err, fault.ErrInvalid)
	require.ErrorContains(t, err, "there is no window function")
}

// lossyGrammar prints as DuckDB does, but for a word that it drops.
type lossyGrammar struct{ Grammar }

func (g lossyGrammar) Print(ctx context.Context, tree string) (string, error) {
	sql, err := g.Grammar.Print(ctx, tree)
	return strings.ReplaceAll(sql, "DISTINCT", ""), err
}

func TestAMisprintedStatementIsRefused(t *testing.T) {
	grammar := lossyGrammar{startDuckDB(t)}
	_, _, err := compile(t.Context(), grammar, "SELECT count(a) FROM t")
	require.NoError(t, err)
	_, _, err = compile(t.Context(), grammar, "SELECT count(DISTINCT a) FROM t")
	require.ErrorIs(t, err, errMisprinted)
}
