package planner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/testlake"
	"hudiflight/planner"
	"hudiflight/reader"
)

// A user is ann, whose claim city is oslo, with the same policies on every table.
type user struct {
	*lake
	planner.Request
}

func (l *lake) under(policies ...catalog.Policy) user {
	return user{l, planner.Request{
		User: "ann", Claims: map[string]string{"city": "oslo"}, Policies: func(*catalog.Table) []catalog.Policy { return policies },
	}}
}

func (u user) ask(sql string) ([]string, error) {
	u.SQL = sql
	return u.try(u.Request)
}

func (u user) rows(sql string) []string {
	u.t.Helper()
	rows, err := u.ask(sql)
	require.NoError(u.t, err, sql)
	return rows
}

func (u user) fails(sql string, class error, message string) string {
	u.t.Helper()
	_, err := u.ask(sql)
	require.ErrorIs(u.t, err, class, sql)
	require.ErrorContains(u.t, err, message, sql)
	return err.Error()
}

type masks = map[string]string

// policyCases pairs policies on life_* with the columns and the condition that must give the same rows.
var policyCases = []struct {
	policies     []catalog.Policy
	shown, where string
}{
	{[]catalog.Policy{{Rows: "city = current_claim('city')"}}, "id, rider, fare, city", "city = 'oslo'"},
	{[]catalog.Policy{{Rows: "TS > 100; ", Hide: []string{"Ts"}}}, "id, rider, fare, city", "ts > 100"},
	{[]catalog.Policy{{Rows: "id % 2 = 0 AND city.upper() <> 'LIMA' -- even"}}, "id, rider, fare, city", "id % 2 = 0 AND city <> 'lima'"},
	{[]catalog.Policy{{Rows: "city = ANY (string_split('pune,lima', ','))"}}, "id, rider, fare, city", "city IN ('pune', 'lima')"},
	{[]catalog.Policy{{Rows: "city = current_claim('none')"}}, "id, rider, fare, city", "false"},
	{[]catalog.Policy{{Mask: masks{"RIDER": "md5(rider)", "fare": "-fare", `"city"`: "upper(city)", "id": "id + ts::INT"}}},
		"id + ts::INT AS id, md5(rider) AS rider, -fare AS fare, upper(city) AS city", "true"},
	{[]catalog.Policy{{Rows: "fare > 10 AND now() > '2020-01-01'", Mask: masks{"fare": "NULL", "rider": "current_user"}}},
		"id, 'ann' AS rider, NULL::DOUBLE AS fare, city", "fare > 10"},
	{[]catalog.Policy{{Rows: "city = 'oslo'", Hide: []string{"fare"}}, {Rows: "id > 9", Mask: masks{"rider": "'***'"}}},
		"id, if(city = 'oslo', rider, '***') AS rider, if(id > 9, fare, NULL) AS fare, city", "city = 'oslo' OR id > 9"},
	{[]catalog.Policy{{Rows: "city = 'oslo'"}, {Mask: masks{"fare": "0"}}}, "id, rider, if(city = 'oslo', fare, 0) AS fare, city", "true"},
}

func TestAPolicyShowsWhatItsQueryWould(t *testing.T) {
	queries := []string{
		"SELECT id, rider, fare, city FROM {t}", "SELECT count(*) FROM {t}", "SELECT id FROM {t} WHERE id IN (1, 9, 10, 110)",
		"SELECT id FROM {t} WHERE fare < 0 OR city = 'lima'", "SELECT id FROM {t} WHERE rider = 'r10'", "SELECT id FROM {t} WHERE city = 'OSLO' AND id > 200",
		"SELECT id FROM {t} WHERE lower(city) || 'x' = 'oslox'", "SELECT min(fare), max(fare), count(rider), max(id) FROM {t}",
		"SELECT city, count(*) FROM {t} GROUP BY 1", "SELECT fare FROM {t} ORDER BY fare DESC NULLS LAST LIMIT 2", "SELECT id, rider FROM {t} ORDER BY id LIMIT 2",
		"SELECT a.id, b.id FROM {t} a JOIN {t} b USING (city) WHERE a.id IN (1, 110)", "SELECT id FROM {t} WHERE fare = (SELECT max(fare) FROM {t})",
	}
	// Summaries serve the first table best, and the second has logs.
	l := open(t, "trips", "life_cow_h015", "logged", "life_mor_h12").reopen(planner.Options{HotColumns: reader.NewHotColumns(1 << 24)})
	first := strings.Trim(l.rows("SELECT min(requested) FROM hudi_timeline('logged') WHERE action LIKE '%commit'")[0], `["]`)
	others := []string{"logged", "logged_ro", "logged AT (VERSION => '" + first + "')", "hudi_table_changes('logged', 'latest_state', '" + first + "')"}
	for _, c := range policyCases {
		check := func(query, from string) {
			want := l.rows(strings.ReplaceAll(query, "{t}", "(SELECT "+c.shown+" FROM (FROM "+from+" WHERE "+c.where+"))"))
			assert.ElementsMatch(t, want, l.under(c.policies...).rows(strings.ReplaceAll(query, "{t}", from)), "%s of %s under %v", query, from, c.policies)
		}
		for _, query := range queries {
			check(query, "trips")
		}
		for _, from := range others {
			check(queries[0], from)
		}
	}
}

