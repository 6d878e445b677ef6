package settings

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hudiflight/postgres/internal/command"
	"hudiflight/postgres/internal/sqlstate"
)

// A definition is a setting's name and default.
type definition struct {
	name, value string
	// check returns what SHOW gives after a value has been set. It is nil if none can be.
	check func(d definition, value string) (string, error)
}

var definitions = byLowerName([]definition{
	{name: "search_path"}, {name: "TimeZone"}, {name: "dialect"}, {name: "session_authorization"},

	{"application_name", "", printable},
	{"statement_timeout", "0", duration},

	{"bytea_output", "hex", only()},
	{"client_encoding", "UTF8", encoding},
	{"DateStyle", "ISO, MDY", dateStyle},
	{"default_transaction_isolation", "read committed", isolation},
	{"IntervalStyle", "postgres", only()},
	{"role", "none", only()},
	{"standard_conforming_strings", "on", only("true", "yes", "1")},
	{"transaction_isolation", "read committed", isolation},

	// Asking to write is no error, as drivers do it unbidden. Writing is.
	{"default_transaction_read_only", "on", unchanged},
	{"transaction_read_only", "on", unchanged},

	// These have nothing to act on.
	{"client_min_messages", "notice", printable},
	{"default_transaction_deferrable", "off", printable},
	{"escape_string_warning", "on", printable},
	{"extra_float_digits", "1", printable},
	{"geqo", "on", printable},
	{"idle_in_transaction_session_timeout", "0", unchanged},
	{"idle_session_timeout", "0", unchanged},
	{"jit", "off", printable},
	{"lock_timeout", "0", duration},
	{"synchronous_commit", "on", printable},
	{"transaction_deferrable", "off", printable},
	{"work_mem", "4MB", printable},

	{"default_table_access_method", "heap", nil},
	{"in_hot_standby", "off", nil},
	{"integer_datetimes", "on", nil},
	{"is_superuser", "off", nil},
	{"lc_collate", "C", nil},
	{"lc_ctype", "C", nil},
	{"max_identifier_length", "63", nil},
	{"max_index_keys", "32", nil},
	{"server_encoding", "UTF8", nil},
	{"server_version", "15.0", nil},
	{"server_version_num", "150000", nil},
})

var (
	allNames      = slices.Sorted(maps.Keys(definitions))
	reportedNames = strings.Fields(`application_name client_encoding datestyle default_transaction_read_only in_hot_standby integer_datetimes
		intervalstyle is_superuser server_encoding server_version session_authorization standard_conforming_strings timezone`)
)

func byLowerName(list []definition) map[string]definition {
	byName := map[string]definition{}
	for _, d := range list {
		byName[strings.ToLower(d.name)] = d
	}
	return byName
}

func (d definition) refuse(value string) error {
	return sqlstate.FeatureNotSupported.Errorf("%s = %q is not supported; flightd has only %s", d.name, value, d.value)
}

func printable(_ definition, value string) (string, error) {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, value), nil
}

func unchanged(d definition, _ string) (string, error) { return d.value, nil }

// only accepts the default, and some other spellings of it.
func only(spellings ...string) func(definition, string) (string, error) {
	return func(d definition, value string) (string, error) {
		if !strings.EqualFold(value, d.value) && !slices.Contains(spellings, strings.ToLower(value)) {
			return "", d.refuse(value)
		}
		return d.value, nil
	}
}

// encoding also accepts SQL_ASCII, which asks for the server's bytes as they are. psql does so in the C locale.
func encoding(d definition, value string) (string, error) {
	if value = strings.Trim(value, "'"); strings.EqualFold(value, "SQL_ASCII") {
		return "SQL_ASCII", nil
	}
	return only("utf-8", "unicode")(d, value)
}

// dateStyle accepts any order of day and month. That is for reading dates such as 1/2/2025, which flightd refuses.
func dateStyle(d definition, value string) (string, error) {
	order := "MDY"
	for part := range strings.FieldsSeq(strings.ReplaceAll(strings.ToUpper(value), ",", " ")) {
		switch part {
		case "ISO", "US", "NONEUROPEAN":
		case "MDY", "DMY", "YMD":
			order = part
		default:
			return "", d.refuse(value)
		}
	}
	return "ISO, " + order, nil
}

func isolation(d definition, value string) (string, error) {
	return d.value, command.CheckIsolation(value)
}

var units = []struct {
	name string
	size time.Duration
}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"", time.Millisecond}}

// duration writes a time in the largest unit that it is a whole number of.
func duration(d definition, value string) (string, error) {
	span, ok := parseDuration(value)
	if !ok {
		return "", sqlstate.InvalidParameterValue.Errorf("%s = %q is not a time of up to 24 days; write milliseconds, or one such as '30s' or '5min'", d.name, value)
	}
	for _, unit := range units {
		if span > 0 && span%unit.size == 0 {
			return strconv.FormatInt(int64(span/unit.size), 10) + unit.name, nil
		}
	}
	return "0", nil
}

func parseDuration(text string) (_ time.Duration, ok bool) {
	for _, unit := range units {
		digits, hasUnit := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), unit.name)
		if !hasUnit {
			continue
		} else if count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); err == nil {
			milliseconds := math.Ceil(count * float64(unit.size/time.Millisecond))
			return time.Duration(milliseconds) * time.Millisecond, 0 <= milliseconds && milliseconds <= math.MaxInt32
		}
	}
	return 0, false
}
