package tablefunc

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/fileindex"
	"hudiflight/internal/health"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

// A subject is the table that a report is about.
type subject struct {
	*table.Timeline
	index *fileindex.Index
	// inSpark is set if the query that asks is in Spark's dialect.
	inSpark bool
	// guard is nil unless the user has a policy for the table.
	guard *policy.Guard
}

// tableReport returns a function that takes a table and tells about it.
func tableReport(r rule, columns string, write func(context.Context, subject, *source.ReportWriter) error) Function {
	schema := reportColumns(columns)
	return Function{parameters: []string{"table"}, required: 1, usage: "'table'", rule: r, bind: func(ctx context.Context, call Call) (source.Source, error) {
		return call.report(ctx, schema, write)
	}}
}

func (call Call) report(ctx context.Context, schema *arrow.Schema, write func(context.Context, subject, *source.ReportWriter) error) (source.Source, error) {
	timeline, err := call.Pinner.Timeline(ctx, call.Table)
	if err != nil {
		return nil, err
	}
	return source.Report(schema, func(ctx context.Context, out *source.ReportWriter) error {
		return call.readError(write(ctx, subject{timeline, call.Table.Index, call.InSpark, call.Guard}, out))
	}), nil
}

func writeProperties(_ context.Context, t subject, out *source.ReportWriter) error {
	properties := visibleProperties(t.guard, t.Config())
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		out.Add(key, properties[key])
	}
	return nil
}

// allInstants returns the archived and the active ones, ordered by requested time.
func (t subject) allInstants(ctx context.Context) ([]table.Instant, error) {
	history, err := t.History(ctx)
	if err != nil {
		return nil, err
	}
	active := map[[2]string]bool{}
	for _, instant := range t.Instants() {
		active[[2]string{instant.Requested, instant.Action}] = true
	}
	isActive := func(instant table.Instant) bool { return active[[2]string{instant.Requested, instant.Action}] }
	instants := append(slices.DeleteFunc(slices.Clone(history), isActive), t.Instants()...)
	slices.SortStableFunc(instants, func(a, b table.Instant) int { return strings.Compare(a.Requested, b.Requested) })
	return instants, nil
}

func writeTimeline(ctx context.Context, t subject, out *source.ReportWriter) error {
	instants, err := t.allInstants(ctx)
	if err != nil {
		return err
	}
	for _, instant := range instants {
		var operation string
		if instant.IsWrite() && instant.State == table.Completed && out.Wants("operation") && out.MayUse(map[string]string{"requested": instant.Requested}) {
			commit, err := t.Commit(ctx, instant)
			if err != nil {
				return err
			}
			operation = commit.Operation
		}
		out.Add(instant.Requested, orNull(instant.Completed), instant.Action, instant.State.String(), orNull(operation), instant.Archived())
	}
	return nil
}

// latestSlices returns them by partition and file group, less partitions that the query rules out or the user does not see.
func (t subject) latestSlices(ctx context.Context, out *source.ReportWriter) ([]table.Slice, error) {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return nil, err
	}
	query := fileindex.Query{Exclude: map[string]bool{}}
	if out.Filtered() {
		partitions, err := t.index.PathValues(ctx, snapshot, query, []string{table.PartitionPathColumn})
		if err != nil {
			return nil, err
		}
		for _, partition := range partitions {
			query.Exclude[partition.Path] = !out.MayUse(map[string]string{"partition_path": partition.Path})
		}
	}
	all, err := t.index.Locate(snapshot, query).All(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.SortedFunc(slices.Values(all), func(a, b table.Slice) int {
		return slices.Compare([]string{a.Partition, a.FileID}, []string{b.Partition, b.FileID})
	})
	return keepVisible(ctx, t.guard, snapshot, all, func(slice table.Slice) string { return slice.Partition })
}

func writePartitions(ctx context.Context, t subject, out *source.ReportWriter) error {
	all, err := t.latestSlices(ctx, out)
	for len(all) > 0 && err == nil {
		var groups, logFiles int
		var baseBytes, logBytes int64
		for ; groups < len(all) && all[groups].Partition == all[0].Partition; groups++ {
			if base := all[groups].Base; base != nil {
				baseBytes += base.Size
			}
			for _, log := range all[groups].Logs {
				logFiles, logBytes = logFiles+1, logBytes+log.Size
			}
		}
		out.Add(all[0].Partition, groups, baseBytes, logBytes, logFiles)
		all = all[groups:]
	}
	return err
}

func writeFiles(ctx context.Context, t subject, out *source.ReportWriter) error {
	all, err := t.latestSlices(ctx, out)
	for _, slice := range all {
		if slice.Base != nil {
			out.Add(slice.Partition, slice.FileID, slice.Base.Path, "base", slice.Base.Size)
		}
		for _, log := range slice.Logs {
			out.Add(slice.Partition, slice.FileID, log.Path, "log", log.Size)
		}
	}
	return err
}

func writeIndexes(ctx context.Context, t subject, out *source.ReportWriter) error {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	indexes, err := t.index.Indexes(ctx, snapshot)
	isHidden := namesHidden(t.guard)
	for _, index := range indexes {
		if slices.ContainsFunc(index.Columns, isHidden) {
			continue
		} else if t.guard != nil && index.Reason != "" {
			index.Reason = withheld
		}
		if t.inSpark {
			index.Expression = index.SparkExpression
		}
		out.Add(index.Name, index.Kind, orNull(strings.Join(index.Columns, ", ")), orNull(index.Expression), index.Usable, orNull(index.Reason))
	}
	return err
}

func writeFreshness(ctx context.Context, t subject, out *source.ReportWriter) error {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	partitions, err := health.Freshness(ctx, t.index, snapshot)
	if err != nil {
		return err
	}
	partitions, err = keepVisible(ctx, t.guard, snapshot, partitions, func(p health.PartitionFreshness) string { return p.Partition })
	for _, p := range partitions {
		if t.guard.ConcealsColumns() { // The times are values of some column.
			p.MinEventTime, p.MaxEventTime, p.Source = time.Time{}, time.Time{}, ""
		}
		out.Add(p.Partition, orNull(p.MinEventTime), orNull(p.MaxEventTime), orNull(p.Instant), orNull(p.Source))
	}
	return err
}
