package postgres

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/postgres/internal/sqlstate"

	"hudiflight/planner"
)

// A value's text is PostgreSQL 15's, where that has the type.
var values = []struct {
	sql  string
	oid  uint32
	text string
}{
	{"true", pgtype.BoolOID, "t"},
	{"(-128)::tinyint", pgtype.Int2OID, "-128"},
	{"4294967295::uinteger", pgtype.Int8OID, "4294967295"},
	{"'-9223372036854775808'::bigint", pgtype.Int8OID, "-9223372036854775808"},
	{"18446744073709551615::ubigint", pgtype.NumericOID, "18446744073709551615"},
	{"'-170141183460469231731687303715884105728'::hugeint", pgtype.NumericOID, "-170141183460469231731687303715884105728"},
	{"'-0.00120'::decimal(38,5)", pgtype.NumericOID, "-0.00120"},
	{"'100000000000000000000.00000000000000001'::decimal(38,17)", pgtype.NumericOID, "100000000000000000000.00000000000000001"},
	{"0.1::float4", pgtype.Float4OID, "0.1"},
	{"1e15::float8", pgtype.Float8OID, "1e+15"},
	{"0.1::float8 + 0.2::float8", pgtype.Float8OID, "0.30000000000000004"},
	{"'-inf'::float8", pgtype.Float8OID, "-Infinity"},
	{"'naïve 🚕'", pgtype.TextOID, "naïve 🚕"},
	{"'a' || chr(0) || 'b'", pgtype.TextOID, "a\x00b"},
	{"from_hex('00ff5c')", pgtype.ByteaOID, `\x00ff5c`},
	{"DATE '1969-12-31'", pgtype.DateOID, "1969-12-31"},
	{"DATE '0044-03-15 (BC)'", pgtype.DateOID, "0044-03-15 BC"},
	{"DATE '-infinity'", pgtype.DateOID, "-infinity"},
	{"TIME '24:00:00'", pgtype.TimeOID, "24:00:00"},
	{"TIME '01:02:03.04'", pgtype.TimeOID, "01:02:03.04"},
	{"TIMESTAMP '1969-12-31 23:59:59.999999'", pgtype.TimestampOID, "1969-12-31 23:59:59.999999"},
	{"TIMESTAMP '12345-01-01'", pgtype.TimestampOID, "12345-01-01 00:00:00"},
	{"TIMESTAMP 'infinity'", pgtype.TimestampOID, "infinity"},
	{"'2025-01-01 00:00:01'::timestamp_s", pgtype.TimestampOID, "2025-01-01 00:00:01"},
	{"TIMESTAMPTZ '2025-03-09 06:59:59.5Z'", pgtype.TimestamptzOID, "2025-03-09 01:59:59.5-05"},
	{"TIMESTAMPTZ '1800-01-01 00:00:00Z'", pgtype.TimestamptzOID, "1799-12-31 19:03:58-04:56:02"},
	{"INTERVAL '14 months' - INTERVAL '3 days' + INTERVAL '100 hours 0.5 seconds'", pgtype.IntervalOID, "1 year 2 mons -3 days +100:00:00.5"},
	{"INTERVAL '-1 second'", pgtype.IntervalOID, "-00:00:01"},
	{"INTERVAL '0 days'", pgtype.IntervalOID, "00:00:00"},
	{"[1, NULL, 3]", pgtype.Int4ArrayOID, "{1,NULL,3}"},
	{"[]::text[]", pgtype.TextArrayOID, "{}"},
	{`['', 'null', 'a"b\', 'c d', 'e']`, pgtype.TextArrayOID, `{"","null","a\"b\\","c d",e}`},
	{"[from_hex('01')]", pgtype.ByteaArrayOID, `{"\\x01"}`},
	{"[TIMESTAMP '2025-01-01']", pgtype.TimestampArrayOID, `{"2025-01-01 00:00:00"}`},
	{"[[1], [2, 3], NULL]", pgtype.JSONOID, "[[1],[2,3],null]"},
	{`{'a"': 'x' || chr(10) || chr(1), b: ['nan'::float8, 1], c: 1.50, d: TIMESTAMPTZ '2025-01-01 00:00:00Z'}`, pgtype.JSONOID,
		`{"a\"":"x\n\u0001","b":["NaN",1],"c":1.50,"d":"2024-12-31T19:00:00-05:00"}`},
	{"MAP {1: true, 2: NULL}", pgtype.JSONOID, `{"1":true,"2":null}`},
	{"union_value(n := 2)", pgtype.JSONOID, "2"},
}

