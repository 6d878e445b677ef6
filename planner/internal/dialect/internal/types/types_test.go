package types

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestParseSchema(t *testing.T) {
	for text, want := range map[string][2]string{
		"Long":                                {"bigint", "BIGINT"},
		" numeric ( 5 ) ":                     {"decimal(5,0)", "DECIMAL(5,0)"},
		"VARCHAR(10)":                         {"string", "VARCHAR"},
		"interval hour to second":             {"interval hour to second", "INTERVAL"},
		"map<string,array<timestamp_ntz>>":    {"map<string,array<timestamp_ntz>>", "MAP(VARCHAR, TIMESTAMP[])"},
		"struct<`a\"``b`: int not null>":      {"struct<a\"`b:int>", "STRUCT(\"a\"\"`b\" INTEGER)"},
		"a INT COMMENT 'x, y',\r\ndate date ": {"struct<a:int,date:date>", `STRUCT("a" INTEGER, "date" DATE)`},
	} {
		got, err := ParseSchema(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, [2]string{got.String(), got.SQL()})
	}
	deep := strings.Repeat("array<", maxNesting+1) + "int" + strings.Repeat(">", maxNesting+1)
	for _, text := range []string{"", "text", "array<int", "map<int>", "decimal(39)", "decimal(2,3)", "interval month to day", "a int,", deep} {
		_, err := ParseSchema(text)
		assert.ErrorIs(t, err, fault.ErrInvalid, text)
	}
}
