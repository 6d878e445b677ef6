package source

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"hudiflight/fileindex"
	"hudiflight/planner/internal/pushdown"
	"hudiflight/reader"
)

// An Answer is a scan under an aggregate, in which summaries take the place of some slices' rows.
type Answer struct {
	scan *TableScan
	// summaries has those of columns, for each slice that is not read.
	columns   []string
	summaries [][]*reader.Summary
	// rest has the slices that are.
	rest reader.SliceList
}

// CanAnswer reports whether summaries can serve an aggregate, in a table of which each slice has one value of each key.
func (t *Table) CanAnswer(a *pushdown.Aggregate) bool {
	inPath := t.PartitionColumns()
	return !slices.ContainsFunc(a.Keys, func(key string) bool { return !slices.Contains(inPath, key) }) &&
		!slices.ContainsFunc(columnsOf(a), func(column string) bool { return !t.summarizable(column) })
}

func columnsOf(a *pushdown.Aggregate) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Keys, a.Bounded, a.Counted))))
}

// Answer summarizes the slices of a scan whose spec has an aggregate. It returns nil for any other
// scan, and if all or most of the slices have to be read.
func (s *TableScan) Answer(ctx context.Context) (*Answer, error) {
	a := s.spec.Shape.Aggregate
	if a == nil {
		return nil, nil
	}
	z := s.newSummarizer(columnsOf(a), func(columns []string, known []*reader.Summary) []string { return s.table.lacking(a, columns, known) })
	all, err := z.summarizeAll(ctx, *a)
	if err != nil {
		return nil, s.table.readError(err)
	}
	changed, err := z.Changed(ctx, all.slices, all.summaries)
	if err != nil {
		return nil, s.table.readError(err)
	}
	answer := &Answer{scan: s, columns: z.columns, summaries: make([][]*reader.Summary, 0, len(all.slices))}
	for i, summaries := range all.summaries {
		switch _, isChanged := slices.BinarySearch(changed, i); {
		case isChanged:
			answer.rest = append(answer.rest, all.slices[i])
		case z.nonePass(summaries):
		case z.allPass(summaries) && serves(a, z.columns, summaries):
			answer.summaries = append(answer.summaries, summaries)
		default:
			answer.rest = append(answer.rest, all.slices[i])
		}
	}
	// To weigh the rows of the other slices costs about as much as it would to read these few.
	if len(answer.summaries) == 0 || s.spec.Weighted && 2*len(answer.summaries) < len(answer.rest) {
		return nil, nil
	}
	return answer, nil
}

// lacking returns the columns of a slice that have to be read for its summaries to serve an
// aggregate. It returns none if that is unlikely to help: a key that the path does not decide, such
// as a time of which it has the day, is seldom constant.
func (t *Table) lacking(a *pushdown.Aggregate, columns []string, known []*reader.Summary) (lacking []string) {
	for i, column := range columns {
		isKey := slices.Contains(a.Keys, column)
		if isKey && !known[i].Constant() && (known[i].Exact || !t.snapshot.PathDecides(column)) {
			return nil
		} else if !known[i].Exact && (isKey || slices.Contains(a.Bounded, column) || !hasExample(known[i])) {
			lacking = append(lacking, column)
		}
	}
	return lacking
}

// only returns a scan of some of the slices.
func (s *TableScan) only(some reader.SliceList) *TableScan {
	start := func(ctx context.Context, r *reader.Reader) *reader.Scan { return r.Scan(ctx, some) }
	return &TableScan{table: s.table, spec: s.spec, listing: s.listing, start: start}
}

// serves reports whether the summaries of a slice tell all that an aggregate asks of it.
func serves(a *pushdown.Aggregate, columns []string, summaries []*reader.Summary) bool {
	for i, summary := range summaries {
		if !hasExample(summary) || !summary.Exact && slices.Contains(a.Bounded, columns[i]) || !summary.Constant() && slices.Contains(a.Keys, columns[i]) {
			return false
		}
	}
	return true
}

// hasExample reports whether a summary has what it takes to make up rows for its column: the
// counts, and a value within the bounds.
func hasExample(summary *reader.Summary) bool {
	if summary.Exact {
		return true
	}
	text, _ := summary.Values.Min.Any().(string)
	return summary.Rows != reader.Unknown && summary.Nulls != reader.Unknown && !summary.Values.Min.IsNull() && utf8.ValidString(text)
}

func (a *Answer) step() fileindex.Step {
	return stepOf("metadata_answers", a.rest, fmt.Sprintf("slices answered from their summaries: %d", len(a.summaries)))
}

// stepOf returns a step that leaves some slices to be read.
func stepOf(name string, left reader.SliceList, detail string) fileindex.Step {
	partitions := map[string]bool{}
	for _, slice := range left {
		partitions[slice.Partition] = true
	}
	return fileindex.Step{Name: name, Partitions: len(partitions), Slices: len(left), Detail: detail}
}

// shortcutSteps tells what the shape of the scan's spec saves. It reads what the query would in order to decide that.
func (s *TableScan) shortcutSteps(ctx context.Context) ([]fileindex.Step, error) {
	if answer, err := s.Answer(ctx); err != nil {
		return nil, err
	} else if answer != nil {
		return []fileindex.Step{answer.step()}, nil
	}
	top, err := s.findTop(ctx)
	if top == nil {
		return nil, err
	}
	return []fileindex.Step{stepOf("top_n", top.Slices, fmt.Sprintf("slices searched by %s: %d", s.spec.Shape.Top.Column, top.Searched))}, nil
}
