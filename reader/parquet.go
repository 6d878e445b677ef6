package reader

import (
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/format/calendar"
	"hudiflight/internal/format/parquet"
	"hudiflight/storage/readahead"
)

type parquetFormat struct {
	layout
	footer *parquet.Footer
}

// openParquet reads a footer. writerZone is the time zone to assume if the file does not name
// one; nil means UTC.
func openParquet(r io.ReaderAt, size int64, writerZone *time.Location) (format, error) {
	footer, err := parquet.ReadFooter(r, size)
	if err != nil {
		return nil, err
	}
	footer = footer.WithZone(javaZoneID(writerZone))
	f := &parquetFormat{layout{columns: footer.Fields()}, footer}
	for _, group := range footer.RowGroups() {
		f.rowGroups = append(f.rowGroups, span{group.FirstRow, group.FirstRow + group.Rows})
	}
	return f, nil
}

func javaZoneID(zone *time.Location) string {
	if name := zone.String(); strings.IndexAny(name, "+-") == 0 {
		return "GMT" + name
	}
	return zone.String()
}

func (f *parquetFormat) size() int64 { return f.footer.Size() + 64 + 16*int64(len(f.rowGroups)) }

func (f *parquetFormat) values(group, column int) filter.Range {
	return f.rangeStats(column, f.footer.Stats(group, column)).values
}

func (f *parquetFormat) pages(r io.ReaderAt, group, column int) ([]rangeStats, error) {
	pages, err := f.footer.PageStats(r, group, column)
	result := make([]rangeStats, len(pages))
	for i, page := range pages {
		result[i] = f.rangeStats(column, page)
	}
	return result, err
}

func (f *parquetFormat) rangeStats(column int, stats parquet.Stats) rangeStats {
	values := bounds(stats.Min, stats.Max)
	if f.footer.Rebased(column) {
		values = calendar.Widen(values, f.columns[column].Type)
	}
	values.NoNulls, values.NoValues = stats.Nulls == 0, stats.Nulls == stats.Rows
	return rangeStats{span{stats.FirstRow, stats.FirstRow + stats.Rows}, values}
}

func (f *parquetFormat) decoder(r io.ReaderAt, group int, mem memory.Allocator) decoder {
	return &columnDecoder{open: func(column int) (columnReader, error) { return f.footer.Column(r, group, column, mem) }}
}

// A remoteDecoder prefetches pages from a remote file. It starts doing so at its first read,
// not when it is made, because a decoder that shares a row group with others may begin
// anywhere in it.
type remoteDecoder struct {
	decoder
	ahead  *readahead.Reader
	expect func(from int64) error // nil once called
}

func (f *parquetFormat) remoteDecoder(ahead *readahead.Reader, group int, mem memory.Allocator, columns []int, rows func() (spans, error)) decoder {
	return &remoteDecoder{f.decoder(ahead, group, mem), ahead, func(from int64) error {
		wanted, err := rows()
		if err != nil {
			return err
		}
		var runs []parquet.RowGroup
		for _, s := range wanted {
			if s.first = max(s.first, from); s.rows() > 0 {
				runs = append(runs, parquet.RowGroup{FirstRow: s.first, Rows: s.rows()})
			}
		}
		return f.footer.Expect(ahead, group, columns, runs)
	}}
}

func (d *remoteDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	if expect := d.expect; expect != nil {
		d.expect = nil
		if err := expect(rows.first); err != nil {
			return nil, err
		}
	}
	return d.decoder.read(columns, rows, keep, budget)
}

func (d *remoteDecoder) close() {
	d.decoder.close()
	d.ahead.Close()
}
