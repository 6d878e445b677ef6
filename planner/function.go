package planner

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hudiflight/cdc"
	"hudiflight/filter"
	"hudiflight/internal/catalog"
	"hudiflight/internal/fault"
	"hudiflight/internal/syntax"
)

// A function is one of flightd's table functions. Arguments are text, and empty if left out or null.
type function struct {
	parameters []string
	required   int
	usage      string
	bind       func(context.Context, invocation) (relation, error)
}

// An invocation is a function's arguments by name, and the table that they name, if any.
type invocation struct {
	*resolver
	served *catalog.Table
	values map[string]string
}

// standIns let a statement be described before its parameters are bound. The
// arguments that decide a function's columns have none.
var standIns = map[string]string{"mode": "snapshot", "checkpoint": cdc.Latest, "start": cdc.Latest, "end": "", "follow": "", "sql": "SELECT 1", "streaming_hours": "", "deep": ""}

// functions is filled in by init, since hudi_explain leads back to it.
var functions map[string]function

func init() {
	functions = map[string]function{
		"hudi_query": {[]string{"table", "mode", "checkpoint"}, 1, "'table' [, 'snapshot' | 'read_optimized' [, checkpoint]]", bindQuery},
		"hudi_table_changes": {
			[]string{"table", "format", "start", "end"}, 3, "'table', 'latest_state' | 'cdc', start [, end]", bindTableChanges,
		},
		"hudi_changes": {[]string{"table", "start", "end", "follow"}, 2, "'table', start [, end | follow => true]", bindTypedChanges},
		"hudi_explain": {[]string{"sql"}, 1, "'SELECT ...'", bindExplain},
	}
	for name, report := range tableReports {
		functions[name] = function{[]string{"table"}, 1, "'table'", report.bind}
	}
	functions["hudi_health"] = function{
		[]string{"table", "streaming_hours", "deep"}, 1, "'table' [, streaming_hours => 2] [, deep => true]", tableReports["hudi_health"].bind,
	}
}

// arguments are what is needed to evaluate those of a statement's references.
type arguments struct {
	statement *syntax.Statement
	// values is nil while the statement is only being described.
	values []string
}

func (a arguments) unknown(argument syntax.Argument) bool {
	return a.values == nil && argument.HasParameter()
}

func (r *resolver) call(ctx context.Context, reference syntax.Reference, given arguments) (relation, error) {
	f, ok := functions[reference.Function]
	if !ok {
		return nil, fault.Forbidden("the table function %s is not allowed; flightd's are %s", reference.Function, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	misused := func(problem string) error {
		return fault.Invalid("%s: %s; write %[1]s(%[3]s)", reference.Function, problem, f.usage)
	}
	values := map[string]string{}
	for i, argument := range reference.Arguments {
		name := argument.Name
		if name == "" && i < len(f.parameters) {
			name = f.parameters[i]
		}
		if _, repeated := values[name]; repeated || !slices.Contains(f.parameters, name) {
			return nil, misused(strings.TrimSpace("there is no place for the argument " + name))
		}
		var err error
		if !given.unknown(argument) {
			if values[name], err = r.evaluate(ctx, argument, given); err != nil {
				return nil, err
			}
		} else if values[name], ok = standIns[name]; !ok {
			return nil, misused("the " + name + " decides the columns, and so cannot be a parameter")
		}
	}
	for _, name := range f.parameters[:f.required] {
		if values[name] == "" {
			return nil, misused("the " + name + " is missing")
		}
	}
	var served *catalog.Table
	if name := values["table"]; name != "" {
		var err error
		if served, err = r.findSpelled(ctx, name); err != nil {
			return nil, err
		}
	}
	return f.bind(ctx, invocation{r, served, values})
}

// evaluate returns an argument as text. Unless it is a constant, it is a query of its own.
func (r *resolver) evaluate(ctx context.Context, argument syntax.Argument, given arguments) (string, error) {
	if text, ok := argument.Constant(); ok {
		return text, nil
	}
	plan, err := r.subquery(ctx, "SELECT CAST(("+given.statement.Expression(argument, given.values)+") AS VARCHAR)")
	if err != nil {
		return "", err
	} else if plan.Follows() {
		return "", fault.Invalid("a live feed cannot be an argument")
	}
	var values []string
	for batch, err := range plan.Run(ctx) {
		if err != nil {
			return "", err
		}
		for row := range int(batch.Rows.NumRows()) {
			text, _ := filter.ValueAt(batch.Rows.Column(0), row).Any().(string)
			if values = append(values, strings.Clone(text)); len(values) > 1 {
				return "", fault.Invalid("an argument must have one value, not several")
			}
		}
	}
	return strings.Join(values, ""), nil
}

// keyword accepts 'Read-Optimized' for 'read_optimized'.
func keyword(text string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
}

func bindQuery(ctx context.Context, in invocation) (relation, error) {
	mode := keyword(in.values["mode"])
	if mode != "" && mode != "snapshot" && mode != "read_optimized" {
		return nil, fault.Invalid("hudi_query: the mode is 'snapshot' or 'read_optimized', not %q", in.values["mode"])
	}
	checkpoint, given := in.values["checkpoint"]
	if given && checkpoint == "" {
		return nil, fault.Invalid("hudi_query: the checkpoint is null or empty; leave it out for the latest rows")
	}
	return in.scan(ctx, in.served, tableState{Table: in.served.Name, BaseOnly: mode == "read_optimized", End: checkpoint})
}

func bindTableChanges(ctx context.Context, in invocation) (relation, error) {
	state := tableState{Table: in.served.Name, Start: in.values["start"], End: in.values["end"]}
	switch keyword(in.values["format"]) {
	case "latest_state":
		return in.scan(ctx, in.served, state)
	case "cdc":
		state.Changes = sparkChanges
		return in.changes(ctx, in.served, state)
	}
	return nil, fault.Invalid("hudi_table_changes: the format is 'latest_state' or 'cdc', not %q", in.values["format"])
}

func bindTypedChanges(ctx context.Context, in invocation) (relation, error) {
	switch follow := keyword(in.values["follow"]); {
	case follow == "" || follow == "false":
		return in.changes(ctx, in.served, tableState{Table: in.served.Name, Start: in.values["start"], End: in.values["end"], Changes: typedChanges})
	case follow != "true":
		return nil, fault.Invalid("hudi_changes: follow is true or false, not %q", in.values["follow"])
	case in.values["end"] != "":
		return nil, fault.Invalid("hudi_changes: a feed that follows has no end; leave out one of the two")
	}
	return in.follow(ctx, in.served, in.values["start"])
}

// streamingHours returns 0 for the default.
func streamingHours(values map[string]string) (float64, error) {
	text := values["streaming_hours"]
	hours, err := strconv.ParseFloat(text, 64)
	if text != "" && (err != nil || !(hours > 0)) {
		return 0, fault.Invalid("hudi_health: streaming_hours is a number above 0, not %q", text)
	}
	return hours, nil
}
