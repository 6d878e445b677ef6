// Package tablefunc has flightd's table functions, such as hudi_changes and hudi_timeline, and the
// views of information_schema. Each turns its arguments into a [source.Source].
package tablefunc

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

var functions = map[string]Function{
	"hudi_query": {parameters: []string{"table", "mode", "checkpoint"}, required: 1, bind: bindQuery, rule: filtered,
		usage: "'table' [, 'snapshot' | 'read_optimized' [, checkpoint]]"},
	"hudi_table_changes": {parameters: []string{"table", "format", "start", "end"}, required: 3, bind: bindTableChanges, rule: filtered,
		usage: "'table', 'latest_state' | 'cdc', start [, end]"},
	"hudi_changes": {parameters: []string{"table", "start", "end", "follow"}, required: 2, bind: bindTypedChanges, rule: filtered,
		usage: "'table', start [, end | follow => true]"},
	"hudi_health": {parameters: []string{"table", "streaming_hours", "deep"}, required: 1, bind: bindHealth, rule: filtered,
		usage: "'table' [, streaming_hours => 2] [, deep => true]"},
	"hudi_explain": {parameters: []string{"sql"}, required: 1, bind: bindExplain, rule: filtered, usage: "'SELECT ...'"},
	"hudi_queries": {bind: bindQueries, rule: open},

	"hudi_properties": tableReport(filtered, "key, value", writeProperties),
	"hudi_timeline":   tableReport(open, "requested, completed, action, state, operation, archived flag", writeTimeline),
	"hudi_partitions": tableReport(byPartition, "partition_path, file_groups count, base_bytes count, log_bytes count, log_files count", writePartitions),
	"hudi_files":      tableReport(byPartition, "partition_path, file_id, path, kind, bytes count", writeFiles),
	"hudi_indexes":    tableReport(filtered, "name, kind, columns, expression, usable flag, reason", writeIndexes),
	"hudi_freshness":  tableReport(byPartition, "partition_path, min_event_time time, max_event_time time, instant, source", writeFreshness),

	// These are Hudi's own in Spark.
	"hudi_query_timeline":  {parameters: []string{"table", "archived"}, required: 1, bind: bindQueryTimeline, rule: filtered, usage: "'table' [, 'true']"},
	"hudi_filesystem_view": {parameters: []string{"table", "subpath"}, required: 1, bind: bindFileSystemView, rule: byPartition, usage: "'table' [, 'partition*']"},
	"hudi_metadata":        {parameters: []string{"table"}, required: 1, bind: bindMetadata, rule: refused, usage: "'table'"},

	// These give the rows of CALL, SHOW and DESCRIBE.
	"hudi_show_commits":       {parameters: []string{"table", "limit"}, required: 1, bind: bindShowCommits, rule: filtered, usage: "'table' [, limit]"},
	"hudi_show_partitions":    {parameters: []string{"table", "spec"}, required: 1, bind: bindShowPartitions, rule: byPartition, usage: `'table' [, '{"column": "value"}']`},
	"hudi_describe_query":     {parameters: []string{"sql"}, required: 1, bind: bindDescribeQuery, rule: filtered, usage: "'SELECT ...'"},
	"hudi_show_columns":       definitionReport("col_name", Function{}, writeColumnNames),
	"hudi_show_create_table":  {parameters: []string{"table"}, required: 1, bind: bindShowCreate, rule: filtered, usage: "'table'"},
	"hudi_show_tblproperties": definitionReport("key, value", Function{parameters: []string{"key"}, usage: " [, 'key']"}, writeTableProperties),
	"hudi_describe":           definitionReport(describedColumns, Function{parameters: []string{"extended"}, usage: " [, extended => true]"}, writeDescription),
	"hudi_describe_column": definitionReport("info_name, info_value",
		Function{parameters: []string{"column", "extended"}, required: 1, usage: ", 'column' [, extended => true]"}, writeColumnDescription),
}

// standIns let a statement be described before its parameters are bound. The
// arguments that decide a function's columns have none.
var standIns = map[string]string{
	"mode": "snapshot", "checkpoint": cdc.Latest, "start": cdc.Latest, "end": "", "follow": "", "sql": "SELECT 1", "streaming_hours": "", "deep": "",
	"archived": "", "subpath": "", "limit": "", "spec": "", "key": "", "extended": "", "column": "?",
}

