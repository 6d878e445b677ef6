package planner

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/planner/internal/duckdb"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/planner/internal/source"
)

// A sideReader finds the values of sides for one query.
type sideReader struct {
	resolver
	// bytesLeft is what the values of further sides may take.
	bytesLeft int
	done      []sideRead
}

// A wantedSide is a side, and how many distinct values it may have.
type wantedSide struct {
	pushdown.Side
	limit int
	// orRange asks for the range of the values if there are more.
	orRange bool
}

// A sideRead is one pass over a table, and what it found.
type sideRead struct {
	table  *source.Table
	spec   source.ScanSpec
	wanted []wantedSide

	// values has nil for a side that was given up. rows counts those that passed the filter.
	values []*pushdown.Values
	rows   int64
}

// compute returns the values of a side that needs no table, or that aggregates one.
func (r *sideReader) compute(ctx context.Context, side pushdown.Side, from source.Source) (pushdown.Values, bool) {
	set := &valueSet{limit: maxValues, orRange: true, bytesLeft: &r.bytesLeft}
	if side.Constants != nil {
		set.addValues(side.Constants.Values)
		return set.result()
	}
	plan, err := r.planSide(ctx, side, from)
	if err != nil {
		return pushdown.Values{}, false
	}
	for batch, err := range plan.Run(ctx) {
		if err != nil {
			return pushdown.Values{}, false
		}
		set.add(batch.Rows.Column(0))
	}
	return set.result()
}

// planSide plans a side as a query of its own, so that it takes every shortcut that such a query would.
func (r *sideReader) planSide(ctx context.Context, side pushdown.Side, from source.Source) (*Plan, error) {
	sql, sources := "SELECT "+side.SQL, []source.Source(nil)
	if from != nil {
		sql, sources = sql+" FROM side", append(sources, from)
	}
	if side.Where != "" {
		sql += " WHERE " + side.Where
	}
	q, err := r.planner.parser.parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	return r.planner.planOver(ctx, r.resolver, q, sources, nil)
}

// read finds some sides of a table in one pass, or takes them from an earlier pass that was the same.
func (r *sideReader) read(ctx context.Context, table *source.Table, spec source.ScanSpec, wanted []wantedSide) sideRead {
	read := sideRead{table: table, wanted: slices.Clone(wanted), spec: spec.Exactly()}
	for i := range read.wanted {
		read.wanted[i].Table = 0 // Any reference to the table will do.
	}
	for _, earlier := range r.done {
		if earlier.table == table && slices.Equal(earlier.wanted, read.wanted) && reflect.DeepEqual(earlier.spec, read.spec) {
			return earlier
		}
	}
	read.values, read.rows = r.collect(ctx, read)
	r.done = append(r.done, read)
	return read
}

// collect makes the pass. It stops once all sides are given up.
func (r *sideReader) collect(ctx context.Context, read sideRead) (found []*pushdown.Values, rows int64) {
	sets := make([]*valueSet, len(read.wanted))
	for i, w := range read.wanted {
		sets[i] = &valueSet{limit: w.limit, orRange: w.orRange, bytesLeft: &r.bytesLeft}
	}
	err := r.scan(ctx, read, func(columns []arrow.Array) error {
		for i, set := range sets {
			set.add(columns[i])
		}
		if rows += int64(columns[0].Len()); !slices.ContainsFunc(sets, func(set *valueSet) bool { return !set.givenUp }) {
			return errEnough
		}
		return nil
	})
	if err != nil {
		return nil, 0
	}
	found = make([]*pushdown.Values, len(sets))
	for i, set := range sets {
		if values, ok := set.result(); ok {
			found[i] = &values
		}
	}
	return found, rows
}

// scan calls use with a column for each wanted side. They come from the reader alone if it can compute them.
func (r *sideReader) scan(ctx context.Context, read sideRead, use func([]arrow.Array) error) error {
	schema, files := read.table.Schema(), read.table.ScanFiles(read.spec)
	var columns []int
	var expressions, conditions []string
	for _, w := range read.wanted {
		columns, expressions = append(columns, columnar.Find(schema.Fields(), w.Column)), append(expressions, w.SQL)
	}
	for _, condition := range read.spec.Conditions {
		conditions = append(conditions, condition.SQL)
	}
	if len(conditions) == 0 && !slices.Contains(columns, -1) {
		return readColumns(ctx, files, columns, use)
	}
	sql := "SELECT " + strings.Join(expressions, ", ") + " FROM " + duckdb.InputSQL(0) + " WHERE " + strings.Join(append(conditions, "true"), " AND ")
	for batch, err := range r.planner.engine.Run(ctx, duckdb.Query{
		SQL: sql, Inputs: []duckdb.Input{{Schema: schema, Open: files.Open}}, Session: duckdb.Session{TimeZone: r.session.TimeZone}, AnyOrder: true,
	}) {
		if err == nil {
			err = use(batch.Columns())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
