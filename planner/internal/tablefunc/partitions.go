package tablefunc

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
	"hudiflight/table"
)

var showPartitionsColumns = reportColumns("partition")

// bindShowPartitions takes a spec in JSON, with a text or a null for each of some partition columns.
func bindShowPartitions(ctx context.Context, call Call) (source.Source, error) {
	var spec map[string]*string
	if text := call.Arguments["spec"]; text != "" && json.Unmarshal([]byte(text), &spec) != nil {
		return nil, fault.Invalid(`hudi_show_partitions: the spec is an object such as {"city": "oslo"}, not %q`, text)
	}
	return call.report(ctx, showPartitionsColumns, func(ctx context.Context, t subject, out *source.ReportWriter) error {
		snapshot, err := t.Latest(ctx)
		if err != nil {
			return err
		}
		partitions, err := t.livePartitions(ctx, out)
		if err != nil {
			return err
		}
		columns := snapshot.PartitionColumns()
		for name, value := range spec {
			at := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
			if at < 0 {
				return fault.Invalid("%s is not a partition column; those are (%s)", name, strings.Join(columns, ", "))
			}
			partitions = slices.DeleteFunc(partitions, func(partition string) bool { return !hasValue(snapshot, partition, at, value) })
		}
		for _, partition := range partitions {
			if partition != "" {
				out.Add(partition)
			}
		}
		return nil
	})
}

// livePartitions returns those that have a file group, in order.
func (t subject) livePartitions(ctx context.Context, out *source.ReportWriter) (partitions []string, _ error) {
	all, err := t.latestSlices(ctx, out)
	for _, slice := range all {
		partitions = append(partitions, slice.Partition)
	}
	return slices.Compact(partitions), err
}

// hasValue reports whether a partition has a value in its i'th column, either as its path spells it or as a query reads it.
func hasValue(snapshot *table.Snapshot, partition string, i int, value *string) bool {
	columns := snapshot.PartitionColumns()
	if parts := strings.SplitN(partition, "/", len(columns)); value != nil && i < len(parts) {
		spelled := strings.TrimPrefix(parts[i], columns[i]+"=")
		if decoded, err := url.PathUnescape(spelled); spelled == *value || err == nil && decoded == *value {
			return true
		}
	}
	read, err := snapshot.PathValue(partition, columns[i])
	return err == nil && read.IsNull(0) == (value == nil) && (value == nil || read.ValueStr(0) == *value)
}
