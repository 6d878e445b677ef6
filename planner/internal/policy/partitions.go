package policy

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// DecidesPartitions reports whether each partition is either shown or hidden as a whole, its path included. The guard may be nil.
func (g *Guard) DecidesPartitions(snapshot *table.Snapshot) bool {
	if !g.HidesFiles() {
		return true
	}
	inPath := append(snapshot.PartitionColumns(), table.PartitionPathColumn)
	return !g.hidesPaths && !slices.ContainsFunc(g.rows.inputs, func(column int) bool { return !slices.Contains(inPath, g.raw.Field(column).Name) })
}

// VisiblePartitions returns the set of those whose paths pass the row filter.
// It is for a guard that has one, and that [Guard.DecidesPartitions].
func (g *Guard) VisiblePartitions(ctx context.Context, snapshot *table.Snapshot, partitions []string) (map[string]bool, error) {
	const readWithFilter = false
	screen := g.NewScreen(memory.DefaultAllocator, nil, readWithFilter)
	defer screen.Close()
	var inputs []arrow.Array
	for _, name := range screen.Inputs() {
		values, err := pathValues(snapshot, partitions, g.raw.Field(columnar.Find(g.raw.Fields(), name)))
		if err != nil {
			return nil, err
		}
		defer values.Release()
		inputs = append(inputs, values)
	}
	shown, rows, err := screen.Show(ctx, inputs, len(partitions))
	if err != nil {
		return nil, err
	}
	shown.Release()
	visible := map[string]bool{}
	for _, row := range rows {
		visible[partitions[row]] = true
	}
	return visible, nil
}

// pathValues returns a column's value in each partition.
func pathValues(snapshot *table.Snapshot, partitions []string, column arrow.Field) (_ arrow.Array, err error) {
	if column.Name == table.PartitionPathColumn {
		paths := array.NewStringBuilder(memory.DefaultAllocator)
		defer paths.Release()
		paths.AppendValues(partitions, nil)
		return paths.NewArray(), nil
	}
	values := make([]arrow.Array, len(partitions))
	for i, partition := range partitions {
		if values[i], err = snapshot.PathValue(partition, column.Name); err != nil {
			return nil, err
		}
	}
	return columnar.Join(memory.DefaultAllocator, column.Type, values)
}
