package planner_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/planner"
)

var recordFrom = flag.String("record-postgres", "", "the address of a PostgreSQL 15, whose answers replace those in "+postgresAnswers)

// postgresAnswers has statements, each followed by what psql printed for it, indented.
const postgresAnswers = "testdata/postgres.txt"

func inPostgres(sql string) planner.Request {
	return planner.Request{SQL: sql, Postgres: true, User: "ann", Settings: func(yield func(string, string) bool) {
		_ = yield("search_path", "main") && yield("server_version_num", "150000") && yield("TimeZone", "UTC")
	}}
}

// printed returns a result as psql prints it unaligned, with the names of its columns first.
func (l *lake) printed(request planner.Request) (lines []string, _ error) {
	plan, err := l.Plan(l.t.Context(), request)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, field := range plan.Schema().Fields() {
		names = append(names, field.Name)
	}
	lines = append(lines, strings.Join(names, "|"))
	for batch, err := range plan.Run(l.t.Context()) {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.Rows.NumRows()) {
			var cells []string
			for _, column := range batch.Rows.Columns() {
				cells = append(cells, printedCell(column, row))
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return lines, nil
}

func printedCell(column arrow.Array, row int) string {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return "NULL"
	}
	switch column := column.(type) {
	case *array.Boolean:
		return column.ValueStr(row)[:1]
	case *array.Timestamp:
		kind := column.DataType().(*arrow.TimestampType)
		text := column.Value(row).ToTime(kind.Unit).Format("2006-01-02 15:04:05.999999")
		if kind.TimeZone != "" {
			text += "+00"
		}
		return text
	case *array.Decimal128:
		return asNumber(column.ValueStr(row))
	case *array.Float32, *array.Float64:
		return asNumber(column.ValueStr(row))
	}
	return strings.Clone(column.ValueStr(row))
}

// asNumber keeps the digits that a double and a numeric have in common.
func asNumber(text string) string {
	value, _ := strconv.ParseFloat(text, 64)
	return fmt.Sprintf("%.14g", value)
}

func TestStatementsGivePostgreSQLsAnswers(t *testing.T) {
	if *recordFrom != "" {
		recordPostgres(t)
	}
	recorded, err := os.ReadFile(postgresAnswers)
	require.NoError(t, err)
	l := open(t)
	for block := range strings.SplitSeq(strings.TrimSuffix(string(recorded), "\n\n"), "\n\n") {
		lines := strings.Split(block, "\n\t")
		sql, want := lines[0], lines[1:]
		got, err := l.printed(inPostgres(sql))
		if want[0] == "ERROR" {
			assert.Error(t, err, sql)
		} else if assert.NoError(t, err, sql) && assert.Len(t, got, len(want), sql) {
			for i := range want {
				assert.Equal(t, spelledAs(want[i], got[i]), got[i], sql)
			}
		}
	}
}

func TestInstantsAcrossAChangeOfTheClocks(t *testing.T) {
	request := inPostgres(`SELECT extract(epoch FROM max(t) - min(t)) / 3600 AS hours, count(DISTINCT date_trunc('hour', t)) AS starts
		FROM (VALUES (timestamptz '2024-11-02 12:00-04'), ('2024-11-03 01:30-04'), ('2024-11-03 01:30-05'), ('2024-11-03 12:00-05')) v(t)`)
	request.TimeZone = "America/New_York"
	got, err := open(t).printed(request)
	require.NoError(t, err)
	require.Equal(t, []string{"hours|starts", "25|4"}, got)
}

func TestWhatWouldGiveAnotherAnswerThanPostgreSQLsIsRefused(t *testing.T) {
	l := open(t)
	for expression, reason := range map[string]string{
		"date '1/2/24'":                        "ambiguous",
		"current_date > '01-02-03'":            "ambiguous",
		"now() < '2024-07-01 12:00 PST'":       "ambiguous",
		"timestamptz '2024-07-01 12:00 UTC+2'": "ambiguous",
		"string_to_array('a', ',') || 'b'":     "cannot join text",
		`'a'::bytea || '\x01'`:                 "cannot join text",
		`'{"a": 1}'::jsonb || '{"b": 2}'`:      "does not merge JSON",
		`E'\ud83d'`:                            "not a character",
	} {
		_, err := l.printed(inPostgres("SELECT " + expression))
		assert.ErrorContains(t, err, reason, expression)
	}
	wide := "(" + strings.Repeat("1, ", 900) + "1)"
	_, err := l.printed(inPostgres("SELECT " + wide + " < " + wide))
	require.ErrorContains(t, err, "operators deep")
}

// spelledAs returns a row with its numbers spelled as in another, where they are the same.
func spelledAs(row, other string) string {
	cells, others := strings.Split(row, "|"), strings.Split(other, "|")
	for i, cell := range cells {
		if _, err := strconv.ParseFloat(cell, 64); err == nil && i < len(others) && asNumber(cell) == others[i] {
			cells[i] = others[i]
		}
	}
	return strings.Join(cells, "|")
}

func recordPostgres(t *testing.T) {
	old, err := os.ReadFile(postgresAnswers)
	require.NoError(t, err)
	var recorded strings.Builder
	for sql := range strings.Lines(string(old)) {
		if sql == "\n" || sql[0] == '\t' {
			continue
		}
		answer, err := exec.CommandContext(t.Context(), "psql", *recordFrom, "-XAq", "-Pfooter=off", "-Pnull=NULL", "-c", "SET TIME ZONE UTC", "-c", sql).CombinedOutput()
		if err != nil {
			require.Contains(t, string(answer), "ERROR:")
			t.Logf("%s%s", sql, answer)
			answer = []byte("ERROR\n")
		}
		recorded.WriteString(sql)
		for line := range strings.Lines(string(answer)) {
			recorded.WriteString("\t" + line)
		}
		recorded.WriteString("\n")
	}
	require.NoError(t, os.WriteFile(postgresAnswers, []byte(recorded.String()), 0o644))
}
