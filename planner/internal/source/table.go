package source

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/fileindex"
	"hudiflight/internal/fault"
	"hudiflight/planner/internal/policy"
	"hudiflight/table"
)

// A Table is the rows of a snapshot, or those of them that a range of commits wrote.
type Table struct {
	served   *catalog.Table
	target   Target
	snapshot *table.Snapshot
	schema   *arrow.Schema
	// written selects the rows of a range of commits. It is zero for a whole snapshot.
	written fileindex.Query
	shared  *Shared
	// listings are shared with the table's guarded copies.
	listings *listings

	// guard is nil unless the user has a policy. schema is then the user's, and hiddenPaths fail the row filter.
	guard       *policy.Guard
	hiddenPaths map[string]bool
}

type listings struct {
	sync.Mutex
	located []located
}

// maxLocated bounds the listings that a table keeps for its query's other scans.
const maxLocated = 64

type located struct {
	query   fileindex.Query
	listing *fileindex.Listing
}

func (p *Pinner) rows(ctx context.Context, served *catalog.Table, timeline *table.Timeline, target Target) (_ Rows, err error) {
	t := &Table{served: served, target: target, shared: p.shared, listings: &listings{}}
	switch {
	case target.Commits != nil:
		t.snapshot, err = timeline.Pinned(ctx, *target.Commits)
	case target.AsOf != "":
		var requested string
		if requested, err = timeline.ParseTime(target.AsOf); err == nil {
			t.snapshot, err = timeline.AsOf(ctx, requested)
		}
	case target.Start != "" || target.End != "":
		var commits *cdc.Range
		if commits, err = p.commitRange(ctx, timeline, &t.target); err == nil {
			if t.snapshot = commits.End(); target.Start != "" {
				t.written, err = commits.Incremental(ctx)
			}
		}
	default:
		t.snapshot, err = timeline.Latest(ctx)
	}
	if err != nil {
		return nil, err
	} else if t.schema = t.snapshot.Schema(); t.schema.NumFields() == 0 {
		return nil, fault.NotFound("it has no columns, as nothing had been written to it; query it after its first commit")
	} else if target.ByName {
		t.schema = catalog.PartitionsLast(t.snapshot)
	}
	return t, nil
}

// Schema implements [Source].
func (t *Table) Schema() *arrow.Schema { return t.schema }

// Spec implements [Source].
func (t *Table) Spec() ScanSpec {
	if t.guard != nil { // The filter tests a column that the user may not see, and is added with the row filter.
		return ScanSpec{Target: t.target, Groups: t.written.Groups}
	}
	return ScanSpec{Target: t.target, Groups: t.written.Groups, Filter: t.written.Filter, Exact: t.written.Filter != nil}
}

// Scan implements [Source]. The result is a [*TableScan].
func (t *Table) Scan(spec ScanSpec) Scan { return t.ScanFiles(spec) }

// ScanFiles returns the plain scan of a spec's slices.
func (t *Table) ScanFiles(spec ScanSpec) *TableScan {
	spec = t.underGuard(spec)
	return &TableScan{table: t, spec: spec, listing: t.locate(t.query(spec))}
}

// locate gives scans that ask for the same slices one listing, so that those are found once.
func (t *Table) locate(query fileindex.Query) *fileindex.Listing {
	t.listings.Lock()
	defer t.listings.Unlock()
	for _, known := range t.listings.located {
		if reflect.DeepEqual(known.query, query) {
			return known.listing
		}
	}
	listing := t.served.Index.Locate(t.snapshot, query)
	if len(t.listings.located) < maxLocated {
		t.listings.located = append(t.listings.located, located{query, listing})
	}
	return listing
}

func (t *Table) query(spec ScanSpec) fileindex.Query {
	query := fileindex.Query{Filter: spec.Filter, BaseOnly: spec.Target.BaseOnly, Groups: spec.Groups, Exclude: spec.Excluded}
	for _, f := range spec.RuntimeFilters {
		query.Inferred = append(query.Inferred, f.Column)
	}
	return query
}

// PartitionColumns returns the columns whose values a partition's path gives.
func (t *Table) PartitionColumns() []string {
	return slices.DeleteFunc(append(t.snapshot.PartitionColumns(), table.PartitionPathColumn), func(column string) bool { return !t.guard.IsClear(column) })
}

// PathValues returns the values of some of those in the partitions that a spec would read.
func (t *Table) PathValues(ctx context.Context, spec ScanSpec, columns []string) ([]fileindex.PathValues, error) {
	values, err := t.served.Index.PathValues(ctx, t.snapshot, t.query(t.underGuard(spec)), columns)
	return values, t.readError(err)
}

// PinnedTarget returns a target that means the same snapshot at any later time. [Table.Spec] leaves
// the latest state unpinned, since pinning it takes a pass over the timeline and only a ticket needs that.
func (t *Table) PinnedTarget() Target {
	target := t.target
	if t.snapshot.IsLatest() && target.End == "" {
		target.Commits = new(t.snapshot.Timeline().Pin())
	}
	return target
}
