package postgres

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/testlake"
	"hudiflight/postgres/internal/sqlstate"
)

// converse sends some messages and a Sync, and returns a word for each message of the answer. A row is its cells in brackets.
func converse(t testing.TB, client *pgx.Conn, messages ...pgproto3.FrontendMessage) string {
	t.Helper()
	frontend := client.PgConn().Frontend()
	for _, message := range messages {
		frontend.Send(message)
	}
	if _, simple := messages[len(messages)-1].(*pgproto3.Query); !simple {
		frontend.Send(&pgproto3.Sync{})
	}
	require.NoError(t, frontend.Flush())
	var words []string
	for {
		message, err := frontend.Receive()
		require.NoError(t, err)
		switch m := message.(type) {
		case *pgproto3.ReadyForQuery:
			return strings.Join(append(words, string(m.TxStatus)), " ")
		case *pgproto3.DataRow:
			words = append(words, "["+string(bytes.Join(m.Values, []byte(",")))+"]")
		case *pgproto3.CommandComplete:
			words = append(words, strings.ReplaceAll(string(m.CommandTag), " ", "_"))
		case *pgproto3.ErrorResponse:
			words = append(words, m.Code)
		case *pgproto3.NoticeResponse:
			words = append(words, "warning")
		case *pgproto3.ParameterStatus:
			words = append(words, m.Name+"="+m.Value)
		case *pgproto3.PortalSuspended:
			words = append(words, "suspended")
		case *pgproto3.EmptyQueryResponse:
			words = append(words, "empty")
		}
	}
}

// requireAnswers sends simple queries, each followed by its answer as [converse] gives it.
func requireAnswers(t *testing.T, client *pgx.Conn, script ...string) {
	t.Helper()
	for ; len(script) > 0; script = script[2:] {
		require.Equal(t, script[1], converse(t, client, &pgproto3.Query{String: script[0]}), script[0])
	}
}

func TestSimpleQueries(t *testing.T) {
	requireAnswers(t, startServer(t, Options{}).connect(t),
		"", "empty I",
		" ; -- nothing\n;", "empty I",
		"SELECT ';', $x$;$x$ /* ; /* ; */ */;; SELECT 2 AS \";\";", "[;,;] SELECT_1 [2] SELECT_1 I",
		"SELECT 1; SELEC 2; SELECT 3", "[1] SELECT_1 42601 I",
		"SELECT id FROM trips WHERE false", "SELECT_0 I",
		`SET dialect = spark; SELECT 'a\';b', 7 DIV 2; RESET dialect; SELECT 'a\'`, `SET [a';b,3] SELECT_1 RESET [a\] SELECT_1 I`,
		"USE sales; SELECT count(*) FROM orders; SHOW search_path; RESET ALL", "SET [2] SELECT_1 [sales, main] SHOW RESET I",
	)
}

func TestErrorsHaveTheirCodes(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	for sql, code := range map[string]sqlstate.Code{
		"SELECT 'open":                       sqlstate.SyntaxError,
		"SELECT * FROM nowhere":              sqlstate.UndefinedTable,
		"SELECT nothing FROM trips":          sqlstate.UndefinedColumn,
		"SELECT id FROM trips a, trips b":    sqlstate.AmbiguousColumn,
		"SELECT id, count(*) FROM trips":     sqlstate.GroupingError,
		"SELECT nothing(1)":                  sqlstate.UndefinedFunction,
		"SELECT rider::int FROM trips":       sqlstate.InvalidTextRepresentation,
		"SELECT 2147483647 + id FROM trips":  sqlstate.NumericValueOutOfRange,
		"SELECT $1":                          sqlstate.UndefinedParameter,
		"SELECT '\xff'":                      sqlstate.CharacterNotInRepertoire,
		"FROM read_csv('rows.csv')":          sqlstate.InsufficientPrivilege,
		"COPY trips TO 'rows.csv'":           sqlstate.InsufficientPrivilege,
		"insert into trips values (1)":       sqlstate.ReadOnlyTransaction,
		"/* */ CREATE TABLE t (a int)":       sqlstate.ReadOnlyTransaction,
		"COPY trips FROM STDIN":              sqlstate.ReadOnlyTransaction,
		"COPY (DELETE FROM trips) TO STDOUT": sqlstate.ReadOnlyTransaction,
		"DEALLOCATE nothing":                 sqlstate.InvalidStatementName,
		"LISTEN trips":                       sqlstate.FeatureNotSupported,

		"WITH a AS (SELECT 1) INSERT INTO trips SELECT * FROM a": sqlstate.ReadOnlyTransaction,
		"WITH a AS (SELECT 1) DELETE FROM trips":                 sqlstate.ReadOnlyTransaction,
		"WITH a AS (UPDATE trips SET id = 1) SELECT 1":           sqlstate.ReadOnlyTransaction,
		"SET statement_timeout = 20; " + endless:                 sqlstate.QueryCanceled,
	} {
		requireRefused(t, client, code, sql)
	}
}

