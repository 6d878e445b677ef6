package catalog

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"hudiflight/fileindex"
	"hudiflight/table"
)

// A Table is a Hudi table under its name in a catalog. Do not modify it.
type Table struct {
	Name Name
	// Index finds the file slices that a query of the table has to read.
	Index *fileindex.Index

	hudi *table.Table
	log  *slog.Logger
	// ambiguity is the error of every read while another table has the same name.
	ambiguity error
}

// Location returns the table's path or URL.
func (t *Table) Location() string { return t.hudi.Store().Location("") }

// Hudi returns the underlying table. It fails if another table has the same name.
func (t *Table) Hudi() (*table.Table, error) { return t.hudi, t.ambiguity }

// Timeline reads the table's current timeline. Errors name the table.
func (t *Table) Timeline(ctx context.Context) (*table.Timeline, error) {
	return t.timeline(ctx, t.hudi.Timeline)
}

// RecentTimeline is [table.Table.RecentTimeline]. Errors name the table.
func (t *Table) RecentTimeline(ctx context.Context) (*table.Timeline, error) {
	return t.timeline(ctx, t.hudi.RecentTimeline)
}

// LikelyTimeline is [table.Table.LikelyTimeline]. Errors name the table.
func (t *Table) LikelyTimeline(ctx context.Context) (*table.Timeline, error) {
	return t.timeline(ctx, t.hudi.LikelyTimeline)
}

func (t *Table) timeline(ctx context.Context, read func(context.Context) (*table.Timeline, error)) (*table.Timeline, error) {
	if t.ambiguity != nil {
		return nil, t.Error(t.ambiguity)
	}
	timeline, err := read(ctx)
	return timeline, t.Error(err)
}

// Latest returns the table's current state. Errors name the table.
func (t *Table) Latest(ctx context.Context) (*table.Snapshot, error) {
	timeline, err := t.Timeline(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := timeline.Latest(ctx)
	return snapshot, t.Error(err)
}

// LastWrite is [table.Table.LastWrite]. Errors name the table.
func (t *Table) LastWrite(ctx context.Context) (time.Time, error) {
	if t.ambiguity != nil {
		return time.Time{}, t.Error(t.ambiguity)
	}
	moment, err := t.hudi.LastWrite(ctx)
	return moment, t.Error(err)
}

// Describe is [table.Table.Describe]. Errors name the table.
func (t *Table) Describe(ctx context.Context) (*table.Description, error) {
	description, _, err := t.describeWithin(ctx, math.MaxInt64)
	return description, err
}

func (t *Table) describeWithin(ctx context.Context, limit int64) (_ *table.Description, timelineBytes int64, _ error) {
	if t.ambiguity != nil {
		return nil, 0, t.Error(t.ambiguity)
	}
	description, timelineBytes, err := t.hudi.DescribeWithin(ctx, limit)
	return description, timelineBytes, t.Error(err)
}

// Error wraps an error with the table's name, as in "table trips: ...". It returns nil for nil.
func (t *Table) Error(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", t.Name, err)
}
