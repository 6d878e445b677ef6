package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatDuckDBCopiesMayNotNestDeeply(t *testing.T) {
	engine := startDuckDB(t)
	parse := func(form string, depth int) error {
		before, after, _ := strings.Cut(form, "#")
		text, err := Lex("SELECT "+strings.Repeat(before, depth)+"i"+strings.Repeat(after, depth), Limits{Bytes: 1 << 20, Nesting: 500})
		require.NoError(t, err)
		_, err = Parse(t.Context(), text, engine)
		return err
	}
	for _, form := range []string{
		"list_transform(a, lambda x: #)", "list_transform(a, x -> #)", "NullIf(#, 1)", "(# BETWEEN 1 AND 2)", "(# NOT BETWEEN 1 AND 2)",
		"array_to_string([#], ',')", "(# IN (1, 2))", "(# NOT IN (1, 2, 3, 4, 5, i))",
	} {
		require.NoError(t, parse(form, 5), form)
		require.ErrorIs(t, parse(form, 20), errTooManyCopies, form)
	}
	for _, form := range []string{"list_transform(#, lambda x: x)", "(# -> 'a')", "(1 BETWEEN # AND 2)", "(1 IN (#, 2))", "(# IN (1, 2, 3, 4, 5, 6::INT))"} {
		require.NoError(t, parse(form, 40), form)
	}
}

func TestTheSubjectOfACaseMayNotNestDeeply(t *testing.T) {
	lex := func(form string, depth int) error {
		before, after, _ := strings.Cut(form, "#")
		_, err := Lex("SELECT "+strings.Repeat(before, depth)+"i"+strings.Repeat(after, depth), Limits{Bytes: 1 << 20, Nesting: 500})
		return err
	}
	for _, form := range []string{"CASE # WHEN 1 THEN 2 WHEN 2 THEN 3 END", "case t.end + # when 1 then t.end when 2 then 3 end"} {
		require.NoError(t, lex(form, 8), form)
		require.ErrorIs(t, lex(form, 14), errTooManyCopies, form)
	}
	for _, form := range []string{"CASE # WHEN 1 THEN 2 END", "CASE WHEN # THEN 2 WHEN j THEN 3 END", "CASE j WHEN 1 THEN 2 WHEN 2 THEN # END"} {
		require.NoError(t, lex(form, 100), form)
	}
	require.NoError(t, lex("CASE lower(trim(#)) "+strings.Repeat("WHEN 'a' THEN 1 ", 10_000)+"END", 1))
}
