package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
	"hudiflight/planner"
)

func (l *lake) rowsFor(request planner.Request) []string {
	l.t.Helper()
	rows, err := l.try(request)
	require.NoError(l.t, err, request.SQL)
	return rows
}

func TestTheTimeZoneGovernsCastsAndFunctions(t *testing.T) {
	l := open(t)
	const instant = "TIMESTAMPTZ '2024-06-30 20:00:00+00'"
	// The same text in each zone, in turn, would show a plan that is cached without its zone.
	for expression, want := range map[string][3]string{
		instant + "::DATE":                              {"2024-06-30", "2024-07-01", "2024-06-30"},
		"hour(" + instant + ")":                         {"20", "1", "16"},
		"epoch(TIMESTAMPTZ '1970-01-01')::INT":          {"0", "-19800", "18000"},
		"date_format(" + instant + ", 'd HH:mm XXX O')": {"30 20:00 Z GMT", "1 01:30 +05:30 GMT+5:30", "30 16:00 -04:00 GMT-4"},
		"from_unixtime(0)":                              {"1970-01-01 00:00:00", "1970-01-01 05:30:00", "1969-12-31 19:00:00"},
		"unix_timestamp('1970-01-01 00:00:00')":         {"0", "-19800", "18000"},
		"unix_timestamp(DATE '1970-01-01')":             {"0", "-19800", "18000"},
		"hour('2024-06-30 20:00:00Z' || '')":            {"20", "1", "16"},
		"to_date(" + instant + ")":                      {"2024-06-30", "2024-07-01", "2024-06-30"},
		"dateadd(DATE '2024-06-30', 1)":                 {"2024-07-01", "2024-07-01", "2024-07-01"},
		"current_timezone()":                            {"UTC", "+05:30", "America/New_York"},
	} {
		for i, zone := range []string{"", "utc+5:30", "America/New_York"} {
			got := l.rowsFor(planner.Request{SQL: "SELECT (" + expression + ")::VARCHAR", TimeZone: zone})
			assert.Equal(t, []string{`["` + want[i] + `"]`}, got, "%s in %s", expression, zone)
		}
	}
	_, err := l.try(planner.Request{SQL: "SELECT date_format(now(), 'z')", TimeZone: "Asia/Tokyo"})
	assert.ErrorContains(t, err, "not supported in the time zone Asia/Tokyo")
	_, err = l.try(planner.Request{SQL: "SELECT 1", TimeZone: "Mars/Olympus"})
	assert.ErrorIs(t, err, fault.ErrInvalid)
}

func TestAResultsInstantsAreInTheTimeZone(t *testing.T) {
	l := open(t, "t", "types_parquet_h12")
	for _, zone := range []string{"UTC", "-03:30", "Asia/Tokyo"} {
		plan, err := l.Plan(t.Context(), planner.Request{SQL: "SELECT [now()], * FROM t", TimeZone: zone})
		require.NoError(t, err)
		assert.Equal(t, zone, plan.Schema().Field(0).Type.(*arrow.ListType).Elem().(*arrow.TimestampType).TimeZone)
		assert.ElementsMatch(t, l.rows("FROM t"), l.rowsFor(planner.Request{SQL: "FROM t", TimeZone: zone}))
	}
}

func TestFiltersOnTimesAgreeWithDuckDBInAnyZone(t *testing.T) {
	for _, name := range []string{"column_stats_h12", "partitions_typed_kept_h12"} {
		l := open(t, "t", name)
		random := newPredicates(l)
		random.columns = slices.DeleteFunc(random.columns, func(c [2]string) bool { return !strings.HasPrefix(c[1], "TIMESTAMP") && c[1] != "DATE" })
		for range 60 {
			zone, condition := random.pick("Pacific/Kiritimati", "-12:00"), random.next(1)
			// No filter passes through a LIMIT.
			want := l.rowsFor(planner.Request{SQL: "SELECT id FROM (FROM t LIMIT 1000000) WHERE " + condition, TimeZone: zone})
			require.ElementsMatch(t, want, l.rowsFor(planner.Request{SQL: "SELECT id FROM t WHERE " + condition, TimeZone: zone}), "%s in %s", condition, zone)
		}
	}
}

