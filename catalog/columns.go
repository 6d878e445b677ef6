package catalog

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/table"
)

// Columns returns a snapshot's columns as SELECT * FROM the table's name shows them:
// partition columns come last, and names that differ only in letter case are numbered.
func Columns(snapshot *table.Snapshot) *arrow.Schema { return DescribedColumns(snapshot.Describe()) }

// DescribedColumns is [Columns] for a description.
func DescribedColumns(d *table.Description) *arrow.Schema {
	return arrow.NewSchema(columnar.SQLNames(partitionsLast(d)), nil)
}

// PartitionsLast returns a snapshot's columns with the partition columns last, as Spark's catalog orders them.
func PartitionsLast(snapshot *table.Snapshot) *arrow.Schema {
	return arrow.NewSchema(partitionsLast(snapshot.Describe()), nil)
}

func partitionsLast(d *table.Description) []arrow.Field {
	fields := d.Schema.Fields()
	slices.SortStableFunc(fields, func(a, b arrow.Field) int {
		return slices.Index(d.PartitionColumns, a.Name) - slices.Index(d.PartitionColumns, b.Name)
	})
	return fields
}
