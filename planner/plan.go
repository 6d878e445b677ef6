package planner

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/catalog"
	"hudiflight/fileindex"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/source"
)

// A Plan is a pinned query. It holds nothing that needs closing, and may run any number of times.
type Plan struct {
	engine  *duckdb.Engine
	query   query
	dialect Dialect
	// postgres is [Request.Postgres].
	postgres bool
	session  duckdb.Session
	binding  binding
	// There is a source and a scan for each of the query's references.
	sources []source.Source
	scans   []source.Scan
	// pinned has the specs of the ticket that the plan was made from, or is nil.
	pinned  []source.ScanSpec
	private bool
	// tables has the views that the query reads. seal is nil unless one of them is sealed.
	tables *catalog.Catalog
	seal   *seal
}

// Schema returns the schema of every batch.
func (p *Plan) Schema() *arrow.Schema { return p.binding.schema }

// SQL returns the query's text.
func (p *Plan) SQL() string { return p.query.sql }

// Follows reports whether the plan is a live feed, which runs until it is cancelled.
func (p *Plan) Follows() bool { return slices.ContainsFunc(p.sources, is[*source.LiveFeed]) }

// IsPinned reports whether a part from [Plan.Split] pins all that the plan reads. A report, such as
// hudi_timeline, is made anew when the part is resumed.
func (p *Plan) IsPinned() bool {
	return !p.private && !slices.ContainsFunc(p.sources, func(s source.Source) bool { return s.Spec().Target == source.Target{} })
}

// IsPrivate reports whether the plan reads or lists temporary tables. No other process has those, so it cannot be split.
func (p *Plan) IsPrivate() bool { return p.private }

// UsesEngine reports whether the plan runs in DuckDB, rather than in the reader alone.
func (p *Plan) UsesEngine() bool { return !p.binding.direct }

// Streams reports whether the plan handles each row alone, and so holds little memory however long it runs.
func (p *Plan) Streams() bool { return p.binding.rowWise || p.binding.direct }

// Size returns about how many bytes of its tables' commits and listings the plan keeps in memory.
func (p *Plan) Size() (size int64) {
	for _, scan := range p.scans {
		if scan, ok := scan.(source.Sizer); ok {
			size += scan.Size()
		}
	}
	return size
}

// A Scan tells how one reference to a table was narrowed.
type Scan struct {
	Table catalog.Name
	// Steps is nil unless a run has listed all of the scan's slices.
	Steps []fileindex.Step
}

// Scans describes the plan's scans, without I/O.
func (p *Plan) Scans() []Scan {
	var scans []Scan
	for i, each := range p.scans {
		if files, ok := each.(*source.TableScan); ok {
			scans = append(scans, Scan{Table: p.binding.specs[i].Target.Table, Steps: files.StepsTaken()})
		}
	}
	return scans
}
