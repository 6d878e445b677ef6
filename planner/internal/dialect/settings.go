package dialect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/internal/spark"
	"hudiflight/planner/internal/dialect/internal/ast"
	"hudiflight/planner/internal/dialect/internal/types"
)

// Spark reads a view under the settings of the session that made it. This file refuses the views to which that matters.

const (
	settingPrefix = "spark.sql."
	zoneSetting   = settingPrefix + "session.timeZone"
)

var (
	// meaningful matches the settings that change what a query means, but for those that only concern files and DDL.
	meaningful = regexp.MustCompile(`^(ansi|legacy|parser|function|decimalOperations|caseSensitive|groupBy|orderBy|mapKeyDedupPolicy|timestampType|lateralColumnAlias|jsonGenerator)`)
	harmless   = regexp.MustCompile(`(?i)parquet|avro|hive|location|table|command|varchar|ctas|view|rebase`)
)

func checkSettings(settings map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name, isSQL := strings.CutPrefix(key, settingPrefix)
		if isSQL && meaningful.MatchString(name) && !harmless.MatchString(name) && !isUsual(key, strings.TrimSpace(settings[key])) {
			return fault.Unsupported("it was made with %s = %s, which is not supported in the Spark dialect; create it again without that setting", key, settings[key])
		}
	}
	return nil
}

// isUsual reports whether a query means under a setting what it does here. Those that are not listed are switches, which must be off.
// A policy that is CORRECTED differs from EXCEPTION only in answering where that fails.
func isUsual(key, value string) bool {
	usual := cmp.Or(spark.Settings[key], "false")
	return strings.EqualFold(value, usual) || usual == "EXCEPTION" && strings.EqualFold(value, "CORRECTED")
}

// A zoneWatch looks for what depends on the time zone in a view that has another than the session.
// DuckDB runs a whole query in one zone. A nil watch objects to nothing.
type zoneWatch struct {
	zone string
	// operands is a stack of the types of the expressions that have been translated.
	operands []types.Type
}

func watchZone(settings map[string]string, session *time.Location) *zoneWatch {
	name, has := settings[zoneSetting]
	if zone, err := javazone.Parse(name); !has || err == nil && zone.String() == session.String() {
		return nil
	}
	return &zoneWatch{zone: name}
}

var (
	// zoneFunctions use the zone whatever their arguments are.
	zoneFunctions = strings.Fields(`from_unixtime unix_timestamp to_unix_timestamp current_date curdate localtimestamp current_timezone
		hour minute second date_format to_date to_timestamp_ntz date_part datepart extract months_between timestampdiff convert_timezone`)
	// choosers only pick among their arguments' values, and unifiers first convert those to one type.
	choosers = strings.Fields(`count min max first last first_value last_value nth_value any_value max_by min_by collect_list collect_set
		isnull isnotnull size explode explode_outer posexplode posexplode_outer named_struct`)
	unifiers = strings.Fields("coalesce nvl ifnull nullif if greatest least lead lag")
)

// mark returns the place on the stack from which an expression's operands will lie.
func (w *zoneWatch) mark() int {
	if w == nil {
		return 0
	}
	return len(w.operands)
}

// forget takes off the stack what came after a mark.
func (w *zoneWatch) forget(mark int) {
	if w != nil {
		w.operands = w.operands[:mark]
	}
}

// note puts an expression's type in the place of its operands'.
func (w *zoneWatch) note(node ast.Expr, result types.Type, mark int) error {
	if w == nil {
		return nil
	}
	w.operands = append(w.operands, result)
	all := w.operands[mark:]
	depends := slices.ContainsFunc(all, holdsInstant)
	switch n := node.(type) {
	case *ast.Name:
		depends = strings.EqualFold(n.Path[0], "current_date")
	case *starred, *ast.Field, *ast.Row, *ast.Subquery, *ast.Exists, *ast.InQuery:
		depends = false
	case *ast.Case:
		depends = mixesInstants(all)
	case *ast.Operation:
		depends = mixesInstants(all) || depends && slices.Contains([]string{"+", "-", "||", "LIKE", "ILIKE", "RLIKE"}, n.Operator)
	case *ast.Call:
		if slices.Contains(unifiers, n.Name) {
			depends = mixesInstants(all)
		}
		depends = depends && !slices.Contains(choosers, n.Name) || slices.Contains(zoneFunctions, n.Name)
	}
	if w.operands = append(w.operands[:mark], result); depends {
		return w.objection()
	}
	return nil
}

// conversion objects to one between an instant and something else.
func (w *zoneWatch) conversion(from, to types.Type) error {
	if w != nil && !from.Equal(to) && mixesInstants([]types.Type{from, to}) {
		return w.objection()
	}
	return nil
}

func (w *zoneWatch) objection() error {
	return fault.Unsupported("it computes with times in the zone %s, and a view with another zone than the session's is not supported; first run SET TIME ZONE '%[1]s'", w.zone)
}

func holdsInstant(t types.Type) bool { return t.Holds(types.TimestampKind) }

// mixesInstants reports whether instants meet values that have a date or a time of day, but no zone.
func mixesInstants(all []types.Type) bool {
	return slices.ContainsFunc(all, holdsInstant) && slices.ContainsFunc(all, func(t types.Type) bool {
		return t.Holds(types.StringKind, types.DateKind, types.TimestampNTZKind)
	})
}