func TestTimesPruneInTheTimeZone(t *testing.T) {
	l := open(t, "t", "partitions_typed_kept_h12")
	want := l.rows("SELECT id FROM t WHERE day = '2024-01-09'")
	require.NotEmpty(t, want)
	l.dataFilesOpened()
	const midnight = "TIMESTAMPTZ '2024-01-08 15:00:00+00'"
	for _, condition := range []string{"day = " + midnight, "unix_timestamp(day) = 1704726000", "day IN (SELECT " + midnight + "::DATE)"} {
		assert.ElementsMatch(t, want, l.rowsFor(planner.Request{SQL: "SELECT id FROM t WHERE " + condition, TimeZone: "Asia/Tokyo"}), condition)
		assert.Equal(t, 2, l.dataFilesOpened(), condition)
	}
	joined := "SELECT id FROM t JOIN (SELECT " + midnight + " AS moment FROM range(1)) ON day = moment"
	assert.ElementsMatch(t, want, l.rowsFor(planner.Request{SQL: joined, TimeZone: "Asia/Tokyo"}))
}

func TestATimeThatNamesACommitIsInTheTimeZone(t *testing.T) {
	l := open(t, "t", "sql_h12")
	const second = "FROM hudi_timeline('t') WHERE action = 'deltacommit' ORDER BY requested LIMIT 1 OFFSET 1"
	inTokyo := "(SELECT strptime(%s, '%%Y%%m%%d%%H%%M%%S%%g') + INTERVAL 9 HOUR " + second + ")"
	for sql, column := range map[string]string{"FROM t AT (TIMESTAMP => %s)": "requested", "FROM hudi_query('t', 'snapshot', %s)": "completed"} {
		want := l.rows(fmt.Sprintf(sql, "(SELECT "+column+" "+second+")"))
		local := fmt.Sprintf(sql, fmt.Sprintf(inTokyo, column))
		assert.ElementsMatch(t, want, l.rowsFor(planner.Request{SQL: local, TimeZone: "Asia/Tokyo"}))
		assert.NotElementsMatch(t, want, l.rows(local))
	}
}

func TestEachUserIsTheirOwnCurrentUser(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	for range 2 {
		for _, user := range []string{"oslo", "rome", "o'neil"} {
			got := l.rowsFor(planner.Request{SQL: "SELECT DISTINCT unnest([current_user, user, session_user, current_role, current_user()])", User: user})
			assert.Equal(t, []string{`["` + user + `"]`}, got)
			want := l.rows("SELECT id FROM trips WHERE city = '" + strings.ReplaceAll(user, "'", "''") + "'")
			assert.ElementsMatch(t, want, l.rowsFor(planner.Request{SQL: "SELECT id FROM trips WHERE city = current_user", User: user}))
		}
	}
	for _, user := range []string{"city", "fare"} {
		result, _, err := l.Describe(t.Context(), planner.Request{SQL: "SELECT COLUMNS([current_user]) FROM trips", User: user})
		require.NoError(t, err)
		assert.Equal(t, user, result.Field(0).Name)
	}
}

func TestAPartCarriesItsSession(t *testing.T) {
	l := open(t, "trips", "sql_h12")
	plan, err := l.Plan(t.Context(), planner.Request{SQL: "SELECT current_user, from_unixtime(0) FROM trips WHERE id = 1", User: "ann", TimeZone: "+01:00"})
	require.NoError(t, err)
	parts, err := plan.Split(t.Context(), 1)
	require.NoError(t, err)
	resumed, err := serve(t, l.dir, planner.Options{}).Resume(t.Context(), parts[0], nil)
	require.NoError(t, err)
	rows, err := rowsOf(t.Context(), resumed)
	require.NoError(t, err)
	assert.Equal(t, []string{`["ann","1970-01-01 01:00:00"]`}, rows)
}