func TestChangesUnderAPolicyAddUpToItsRows(t *testing.T) {
	l := open(t, "trips", "life_mor_h12")
	for _, c := range policyCases {
		ann := l.under(c.policies...)
		want := ann.rows("SELECT id, rider, fare, city FROM trips")
		for _, image := range []string{
			"SELECT {i}.id, {i}.rider, {i}.fare, {i}.city FROM hudi_changes('trips', 'earliest') WHERE op <> '{op}'",
			"SELECT ({i}->>'id')::INT, {i}->>'rider', ({i}->>'fare')::DOUBLE, {i}->>'city' FROM hudi_table_changes('trips', 'cdc', 'earliest') WHERE op <> '{op}'",
		} {
			sql := strings.NewReplacer("{i}", "after", "{op}", "d").Replace(image) + " EXCEPT ALL " + strings.NewReplacer("{i}", "before", "{op}", "i").Replace(image)
			assert.ElementsMatch(t, want, ann.rows(sql), "%v", c.policies)
		}
	}
}

func TestWhatIsAChangeUnderAPolicy(t *testing.T) {
	l := open(t, "trips", "life_mor_h12")
	const rowOne = "SELECT op, before.rider, after.rider FROM hudi_changes('trips', 'earliest'%s) WHERE coalesce(before.id, after.id) = 1"
	sql := fmt.Sprintf(rowOne, "")
	require.Equal(t, []string{`["i",null,"r1"]`, `["u","r1","r1b"]`, `["u","r1b","r1c"]`}, l.rows(sql))

	ann := l.under(catalog.Policy{Rows: "rider IS DISTINCT FROM 'r1b'"})
	want := []string{`["i",null,"r1"]`, `["d","r1",null]`, `["i",null,"r1c"]`}
	assert.Equal(t, want, ann.rows(sql))
	assert.Equal(t, []string{`["i",null,"r"]`}, l.under(catalog.Policy{Hide: []string{"fare", "ts"}, Mask: masks{"rider": "rider[1]"}}).rows(sql))

	ann.SQL = fmt.Sprintf(rowOne, ", follow => true")
	plan, err := l.Plan(t.Context(), ann.Request)
	require.NoError(t, err)
	var followed []string
	for batch, err := range plan.Run(t.Context()) {
		require.NoError(t, err)
		if followed = append(followed, testlake.Rows(batch.Rows)...); len(followed) >= len(want) {
			break
		}
	}
	assert.Equal(t, want, followed)

	const asJSON = "FROM hudi_table_changes('trips', 'cdc', 'earliest')"
	assert.ElementsMatch(t, l.rows(asJSON), l.under(catalog.Policy{Rows: "true"}).rows(asJSON))
}

