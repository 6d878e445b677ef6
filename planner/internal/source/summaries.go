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
	return len(at) == 1 && column != reader.RowsOnly && reader.Summarizable(t.schema.Field(at[0]).Type)
}

// An allSummariesKey identifies the summaries of all slices of a snapshot. They are gathered from
// those of single slices, which outlive the snapshot, and save a look-up for each.
type allSummariesKey struct {
	snapshot string
	baseOnly bool
	purpose  string
}

// allSummaries has, for each slice, a summary of each column.
type allSummaries struct {
	slices    []table.Slice
	summaries [][]*reader.Summary
}

// summarizeAll returns the summaries of the scan's slices. purpose must differ unless columns and lacking are the same.
func (z *summarizer) summarizeAll(ctx context.Context, purpose any) (_ allSummaries, err error) {
	var all allSummaries
	if all.slices, err = z.scan.listing.All(ctx); err != nil {
		return all, err
	}
	snapshot, spec := z.scan.table.snapshot, z.scan.spec
	entries, key := snapshot.Table().Options().Cache, allSummariesKey{snapshot.ID(), spec.Target.BaseOnly, fmt.Sprintf("%#v", purpose)}
	whole := spec.Filter == nil && spec.Groups == nil && len(spec.Excluded) == 0
	// While a table is being copied, the same snapshot can gain slices.
	if cached, ok := cache.Get[allSummaries](entries, key); whole && ok && slices.EqualFunc(cached.slices, all.slices, sameGroup) {
		return cached, nil
	}
	workers := z.scan.readers()
	reading := make(chan struct{}, workers)
	all.summaries, err = parallel.Map(all.slices, func(slice table.Slice) ([]*reader.Summary, error) {
		return z.summarize(ctx, slice, reading, max(workers/len(all.slices), 1))
	})
	if whole && err == nil {
		entries.Put(key, all, all.size())
	}
	return all, err
}

func sameGroup(a, b table.Slice) bool { return a.FileID == b.FileID && a.Partition == b.Partition }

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
