package settings

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/server/session"
	"hudiflight/internal/sqltext"
	"hudiflight/postgres/internal/sqlstate"
)

// A sessionSetting is one that every protocol has, and how PostgreSQL spells its values.
type sessionSetting struct {
	setting session.Setting
	choose  func(context.Context, *session.Session, string) error
	show    func(string) string
}

var sessionSettings = map[string]sessionSetting{
	"search_path": {session.Schema, chooseSearchPath, showSearchPath},
	"timezone":    {session.TimeZone, chooseTimeZone, showTimeZone},
	"dialect":     {session.Dialect, chooseDialect, strings.Clone},
}

func invalid(err error) error {
	if errors.Is(err, fault.ErrInvalid) {
		return sqlstate.InvalidParameterValue.Errorf("%w", err)
	}
	return err
}

func chooseDialect(ctx context.Context, in *session.Session, value string) error {
	return invalid(in.Choose(ctx, session.Dialect, value))
}

// usualSchemas are put in a path by tools that have not looked whether they exist.
var usualSchemas = []string{"", "$user", "public", "pg_catalog", "pg_temp", "information_schema"}

// chooseSearchPath accepts the paths that a session can follow: one schema, and then the default one.
func chooseSearchPath(ctx context.Context, in *session.Session, path string) error {
	var found []string
	for name := range strings.SplitSeq(path, ",") {
		name = strings.Trim(name, ` "`)
		switch err := in.Choose(ctx, session.Schema, name); {
		case name == "", errors.Is(err, fault.ErrNotFound) && slices.Contains(usualSchemas, strings.ToLower(name)):
		case errors.Is(err, fault.ErrNotFound):
			return sqlstate.InvalidSchemaName.Errorf("%w", err)
		case err != nil:
			return err
		case !slices.Contains(found, in.Chosen[session.Schema]):
			found = append(found, in.Chosen[session.Schema])
		}
	}
	found = append(found, catalog.DefaultSchema)
	if slices.ContainsFunc(found[1:], func(name string) bool { return name != catalog.DefaultSchema }) {
		return sqlstate.FeatureNotSupported.Errorf("the search path %s is not supported: flightd searches one schema, and then %s; qualify the tables of the others",
			path, catalog.DefaultSchema)
	}
	in.Chosen[session.Schema] = found[0]
	return nil
}

func showSearchPath(schema string) string {
	if schema == catalog.DefaultSchema {
		return schema
	}
	return sqltext.Path(schema) + ", " + catalog.DefaultSchema
}

// posixZone matches one such as UTC+3 or <-03>+03. Its offset counts west of Greenwich.
var posixZone = regexp.MustCompile(`^(?i:<[^>]*>|UTC|GMT)?([+-]?)(\d\d?(?::\d\d)?)$`)

// chooseTimeZone reads offsets as PostgreSQL does: a number of hours or an interval counts east, and any other west.
// JDBC relies on that, and sends GMT-05:30 for India.
func chooseTimeZone(ctx context.Context, in *session.Session, zone string) error {
	zone, isInterval := strings.CutPrefix(strings.TrimSpace(zone), "interval ")
	if hours, err := strconv.ParseFloat(zone, 64); err == nil && math.Abs(hours) < 24 {
		minutes := int(math.Round(math.Abs(hours) * 60))
		zone = fmt.Sprintf("%s%02d:%02d", sign(hours < 0), minutes/60, minutes%60)
	} else if part := posixZone.FindStringSubmatch(zone); part != nil {
		zone = sign(part[1] == "-" == isInterval) + part[2]
	}
	return invalid(in.Choose(ctx, session.TimeZone, zone))
}

func sign(negative bool) string {
	if negative {
		return "-"
	}
	return "+"
}

func showTimeZone(zone string) string {
	if zone[0] != '+' && zone[0] != '-' {
		return zone
	}
	offset := strings.TrimSuffix(zone, ":00")
	return "<" + offset + ">" + sign(zone[0] == '+') + offset[1:]
}