func TestAQueryCannotProbeWhatIsHidden(t *testing.T) {
	l := open(t, "trips", "life_cow_h12").reopen(planner.Options{HotColumns: reader.NewHotColumns(1 << 24)})
	for range 4 {
		l.rows("SELECT max(rider || city), sum(fare + id) FROM trips") // These columns become hot, and have statistics.
	}
	require.Contains(t, l.rows("SELECT max(stats(id)::TEXT) FROM trips")[0], "21")
	for _, rows := range []string{"city = 'oslo'", "reverse(city) = 'olso'", "id IN (1, 10)"} {
		ann := l.under(catalog.Policy{Rows: rows, Mask: masks{"rider": "'x'"}})
		assert.Empty(t, ann.rows("SELECT id FROM trips WHERE CASE WHEN city <> 'oslo' THEN city::INT = 1 END"))
		assert.Empty(t, ann.rows("SELECT id FROM trips WHERE CASE WHEN rider <> 'x' OR id NOT IN (1, 10) THEN error(rider || id) END"))
		assert.NotContains(t, ann.rows("SELECT max(stats(id)::TEXT) FROM trips")[0], "21")
		// The plans must not tell a value that a hidden row has from one that none has.
		for _, explain := range []string{"EXPLAIN SELECT count(*) FROM trips a JOIN trips b USING (ts) WHERE a.id = %d", "FROM hudi_explain('FROM trips WHERE id = %d')"} {
			hidden, absent := ann.rows(fmt.Sprintf(explain, 21)), ann.rows(fmt.Sprintf(explain, 77))
			assert.Equal(t, strings.ReplaceAll(fmt.Sprint(hidden), "21", "77"), fmt.Sprint(absent))
		}
	}
	masked := l.under(catalog.Policy{Mask: masks{"id": "0"}})
	assert.NotContains(t, masked.rows("SELECT max(stats(id)::TEXT) FROM trips")[0], "21")
	assert.NotContains(t, fmt.Sprint(masked.rows("FROM hudi_explain('FROM trips WHERE id = 21')")), "21")
}

func TestARowFilterPrunes(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	l.dataFilesOpened()
	l.rows("SELECT rider FROM trips WHERE city = 'oslo'")
	want := l.dataFilesOpened()
	require.Positive(t, want)
	for _, rows := range []string{"city = current_claim('city')", "reverse(city) = 'olso'", "false"} {
		l = l.reopen(planner.Options{})
		ann := l.under(catalog.Policy{Rows: rows, Hide: []string{"city"}, Mask: masks{"fare": "0"}})
		ann.SQL = "SELECT rider FROM trips"
		plan, err := l.Plan(t.Context(), ann.Request)
		require.NoError(t, err)
		assert.False(t, plan.UsesEngine())
		ann.rows(ann.SQL)
		assert.LessOrEqual(t, l.dataFilesOpened(), want, rows)
	}
}

func TestMetaColumnsGoWithTheValuesThatTheyHold(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	for want, policy := range map[string]catalog.Policy{
		"commit_time commit_seqno record_key partition_path file_name": {Hide: []string{"fare"}},
		"commit_time commit_seqno partition_path":                      {Mask: masks{"id": "0"}},
		"commit_time commit_seqno record_key":                          {Hide: []string{"city"}},
		"commit_time commit_seqno record_key partition_path":           {Mask: masks{"id": "0", "_hoodie_record_key": "'?'"}},
	} {
		got := l.under(policy).rows("SELECT string_agg(column_name[9:], ' ') FROM (DESCRIBE trips) WHERE column_name LIKE '_hoodie%'")
		assert.Equal(t, []string{`["` + want + `"]`}, got)
	}
	assert.NotEmpty(t, l.under(catalog.Policy{Hide: []string{"fare"}}).rows("FROM information_schema.key_column_usage"))
	assert.Empty(t, l.under(catalog.Policy{Mask: masks{"id": "0"}}).rows("FROM information_schema.key_column_usage"))
}

func TestAMaskHasItsOwnType(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	for mask, want := range map[string]string{
		"null": "DOUBLE", "": "DOUBLE", "'***'": "VARCHAR", "hash(fare)": "DECIMAL(20,0)", "uuid()": "VARCHAR", "TIME '10:00'": "VARCHAR",
		"sign(fare)": "BIGINT", "fare > 1": "BOOLEAN", "[id]": "INTEGER[]", "now()": "TIMESTAMP WITH TIME ZONE", "now()::TIMESTAMP::TIMESTAMP_MS": "VARCHAR",
	} {
		ann := l.under(catalog.Policy{Mask: masks{"fare": mask}})
		assert.Equal(t, []string{`["` + want + `",8]`}, ann.rows("SELECT typeof(any_value(fare)), count(*) FROM trips"), mask)
		assert.Len(t, ann.rows("SELECT fare FROM trips"), 8)
	}
	mixed := l.under(catalog.Policy{Rows: "id = 1"}, catalog.Policy{Rows: "id = 9", Mask: masks{"fare": "'***'"}})
	assert.ElementsMatch(t, []string{`["11.0"]`, `["***"]`}, mixed.rows("SELECT fare FROM trips"))
}

