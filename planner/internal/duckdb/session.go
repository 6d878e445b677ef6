package duckdb

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"hudiflight/internal/sqltext"
)

// A Session is what a query may ask of its surroundings. It is given, so that planning and
// running agree. The zero Session reads the clock, and is that of an anonymous user in the schema main and in UTC.
type Session struct {
	Now    time.Time
	Schema string
	// TimeZone is a region, an offset such as +05:30, or empty for UTC.
	TimeZone string
	User     string
	Claims   Claims
}

// Claims are what current_claim gives, as the SQL of a map, so that a session stays comparable. The zero value has none.
type Claims string

// ClaimsOf returns equal claims for equal maps.
func ClaimsOf(claims map[string]string) Claims {
	if len(claims) == 0 {
		return ""
	}
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		entries = append(entries, sqltext.Text(name)+": "+sqltext.Text(claims[name]))
	}
	return Claims("MAP {" + strings.Join(entries, ", ") + "}")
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
CREATE MACRO "current_catalog"() AS 'hudi';
CREATE MACRO "current_user"() AS coalesce(getvariable('user'), 'anonymous');
CREATE MACRO "session_user"() AS "current_user"();
CREATE MACRO "current_role"() AS "current_user"();
CREATE MACRO "user"() AS "current_user"();
CREATE MACRO current_claim(name) AS CAST(getvariable('claims') AS MAP(VARCHAR, VARCHAR))[name];
CREATE MACRO current_timezone() AS coalesce(getvariable('zone'), 'UTC');`

// offsetPrefix makes a zone of an offset. With UTC in its place, DuckDB would drop the minutes.
const offsetPrefix = "GMT"

// enter changes what differs from the connection's last session.
func (c *conn) enter(session Session) error {
	var statements []string
	set := func(variable, constant string, isZero bool) {
		if isZero {
			statements = append(statements, "RESET VARIABLE "+sqltext.Name(variable))
		} else {
			statements = append(statements, "SET VARIABLE "+sqltext.Name(variable)+" = "+constant)
		}
	}
	if !session.Now.Equal(c.session.Now) {
		set("now", sqltext.TimestampTZ(session.Now), session.Now.IsZero())
	}
	if session.Schema != c.session.Schema {
		set("schema", sqltext.Text(session.Schema), session.Schema == "")
	}
	if session.User != c.session.User {
		set("user", sqltext.Text(session.User), session.User == "")
	}
	if session.Claims != c.session.Claims {
		set("claims", string(session.Claims), session.Claims == "")
	}
	if zone := session.TimeZone; zone != c.session.TimeZone {
		set("zone", sqltext.Text(zone), zone == "")
		if isOffset(zone) {
			zone = offsetPrefix + zone
		}
		statements = append(statements, "SET SESSION TimeZone = "+sqltext.Text(cmp.Or(zone, "UTC")))
	}
	if c.session = session; statements == nil {
		return nil
	}
	return c.exec(strings.Join(statements, "; "))
}

func isOffset(zone string) bool { return strings.IndexAny(zone, "+-") == 0 }

// arrowZone returns Arrow's name for one of DuckDB's zones.
func arrowZone(zone string) string {
	if offset := strings.TrimPrefix(zone, offsetPrefix); isOffset(offset) {
		return offset
	}
	return zone
}
