package duckdb

import (
	"time"

	"hudiflight/internal/sqltext"
)

// A Session is what a query may ask of its surroundings. It is given, so that
// planning and running agree. The zero Session reads the clock, and is in the schema main.
type Session struct {
	Now    time.Time
	Schema string
	// TimeZone is empty for UTC.
	TimeZone string
	User     string
}

// sessionSetUp shadows DuckDB's functions with ones that read the session.
const sessionSetUp = `
SET GLOBAL TimeZone = 'UTC';
SET GLOBAL Calendar = 'gregorian';
CREATE MACRO now() AS coalesce(getvariable('now'), system.main.now());
CREATE MACRO get_current_timestamp() AS now();
CREATE MACRO "current_timestamp"() AS now();
CREATE MACRO transaction_timestamp() AS now();
CREATE MACRO current_localtimestamp() AS now()::TIMESTAMP;
CREATE MACRO current_localtime() AS now()::TIMESTAMP::TIME;
CREATE MACRO get_current_time() AS now()::TIMETZ;
CREATE MACRO today() AS now()::DATE;
CREATE MACRO "current_date"() AS now()::DATE;
CREATE MACRO "current_schema"() AS coalesce(getvariable('schema'), 'main');
CREATE MACRO current_schemas(implicit) AS CASE "current_schema"() WHEN 'main' THEN ['main'] ELSE ["current_schema"(), 'main'] END;
CREATE MACRO current_database() AS 'hudi';
CREATE MACRO "current_catalog"() AS 'hudi';`

func (c *conn) enter(session Session) error {
	if c.session == session {
		return nil
	} else if c.session = session; session == (Session{}) {
		return c.exec("RESET VARIABLE now; RESET VARIABLE schema")
	}
	return c.exec("SET VARIABLE now = " + sqltext.TimestampTZ(session.Now) + "; SET VARIABLE schema = " + sqltext.Text(session.Schema))
}
