package planner

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/errgroup"

	"hudiflight/internal/fault"
	"hudiflight/planner/internal/source"
)

// A Batch is some rows of a result, or a mark in a live feed.
type Batch struct {
	// Rows has up to a few MiB, and may be empty. It is valid until the next batch unless retained.
	Rows arrow.RecordBatch
	// Mark is JSON for the consumer of a live feed: a cdc.Position at its start and
	// after each commit, or {"waiting": time} for a write that holds it up.
	Mark []byte
	// Computed reports that all of the result is ready, so that the query holds none of DuckDB's memory any more.
	Computed bool
}

// Run streams the result. It works only a few batches ahead of the consumer, and
// stops when the loop does. An error ends the sequence.
func (p *Plan) Run(ctx context.Context) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		out := &output{schema: p.Schema(), yield: yield, left: math.MaxInt64}
		if p.binding.direct && p.directSpec().Limit >= 0 {
			out.left = p.directSpec().Limit
		}
		var err error
		if p.Follows() {
			err = p.runLive(ctx, p.sources[0].(*source.LiveFeed), out)
		} else {
			err = p.runOn(ctx, p.scans, out)
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(Batch{}, p.seal.shown(ctx, err))
		}
	}
}

func (p *Plan) directSpec() source.ScanSpec { return p.binding.specs[p.binding.soleSource] }

func (p *Plan) runOn(ctx context.Context, scans []source.Scan, out *output) error {
	if p.binding.direct {
		return readColumns(ctx, scans[p.binding.soleSource], p.directSpec().Columns, out.rows)
	}
	return p.runInEngine(ctx, scans, out)
}

// runInEngine has DuckDB run the query. Its threads read the scans.
func (p *Plan) runInEngine(ctx context.Context, scans []source.Scan, out *output) error {
	query := p.binding.inEngine
	query.Inputs, query.NoDictionaries = slices.Clone(query.Inputs), p.seal != nil
	estimate := (*source.TableScan).EstimateForJoins
	for _, scan := range scans {
		if files, isTable := scan.(*source.TableScan); isTable && p.binding.joins && (p.seal != nil || files.LacksDistinctCounts(ctx)) {
			estimate = (*source.TableScan).EstimateRows
			break
		}
	}
	var estimating errgroup.Group
	for i, scan := range scans {
		files, isTable := scan.(*source.TableScan)
		query.Inputs[i].Open, query.Inputs[i].Serial = scan.Open, !isTable
		if own, ok := scan.(source.Temporary); ok {
			query.Inputs[i].Rows = max(own.Rows, 1)
		}
		if isTable && p.binding.joins {
			estimating.Go(func() (err error) {
				defer fault.Recover(&err)
				query.Inputs[i].Rows = estimate(files, ctx)
				return nil
			})
		}
	}
	if err := estimating.Wait(); err != nil {
		return err
	} else if err := p.takeShortcuts(ctx, &query, scans); err != nil {
		return err
	}
	query.Computed = func() { out.computed = !p.Follows() }
	for batch, err := range p.engine.Run(ctx, query) {
		if err == nil {
			err = out.rows(batch.Columns())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readColumns calls use with some columns of each batch, until it fails. A column may be selected twice.
func readColumns(ctx context.Context, from source.Scan, selected []int, use func([]arrow.Array) error) error {
	open := from.Open
	if files, ok := from.(*source.TableScan); ok {
		open = files.OpenForOne
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(selected)))
	pass, err := open(ctx, distinct)
	if err != nil {
		return err
	}
	defer pass.Close()
	columns := make([]arrow.Array, len(selected))
	for batch, err := range source.CursorBatches(pass) {
		if err != nil {
			return err
		}
		for i, column := range selected {
			at, _ := slices.BinarySearch(distinct, column)
			columns[i] = batch.Column(at)
		}
		if err := use(columns); err != nil {
			return err
		}
	}
	return nil
}

var errEnough = errors.New("no more rows are wanted")

// An output hands batches to the consumer, up to the query's limit.
type output struct {
	schema   *arrow.Schema
	yield    func(Batch, error) bool
	left     int64
	computed bool
}

func (o *output) rows(columns []arrow.Array) error {
	batch := array.NewRecordBatch(o.schema, columns, int64(columns[0].Len()))
	defer batch.Release()
	if batch.NumRows() > o.left {
		batch = batch.NewSlice(0, o.left)
		defer batch.Release()
	}
	o.left -= batch.NumRows()
	return o.send(Batch{Rows: batch, Computed: o.computed})
}

func (o *output) send(batch Batch) error {
	if !o.yield(batch, nil) || o.left == 0 {
		return errEnough
	}
	return nil
}
