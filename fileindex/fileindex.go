// Package fileindex finds the file slices that a query has to read.
//
// An [Index] belongs to one table. Given a snapshot and a [Query], it returns a [Listing] of
// slices. Partitions are pruned first: by their paths, by the record and secondary indexes, and by
// partition statistics. Those that are left are listed as slices are asked for, and their slices
// are pruned by buckets, column statistics and bloom filters.
//
// A slice is dropped only when an index proves that none of its rows can match. An index that is
// missing, stale or damaged changes no answer; [Listing.Steps] and the log say why it was not used.
// Whatever is read for a snapshot stays in its table's cache.
package fileindex

import (
	"context"
	"log/slog"

	"hudiflight/filter"
	"hudiflight/mdt"
	"hudiflight/table"
)

// Options supply what a table does not record.
type Options struct {
	Buckets Buckets
	// NoIndexes lists directories, and prunes by nothing but their paths.
	NoIndexes bool
	// Disabled names the indexes that must not be used, in any letter case. A name is that of one
	// index, that of a kind of index, or "partition_path" for pruning by path. Any other name makes
	// queries fail.
	Disabled []string
	// Log gets a warning, once for each snapshot, about each index that cannot be trusted. It
	// defaults to [slog.Default].
	Log *slog.Logger
}

// Buckets are the writer's settings of a bucket index. Without any, buckets prune nothing.
type Buckets struct {
	// Fields are the hashed fields, by default those of the record key.
	Fields []string
	// Count is the number of buckets. It is not needed where the table records it: under consistent
	// hashing, and with counts for each partition.
	Count int
}

// An Index locates the slices of one table. It is safe for concurrent use.
type Index struct{ options Options }

// New returns the index of one table.
func New(options Options) *Index {
	if options.Log == nil {
		options.Log = slog.Default()
	}
	return &Index{options}
}

// A Query says which rows are wanted.
type Query struct {
	// Filter is used only to drop slices. The caller still applies it to the rows.
	Filter filter.Expr
	// BaseOnly leaves out the logs, for a read-optimized query.
	BaseOnly bool
	// Groups, unless nil, holds the IDs of the only file groups wanted, by partition.
	Groups map[string][]string
	// Exclude holds paths from [Index.PathValues] that are not to be read.
	Exclude map[string]bool
	// Inferred names the columns whose tests in Filter were not asked for but inferred, as from the
	// other side of a join. An index is not trusted on those in the rare cases where it can be wrong
	// without a sign, so that inferring a test never costs a row.
	Inferred []string

	// Sift, if set, gets rows of values of SiftColumns, and reports for each whether it may match.
	// Calls for one listing do not overlap.
	//
	// Deprecated: Use [Index.PathValues] and Exclude, which need no callback.
	Sift func(ctx context.Context, rows [][]filter.Value) ([]bool, error)
	// Deprecated: See Sift.
	SiftColumns []string
}

// Locate returns the slices that a query has to read. It does no I/O.
func (x *Index) Locate(snapshot *table.Snapshot, query Query) *Listing {
	return &Listing{request: request{Index: x, snapshot: snapshot, query: query}, searchLock: make(chan struct{}, 1)}
}

// Warm lists the table ahead of the first query.
func (x *Index) Warm(ctx context.Context, snapshot *table.Snapshot) error {
	_, err := x.Locate(snapshot, Query{}).All(ctx)
	return err
}

// Info describes an index.
type Info struct {
	// Kind is one of those in package mdt, or "bucket_index".
	Name, Kind string
	Columns    []string
	// Expression is what an expression index covers, in DuckDB's dialect. SparkExpression is that in Spark's.
	Expression, SparkExpression string

	Usable bool
	Reason string // why it is not usable
}

// Indexes lists the table's indexes. It checks that each is current and has its
// files; damage inside one shows only in the steps of a query that reads it.
func (x *Index) Indexes(ctx context.Context, snapshot *table.Snapshot) ([]Info, error) {
	s, err := request{Index: x, snapshot: snapshot}.open(ctx)
	if err != nil {
		return nil, err
	}
	infos := make([]Info, len(s.indexes))
	for i, d := range s.indexes {
		infos[i] = Info{Name: d.Name, Kind: d.Kind, Columns: d.Columns, Expression: d.Expression(), SparkExpression: d.SparkExpression()}
		err := s.unused[d.Name]
		switch {
		case err != nil:
		case d.Kind == bucketIndex:
			_, err = s.hashedFields()
		case d.Kind == mdt.ExpressionIndex:
			_, _, err = s.expression(ctx, d)
		case d.Kind == mdt.SecondaryIndex:
			err = s.checkSecondary(ctx, d)
		}
		if err == nil && d.Kind != bucketIndex {
			err = s.meta.Check(ctx, d.Name)
		}
		if err == nil && d.Kind == mdt.RecordIndex {
			err = s.meta.CheckRecordCount(ctx)
		}
		if infos[i].Usable = err == nil; err != nil {
			infos[i].Reason = err.Error()
		}
	}
	return infos, ctx.Err()
}