func TestAPolicyThatDoesNotFitClosesItsTable(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	for cause, policy := range map[string]catalog.Policy{
		"there is no column secret":     {Hide: []string{"secret"}},
		"mask: there is no column a.b":  {Mask: masks{"a.b": "1"}},
		"has two":                       {Mask: masks{"fare": "1", "FARE": "2"}},
		`"secret"`:                      {Rows: "secret = 1"},
		"write current_user":            {Rows: "user = current_user"},
		"must be true or false":         {Rows: "id"},
		"not one expression":            {Rows: "id = 1) OR (true"},
		"syntax error":                  {Rows: "id = "},
		"reads a table":                 {Rows: "id IN (SELECT id FROM trips)"},
		"has a parameter":               {Rows: "id = $1"},
		"is not allowed":                {Rows: "getenv('HOME') = ''"},
		"must name each column":         {Rows: "COLUMNS(*) IS NOT NULL"},
		"mask of fare: Binder Error":    {Mask: masks{"fare": "max(fare) OVER ()"}},
		"mask of id: Binder Error":      {Mask: masks{"id": "unnest([1, 2])"}},
		"mask of rider: Binder Error":   {Mask: masks{"rider": "rider + fare"}},
		"hide: no column is left":       {Hide: strings.Fields("id rider fare ts city _hoodie_commit_time _hoodie_commit_seqno")},
		"mask of ts: Catalog Error: Sc": {Mask: masks{"ts": "nothing(ts)"}},
	} {
		ann := l.under(policy, catalog.Policy{Hide: policy.Hide, Rows: "id = 1"})
		for _, sql := range []string{"SELECT count(*) FROM trips", "FROM hudi_changes('trips', 'earliest')", "FROM hudi_timeline('trips')"} {
			assert.NotContains(t, ann.fails(sql, fault.ErrForbidden, "table trips: it is closed to you"), "secret")
		}
		assert.Empty(t, ann.rows("FROM information_schema.columns"))
		assert.ErrorContains(t, l.CheckPolicy(t.Context(), l.tables.LookUp(catalog.ParseName("trips")), policy), cause)
	}
	require.NoError(t, l.CheckPolicy(t.Context(), l.tables.LookUp(catalog.ParseName("trips")), policyCases[0].policies[0]))
	assert.Len(t, l.under(catalog.Policy{Hide: []string{"secret"}}, catalog.Policy{}).rows("FROM trips"), 8)

	for _, policy := range []catalog.Policy{{Rows: "city::INT > 0"}, {Mask: masks{"id": "city::INT"}}} {
		assert.NotRegexp(t, "oslo|lima|pune|rome", l.under(policy).fails("SELECT sum(id) FROM trips", fault.ErrForbidden, "fails on one of its values"))
	}
	assert.Equal(t, []string{"[1]"}, l.under(catalog.Policy{Rows: "id % 100 = 1", Mask: masks{"id": "if(id = 1, 1, city::INT)"}}).rows("SELECT id FROM trips"))
}

func TestThePastKeepsItsSecrets(t *testing.T) {
	l := open(t, "swapped", "swapped_names_cow_h12")
	first := strings.Trim(l.rows("SELECT min(requested) FROM hudi_timeline('swapped') WHERE action = 'commit'")[0], `["]`)
	past := "swapped AT (VERSION => '" + first + "')"
	// What is now high was then low, and tip was dropped and added again.
	for _, policy := range []catalog.Policy{{Hide: []string{"high"}}, {Rows: "low > 1003"}, {Mask: masks{"tip": "0"}}} {
		ann := l.under(policy)
		assert.NotEmpty(t, ann.rows("FROM swapped"))
		assert.NotEmpty(t, ann.rows("FROM hudi_changes('swapped', 'earliest')"))
		ann.fails("FROM "+past, fault.ErrForbidden, "closed to you")
		ann.fails("FROM hudi_changes('swapped', 'earliest', (SELECT min(completed) FROM hudi_timeline('swapped') WHERE action = 'commit'))", fault.ErrForbidden, "closed to you")
	}
	columns := "SELECT column_name FROM (DESCRIBE " + past + ") WHERE column_name IN ('low', 'ts', 'tip')"
	assert.ElementsMatch(t, []string{`["low"]`}, l.under(catalog.Policy{Hide: []string{"ts"}}).rows(columns))
	assert.Len(t, l.under(catalog.Policy{Rows: "id = 1"}).rows(columns), 3)
}

