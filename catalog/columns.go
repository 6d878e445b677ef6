package catalog

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// Columns returns a snapshot's columns as SELECT * FROM the table's name shows them:
// partition columns come last, and names that differ only in letter case are numbered.
func Columns(snapshot *table.Snapshot) *arrow.Schema {
	return arrow.NewSchema(columnar.SQLNames(PartitionsLast(snapshot).Fields()), nil)
}

// PartitionsLast returns a snapshot's columns with the partition columns last, as Spark's catalog orders them.
func PartitionsLast(snapshot *table.Snapshot) *arrow.Schema {
	fields, partition := snapshot.Schema().Fields(), snapshot.PartitionColumns()
	slices.SortStableFunc(fields, func(a, b arrow.Field) int {
		return slices.Index(partition, a.Name) - slices.Index(partition, b.Name)
	})
	return arrow.NewSchema(fields, nil)
}
