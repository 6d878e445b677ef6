package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
)

func TestAViewIsItsSQLOrAMapping(t *testing.T) {
	c, err := load(t, "dialect: spark\r\nviews:\r\n  a: |\r\n    SELECT 1 -- one\r\n    ;\r\n  sales.B: {SQL: 'SELECT 2, 3', dialect: Spark, comment: two}\r\n", nil, "--views", "{c: FROM a}")
	require.NoError(t, err)
	assert.Equal(t, map[catalog.Name]catalog.DeclaredView{
		{Schema: "main", Table: "a"}:  {SQL: "SELECT 1 -- one\n;"},
		{Schema: "sales", Table: "B"}: {SQL: "SELECT 2, 3", InSpark: true, Comment: "two"},
		{Schema: "main", Table: "c"}:  {SQL: "FROM a"},
	}, c.DeclaredViews())

	for text, message := range map[string]string{
		"views: {a: }":                         "views.a: give its query",
		"views: {a: {comment: b}}":             "views.a: give its query",
		"views: {a: {sql: b, dialect: trino}}": `"trino" is not duckdb or spark`,
		"views: {a: {query: b}}":               "the keys here are sql, dialect, comment",
		"views: {a: b, main.a: c}":             "a and main.a are the same view",
	} {
		_, err := load(t, text, nil)
		assert.ErrorContains(t, err, message, text)
	}
}
