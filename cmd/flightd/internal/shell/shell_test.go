package shell

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
)

func notSpark() bool { return false }

func collect(script io.Reader) (statements []string, err error) {
	for statement, err := range Statements(script, notSpark) {
		if err != nil {
			return statements, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func TestStatements(t *testing.T) {
	for script, want := range map[string][]string{
		"":                                     nil,
		" ;; -- only this;\n/* and; */":        nil,
		"SELECT 1; SELECT\n2":                  {"SELECT 1", "SELECT\n2"},
		"\uFEFFSELECT 1;\r\nSELECT 2;\r\n":     {"SELECT 1", "SELECT 2"},
		"SELECT ';''\n;' AS \"a;\"\"\"; 2":     {"SELECT ';''\n;' AS \"a;\"\"\"", "2"},
		`SELECT E'''\';', date'\'; 2`:          {`SELECT E'''\';', date'\'`, "2"},
		"SELECT $$;$$, $t$;$$;$t$, $1, a$b$;2": {"SELECT $$;$$, $t$;$$;$t$, $1, a$b$", "2"},
		"-- it's\nSELECT 1 -- it's;\n; 2":      {"SELECT 1 -- it's;", "2"},
		"SELECT /* a /* ; */\n' */ '東'; 2":     {"SELECT /* a /* ; */\n' */ '東'", "2"},
		"SELECT 1; -- a\rSELECT 2;\r":          {"SELECT 1", "SELECT 2"},
		"SELECT 1 AS `it's;`; 2":               {"SELECT 1 AS `it's;`", "2"},
		"\xff\xfe1\x00;\x002\x00":              {"1", "2"},
		"SELECT 'open; 2":                      {"SELECT 'open; 2"},
	} {
		got, err := collect(strings.NewReader(script))
		require.NoError(t, err)
		assert.Equal(t, want, got, script)
	}
}

func TestABackslashEscapesOnceTheDialectIsSparks(t *testing.T) {
	want := []string{`SELECT 'a\'`, "SET dialect = spark", `SELECT 'it\'s;', "\";\\", r'\'`, "SELECT `a\\`", "2"}
	var got []string
	for statement, err := range Statements(strings.NewReader(strings.Join(want, "; ")), func() bool { return len(got) >= 2 }) {
		require.NoError(t, err)
		got = append(got, statement)
	}
	assert.Equal(t, want, got)
}

func TestAScriptThatIsCutShortRunsNoPartOfAStatement(t *testing.T) {
	broken := errors.New("broken")
	got, err := collect(io.MultiReader(strings.NewReader("SELECT 1; FROM trips"), iotest.ErrReader(broken)))
	assert.Equal(t, []string{"SELECT 1"}, got)
	assert.ErrorIs(t, err, broken)

	_, err = collect(strings.NewReader("/* SELECT 1;"))
	assert.ErrorContains(t, err, "comment")
}

func TestHistoryKeepsAStatementsMeaning(t *testing.T) {
	entry, ok := oneLine("SELECT '--' -- why\nFROM t", notSpark)
	assert.True(t, ok)
	assert.Equal(t, "SELECT '--'  FROM t;", entry)
	_, ok = oneLine("SELECT 'two\nlines'", notSpark)
	assert.False(t, ok)
}

type names map[catalog.Name][]string

func (n names) Tables(context.Context) ([]catalog.Name, error) {
	return slices.Collect(maps.Keys(n)), nil
}

func (n names) Columns(_ context.Context, table catalog.Name) ([]string, error) { return n[table], nil }

func TestCompletion(t *testing.T) {
	source := names{
		catalog.ParseName("trips"):        {"tip", "top speed", "t\x1b[2J"},
		catalog.ParseName("sales.orders"): {"total", "origin"},
	}
	for typed, want := range map[string][]string{
		"FROM T|":                  {"trips"},
		"FROM s|":                  {"sales"},
		"FROM sales.o|":            {"orders"},
		"FROM hudi_ti|":            {"hudi_timeline"},
		"SELECT to|":               {`"top speed"`, "total"},
		`SELECT "to| FROM trips`:   {"top speed"},
		"SELECT t.t| FROM TRIPS t": {`"top speed"`, "tip"},
		"SELECT x|":                {},
	} {
		head, tail, _ := strings.Cut(typed, "|")
		word := lastWord(head)
		assert.Equal(t, want, complete(t.Context(), source, head+tail, strings.TrimSuffix(head, word), word), typed)
	}
}

func TestCommands(t *testing.T) {
	for line, want := range map[string]command{
		"help": {help: true}, " HELP; ": {help: true}, `\?`: {help: true}, ".quit": {quit: true}, `\q`: {quit: true}, `\all`: {repeatAll: true},
		`\d+  sales."my orders";`: {sql: `DESCRIBE sales."my orders"`}, ".schema trips": {sql: "DESCRIBE trips"}, `\c sales`: {sql: "USE sales"},
		`\d`: {sql: listTables("", "true")}, `\DT;`: {sql: listTables("", "true")}, ".tables t*": {sql: listTables("t*", "true")},
	} {
		got, ok := readCommand(line, false)
		assert.True(t, ok, line)
		assert.Equal(t, want, got, line)
	}
	unknown, _ := readCommand(`\timing on`, true)
	assert.ErrorContains(t, unknown.err, `no command \timing`)
	for line, inStatement := range map[string]bool{"": false, ";": false, "+": false, "FROM trips": false, "helper": false, "help": true, ".5 * fare": true} {
		_, ok := readCommand(line, inStatement)
		assert.False(t, ok, line)
	}
	assert.Contains(t, listTables(`Sales.o'\*`, "true"), `LIKE 'sales.o_%')`)
}
