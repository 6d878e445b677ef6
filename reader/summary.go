package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/table"
)

// Unknown is a count of a [Summary] that is not known.
const Unknown = -1

// A Summary is what is known of one column in the merged rows of a slice. It never changes.
type Summary struct {
	// Rows and Nulls may be [Unknown].
	Rows, Nulls int64
	Values      filter.Range
	// Exact reports that both counts are known, and that the bounds of Values are values of rows.
	Exact bool

	base stamp
}

// Size returns about how many bytes the summary takes in memory.
func (s *Summary) Size() int64 {
	least, _ := s.Values.Min.Any().(string)
	greatest, _ := s.Values.Max.Any().(string)
	return 144 + int64(len(least)+len(greatest))
}

// Constant reports whether all rows are known to have the same value, which may be null.
func (s *Summary) Constant() bool {
	return s.Exact && (s.Values.NoValues || s.Values.NoNulls && s.Values.Min == s.Values.Max)
}

// noRows is the summary to which others are added.
var noRows = Summary{Values: filter.Range{NoValues: true, NoNulls: true}, Exact: true}

// add makes s cover the rows of another summary too. Both must know their rows.
func (s *Summary) add(other Summary) {
	if s.Nulls == Unknown || other.Nulls == Unknown {
		s.Nulls = Unknown
	} else {
		s.Nulls += other.Nulls
	}
	s.Rows, s.Values, s.Exact = s.Rows+other.Rows, s.Values.Union(other.Values), s.Exact && other.Exact
}

// Summarizable reports whether values of a type have the order that a [Summary] needs.
func Summarizable(t arrow.DataType) bool {
	return slices.Contains([]arrow.Type{
		arrow.BOOL, arrow.INT32, arrow.INT64, arrow.FLOAT32, arrow.FLOAT64, arrow.DECIMAL128, arrow.DATE32, arrow.TIMESTAMP, arrow.STRING, arrow.BINARY,
	}, t.ID())
}

// RowsOnly is the name under which a [Summarizer] summarizes no column, and just counts rows.
const RowsOnly = ""

// A Summarizer makes summaries of a snapshot's slices. They are cached by the slices' files, so
// that a commit leaves those of other slices in use. It is safe for concurrent use.
type Summarizer struct {
	reader   *Reader
	location string
	settings readSettings
}

// NewSummarizer returns a summarizer. Of the options it uses the mergers, the allocator and the memory.
func NewSummarizer(snapshot *table.Snapshot, options Options) *Summarizer {
	options = Options{Columns: []string{}, Mergers: options.Mergers, Allocator: options.Allocator, Memory: options.Memory}
	r, _ := New(snapshot, options) // Only a column's name can fail it.
	r.summarizes = true
	return &Summarizer{r, snapshot.Table().Store().Location(""), r.readSettings()}
}

// A summaryKey holds all that a slice's merged values depend on.
type summaryKey struct {
	table, base string
	baseSize    int64
	logs        string // the visible blocks, and the rules of their merge
	settings    readSettings
	column      string
	fromRows    bool // rather than from the footer
}

// keyOf returns the key of a slice's summaries, less their column.
func (z *Summarizer) keyOf(ctx context.Context, slice table.Slice) (summaryKey, error) {
	key := summaryKey{table: z.location, settings: z.settings}
	if slice.Base != nil {
		key.base, key.baseSize = slice.Base.Path+slice.Base.Version(), slice.Base.Size
	}
	logs, err := z.reader.visibleLogs(ctx, slice)
	if logs == nil {
		return key, err
	}
	rules, err := z.reader.snapshot.MergeRules()
	key.logs = fmt.Sprint(logs.keys, rules)
	return key, err
}

func (k summaryKey) of(column string, fromRows bool) summaryKey {
	k.column, k.fromRows = column, fromRows
	return k
}

func (k summaryKey) size() int64 { return 192 + int64(len(k.base)+len(k.logs)) }

