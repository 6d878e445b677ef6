package planner

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/fault"
	"hudiflight/internal/upkeep"
	"hudiflight/table"
)

// A tableReport is a function that tells about one table.
type tableReport struct {
	columns *arrow.Schema
	write   func(ctx context.Context, t inspected, out *reportWriter) error
}

type inspected struct {
	*table.Timeline
	index  *fileindex.Index
	health upkeep.Options
}

var tableReports = map[string]tableReport{
	"hudi_properties": {reportColumns("key, value"), writeProperties},
	"hudi_timeline":   {reportColumns("requested, completed, action, state, operation, archived flag"), writeTimeline},
	"hudi_partitions": {reportColumns("partition_path, file_groups count, base_bytes count, log_bytes count, log_files count"), writePartitions},
	"hudi_files":      {reportColumns("partition_path, file_id, path, kind, bytes count"), writeFiles},
	"hudi_indexes":    {reportColumns("name, kind, columns, expression, usable flag, reason"), writeIndexes},
	"hudi_freshness":  {reportColumns("partition_path, min_event_time time, max_event_time time, instant, source"), writeFreshness},
	"hudi_health":     {reportColumns("rule, status, found, advice"), writeHealth},
}

func (t tableReport) bind(ctx context.Context, in invocation) (relation, error) {
	timeline, err := in.timeline(ctx, in.served)
	if err != nil {
		return nil, err
	}
	subject := inspected{timeline, in.served.Index, upkeep.Options{Now: in.now}}
	if subject.health.StreamingHours, err = streamingHours(in.values); err != nil {
		return nil, err
	}
	deep := keyword(in.values["deep"])
	if subject.health.Deep = deep == "true"; deep != "" && deep != "true" && deep != "false" {
		return nil, fault.Invalid("hudi_health: deep is true or false, not %q", in.values["deep"])
	}
	return &report{columns: t.columns, write: func(ctx context.Context, out *reportWriter) error {
		return in.served.Error(t.write(ctx, subject, out))
	}}, nil
}

func writeProperties(_ context.Context, t inspected, out *reportWriter) error {
	properties := t.Config().All()
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		out.add(key, properties[key])
	}
	return nil
}

func writeTimeline(ctx context.Context, t inspected, out *reportWriter) error {
	history, err := t.History(ctx)
	if err != nil {
		return err
	}
	active := map[[2]string]bool{}
	for _, instant := range t.Instants() {
		active[[2]string{instant.Requested, instant.Action}] = true
	}
	isActive := func(instant table.Instant) bool { return active[[2]string{instant.Requested, instant.Action}] }
	instants := append(slices.DeleteFunc(slices.Clone(history), isActive), t.Instants()...)
	slices.SortStableFunc(instants, func(a, b table.Instant) int { return strings.Compare(a.Requested, b.Requested) })
	for _, instant := range instants {
		var operation string
		if instant.IsWrite() && instant.State == table.Completed && out.wants("operation") && out.mayUse(map[string]string{"requested": instant.Requested}) {
			commit, err := t.Commit(ctx, instant)
			if err != nil {
				return err
			}
			operation = commit.Operation
		}
		out.add(instant.Requested, orNull(instant.Completed), instant.Action, instant.State.String(), orNull(operation), !isActive(instant))
	}
	return nil
}

// latestSlices returns them by partition and file group, less partitions that the query rules out.
func (t inspected) latestSlices(ctx context.Context, out *reportWriter) ([]table.Slice, error) {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return nil, err
	}
	query := fileindex.Query{SiftColumns: []string{table.PartitionPathColumn}}
	if out.usable != nil {
		query.Sift = func(_ context.Context, partitions [][]filter.Value) (usable []bool, _ error) {
			for _, partition := range partitions {
				path, _ := partition[0].Any().(string)
				usable = append(usable, out.mayUse(map[string]string{"partition_path": path}))
			}
			return usable, nil
		}
	}
	all, err := t.index.Locate(snapshot, query).All(ctx)
	return slices.SortedFunc(slices.Values(all), func(a, b table.Slice) int {
		return slices.Compare([]string{a.Partition, a.FileID}, []string{b.Partition, b.FileID})
	}), err
}

func writePartitions(ctx context.Context, t inspected, out *reportWriter) error {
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
		out.add(all[0].Partition, groups, baseBytes, logBytes, logFiles)
		all = all[groups:]
	}
	return err
}

func writeFiles(ctx context.Context, t inspected, out *reportWriter) error {
	all, err := t.latestSlices(ctx, out)
	for _, slice := range all {
		if slice.Base != nil {
			out.add(slice.Partition, slice.FileID, slice.Base.Path, "base", slice.Base.Size)
		}
		for _, log := range slice.Logs {
			out.add(slice.Partition, slice.FileID, log.Path, "log", log.Size)
		}
	}
	return err
}

func writeIndexes(ctx context.Context, t inspected, out *reportWriter) error {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	indexes, err := t.index.Indexes(ctx, snapshot)
	for _, index := range indexes {
		out.add(index.Name, index.Kind, orNull(strings.Join(index.Columns, ", ")), orNull(index.Expression), index.Usable, orNull(index.Reason))
	}
	return err
}

func writeFreshness(ctx context.Context, t inspected, out *reportWriter) error {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	partitions, err := upkeep.Freshness(ctx, t.index, snapshot)
	for _, p := range partitions {
		out.add(p.Partition, orNull(p.MinEventTime), orNull(p.MaxEventTime), orNull(p.Instant), orNull(p.Source))
	}
	return err
}

func writeHealth(ctx context.Context, t inspected, out *reportWriter) error {
	snapshot, err := t.Latest(ctx)
	if err != nil {
		return err
	}
	findings, err := upkeep.Health(ctx, t.index, snapshot, t.health)
	for _, finding := range findings {
		out.add(finding.Rule, string(finding.Status), finding.Found, orNull(finding.Advice))
	}
	return err
}
