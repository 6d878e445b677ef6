// Package reader turns file slices into merged Arrow batches.
//
// A [Reader] reads chosen columns of one snapshot's slices, with a filter. [Reader.Read] reads
// one slice. A [Scan] shares many slices among any number of [Cursor] values, to read them in
// parallel.
//
// A slice's logs are merged once into a patch: the set of base rows that are superseded or
// deleted, and the merged rows that take their place. Patches are cached, so reading a slice
// with logs costs little more than reading its base file, and a filter can safely skip any
// part of that file.
package reader

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/packed"
	"hudiflight/table"
)

// Options say what to read.
type Options struct {
	// Columns are the columns to return, in order. Nil means all of them. An empty slice means
	// none, and the batches then only count rows.
	Columns []string
	// Filter selects among the merged rows.
	Filter filter.Expr
	// Advisory lets rows that fail Filter through where that is cheaper, for
	// a caller that applies the filter again.
	Advisory bool
	// Mergers implement custom mergers, by payload class or strategy ID. All readers of a
	// table must use the same Merger for a name, because they share cached results.
	Mergers map[string]Merger
	// Allocator must return zeroed memory. The default recycles buffers.
	Allocator memory.Allocator
	// Memory, if set, is shared with other readers.
	Memory *ScanMemory
	// HotColumns, if set, serves [Reader.Scan] and [Reader.Except]. It is shared with other readers.
	HotColumns *HotColumns
	// Packed lets a batch of hot columns put off making its arrays until one is asked for.
	Packed bool
}

// A Reader reads slices of one snapshot. It is safe for concurrent use.
type Reader struct {
	snapshot *table.Snapshot
	options  Options
	schema   *arrow.Schema

	// fields holds the table's columns and then [table.OperationColumn], which logs may have
	// even if the table's schema does not. Throughout the package, a column number is an index
	// into fields.
	fields []arrow.Field
	output []int // for each output column, its index in needed
	// needed lists each column to read, once. The first filterColumns of them are those that
	// the filter uses.
	needed        []int
	filterColumns int
	// eager lists the columns to decode in the first pass over a log. Those are all the needed
	// ones, unless the filter looks up particular values: few rows will then pass, so it is
	// only the filter's columns.
	eager []int
	// summarizes is set for the reader of a [Summarizer]. Its footers must not crowd their summaries out of the cache.
	summarizes bool

	packedFilter func() *packed.Filter // is made when hot columns first need it
}

var bufferPool columnar.Pool

// New returns a reader. It reads nothing yet.
func New(snapshot *table.Snapshot, options Options) (*Reader, error) {
	if options.Allocator == nil {
		options.Allocator = &bufferPool
	}
	r := &Reader{snapshot: snapshot, options: options, fields: snapshot.Schema().Fields()}
	for _, term := range filter.Terms(options.Filter) {
		if term.Call != "" {
			continue
		} else if _, err := r.need(term.Column); err != nil {
			return nil, err
		}
	}
	r.filterColumns = len(r.needed)
	r.packedFilter = sync.OnceValue(func() *packed.Filter { return packed.NewFilter(options.Filter, r.filterIndex) })
	if options.Columns == nil {
		for _, field := range r.fields {
			options.Columns = append(options.Columns, field.Name)
		}
	}
	output := make([]arrow.Field, len(options.Columns))
	for i, name := range options.Columns {
		at, err := r.need(name)
		if err != nil {
			return nil, err
		}
		r.output, output[i] = append(r.output, at), r.fields[r.needed[at]]
	}
	r.schema, r.eager = arrow.NewSchema(output, nil), r.needed
	for _, term := range filter.Terms(options.Filter) {
		if _, looksUp := filter.Keys(options.Filter, term); looksUp {
			r.eager = r.needed[:r.filterColumns]
		}
	}
	if columnar.Find(r.fields, table.OperationColumn) < 0 {
		r.fields = append(r.fields, arrow.Field{Name: table.OperationColumn, Type: arrow.BinaryTypes.String, Nullable: true})
	}
	return r, nil
}

// need returns a column's index in r.needed, adding it if necessary.
func (r *Reader) need(name string) (int, error) {
	column := columnar.Find(r.fields, name)
	if column < 0 {
		return 0, fault.Invalid("there is no column %q", name)
	} else if at := slices.Index(r.needed, column); at >= 0 {
		return at, nil
	}
	r.needed = append(r.needed, column)
	return len(r.needed) - 1, nil
}

// Schema returns the schema of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Read yields a slice's rows, in batches that are valid until the next one
// unless retained. An error ends the sequence. [Reader.Scan] reads in parallel.
func (r *Reader) Read(ctx context.Context, slice table.Slice) iter.Seq2[arrow.RecordBatch, error] {
	return r.readOne(ctx, func() (*openSlice, error) { return r.open(ctx, slice) })
}

func (r *Reader) readOne(ctx context.Context, open func() (*openSlice, error)) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		scan := newScan(ctx, r, func(i int) (*openSlice, error) {
			if i > 0 {
				return nil, nil
			}
			return open()
		})
		defer scan.Close()
		cursor := scan.Cursor()
		defer cursor.Close()
		for {
			batch, err := cursor.Next()
			if batch == nil && err == nil {
				return
			}
			more := yield(batch, err)
			if batch != nil {
				batch.Release()
			}
			if !more || err != nil {
				return
			}
		}
	}
}