// Known returns the summaries of some columns as far as they are known without reading rows: from
// the footer of a slice without logs, or from an earlier call of [Summarizer.Read].
func (z *Summarizer) Known(ctx context.Context, slice table.Slice, columns []string) (summaries []*Summary, err error) {
	key, err := z.keyOf(ctx, slice)
	if err != nil {
		return nil, err
	}
	var base *source
	var baseStamp stamp
	defer func() {
		if base != nil {
			base.file.Close()
		}
	}()
	for _, column := range columns {
		summary := &Summary{Rows: Unknown, Nulls: Unknown}
		if key.logs == "" && slice.Base != nil {
			summary, err = cache.Load(ctx, z.reader.cache(), key.of(column, false), func() (_ *Summary, _ int64, err error) {
				if base == nil {
					baseStamp = z.stamps(ctx, []table.Slice{slice})[0]
					if base, err = z.reader.openBase(ctx, slice); err != nil {
						return nil, 0, err
					}
				}
				summary := base.summary(column)
				summary.base = baseStamp
				return &summary, key.size() + summary.Size(), nil
			})
			if err != nil {
				return nil, err
			}
		}
		if !summary.Exact {
			if read, ok := cache.Get[*Summary](z.reader.cache(), key.of(column, true)); ok {
				summary = read
			}
		}
		summaries = append(summaries, summary)
	}
	return summaries, nil
}

// Read summarizes some columns from a slice's merged rows, with some goroutines. Even so, a summary
// is not exact if its bounds cannot be held as they are, such as a negative zero.
func (z *Summarizer) Read(ctx context.Context, slice table.Slice, columns []string, workers int) ([]*Summary, error) {
	key, err := z.keyOf(ctx, slice)
	if err != nil {
		return nil, err
	}
	summaries, missing := make([]*Summary, len(columns)), []string{}
	for i, column := range columns {
		if summaries[i], _ = cache.Get[*Summary](z.reader.cache(), key.of(column, true)); summaries[i] == nil && column != RowsOnly {
			missing = append(missing, column)
		}
	}
	if !slices.Contains(summaries, nil) {
		return summaries, nil
	}
	baseStamp := z.stamps(ctx, []table.Slice{slice})[0]
	read, err := z.readRows(ctx, slice, missing, workers)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		if summaries[i] == nil {
			summaries[i] = read[column]
			summaries[i].base = baseStamp
			z.reader.cache().Put(key.of(column, true), summaries[i], key.size()+summaries[i].Size())
		}
	}
	return summaries, nil
}

// readRows returns a summary of each column, and one for [RowsOnly].
func (z *Summarizer) readRows(ctx context.Context, slice table.Slice, columns []string, workers int) (map[string]*Summary, error) {
	options := z.reader.options
	options.Columns = columns
	r, err := New(z.reader.snapshot, options)
	if err != nil {
		return nil, err
	}
	summaries := map[string]*Summary{RowsOnly: new(noRows)}
	for _, column := range columns {
		summaries[column] = new(noRows)
	}
	group, ctx := errgroup.WithContext(ctx)
	scan := r.Scan(ctx, SliceList{slice})
	defer scan.Close()
	var adding sync.Mutex
	add := func(column string, part Summary) {
		adding.Lock()
		defer adding.Unlock()
		summaries[column].add(part)
	}
	work := func() (err error) {
		defer fault.Recover(&err)
		cursor := scan.Cursor()
		defer cursor.Close()
		for {
			batch, err := cursor.Next()
			if batch == nil {
				return err
			}
			add(RowsOnly, allNull(batch.NumRows()))
			for i, column := range columns {
				add(column, summarize(batch.Column(i)))
			}
			batch.Release()
		}
	}
	if workers == 1 { // A new goroutine would cost a small file as much as its rows.
		return summaries, cmp.Or(work(), group.Wait())
	}
	for range workers {
		group.Go(work)
	}
	return summaries, group.Wait()
}

// A SliceList is slices that have been found already.
type SliceList []table.Slice

// At implements [Slices].
func (l SliceList) At(_ context.Context, i int) (table.Slice, bool, error) {
	if i >= len(l) {
		return table.Slice{}, false, nil
	}
	return l[i], true, nil
}
