package reader

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
	"hudiflight/internal/format/avro"
	"hudiflight/internal/format/hfile"
)

// An hfileFormat is Avro records in the cells of an HFile.
type hfileFormat struct {
	layout
	schema *avro.Schema
	file   *hfile.File
}

// openHFile uses schemaText, which a log block's header gives, or else the file's own schema.
func openHFile(ctx context.Context, c *cache.Cache, r io.ReaderAt, size int64, schemaText string) (format, error) {
	file, err := hfile.Open(r, size)
	if err != nil {
		return nil, err
	}
	schema, err := avro.ParseCached(ctx, c, cmp.Or(schemaText, string(file.Info("schema"))))
	if err != nil {
		return nil, err
	}
	return &hfileFormat{layout{schema.Fields(), []span{{0, file.Len()}}}, schema, file}, nil
}

func (f *hfileFormat) size() int64 { return f.file.Size() + 128*int64(len(f.columns)) }

func (f *hfileFormat) decoder(r io.ReaderAt, _ int, mem memory.Allocator) decoder {
	return &hfileDecoder{hfileFormat: f, content: r, mem: mem}
}

type hfileDecoder struct {
	*hfileFormat
	content io.ReaderAt
	cells   *hfile.Cursor // nil before the first read, and after a failed one
	mem     memory.Allocator

	held         span // the rows that keys and datums hold
	keys, datums [][]byte
}

func (d *hfileDecoder) read(columns []int, rows span, keep []int32, budget *columnar.Budget) ([]arrow.Array, error) {
	if len(columns) == 0 {
		return nil, nil
	}
	if rows != d.held {
		if err := d.hold(rows, budget); err != nil {
			d.cells, d.held = nil, span{}
			return nil, err
		}
	}
	arrays, err := d.schema.Columns(d.mem, pick(d.datums, keep), columns)
	isKey := func(column int) bool {
		return d.columns[column].Name == "key" && d.columns[column].Type.ID() == arrow.STRING
	}
	if at := slices.IndexFunc(columns, isKey); at >= 0 && err == nil {
		arrays[at] = d.restoreKeys(arrays[at].(*array.String), pick(d.keys, keep))
	}
	return arrays, err
}

// hold reads the cells of some rows.
func (d *hfileDecoder) hold(rows span, budget *columnar.Budget) error {
	if d.cells == nil || rows.first < d.held.end {
		d.cells, d.held = d.file.Cursor(d.content, nil), span{}
	}
	d.keys, d.datums = d.keys[:0], d.datums[:0]
	for row := d.held.end; row < rows.end; row++ {
		if !d.cells.Next() {
			return cmp.Or(d.cells.Err(), fault.Corrupt("it has fewer cells than it declares"))
		} else if row < rows.first {
			continue
		}
		d.keys, d.datums = append(d.keys, d.cells.Key()), append(d.datums, d.cells.Value())
		if size := len(d.cells.Value()); !budget.Spend(size, size) {
			return budget.Exceeded(len(d.datums))
		}
	}
	d.held = rows
	return nil
}

// restoreKeys fills in the field named "key" from the cells' keys. Hudi blanks that field when
// it writes an HFile.
func (d *hfileDecoder) restoreKeys(stored *array.String, keys [][]byte) arrow.Array {
	defer stored.Release()
	restored := array.NewStringBuilder(d.mem)
	defer restored.Release()
	for row, key := range keys {
		if stored.IsNull(row) {
			restored.AppendNull()
		} else {
			restored.Append(cmp.Or(stored.Value(row), string(key)))
		}
	}
	return restored.NewArray()
}

func (*hfileDecoder) close() {}
