package source

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/catalog"
	"hudiflight/cdc"
	"hudiflight/internal/columnar"
	"hudiflight/reader"
	"hudiflight/table"
)

// A Target is a table, and which of its commits to read. Once it is pinned,
// it means the same rows whenever and wherever it is resolved.
type Target struct {
	Table    catalog.Name `json:"table"`
	BaseOnly bool         `json:"base_only,omitempty"`
	// ByName is set unless the table is an argument of a function. It decides the order of the columns.
	ByName bool `json:"by_name,omitempty"`
	// AsOf is a time to travel to.
	AsOf string `json:"as_of,omitempty"`
	// Start and End are a range of commits. End alone is a checkpoint.
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
	// Changes is empty for rows.
	Changes ChangeFormat `json:"changes,omitempty"`
	// Commits stands for what was the latest state.
	Commits *table.Pin `json:"commits,omitempty"`
}

// A ChangeFormat is the schema of a table's changes.
type ChangeFormat string

// The formats.
const (
	SparkChanges ChangeFormat = "json"
	TypedChanges ChangeFormat = "typed"
)

// Shared is what the sources of all queries use.
type Shared struct {
	Allocator  memory.Allocator
	ScanMemory *reader.ScanMemory
	HotColumns *reader.HotColumns // or nil
	Log        *slog.Logger

	buffers columnar.Pool // in place of a nil Allocator
	feeds   sync.Map      // of *cdc.Feed, by *table.Table, so that a table's followers poll it once
}

// A Pinner makes the sources of one query. It lists each table's timeline
// once, so that all references to the table see the same commits.
type Pinner struct {
	shared    *Shared
	timelines sync.Map // by the table's index, which all its names share
	tables    sync.Map // of *Table, by Target
	current   atomic.Bool
	estimates bool
}

// NewPinner returns the pinner of a new query.
func NewPinner(shared *Shared) *Pinner { return &Pinner{shared: shared} }

// NewEstimatingPinner returns a pinner whose sources are good only for an estimate of their
// schemas: see [table.Table.LikelyTimeline].
func NewEstimatingPinner(shared *Shared) *Pinner { return &Pinner{shared: shared, estimates: true} }

// RequireCurrent has the query list its tables' timelines, whatever their
// [table.Options.MaxStaleness]. What was pinned before the first call is forgotten, and must not be used.
func (p *Pinner) RequireCurrent() {
	if !p.current.Swap(true) {
		p.timelines.Clear()
		p.tables.Clear()
	}
}

// IsCurrent reports whether [Pinner.RequireCurrent] has been called.
func (p *Pinner) IsCurrent() bool { return p.current.Load() }

// Timeline returns a table's timeline as it was when the query first asked.
func (p *Pinner) Timeline(ctx context.Context, served *catalog.Table) (*table.Timeline, error) {
	known, ok := p.timelines.Load(served.Index)
	if !ok {
		read := served.RecentTimeline
		if p.current.Load() {
			read = served.Timeline
		} else if p.estimates {
			read = served.LikelyTimeline
		}
		timeline, err := read(ctx)
		if err != nil {
			return nil, err
		}
		known, _ = p.timelines.LoadOrStore(served.Index, timeline)
	}
	return known.(*table.Timeline), nil
}

// Pin returns the rows or the changes that a target asks of a table.
func (p *Pinner) Pin(ctx context.Context, served *catalog.Table, target Target) (pinned Rows, err error) {
	timeline, err := p.Timeline(ctx, served)
	if err != nil {
		return nil, err
	}
	if target.Table = served.Name; target.Changes != "" {
		pinned, err = p.changes(ctx, served, timeline, target)
	} else if known, ok := p.tables.Load(target); ok {
		pinned = known.(*Table)
	} else if pinned, err = p.rows(ctx, served, timeline, target); err == nil {
		p.tables.Store(target, pinned)
	}
	return pinned, served.Error(err)
}

// commitRange also pins the target's end.
func (p *Pinner) commitRange(ctx context.Context, timeline *table.Timeline, target *Target) (*cdc.Range, error) {
	commits, err := cdc.NewRange(ctx, timeline, cmp.Or(target.Start, cdc.Earliest), target.End)
	if err != nil {
		return nil, err
	} else if commits.Blocker() != "" {
		p.shared.Log.Info("an unfinished write ends an open range of changes", "table", target.Table.String(), "write", commits.Blocker())
	}
	target.End = commits.Position().String()
	return commits, nil
}
