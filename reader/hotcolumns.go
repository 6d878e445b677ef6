package reader

import (
	"context"
	"unique"

	"hudiflight/internal/packed"
	"hudiflight/reader/internal/hot"
	"hudiflight/table"
)

// HotColumns keeps the decoded columns of base files that are read often, for the readers that
// share it. A column is kept from its second full read on, if there is room.
type HotColumns = hot.Store

// NewHotColumns returns one that takes at most limit bytes.
func NewHotColumns(limit int64) *HotColumns { return hot.New(limit) }

// A hotTableKey is all that decides the values of a table's columns, apart from the files.
type hotTableKey struct {
	location string
	settings readSettings
}

// hotTable returns what the keys of the table's files have in common.
func (r *Reader) hotTable() unique.Handle[any] {
	return unique.Make[any](hotTableKey{r.snapshot.Table().Store().Location(""), r.readSettings()})
}

// A hotFile is a slice's base file as [HotColumns] knew it when the slice was opened.
type hotFile struct {
	slice  table.Slice
	key    hot.FileKey
	layout hot.Layout
	kept   *hot.File // nil if nothing of it is
}

// openHot opens a slice for a scan that may use hot columns. It leaves the base file closed if
// there are no logs to merge and the filter's columns are hot: their bounds stand in for the file's statistics.
func (r *Reader) openHot(ctx context.Context, tableKey unique.Handle[any], slice table.Slice) (*openSlice, error) {
	if slice.Base == nil {
		return r.open(ctx, slice)
	}
	f := &hotFile{slice: slice, key: hot.FileKey{Table: tableKey, Path: slice.Base.Path, Size: slice.Base.Size}}
	if f.kept = r.options.HotColumns.Find(f.key); f.kept != nil {
		if f.layout = f.kept.Layout; len(slice.Logs) == 0 && f.coldColumns(r.needed[:r.filterColumns]) == nil {
			s := &openSlice{hot: f}
			s.users.Store(1)
			return s, nil
		}
	}
	s, err := r.open(ctx, slice)
	if err != nil {
		return nil, err
	}
	if s.hot = f; f.kept == nil {
		f.layout.Columns = len(r.fields)
		for _, group := range s.base.format.groups() {
			f.layout.Groups = append(f.layout.Groups, group.rows())
		}
	}
	return s, nil
}

// coldColumns returns those of some columns that have a block which is not kept.
func (f *hotFile) coldColumns(columns []int) (cold []int) {
	blocks := f.layout.FirstBlock(len(f.layout.Groups))
	for _, column := range columns {
		if !f.kept.Has(0, blocks, column) {
			cold = append(cold, column)
		}
	}
	return cold
}

// hotTasks divides a slice whose base file is closed into tasks.
func (r *Reader) hotTasks(ctx context.Context, s *openSlice) []*scanTask {
	tasks := make([]*scanTask, 0, len(s.hot.layout.Groups))
	for group, rows := range s.hot.layout.Groups {
		if rows > 0 {
			newDecoder := func() decoder { return r.baseDecoder(ctx, s, group) }
			tasks = append(tasks, &scanTask{slice: s, newDecoder: newDecoder, remaining: spans{{0, rows}}, group: group})
		}
	}
	return tasks
}

// baseDecoder returns the decoder with which a scan reads a row group of a slice's base file.
func (r *Reader) baseDecoder(ctx context.Context, s *openSlice, group int) decoder {
	if s.hot == nil {
		return s.base.decoder(group, r.options.Allocator)
	}
	return &hotDecoder{ctx: ctx, reader: r, slice: s, kept: s.hot.kept, group: group, firstBlock: s.hot.layout.FirstBlock(group)}
}

// withinBlock returns how many rows there are from a row of a row group to the end of its block.
func withinBlock(row int64) int64 { return packed.MaxRows - row%packed.MaxRows }
