package source

import (
	"context"
	"fmt"
	"slices"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/parallel"
	"hudiflight/reader"
	"hudiflight/table"
)

// A summarizer gets the summaries of some columns for each slice of a scan. It takes them from
// footers where those tell enough. Otherwise it reads the columns, but only in a slice whose rows all
// pass the filter: to read any other would cost more than the scan that the summary is to replace.
type summarizer struct {
	*reader.Summarizer
	scan *TableScan
	// columns are the caller's and then the filter's, or else just [reader.RowsOnly].
	columns []string
	lacking lackingFunc

	// These are of the scan's filter. filtersByPath reports that it tests only columns whose values come from paths.
	terms         []filter.Term
	negation      filter.Expr
	filtersByPath bool
}

// A lackingFunc returns the columns of a slice that are worth reading, given what is known of them all.
type lackingFunc func(columns []string, known []*reader.Summary) []string

// newSummarizer takes distinct columns, which are [Table.summarizable].
func (s *TableScan) newSummarizer(columns []string, lacking lackingFunc) *summarizer {
	z := &summarizer{
		Summarizer: reader.NewSummarizer(s.table.snapshot, s.readerOptions()), scan: s, columns: slices.Clip(columns), lacking: lacking,
		terms: filter.Terms(s.spec.Filter), negation: filter.Not(s.spec.Filter), filtersByPath: true,
	}
	for _, term := range z.terms {
		z.filtersByPath = z.filtersByPath && s.table.snapshot.PathDecides(term.Column)
		if !slices.Contains(z.columns, term.Column) && s.table.summarizable(term.Column) {
			z.columns = append(z.columns, term.Column)
		}
	}
	if len(z.columns) == 0 {
		z.columns = []string{reader.RowsOnly}
	}
	return z
}

func (t *Table) summarizable(column string) bool {
	at := t.schema.FieldIndices(column)
	return len(at) == 1 && t.guard.IsClear(column) && column != reader.RowsOnly && reader.Summarizable(t.schema.Field(at[0]).Type)
}

// allShare is the most of the cache that the summaries of a whole table may take, as a divisor.
const allShare = 16

// An allSummariesKey has the summaries of all the slices of a table, as of the snapshot that last
// asked. They repeat those of single slices, and save a query a look-up for each.
type allSummariesKey struct {
	table    string
	baseOnly bool
	purpose  string
}

// allSummaries has, for each slice, a summary of each column.
type allSummaries struct {
	snapshot  string
	slices    []table.Slice
	revisions []table.Revision // of their partitions
	summaries [][]*reader.Summary
}

// summarizeAll returns the summaries of the scan's slices. purpose must differ unless columns and lacking are the same.
func (z *summarizer) summarizeAll(ctx context.Context, purpose any) (allSummaries, error) {
	snapshot, spec := z.scan.table.snapshot, z.scan.spec
	listed, err := z.scan.listing.All(ctx)
	if err != nil {
		return allSummaries{}, err
	} else if z.scan.listed.Store(true); spec.Filter != nil || spec.Groups != nil || len(spec.Excluded) > 0 {
		return z.revise(ctx, allSummaries{}, listed)
	}
	entries, key := snapshot.Table().Options().Cache, allSummariesKey{snapshot.Table().Store().Location(""), spec.Target.BaseOnly, fmt.Sprintf("%#v", purpose)}
	last, _ := cache.Get[allSummaries](entries, key)
	// While a table is being copied, the same snapshot can gain slices.
	if last.snapshot == snapshot.ID() && slices.EqualFunc(last.slices, listed, func(a, b table.Slice) bool { return idOf(a) == idOf(b) }) {
		return last, nil
	}
	all, err := z.revise(ctx, last, listed)
	if size := all.size(); err == nil && size <= entries.Limit()/allShare {
		entries.Replace(key, all, size)
	}
	return all, err
}

// A sliceID tells apart the slices of one revision of a partition, which differ only while it is being copied.
type sliceID struct {
	partition, group, base string
	logs                   int
}

func idOf(slice table.Slice) sliceID {
	id := sliceID{partition: slice.Partition, group: slice.FileID, logs: len(slice.Logs)}
	if slice.Base != nil {
		id.base = slice.Base.Path
	}
	return id
}

// revise summarizes some slices. For those in partitions that have not changed, it takes the summaries from last.
func (z *summarizer) revise(ctx context.Context, last allSummaries, listed []table.Slice) (allSummaries, error) {
	snapshot, lastAt := z.scan.table.snapshot, make(map[sliceID]int, len(last.slices))
	for i, slice := range last.slices {
		lastAt[idOf(slice)] = i
	}
	all := allSummaries{snapshot.ID(), listed, make([]table.Revision, len(listed)), make([][]*reader.Summary, len(listed))}
	var changed []int
	for i, slice := range listed {
		all.revisions[i] = snapshot.Revision(slice.Partition)
		if at, ok := lastAt[idOf(slice)]; ok && last.revisions[at] == all.revisions[i] {
			all.summaries[i] = last.summaries[at]
		} else {
			changed = append(changed, i)
		}
	}
	workers := z.scan.readers()
	reading := make(chan struct{}, workers)
	_, err := parallel.Map(changed, func(i int) (_ struct{}, err error) {
		all.summaries[i], err = z.summarize(ctx, listed[i], reading, max(workers/len(changed), 1))
		return struct{}{}, err
	})
	return all, err
}

func (a allSummaries) size() (size int64) {
	const sliceBytes, fileBytes = 128, 384
	for i, slice := range a.slices {
		size += sliceBytes + fileBytes*int64(1+len(slice.Logs))
		for _, summary := range a.summaries[i] {
			size += summary.Size()
		}
	}
	return size
}

// summarize returns those of one slice. It holds a place in reading while it reads rows.
func (z *summarizer) summarize(ctx context.Context, slice table.Slice, reading chan struct{}, workers int) ([]*reader.Summary, error) {
	summaries, err := z.Known(ctx, slice, z.columns)
	if err != nil {
		return nil, err
	}
	// The listing has tested a filter by path, so its rows will prove to pass.
	if !z.filtersByPath && !z.allPass(summaries) {
		return summaries, nil
	}
	lacking := z.lacking(z.columns, summaries)
	if len(lacking) == 0 {
		return summaries, nil
	}
	reading <- struct{}{}
	defer func() { <-reading }()
	read, err := z.Read(ctx, slice, lacking, workers)
	for i, summary := range read {
		summaries[slices.Index(z.columns, lacking[i])] = summary
	}
	return summaries, err
}

func (z *summarizer) rangesOf(summaries []*reader.Summary) func(filter.Term) filter.Range {
	return func(term filter.Term) filter.Range {
		if at := slices.Index(z.columns, term.Column); at >= 0 && term.Call == "" {
			return summaries[at].Values
		}
		return filter.Range{}
	}
}

// nonePass reports whether no row of a slice passes the filter.
func (z *summarizer) nonePass(summaries []*reader.Summary) bool {
	return !filter.MayMatch(z.scan.spec.Filter, z.rangesOf(summaries))
}

// allPass reports whether every row of a slice does. A null fails both a test and its negation, so
// there must be none.
func (z *summarizer) allPass(summaries []*reader.Summary) bool {
	rangeOf := z.rangesOf(summaries)
	return !slices.ContainsFunc(z.terms, func(term filter.Term) bool { return !rangeOf(term).NoNulls }) && !filter.MayMatch(z.negation, rangeOf)
}