func TestClaimsAreTextAndPlansAreNotShared(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	someone := l.under(catalog.Policy{Rows: "city = current_claim('city') OR rider = current_user"})
	for range 2 { // A statement that is repeated is bound in another way.
		for _, c := range []struct {
			name, city string
			want       []string
		}{{"ann", "rome", []string{"[13]"}}, {"ann", "pune", []string{"[20]", "[21]"}}, {"r9", "x' OR '' = '", []string{"[9]"}}, {"bob", "\x00", nil}} {
			someone.User, someone.Claims = c.name, map[string]string{"city": c.city, "it's": c.name}
			assert.ElementsMatch(t, c.want, someone.rows("SELECT id FROM trips WHERE ts > 0"))
			for _, someone.Dialect = range []planner.Dialect{planner.Spark, planner.DuckDB} {
				assert.Equal(t, []string{`["` + c.name + `",null]`}, someone.rows("SELECT current_claim(concat('it', chr(39), 's')), current_claim('none')"))
			}
			assert.Len(t, l.rows("SELECT id FROM trips WHERE ts > 0"), 8)
		}
	}
	assert.Equal(t, []string{"[null]"}, l.rows("SELECT current_claim('city')"))

	ann := l.under(catalog.Policy{Rows: "hour(to_timestamp(ts)) = 0 AND current_schema() = 'main'"})
	ann.TimeZone, ann.Schema = "Asia/Tokyo", "other"
	assert.Len(t, ann.rows("FROM trips"), 8, "the session has a say in the policy")
}

func TestATicketTellsOfNoFileAndGetsThePresentPolicy(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	ann := l.under(catalog.Policy{Rows: "fare > 3"})
	redeem := func(issuer, redeemer user) (parts string, rows []string) {
		issuer.SQL = "SELECT id FROM trips"
		plan, err := l.Plan(t.Context(), issuer.Request)
		require.NoError(t, err)
		split, err := plan.Split(t.Context(), 3)
		require.NoError(t, err)
		require.Len(t, split, 3)
		for _, part := range split {
			resumed, err := l.ResumeFor(t.Context(), part, redeemer.Request)
			require.NoError(t, err)
			some, err := rowsOf(t.Context(), resumed)
			require.NoError(t, err)
			rows = append(rows, some...)
		}
		return string(slices.Concat(split...)), rows
	}
	parts, rows := redeem(ann, ann)
	assert.NotRegexp(t, "oslo|lima|pune|rome", parts)
	assert.ElementsMatch(t, l.rows("SELECT id FROM trips WHERE fare > 3"), rows)
	for _, issuer := range []user{ann, l.under()} {
		_, rows = redeem(issuer, l.under(catalog.Policy{Rows: "city = current_claim('city')"}))
		assert.ElementsMatch(t, []string{"[1]", "[10]"}, rows)
	}
}

func TestReportsUnderAPolicy(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	for _, sql := range []string{
		"SELECT partition_path FROM hudi_partitions('trips')", "SELECT DISTINCT partition_path FROM hudi_files('trips')", "SHOW PARTITIONS trips",
		"SELECT partition_path FROM hudi_freshness('trips')", "SELECT DISTINCT partition_path FROM hudi_filesystem_view('trips')",
	} {
		for _, rows := range []string{"city = current_claim('city')", "reverse(_hoodie_partition_path) = 'olso'"} {
			assert.Equal(t, []string{`["oslo"]`}, l.under(catalog.Policy{Rows: rows}).rows(sql))
		}
		assert.ElementsMatch(t, l.rows(sql), l.under(catalog.Policy{Hide: []string{"fare"}}).rows(sql))
		for _, policy := range []catalog.Policy{{Rows: "fare > 3"}, {Mask: masks{"city": "'?'"}}} {
			l.under(policy).fails(sql, fault.ErrForbidden, "table trips: its partitions and files are not listed")
		}
	}
	const written = "SELECT count(total_records_written) > 0 FROM hudi_show_commits('trips')"
	assert.Equal(t, []string{"[false]"}, l.under(catalog.Policy{Rows: "fare > 3"}).rows(written))
	assert.Equal(t, []string{"[true]"}, l.under(catalog.Policy{Hide: []string{"fare"}}).rows(written))
}

