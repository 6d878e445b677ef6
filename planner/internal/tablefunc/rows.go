package tablefunc

import (
	"context"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
)

func bindQuery(ctx context.Context, call Call) (source.Source, error) {
	mode := call.keyword("mode")
	if mode != "" && mode != "snapshot" && mode != "read_optimized" {
		return nil, fault.Invalid("hudi_query: the mode is 'snapshot' or 'read_optimized', not %q", call.Arguments["mode"])
	}
	checkpoint, given := call.Arguments["checkpoint"]
	if given && checkpoint == "" {
		return nil, fault.Invalid("hudi_query: the checkpoint is null or empty; leave it out for the latest rows")
	}
	return call.Pinner.Pin(ctx, call.Table, source.Target{BaseOnly: mode == "read_optimized" || mode == "" && call.Table.ReadOptimized, End: checkpoint})
}

func bindTableChanges(ctx context.Context, call Call) (source.Source, error) {
	target := source.Target{Start: call.Arguments["start"], End: call.Arguments["end"]}
	if format := call.keyword("format"); format == "cdc" {
		target.Changes = source.SparkChanges
	} else if format != "latest_state" {
		return nil, fault.Invalid("hudi_table_changes: the format is 'latest_state' or 'cdc', not %q", call.Arguments["format"])
	}
	return call.Pinner.Pin(ctx, call.Table, target)
}

func bindTypedChanges(ctx context.Context, call Call) (source.Source, error) {
	target := source.Target{Start: call.Arguments["start"], End: call.Arguments["end"], Changes: source.TypedChanges}
	switch follow, err := call.flag("hudi_changes", "follow"); {
	case err != nil:
		return nil, err
	case !follow:
		return call.Pinner.Pin(ctx, call.Table, target)
	case target.End != "":
		return nil, fault.Invalid("hudi_changes: a feed that follows has no end; leave out one of the two")
	}
	return call.Pinner.Follow(ctx, call.Table, target.Start)
}
