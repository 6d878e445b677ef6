package postgres

import (
	"testing"
)

func TestTransactionStatus(t *testing.T) {
	requireAnswers(t, startServer(t, Options{}).connect(t),
		"COMMIT", "warning COMMIT I",
		"SAVEPOINT a", "25P01 I",
		"START TRANSACTION ISOLATION LEVEL READ UNCOMMITTED, READ WRITE", "START_TRANSACTION T",
		"BEGIN", "warning BEGIN T",
		"DISCARD ALL", "25001 E",
		"SELECT 1", "25P02 E",
		"COMMIT", "ROLLBACK I",
		"BEGIN READ ONLY; SAVEPOINT a; SAVEPOINT b; SELECT nothing", "BEGIN SAVEPOINT SAVEPOINT 42703 E",
		"ROLLBACK TO SAVEPOINT a; SELECT 1", "ROLLBACK [1] SELECT_1 T",
		"RELEASE b", "3B001 E",
		"ROLLBACK TO a; RELEASE SAVEPOINT a; COMMIT AND CHAIN", "ROLLBACK RELEASE COMMIT T",
		"ABORT", "ROLLBACK I",
	)
}

func TestNoIsolationIsClaimedThatIsNotKept(t *testing.T) {
	requireAnswers(t, startServer(t, Options{}).connect(t),
		"BEGIN ISOLATION LEVEL REPEATABLE READ", "0A000 I",
		"SET TRANSACTION READ ONLY, ISOLATION LEVEL SERIALIZABLE", "0A000 I",
		"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE", "0A000 I",
		"SET default_transaction_isolation = 'repeatable read'", "0A000 I",
		"SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE; SET transaction_read_only = off; SHOW transaction_read_only", "SET SET [on] SHOW I",
		"SHOW TRANSACTION ISOLATION LEVEL", "[read committed] SHOW I",
	)
}

func TestSettingsLastAsLongAsTheirTransaction(t *testing.T) {
	requireAnswers(t, startServer(t, Options{}).connect(t),
		"SET application_name = kept", "SET application_name=kept I",
		"SET application_name = lost; SELECT nothing", "SET 42703 I",
		"BEGIN; SET application_name TO 'lost'", "BEGIN SET application_name=lost T",
		"ROLLBACK", "ROLLBACK application_name=kept I",
		"BEGIN; SET LOCAL search_path = sales; SET work_mem = '1GB'; SELECT count(*) FROM orders", "BEGIN SET SET [2] SELECT_1 T",
		"SAVEPOINT a; USE main; ROLLBACK TO a; SHOW search_path", "SAVEPOINT SET ROLLBACK [sales, main] SHOW T",
		"COMMIT; SHOW search_path; SHOW work_mem", "COMMIT [main] SHOW [1GB] SHOW I",
		"DISCARD ALL", "DISCARD_ALL application_name= I",
	)
}

func TestSettings(t *testing.T) {
	s := startServer(t, Options{})
	const noon = "; SELECT TIMESTAMPTZ '2025-07-01 12:00:00Z'"
	requireAnswers(t, s.connect(t),
		"SET TIME ZONE 'europe/oslo'"+noon, "SET [2025-07-01 14:00:00+02] SELECT_1 TimeZone=Europe/Oslo I",
		"SET TIME ZONE -8"+noon, "SET [2025-07-01 04:00:00-08] SELECT_1 TimeZone=<-08>+08 I",
		"SET timezone = 'GMT-05:30'"+noon, "SET [2025-07-01 17:30:00+05:30] SELECT_1 TimeZone=<+05:30>-05:30 I",
		"SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE", "SET TimeZone=<-03:30>+03:30 I",
		"SET timezone = '<+01>-01'", "SET TimeZone=<+01>-01 I",
		"SELECT pg_catalog.set_config('TimeZone', 'utc', false)", "[UTC] SELECT_1 TimeZone=UTC I",
		"SET timezone = Mars", "22023 I",

		`SET search_path TO "$user", public, Sales, main; SHOW search_path`, "SET [sales, main] SHOW I",
		"SET search_path = public; SHOW search_path", "SET [main] SHOW I",
		"SET search_path = slaes", "3F000 I",
		"SET search_path = main, sales", "0A000 I",

		"SET statement_timeout = 120000; SHOW statement_timeout; SET statement_timeout TO DEFAULT; SHOW statement_timeout", "SET [2min] SHOW SET [0] SHOW I",
		"SET statement_timeout = 'soon'", "22023 I",
		"SET NAMES 'utf-8'; SET DateStyle = ISO; SET extra_float_digits = 3; SET spark.sql.shuffle.partitions = 1", "SET SET SET SET I",
		"SET client_encoding = LATIN1", "0A000 I",
		"SET DateStyle = 'German'", "0A000 I",
		"SET ROLE admin", "0A000 I",
		"SET server_version = 9", "55P02 I",
		"SET nothing = 1", "42704 I",
		"SHOW SERVER_VERSION_NUM", "[150000] SHOW I",
		"SET SESSION AUTHORIZATION DEFAULT; RESET ALL; CLOSE ALL; UNLISTEN *; DISCARD TEMP", "SET RESET CLOSE_CURSOR_ALL UNLISTEN DISCARD_TEMP I",
	)
	requireAnswers(t, dial(t, s.url("ann", `sslmode=disable&TimeZone=Asia/Tokyo&options=-c%20search_path%3Dsales%20--application-name%3Dtwo%5C%20words`)),
		"SET search_path = main; SET TIME ZONE UTC; RESET ALL; SHOW search_path; SHOW TIME ZONE; SHOW application_name",
		"SET SET RESET [sales, main] SHOW [Asia/Tokyo] SHOW [two words] SHOW I",
	)
}
