package catalog

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// A Table is a Hudi table or a view under one of its names in a catalog. Do not modify it.
type Table struct {
	Name Name
	// Primary is the name that rights and settings go by. It differs from Name only for another name of the
	// same table: trips_rt and trips_ro have trips.
	Primary Name
	// ReadOptimized is set if the name stands for the table's base files alone.
	ReadOptimized bool
	// View is set for a view, on which the methods that read a table fail.
	View *View
	// Index finds the file slices that a query of the table has to read.
	Index *fileindex.Index

	data     *dataset
	comments *Comments // or nil
	foreign  string    // as in [Entry]
	declared bool      // set for one of [Options.Views]
	mirror   *mirror   // nil unless a metastore has the table
	// pathName is the name by its directories, such as "sales.db".orders, of a table that is listed under a shorter one.
	pathName Name
	// ambiguity is the error of every read while another table has the same name.
	ambiguity error
}

func newTable(entry Entry, data *dataset) *Table {
	return &Table{
		Name: entry.Name, Primary: entry.Name, ReadOptimized: entry.ReadOptimized, View: entry.View, Index: data.index,
		data: data, comments: entry.Comments, foreign: entry.Foreign,
	}
}

// alias returns the table under another name.
func (t *Table) alias(name Name, readOptimized bool) *Table {
	alias := *t
	alias.Name, alias.ReadOptimized = name, readOptimized
	return &alias
}

// or returns what a name means that two tables have: one of them, if they are the same or only one can be served.
func (t *Table) or(other *Table) *Table {
	switch {
	case t == nil || t.foreign != "" && other != nil:
		return other
	case other != nil && t.ambiguity == nil && other.data.options.TimelineStore != nil && t.data.sameAs(other.data):
		return other // Only it can find the table's commits.
	case other == nil || other.foreign != "" || t.ambiguity != nil || other.ambiguity == nil && t.data.sameAs(other.data):
		return t
	}
	ambiguous := *t
	ambiguous.View, ambiguous.declared = nil, false
	remedy := "rename one, or give the table a path in the configuration"
	if t.declared || other.declared {
		remedy = "rename the configuration's view"
	}
	ambiguous.ambiguity = fault.Invalid("both %s and %s have this name; %s", t.whereabouts(), other.whereabouts(), remedy)
	return &ambiguous
}

func (t *Table) whereabouts() string {
	if t.View != nil {
		return "a view"
	}
	return t.Location()
}

// AllowedBy reports whether a user's rights cover the table. All names of a table go by [Table.Primary], so that
// none is a way around the others' limits. A table in sales.db may be granted under that schema too. Nil allows all.
func (t *Table) AllowedBy(allowed func(Name) bool) bool {
	return allowed == nil || allowed(t.Primary) || t.pathName != Name{} && allowed(t.pathName)
}

// IsDeclaredView reports whether the table is one of [Options.Views], and so reads with its author's rights: all.
// Any other view reads with those of its reader.
func (t *Table) IsDeclaredView() bool { return t.declared }

// isIn tests the schema that the table is listed under, and that of its directory.
func (t *Table) isIn(wanted func(schema string) bool) bool {
	return wanted(t.Name.Schema) || t.pathName != Name{} && wanted(t.pathName.Schema)
}

// Location returns the table's path or URL, or "" for a view.
func (t *Table) Location() string { return t.data.location }

// Comment returns the comment on the table or the view, or "".
func (t *Table) Comment() string {
	if t.comments == nil {
		return ""
	}
	return t.comments.Table
}

// ColumnComment returns the metastore's comment on a column, or "".
func (t *Table) ColumnComment(column string) string {
	return t.ColumnComments()[strings.ToLower(column)]
}

// ColumnComments returns all of those, by the columns' lower-case names. Do not modify the result.
func (t *Table) ColumnComments() map[string]string {
	if t.comments == nil {
		return nil
	}
	return t.comments.Columns
}

// Hudi returns the underlying table, without reading it. It fails if the name is not that of one
// Hudi table, or if its location cannot be opened.
func (t *Table) Hudi() (*table.Table, error) {
	switch {
	case t.ambiguity != nil:
		return nil, t.ambiguity
	case t.foreign != "":
		return nil, fault.Unsupported("it is %s, not a Hudi table; flightd reads only Hudi tables", t.foreign)
	case t.View != nil:
		return nil, fault.Unsupported("it is a view, and only a Hudi table can be read in this way; select from the view, or name a table that it reads")
	}
	return t.data.open()
}

// read calls a method of the underlying table, and names the table in its error.
func read[T any](ctx context.Context, t *Table, method func(*table.Table, context.Context) (T, error)) (result T, err error) {
	hudi, err := t.Hudi()
	if err == nil {
		result, err = method(hudi, ctx)
	}
	if t.mirror != nil && errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("the catalog has it at %s, but %w; correct its location there, or drop it", t.Location(), err)
	}
	return result, t.Error(err)
}

// Timeline reads the table's current timeline. Errors name the table.
func (t *Table) Timeline(ctx context.Context) (*table.Timeline, error) {
	return read(ctx, t, (*table.Table).Timeline)
}

// RecentTimeline is [table.Table.RecentTimeline]. Errors name the table.
func (t *Table) RecentTimeline(ctx context.Context) (*table.Timeline, error) {
	return read(ctx, t, (*table.Table).RecentTimeline)
}

// LikelyTimeline is [table.Table.LikelyTimeline]. Errors name the table.
func (t *Table) LikelyTimeline(ctx context.Context) (*table.Timeline, error) {
	return read(ctx, t, (*table.Table).LikelyTimeline)
}

// Latest returns the table's current state. Errors name the table.
func (t *Table) Latest(ctx context.Context) (*table.Snapshot, error) {
	return read(ctx, t, (*table.Table).Latest)
}

// LastWrite is [table.Table.LastWrite]. Errors name the table.
func (t *Table) LastWrite(ctx context.Context) (time.Time, error) {
	return read(ctx, t, (*table.Table).LastWrite)
}

// Describe is [table.Table.Describe]. Errors name the table.
func (t *Table) Describe(ctx context.Context) (*table.Description, error) {
	description, _, err := t.describeWithin(ctx, math.MaxInt64)
	return description, err
}

func (t *Table) describeWithin(ctx context.Context, limit int64) (_ *table.Description, timelineBytes int64, _ error) {
	hudi, err := t.Hudi()
	if err != nil {
		return nil, 0, t.Error(err)
	}
	description, timelineBytes, err := hudi.DescribeWithin(ctx, limit)
	return description, timelineBytes, t.Error(err)
}

// Error wraps an error with the table's name, as in "table trips: ...". It returns nil for nil.
func (t *Table) Error(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", t.Name, err)
}