func TestLargeResultsArriveWholeAndInOrder(t *testing.T) {
	const count = 200_000
	sql := "SELECT n, n::text AS label FROM range(" + strconv.Itoa(count) + ") t(n) ORDER BY n DESC"
	client := startServer(t, Options{}).connect(t)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeSimpleProtocol, pgx.QueryExecModeCacheStatement} {
		rows, err := client.Query(t.Context(), sql, mode)
		require.NoError(t, err)
		next, n, label := count-1, 0, ""
		tag, err := pgx.ForEachRow(rows, []any{&n, &label}, func() error {
			if n != next || label != strconv.Itoa(n) {
				t.Fatalf("got %d and %q in place of %d", n, label, next)
			}
			next--
			return nil
		})
		require.NoError(t, err)
		require.Equal(t, -1, next)
		require.EqualValues(t, count, tag.RowsAffected())
	}
}

func TestAFailureAfterSomeRowsIsNoShortResult(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	const failsLate = "SELECT (CASE WHEN n < 500000 THEN '1' ELSE 'x' END)::int FROM range(600000) t(n)"
	requireRefused(t, client, sqlstate.InvalidTextRepresentation, failsLate)
	run(t, client, "DECLARE c CURSOR WITH HOLD FOR "+failsLate)
	requireRefused(t, client, sqlstate.InvalidTextRepresentation, "MOVE ALL IN c")
	requireRefused(t, client, sqlstate.InvalidTextRepresentation, "FETCH 1 FROM c")
}

func TestPortals(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	parse := &pgproto3.Parse{Name: "s", Query: "SELECT id FROM trips WHERE id < $1 ORDER BY id"}
	bind := func(portal, below string) *pgproto3.Bind {
		return &pgproto3.Bind{PreparedStatement: "s", DestinationPortal: portal, Parameters: [][]byte{[]byte(below)}}
	}
	take := func(portal string, rows uint32) *pgproto3.Execute {
		return &pgproto3.Execute{Portal: portal, MaxRows: rows}
	}

	require.Equal(t, "[1] [2] suspended [1] suspended [4] SELECT_1 SELECT_0 I",
		converse(t, client, parse, bind("a", "5"), bind("b", "3"), take("a", 2), take("b", 1), take("a", 2), take("a", 0)))
	require.Equal(t, "34000 I", converse(t, client, take("b", 1)), "a portal ends with its transaction")
	require.Equal(t, "42P05 I", converse(t, client, parse, bind("", "5"), take("", 0)), "what follows an error is skipped")
	require.Equal(t, "42P03 I", converse(t, client, bind("a", "5"), bind("a", "5")))
	require.Equal(t, "08P01 I", converse(t, client, &pgproto3.Bind{PreparedStatement: "s"}))
	require.Equal(t, "42601 I", converse(t, client, &pgproto3.Parse{Query: "SELECT 1; SELECT 2"}))
	require.Equal(t, "empty I", converse(t, client, &pgproto3.Parse{}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, take("", 0)))

	requireAnswers(t, client, "BEGIN", "BEGIN T")
	require.Equal(t, "[1] suspended T", converse(t, client, bind("a", "5"), take("a", 1)))
	require.Equal(t, "[2] suspended T", converse(t, client, take("a", 1)))
	require.Equal(t, "34000 E", converse(t, client, &pgproto3.Close{ObjectType: 'P', Name: "a"}, take("a", 1)))
	requireAnswers(t, client, "ROLLBACK", "ROLLBACK I")
	require.Equal(t, "26000 I", converse(t, client, &pgproto3.Close{ObjectType: 'S', Name: "s"}, bind("", "5")))
}

func TestCursors(t *testing.T) {
	s := startServer(t, Options{})
	client := s.connect(t)
	requireAnswers(t, client,
		"DECLARE c CURSOR FOR SELECT 1", "25P01 I",
		"BEGIN; DECLARE C NO SCROLL CURSOR FOR FROM range(6); FETCH c", "BEGIN DECLARE_CURSOR [0] FETCH_1 T",
		"FETCH FORWARD 2 FROM c; MOVE 1 IN c", "[1] [2] FETCH_2 MOVE_1 T",
		"FETCH ALL IN c; FETCH NEXT FROM c", "[4] [5] FETCH_2 FETCH_0 T",
		`DECLARE "Kept" CURSOR WITH HOLD FOR `+flood+"; COMMIT", "DECLARE_CURSOR COMMIT I",
		"FETCH c", "34000 I",
		`FETCH 2 FROM "Kept"`, "[0] [1] FETCH_2 I",
		`FETCH BACKWARD 1 FROM "Kept"`, "0A000 I",
		`BEGIN; DECLARE lost CURSOR WITH HOLD FOR SELECT 1; FETCH "Kept"; ROLLBACK; FETCH "Kept"; FETCH lost`,
		"BEGIN DECLARE_CURSOR [2] FETCH_1 ROLLBACK [3] FETCH_1 34000 I",
		"BEGIN; DECLARE b BINARY CURSOR FOR SELECT 65::smallint; FETCH b; END", "BEGIN DECLARE_CURSOR [\x00A] FETCH_1 COMMIT I",
	)
	s.awaitQueries(t, 1)
	requireAnswers(t, client, "CLOSE ALL", "CLOSE_CURSOR_ALL I")
	s.awaitQueries(t, 0)
}

