package session

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/planner"
)

// A Setting is one part of a [State].
type Setting int

// The settings.
const (
	// Schema is searched first for unqualified names.
	Schema Setting = iota
	Dialect
	TimeZone
)

var settingNames = State{Schema: "schema", Dialect: "dialect", TimeZone: "timezone"}

// String returns the name by which every protocol knows the setting.
func (s Setting) String() string { return settingNames[s] }

// SettingNamed finds a setting by its name, or by Spark's for it, in any letter case.
func SettingNamed(name string) (Setting, bool) {
	for setting, known := range settingNames.All() {
		if strings.EqualFold(name, known) {
			return setting, true
		}
	}
	return TimeZone, strings.EqualFold(name, sparkTimeZone)
}

// A State is all that a session remembers between statements: a value for each [Setting], which is
// empty if there is none. It is plain text, so a protocol can keep it in a connection or hand it to the client.
type State [3]string

// StateOf asks for each setting's value.
func StateOf(value func(Setting) string) (state State) {
	for setting := range state.All() {
		state[setting] = strings.TrimSpace(value(setting))
	}
	return state
}

// All yields each setting and its value.
func (s State) All() iter.Seq2[Setting, string] {
	return func(yield func(Setting, string) bool) {
		for i, value := range s {
			if !yield(Setting(i), value) {
				return
			}
		}
	}
}

// State returns the values that are in effect. The first of these that has one gives it:
// the session's own choice, the call, the user's account, and the server.
func (s Session) State() State {
	user := State{Dialect: s.User.Dialect}
	server := State{Schema: catalog.DefaultSchema, Dialect: s.Dialect.String(), TimeZone: "UTC"}
	return StateOf(func(i Setting) string { return cmp.Or(s.Chosen[i], s.Asked[i], user[i], server[i]) })
}

// Choose checks a value and puts it in [Session.Chosen], in its own spelling. An empty one takes back the choice.
func (s *Session) Choose(ctx context.Context, setting Setting, value string) (err error) {
	switch value = strings.TrimSpace(value); {
	case value == "":
	case setting == Schema:
		value, err = s.findSchema(ctx, value)
	case setting == Dialect:
		var dialect planner.Dialect
		dialect, err = planner.ParseDialect(value)
		value = dialect.String()
	default:
		value, err = s.findTimeZone(ctx, value)
	}
	if err == nil {
		s.Chosen[setting] = value
	}
	return err
}

// findSchema knows only the schemas in which the user may read a table.
func (s Session) findSchema(ctx context.Context, name string) (string, error) {
	if catalog.SchemaOf(name) == catalog.DefaultSchema {
		return catalog.DefaultSchema, nil
	}
	tables, err := s.Tables.TablesIn(ctx, func(schema string) bool { return strings.EqualFold(schema, name) })
	if err != nil {
		return "", err
	}
	tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return !t.AllowedBy(s.User.Allowed) })
	if len(tables) > 0 {
		// The tables of sales.db are listed under sales, but for those whose names are taken there.
		exact := slices.IndexFunc(tables, func(t *catalog.Table) bool { return strings.EqualFold(t.Name.Schema, name) })
		return tables[max(exact, 0)].Name.Schema, nil
	} else if strings.EqualFold(name, catalog.Database) {
		return catalog.DefaultSchema, nil
	}
	return "", fault.NotFound("there is no schema %s; SHOW SCHEMAS lists those in which you can read a table", name)
}

// findTimeZone also tries the zone on a query, since DuckDB has a list of its own.
func (s Session) findTimeZone(ctx context.Context, name string) (string, error) {
	zone, err := javazone.Parse(name)
	if err != nil {
		return "", err
	}
	_, _, err = s.describe(ctx, planner.Request{SQL: "SELECT current_timezone()", TimeZone: zone.String()})
	return zone.String(), err
}
