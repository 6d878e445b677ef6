package source

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/policy"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/table"
)

// Rows is a source of a table's rows or of their changes, as the files have them.
type Rows interface {
	Source
	// State returns the columns of a row, and the snapshot that they are from. That is nil for a live feed.
	State() (*arrow.Schema, *table.Snapshot)
	// Guarded returns a source that yields only what a guard for that state shows.
	Guarded(*policy.Guard) Source
}

// State implements [Rows].
func (t *Table) State() (*arrow.Schema, *table.Snapshot) { return t.schema, t.snapshot }

// Guarded implements [Rows]. The result is a table too, so it takes every shortcut that rests on clear columns and an exact filter.
func (t Table) Guarded(guard *policy.Guard) Source {
	t.guard, t.schema = guard, guard.Schema()
	return &t
}

// Excluding returns a table that, once it is guarded, skips some paths in which the guard shows no row.
func (t Table) Excluding(paths map[string]bool) *Table {
	t.hiddenPaths = paths
	return &t
}

// HidesRows reports whether a source is a table with a row filter. Its files, their sizes
// and their statistics then describe hidden rows too, and must not be told to the user.
func HidesRows(from Source) bool {
	t, ok := from.(*Table)
	return ok && t.guard.HidesRows()
}

// HidesFiles is [policy.Guard.HidesFiles].
func (t *Table) HidesFiles() bool { return t.guard.HidesFiles() }

// withheldSteps stand for those of a table that [Table.HidesFiles]. Whether a filter leaves a file tells whether a hidden row passes it.
var withheldSteps = []fileindex.Step{{
	Name: "policy", Partitions: fileindex.Unknown, Slices: fileindex.Unknown,
	Detail: "filters prune as usual, but what they leave is withheld under your policy",
}}

// measured returns the scan whose size stands for this one's. Under a row filter that ignores the query's own
// filters, so that no choice which the user can observe depends on whether a hidden row passes them.
func (s *TableScan) measured() *TableScan {
	if !s.table.guard.HidesRows() {
		return s
	}
	return s.table.ScanFiles(s.table.Spec())
}

// GroupsOf returns the file groups of a share, among those of the scan, for [ScanSpec.Groups].
func (s *TableScan) GroupsOf(ctx context.Context, share Share) (map[string][]string, error) {
	all, err := s.Slices(ctx)
	groups := map[string][]string{}
	for _, slice := range all {
		if crc32.ChecksumIEEE([]byte(slice.Partition+"/"+slice.FileID))%share.Count == share.Index {
			groups[slice.Partition] = append(groups[slice.Partition], slice.FileID)
		}
	}
	return groups, err
}

// underGuard turns a spec of the user's columns into one of the table's own. Every scan's spec passes through here.
func (t *Table) underGuard(spec ScanSpec) ScanSpec {
	if t.guard == nil {
		return spec
	}
	rows, asked, runtimeFilters := t.guard.Rows(), spec.Filter, spec.RuntimeFilters
	spec.Filter, _ = t.guard.OnClearColumns(spec.withoutRuntimeFilters())
	spec.RuntimeFilters = nil
	for _, required := range []filter.Expr{rows.Filter, t.written.Filter} {
		if required != nil {
			spec.Filter = and(spec.Filter, required)
		}
	}
	for _, f := range runtimeFilters {
		if t.guard.IsClear(f.Column) {
			spec.AddRuntimeFilter(f)
		}
	}
	_, whole := t.guard.OnClearColumns(asked)
	if !whole && spec.Exact {
		spec.afterMasks = asked
	}
	if !whole || !rows.Exact { // Summaries know nothing of what a screen drops.
		spec.Shape = pushdown.Shape{}
	}
	spec.Exact = spec.Exact || rows.Exact && rows.Filter != nil || t.written.Filter != nil
	if len(spec.Excluded) == 0 {
		spec.Excluded = t.hiddenPaths
	} else if len(t.hiddenPaths) > 0 {
		excluded := maps.Clone(t.hiddenPaths)
		maps.Copy(excluded, spec.Excluded)
		spec.Excluded = excluded
	}
	return spec
}

// tableError names the table in an error of reading it, and withholds what a guard's user must not see.
func (s *Shared) tableError(served *catalog.Table, guard *policy.Guard, err error) error {
	if guard == nil {
		return served.Error(err)
	}
	return policy.Withhold(s.Log, served, err)
}

func (t *Table) readError(err error) error { return t.shared.tableError(t.served, t.guard, err) }

func (s *Shared) allocator() memory.Allocator {
	if s.Allocator == nil {
		return &s.buffers
	}
	return s.Allocator
}

// newScreen returns the one for a cursor over some columns, or nil if the reader's batches need none.
// After those columns it shows the ones that afterMasks tests.
func (s *TableScan) newScreen(columns []int) *policy.Screen {
	if s.table.guard == nil {
		return nil
	}
	for _, term := range filter.Terms(s.spec.afterMasks) {
		if column := columnar.Find(s.table.schema.Fields(), term.Column); !slices.Contains(columns, column) {
			columns = append(slices.Clip(columns), column)
		}
	}
	const readWithFilter = true
	if screen := s.table.guard.NewScreen(s.table.shared.allocator(), columns, readWithFilter); screen.IsNeeded() {
		return screen
	}
	return nil
}

// screened returns what the user sees of batches that have the inputs of [TableScan.newScreen].
func (s *TableScan) screened(ctx context.Context, batches Batches, columns []int) Batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		screen := s.newScreen(columns)
		defer screen.Close()
		mapBatches(batches, func(raw arrow.RecordBatch) (arrow.RecordBatch, error) {
			shown, err := s.show(ctx, screen, raw, len(columns))
			return shown, s.table.readError(err)
		})(yield)
	}
}

// show returns the first columns of what a screen shows, in the rows that pass afterMasks.
func (s *TableScan) show(ctx context.Context, screen *policy.Screen, raw arrow.RecordBatch, width int) (arrow.RecordBatch, error) {
	shown, _, err := screen.Show(ctx, raw.Columns(), int(raw.NumRows()))
	if err != nil || s.spec.afterMasks == nil {
		return shown, err
	}
	defer shown.Release()
	rows := make([]int32, shown.NumRows())
	for i := range rows {
		rows[i] = int32(i)
	}
	fields := shown.Schema().Fields()
	rows = filter.Select(s.spec.afterMasks, func(name string) arrow.Array { return shown.Column(columnar.Find(fields, name)) }, rows)
	columns := make([]arrow.Array, width)
	defer columnar.Release(columns)
	for i := range columns {
		if columns[i], err = columnar.Take(s.table.shared.allocator(), shown.Column(i), rows); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields[:width], nil), columns, int64(len(rows))), nil
}