func TestAResultThatChangedSinceItWasDescribedIsAnError(t *testing.T) {
	s := startServer(t, Options{})
	client := s.connect(t)
	for name, sql := range map[string]string{"types": "SELECT ts FROM trips", "names": "SELECT COLUMNS('^(id|a)$') FROM trips WHERE $1"} {
		_, err := client.PgConn().Prepare(t.Context(), name, sql, nil)
		require.NoError(t, err)
	}
	bind, describe, execute := &pgproto3.Bind{PreparedStatement: "portal"}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}
	require.Equal(t, "[200] SELECT_1 I", converse(t, client, &pgproto3.Parse{Name: "portal", Query: "SELECT max(ts) FROM trips"}, bind, describe, execute))

	require.NoError(t, os.RemoveAll(filepath.Join(s.lake, "trips")))
	testlake.Unpack(t, "composite_key_h12", filepath.Join(s.lake, "trips"))
	require.Equal(t, "0A000 I", converse(t, client, &pgproto3.Bind{PreparedStatement: "types"}, execute))
	require.Equal(t, "0A000 I", converse(t, client, &pgproto3.Bind{PreparedStatement: "names", Parameters: [][]byte{[]byte("true")}}, execute))
	require.Equal(t, "0A000 I", converse(t, client, bind, execute))
	require.Equal(t, "[2024-02] SELECT_1 I", converse(t, client, bind, describe, execute), "a client that asks again knows what it gets")
}

func TestALiveFeedSendsItsRowsAsTheyCome(t *testing.T) {
	client := startServer(t, Options{}).connect(t).PgConn()
	feed := client.ExecParams(t.Context(), "SELECT after.b FROM hudi_changes('sales.orders', 'earliest', follow => true)", nil, nil, nil, nil)
	require.True(t, feed.NextRow())
	require.Contains(t, []string{"x", "y"}, string(feed.Values()[0]))
	require.NoError(t, client.CancelRequest(t.Context()))
	_, err := feed.Close()
	requireCode(t, sqlstate.QueryCanceled, err)
}

func TestCopy(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	const awkward = `COPY (SELECT 1 AS n, E'a\tb\\c\n"d",' AS "x,y", '' AS empty, NULL AS nothing, ['p q'] AS list) TO STDOUT `
	for sql, want := range map[string]string{
		awkward:                `1	a\tb\\c\n"d",		\N	{"p q"}` + "\n",
		awkward + "CSV HEADER": "n,\"x,y\",empty,nothing,list\n1,\"a\tb\\c\n\"\"d\"\",\",\"\",,\"{\"\"p q\"\"}\"\n",

		awkward + "WITH DELIMITER AS ',' NULL AS '-'":                                    `1,a\tb\\c\n"d"\,,,-,{"p q"}` + "\n",
		awkward + `(FORMAT csv, DELIMITER E'\t', QUOTE '''', NULL 'x', FORCE_QUOTE (n))`: "'1'\t'a\tb\\c\n\"d\",'\t\tx\t{\"p q\"}\n",

		`COPY (SELECT '\.') TO STDOUT (FORMAT csv, HEADER false)`: `"\."` + "\n",
		"COPY sales.orders (a) TO STDOUT":                         "1\n1\n",
		"COPY (SELECT 7, NULL::text) TO STDOUT (FORMAT binary)":   "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\xff\xff\xff\xff" + "\xff\xff",
		"COPY (SELECT 7 WHERE false) TO STDOUT BINARY":            "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\xff\xff",
	} {
		var got bytes.Buffer
		_, err := client.PgConn().CopyTo(t.Context(), &got, sql)
		require.NoError(t, err, sql)
		require.Equal(t, want, got.String(), sql)
	}
	for options, code := range map[string]sqlstate.Code{
		"(FORMAT parquet)": sqlstate.InvalidParameterValue, "DELIMITER 'n'": sqlstate.InvalidParameterValue, "CSV QUOTE ','": sqlstate.InvalidParameterValue,
		"(QUOTE '|')": sqlstate.FeatureNotSupported, "CSV FORCE QUOTE other": sqlstate.UndefinedColumn, "(FORMAT csv": sqlstate.SyntaxError,
	} {
		requireRefused(t, client, code, awkward+options)
	}
}

func TestABatchStopsAtItsFirstError(t *testing.T) {
	client := startServer(t, Options{}).connect(t)
	var batch pgconn.Batch
	for _, sql := range []string{"SET application_name = batch", "SELECT 1", "SELECT nothing", "SELECT 3"} {
		batch.ExecParams(sql, nil, nil, nil, nil)
	}
	results, err := client.PgConn().ExecBatch(t.Context(), &batch).ReadAll()
	requireCode(t, sqlstate.UndefinedColumn, err)
	require.Len(t, results, 2)
	require.Equal(t, []string{""}, run(t, client, "SHOW application_name"), "the batch was one transaction")
}