func TestValuesAreTheSameInBothFormats(t *testing.T) {
	client := dial(t, startServer(t, Options{}).url("ann", "sslmode=disable&timezone=America/New_York"))
	types := client.TypeMap()
	for _, value := range values {
		result := client.PgConn().ExecParams(t.Context(), "SELECT v, v FROM (VALUES (1, "+value.sql+"), (2, NULL)) t(n, v) ORDER BY n", nil, nil, nil, []int16{0, 1}).Read()
		require.NoError(t, result.Err, value.sql)
		assert.Equal(t, value.oid, result.FieldDescriptions[0].DataTypeOID, value.sql)
		assert.Equal(t, value.text, string(result.Rows[0][0]), value.sql)
		assert.Equal(t, [][]byte{nil, nil}, result.Rows[1], value.sql)

		// pgx reads each, and writes it again in one format.
		var again [2]string
		for format, data := range result.Rows[0] {
			codec, _ := types.TypeForOID(value.oid)
			decoded, err := codec.Codec.DecodeValue(types, value.oid, int16(format), data)
			require.NoError(t, err, value.sql)
			if infinity, ok := decoded.(pgtype.InfinityModifier); ok {
				again[format] = infinity.String()
				continue
			}
			encoded, err := types.Encode(value.oid, pgx.TextFormatCode, decoded, nil)
			require.NoError(t, err, value.sql)
			again[format] = string(encoded)
		}
		assert.Equal(t, again[0], again[1], value.sql)
	}
}

func TestANULInTextIsWarnedOfOnce(t *testing.T) {
	config, err := pgx.ParseConfig(startServer(t, Options{}).url("ann", "sslmode=disable"))
	require.NoError(t, err)
	var warnings []string
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { warnings = append(warnings, notice.Message) }
	client, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	defer client.Close(t.Context())

	run(t, client, "SELECT rider, {a: chr(0)} FROM trips")
	require.Empty(t, warnings, "JSON escapes it")
	run(t, client, "SELECT 'a', n || chr(0) AS cut FROM range(200000) t(n)")
	require.Len(t, warnings, 1)
	require.Contains(t, warnings[0], "column cut has a NUL")
}

func TestNanosecondsAreNeverDropped(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	const sql = "SELECT '2025-01-01 00:00:00.000000001'::timestamp_ns"
	require.Equal(t, []string{"2025-01-01 00:00:00.000000001"}, run(t, client, sql))
	requireCode(t, sqlstate.DatetimeFieldOverflow, client.PgConn().ExecParams(t.Context(), sql, nil, nil, nil, []int16{1}).Read().Err)
}

