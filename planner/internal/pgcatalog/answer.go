package pgcatalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/internal/sqltext"
)

// harmlessSettings tune what flightd does not have, so set_config may leave them as they are.
var harmlessSettings = []string{"jit", "client_min_messages", "work_mem", "lock_timeout", "idle_in_transaction_session_timeout", "synchronous_commit"}

// Answer returns, as a constant in SQL, the value of a function that asks about the session or the catalog.
// The arguments are nil if one of them is null, or is a parameter without a value yet.
func (c *Catalog) Answer(ctx context.Context, function string, arguments []string) (string, error) {
	switch function {
	case "version":
		version, _ := c.setting("server_version")
		return typedText("PostgreSQL " + cmp.Or(version, "15.0") + " (flightd), 64-bit"), nil
	case "pg_backend_pid":
		return sqltext.Cast(strconv.Itoa(c.ProcessID), "INTEGER"), nil
	case "regclass", "to_regclass":
		return c.regclass(ctx, arguments, function == "regclass")
	}
	if arguments == nil {
		return sqltext.Cast("NULL", "VARCHAR"), nil
	}
	name := strings.ToLower(arguments[0])
	value, known := c.setting(name)
	switch {
	case function == "set_config" && (known && value == arguments[1] || slices.Contains(harmlessSettings, name)):
		return typedText(arguments[1]), nil
	case function == "set_config":
		return "", fault.Unsupported("a query cannot change the setting %s; send SET %[1]s = %s", name, sqltext.Text(arguments[1]))
	case known:
		return typedText(value), nil
	case len(arguments) > 1 && strings.HasPrefix(strings.ToLower(arguments[1]), "t"): // It may be missing.
		return sqltext.Cast("NULL", "VARCHAR"), nil
	}
	return "", fault.Invalid("there is no setting %s; pg_settings lists them", arguments[0])
}

func typedText(text string) string { return sqltext.Cast(sqltext.Text(text), "VARCHAR") }

func (c *Catalog) settings(yield func(name, value string) bool) {
	if c.Settings != nil {
		c.Settings(yield)
	}
}

func (c *Catalog) setting(name string) (string, bool) {
	for known, value := range c.settings {
		if strings.EqualFold(known, name) {
			return value, true
		}
	}
	return "", false
}

func (c *Catalog) regclass(ctx context.Context, arguments []string, mustExist bool) (string, error) {
	if arguments == nil {
		return sqltext.Cast("NULL", "INTEGER"), nil
	}
	oid, err := c.relationOID(ctx, arguments[0])
	if err != nil || oid != 0 {
		return sqltext.Cast(strconv.Itoa(oid), "INTEGER"), err
	} else if mustExist {
		return "", fault.NotFound("there is no table %s; SHOW TABLES lists those that you can read", arguments[0])
	}
	return sqltext.Cast("NULL", "INTEGER"), nil
}
