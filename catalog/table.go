package catalog

import (
	"context"
	"fmt"
	"log/slog"

	"hudiflight/fileindex"
	"hudiflight/table"
)

// A Table is a served table.
type Table struct {
	Name  Name
	Index *fileindex.Index

	hudi  *table.Table
	eager bool
	log   *slog.Logger
	// clash is set while another table has the same name.
	clash error
}

// Location returns the table's path or URL.
func (t *Table) Location() string { return t.hudi.Store().Location("") }

// Hudi returns the table itself, unless its name is ambiguous.
func (t *Table) Hudi() (*table.Table, error) { return t.hudi, t.clash }

// Timeline reads the table's current timeline. Errors name the table.
func (t *Table) Timeline(ctx context.Context) (*table.Timeline, error) {
	if t.clash != nil {
		return nil, t.Error(t.clash)
	}
	timeline, err := t.hudi.Timeline(ctx)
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

// Error names the table in an error, which may be nil.
func (t *Table) Error(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", t.Name, err)
}