func TestParametersAsAClientSendsThatAsksForTheirTypes(t *testing.T) {
	client := dial(t, startServer(t, Options{}).url("ann", "sslmode=disable&timezone=Asia/Tokyo"))
	instant := time.Date(1970, 1, 1, 0, 0, 4, 999999000, time.UTC)
	for _, c := range []struct {
		sql   string
		value any
		want  string
	}{
		{"rider FROM trips WHERE id = $1", 6, "r6"},
		{"id FROM trips WHERE rider = $1", "r9", "9"},
		{"count(*) FROM trips WHERE rider = $1", "' OR ''='", "0"},
		{"count(*) FROM trips WHERE id = $1", nil, "0"},
		{"sum(id) FROM trips WHERE id = ANY($1)", []int{4, 5, 99}, "9"},
		{"sum(id) FROM trips WHERE rider = ANY ( $1 )", []string{"r4", "r6"}, "10"},
		{"count(*) FROM trips WHERE id <> ALL($1)", []int{}, "12"},
		{"count(*) FROM trips WHERE id <> ALL($1)", []int(nil), "0"},
		{"sum(id - $1) FROM trips WHERE id = 6", "2", "4"},
		{"count(*) FROM (FROM trips LIMIT $1)", 3, "3"},
		{"count(*) FROM hudi_query('trips', $1)", "snapshot", "12"},
		{"id FROM types WHERE small = $1", "-7.5", "5"},
		{"id FROM types WHERE bytes = $1", []byte{0, 0xff, 0x16}, "5"},
		{"id FROM types WHERE day = $1", time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), "5"},
		{"id FROM types WHERE moment = $1", instant, "5"},
		{"max(id) FROM types WHERE f64 = $1", math.NaN(), "7"},
		{"$1::date", pgtype.Date{InfinityModifier: pgtype.Infinity, Valid: true}, "infinity"},
		{"$1::date", time.Date(-43, 3, 15, 0, 0, 0, 0, time.UTC), "0044-03-15 BC"},
		{"$1::timestamp", time.Date(-43, 3, 15, 1, 2, 3, 0, time.UTC), "0044-03-15 01:02:03 BC"},
		{"$1::interval", pgtype.Interval{Months: -1, Days: 2, Microseconds: -3, Valid: true}, "-1 mons +2 days -00:00:00.000003"},
		{"$1::decimal(38,10)", "1234567890123456789012345678.0123456789", "1234567890123456789012345678.0123456789"},
	} {
		var got string
		if assert.NoError(t, client.QueryRow(t.Context(), "SELECT "+c.sql, pgx.QueryResultFormats{pgx.TextFormatCode}, c.value).Scan(&got), c.sql) {
			assert.Equal(t, c.want, got, c.sql)
		}
	}
}

func TestParametersInText(t *testing.T) {
	client := dial(t, startServer(t, Options{}).url("ann", "sslmode=disable&timezone=Asia/Tokyo"))
	ask := func(sql string, oid uint32, value string) (string, error) {
		result := client.PgConn().ExecParams(t.Context(), "SELECT "+sql, [][]byte{[]byte(value)}, []uint32{oid}, nil, nil).Read()
		if len(result.Rows) != 1 {
			return "", result.Err
		}
		return string(result.Rows[0][0]), result.Err
	}
	for _, c := range []struct {
		sql         string
		oid         uint32
		value, want string
	}{
		{"rider FROM trips WHERE id = $1", 0, "6", "r6"},
		{"rider FROM trips WHERE id = $1 + 1", 0, "5", "r6"},
		{"id * $1 FROM trips WHERE id = 1", 0, "1.5", "1.5"},
		{"count(*) FROM types WHERE id = 5 AND small < $1", 0, "-7.499", "1"},
		{"rider FROM trips WHERE id = $1", pgtype.VarcharOID, "6", "r6"},
		{"sum(id) FROM trips WHERE rider = ANY($1)", 0, `{r4,"r6",NULL}`, "10"},
		{"sum(id) FROM trips WHERE id = ANY($1)", 0, `{4,5}`, "9"},
		{"count(*) FROM types WHERE bytes = '\\x00FF16' AND id = $1", 0, "5", "1"},
		{"$1 - moment FROM types WHERE id = 5", pgtype.TimestamptzOID, "1970-01-02 00:00:05Z", "1 day 00:00:00.000001"},
		{"$1", 0, `{not an array`, "{not an array"},
		{"id FROM types WHERE bytes = $1", 0, `\x00ff16`, "5"},
		// JDBC adds its own offset to every kind of time, and gives no type.
		{"id FROM types WHERE wall = $1", 0, "2024-03-16 02:30:00.000001+05:30", "5"},
		{"id FROM types WHERE day = $1", 0, "1969-12-31 -08", "5"},
		{"id FROM types WHERE moment = $1", 0, "1970-01-01 01:00:04.999999+01", "5"},
		{"id FROM types WHERE moment = $1", pgtype.TimestamptzOID, "1970-01-01 09:00:04.999999", "5"},
		{"round(1.26, $1)", pgtype.Int8OID, "1", "1.3"},
		{"$1", pgtype.NumericOID, "-1.25E+3", "-1250"},
		{"$1", pgtype.NumericArrayOID, "{1.5,22.25}", "{1.50,22.25}"},
		{"$1", pgtype.ByteaOID, `a\\\001`, `\x615c01`},
		{"$1", pgtype.DateOID, "0044-03-15 BC +01", "0044-03-15 BC"},
		{"$1", pgtype.DateArrayOID, "{2025-01-01,infinity}", "{2025-01-01,infinity}"},
		{"$1", pgtype.TimestamptzOID, "0044-03-15 12:00:00+00 BC", "0044-03-15 21:18:59+09:18:59 BC"},
		{"$1", pgtype.IntervalOID, "1 year 2 mons -3 days +04:05:06.5", "1 year 2 mons -3 days +04:05:06.5"},
	} {
		got, err := ask(c.sql, c.oid, c.value)
		assert.NoError(t, err, c.sql)
		assert.Equal(t, c.want, got, c.sql)
	}
	for value, oid := range map[string]uint32{"1.5": pgtype.Int4OID, "2147483648": pgtype.Int4OID, "1e50": pgtype.NumericOID, "{1": pgtype.Int4ArrayOID, "soon": pgtype.DateOID} {
		_, err := ask("$1", oid, value)
		requireCode(t, sqlstate.InvalidTextRepresentation, err)
	}
	_, err := ask("id FROM types WHERE day > $1", 0, "1/2/24")
	require.ErrorContains(t, err, "ambiguous")
	_, err = ask("$1", pgtype.Int4ArrayOID, "{"+strings.Repeat("1,", 100_000)+"1}")
	requireCode(t, sqlstate.ProgramLimitExceeded, err)
}