// A Function is one of flightd's table functions.
type Function struct {
	name       string
	parameters []string
	// required is how many of the first parameters must be given.
	required int
	usage    string
	rule     rule
	bind     func(context.Context, Call) (source.Source, error)
}

// Find returns the function that has a name, in lower case.
func Find(name string) (Function, error) {
	f, ok := functions[name]
	if !ok {
		return f, fault.Forbidden("the table function %s is not allowed; flightd's are %s", name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	f.name = name
	return f, nil
}

// An Argument is as the statement gives it.
type Argument struct {
	// Name is empty if it goes by position.
	Name string
	// Value is empty for null. Unknown is set if it depends on a parameter that is not bound yet.
	Value   string
	Unknown bool
}

// Match returns the values of a call's arguments by the names of their parameters.
func (f Function) Match(arguments []Argument) (map[string]string, error) {
	misused := func(problem string) error {
		return fault.Invalid("%s: %s; write %[1]s(%[3]s)", f.name, problem, f.usage)
	}
	values := map[string]string{}
	for i, argument := range arguments {
		name := argument.Name
		if name == "" && i < len(f.parameters) {
			name = f.parameters[i]
		}
		if _, repeated := values[name]; repeated || !slices.Contains(f.parameters, name) {
			return nil, misused(strings.TrimSpace("there is no place for the argument " + name))
		}
		standIn, hasStandIn := standIns[name]
		switch {
		case !argument.Unknown:
			values[name] = argument.Value
		case hasStandIn:
			values[name] = standIn
		default:
			return nil, misused("the " + name + " decides the columns, and so cannot be a parameter")
		}
	}
	for _, name := range f.parameters[:f.required] {
		if values[name] == "" {
			return nil, misused("the " + name + " is missing")
		}
	}
	return values, nil
}

// A Pinner is a [source.Pinner] whose rows and errors are those that the user may see.
type Pinner interface {
	Pin(context.Context, *catalog.Table, source.Target) (source.Source, error)
	Follow(ctx context.Context, served *catalog.Table, start string) (source.Source, error)
	Timeline(context.Context, *catalog.Table) (*table.Timeline, error)
}

// A Call is all that a function may depend on.
type Call struct {
	// Arguments are those that [Function.Match] returned. Table is the one that "table" names, if any.
	Arguments map[string]string
	Table     *catalog.Table
	Pinner    Pinner
	// Guard is the user's for the table as it is now, or nil. HasPolicies is set if the user has one for any table.
	Guard       *policy.Guard
	HasPolicies bool
	Log         *slog.Logger
	Now         time.Time
	// InSpark is set if the session's dialect is Spark's.
	InSpark bool
	// ScansOf plans another query in the same session, and SchemaOf describes one.
	ScansOf  func(ctx context.Context, sql string) ([]source.Scan, error)
	SchemaOf func(ctx context.Context, sql string) (*arrow.Schema, error)
	// ViewOf describes a view for the user.
	ViewOf func(context.Context, *catalog.Table) View
}

// A View is what a user may know of one.
type View struct {
	// SQL is empty if it is withheld.
	SQL string
	// Columns is set for a declared view, unless Err says why that cannot be read.
	Columns *arrow.Schema
	Err     error
}

// Bind returns the source of a call's rows.
func (f Function) Bind(ctx context.Context, call Call) (source.Source, error) {
	if err := f.checkRule(ctx, call); err != nil {
		return nil, err
	}
	return f.bind(ctx, call)
}

// keyword accepts 'Read-Optimized' for 'read_optimized'.
func (call Call) keyword(parameter string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(call.Arguments[parameter])))
}

// flag reads an argument that is false unless it is given.
func (call Call) flag(function, parameter string) (bool, error) {
	value := call.keyword(parameter)
	if value != "" && value != "true" && value != "false" {
		return false, fault.Invalid("%s: %s is true or false, not %q", function, parameter, call.Arguments[parameter])
	}
	return value == "true", nil
}