func TestAnIndexDoesNotNameAHiddenColumn(t *testing.T) {
	l := open(t, "trips", "secondary_index_h12")
	for _, sql := range []string{"FROM hudi_properties('trips')", "FROM hudi_indexes('trips')"} {
		require.Contains(t, fmt.Sprint(l.rows(sql)), "by_rider")
		assert.NotContains(t, fmt.Sprint(l.under(catalog.Policy{Hide: []string{"rider"}}).rows(sql)), "rider")
	}
}

func TestAnErrorNamesNoHiddenPartition(t *testing.T) {
	l := open(t, "trips", "life_cow_h12")
	files, err := filepath.Glob(filepath.Join(l.dir, "trips", "lima", "*.parquet"))
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.Truncate(file, 10))
	}
	for _, sql := range []string{"FROM trips", "SELECT sum(fare) FROM trips", "SELECT max(id) FROM trips", "FROM trips ORDER BY id LIMIT 1", "FROM hudi_changes('trips', 'earliest')"} {
		l.fails(sql, fault.ErrCorrupt, "lima")
		for _, policy := range []catalog.Policy{{Rows: "fare > 3"}, {Rows: "id % 2 = 0"}, {Hide: []string{"city"}}} {
			assert.NotContains(t, l.under(policy).fails(sql, fault.ErrCorrupt, "table trips: it cannot be read"), "lima")
		}
	}
	l.under(catalog.Policy{Rows: "fare > 3"}).fails("FROM trips AT (VERSION => 'soon')", fault.ErrInvalid, `table trips: "soon" is not a time`)
}

// The allocator and goleak are what check this for leaks.
func TestAScreenStopsAnywhere(t *testing.T) {
	l := open(t, "trips", "life_mor_h12")
	ann := l.under(catalog.Policy{Rows: "id % 7 > 0", Mask: masks{"rider": "md5(rider)"}})
	for _, ann.SQL = range []string{"FROM trips", "SELECT upper(rider) FROM trips", "FROM hudi_changes('trips', 'earliest')"} {
		plan, err := l.Plan(t.Context(), ann.Request)
		require.NoError(t, err)
		for _, err := range plan.Run(t.Context()) {
			require.NoError(t, err)
			break
		}
		ctx, cancel := context.WithCancel(t.Context())
		for _, err := range plan.Run(ctx) {
			if cancel(); err != nil {
				require.ErrorIs(t, err, context.Canceled)
			}
		}
		cancel()
	}
}

func TestMasksStayWithTheirRowsAndFitEveryType(t *testing.T) {
	l := open(t, "many", "positions_many_row_groups_h12", "types", "types_parquet_h12")
	require.Equal(t, []string{"[true]"}, l.rows("SELECT count(*) > 2048 FROM many"), "DuckDB must answer in several pieces")
	ann := l.under(catalog.Policy{Rows: "id % 5 > 0", Mask: masks{"_hoodie_commit_time": "'row ' || id"}})
	assert.Equal(t, l.rows("SELECT count(*), count(*) FROM many WHERE id % 5 > 0"), ann.rows("SELECT count(*), count(*) FILTER (_hoodie_commit_time = 'row ' || id) FROM many"))

	same, nulls := masks{}, masks{}
	for _, row := range l.rows("SELECT column_name FROM (DESCRIBE types)") {
		column := strings.Trim(row, "[]")
		same[column], nulls[column] = column, "NULL"
	}
	for _, sql := range []string{"FROM types", "FROM hudi_changes('types', 'earliest')", "FROM hudi_table_changes('types', 'cdc', 'earliest')"} {
		assert.ElementsMatch(t, l.rows(sql), l.under(catalog.Policy{Mask: same}).rows(sql))
	}
	assert.Equal(t, l.rows("DESCRIBE types"), l.under(catalog.Policy{Mask: nulls}).rows("DESCRIBE types"))
	assert.Regexp(t, `^\[null(,null)+\]$`, l.under(catalog.Policy{Mask: nulls}).rows("FROM types")[0])
}