func TestAResultKeepsItsTypeWhateverItsParameters(t *testing.T) {
	client := startServer(t, Options{}).connect(t).PgConn()
	described, err := client.Prepare(t.Context(), "s", "SELECT $1, coalesce($1, 1), $2", []uint32{pgtype.Int8OID})
	require.NoError(t, err)
	require.Equal(t, []uint32{pgtype.Int8OID, pgtype.TextOID}, described.ParamOIDs)
	for _, parameters := range [][][]byte{{nil, nil}, {[]byte("1"), []byte("a")}} {
		result := client.ExecPrepared(t.Context(), "s", parameters, nil, []int16{1}).Read()
		require.NoError(t, result.Err)
		require.Equal(t, [][]byte{{0, 0, 0, 0, 0, 0, 0, 1}, parameters[1]}, result.Rows[0][1:])
	}
}

func TestParametersInSparksDialect(t *testing.T) {
	client := dial(t, startServer(t, Options{}).url("ann", "sslmode=disable&dialect=spark"))
	var rider string
	require.NoError(t, client.QueryRow(t.Context(), `SELECT concat(rider, "$1") FROM trips WHERE city = $2 AND id BETWEEN $1 AND $1`, 6, "lima").Scan(&rider))
	require.Equal(t, "r6$1", rider)
}

func TestADefaultOfSparkDoesNotTurnAToolsColumnsIntoStrings(t *testing.T) {
	client := startServer(t, Options{Dialect: planner.Spark}).connect(t)
	first := func(sql string) (value string, err error) {
		err = client.QueryRow(t.Context(), sql).Scan(&value)
		return value, err
	}
	const quoted = `SELECT "rider" FROM trips WHERE id = 6`
	_, err := first(quoted)
	require.ErrorContains(t, err, "is a string and not a column")
	for sql, want := range map[string]string{
		`SELECT "a"`: "a", "SELECT `rider` FROM trips WHERE id = 6": "r6", `SELECT "relname" FROM pg_catalog.pg_class WHERE relname = 'trips'`: "trips",
	} {
		got, err := first(sql)
		require.NoError(t, err, sql)
		require.Equal(t, want, got)
	}
	for dialect, want := range map[string]string{"duckdb": "r6", "spark": "rider"} {
		_, err = client.Exec(t.Context(), "SET dialect = "+dialect)
		require.NoError(t, err)
		got, err := first(quoted + " -- " + dialect) // pgx would reuse the other's prepared statement.
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}
