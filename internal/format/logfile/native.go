package logfile

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
	"hudiflight/internal/format/kryo"
	"hudiflight/internal/format/parquet"
)

// nativeHeader is a block's header, which a native log keeps as JSON in its footer. It has positions
// too, but their encoding has changed, and keys serve as well.
type nativeHeader struct {
	Version   string `json:"VERSION"`
	Instant   string `json:"INSTANT_TIME"`
	Schema    string `json:"SCHEMA"`
	Partial   string `json:"IS_PARTIAL"`
	Compacted string `json:"COMPACTED_BLOCK_TIMES"`
}

// ScanNative is [Scan] for a native log: a Parquet file that is one block, of records or of deletes.
// Its name gives its instant, and which of the two it is.
func ScanNative(name string, file io.ReaderAt, size int64, instant string, deletes bool) (*Index, error) {
	footer, err := parquet.ReadFooter(file, size)
	if err != nil {
		return nil, err
	}
	header := nativeHeader{Instant: instant}
	if text := footer.LogHeader(); text != "" {
		if err := json.Unmarshal([]byte(text), &header); err != nil {
			return nil, fault.Corrupt("its log header: %w", err)
		}
	}
	switch {
	case !slices.Contains([]string{"", "1", "2"}, header.Version):
		return nil, fault.Unsupported("log format version %s is not supported", header.Version)
	case header.Instant != instant:
		return nil, fault.Corrupt("its log header has the instant %q", header.Instant)
	case header.Schema == "" && !deletes:
		return nil, fault.Corrupt("it has no log header with a schema")
	}
	block := &Block{File: name, Size: size, Kind: Parquet, Instant: instant, Partial: strings.EqualFold(header.Partial, "true"), contentSize: size}
	if header.Compacted != "" {
		block.compacted = strings.Split(header.Compacted, ",")
	}
	if deletes {
		block.Kind, block.Partial, block.nativeDeletes = Delete, false, new(int64(0))
		for _, group := range footer.RowGroups() {
			*block.nativeDeletes += group.Rows
		}
	} else {
		block.Schema = header.Schema
	}
	return &Index{Blocks: []*Block{block}}, nil
}

// parquetDeletes reads a native log of deletes. Its columns are the record key, and then the ordering fields.
func (b *Block) parquetDeletes(file io.ReaderAt, step int64, yield func([]kryo.Delete, error) bool) {
	footer, err := parquet.ReadFooter(file, b.Size)
	if err == nil && (len(footer.Fields()) == 0 || footer.Fields()[0].Name != "_hoodie_record_key") {
		err = fault.Corrupt("its first column is not the record key")
	}
	if err != nil {
		yield(nil, err)
		return
	}
	const deleteBytes = 128
	for group := range footer.RowGroups() {
		if more, err := deletesOfGroup(footer, file, group, step/deleteBytes+1, yield); err != nil {
			yield(nil, err)
			return
		} else if !more {
			return
		}
	}
}

func deletesOfGroup(footer *parquet.Footer, file io.ReaderAt, group int, rowsInStep int64, yield func([]kryo.Delete, error) bool) (more bool, err error) {
	columns := make([]*parquet.Column, len(footer.Fields()))
	for i := range columns {
		if columns[i], err = footer.Column(file, group, i, memory.DefaultAllocator); err != nil {
			return false, err
		}
		defer columns[i].Close()
	}
	for left := footer.RowGroups()[group].Rows; left > 0; left -= rowsInStep {
		deletes, err := readDeletes(columns, int(min(left, rowsInStep)))
		if err != nil || !yield(deletes, nil) {
			return false, err
		}
	}
	return true, nil
}

func readDeletes(columns []*parquet.Column, rows int) (_ []kryo.Delete, err error) {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		if arrays[i], err = column.Read(rows, nil); err != nil {
			return nil, err
		}
		defer arrays[i].Release()
	}
	keys, isText := arrays[0].(*array.String)
	if !isText || keys.NullN() > 0 {
		return nil, fault.Corrupt("a delete has no record key")
	}
	deletes := make([]kryo.Delete, rows)
	for row := range deletes {
		deletes[row].Key = strings.Clone(keys.Value(row))
		if deletes[row].Ordering, err = orderingAt(arrays[1:], row); err != nil {
			return nil, err
		}
	}
	return deletes, nil
}

// orderingAt returns a delete's ordering value as a delete block would give it. A delete without one has nulls.
func orderingAt(fields []arrow.Array, row int) (_ any, err error) {
	if !slices.ContainsFunc(fields, func(field arrow.Array) bool { return field.IsValid(row) }) {
		return nil, nil
	} else if len(fields) == 1 {
		return orderingValueAt(fields[0], row)
	}
	values := make([]any, len(fields))
	for i, field := range fields {
		if field.IsValid(row) && err == nil {
			values[i], err = orderingValueAt(field, row)
		}
	}
	return values, err
}

func orderingValueAt(field arrow.Array, row int) (any, error) {
	switch values := field.(type) {
	case *array.Boolean:
		return values.Value(row), nil
	case *array.Int32:
		return values.Value(row), nil
	case *array.Int64:
		return values.Value(row), nil
	case *array.Float32:
		return values.Value(row), nil
	case *array.Float64:
		return values.Value(row), nil
	case *array.String:
		return strings.Clone(values.Value(row)), nil
	case *array.Binary:
		return slices.Clone(values.Value(row)), nil
	case *array.Date32:
		return kryo.Date(values.Value(row)), nil
	case *array.Timestamp:
		return kryo.Timestamp(values.Value(row).ToTime(values.DataType().(*arrow.TimestampType).Unit).UnixMicro()), nil
	case *array.Decimal128:
		return kryo.Decimal{Unscaled: values.Value(row).BigInt(), Scale: values.DataType().(*arrow.Decimal128Type).Scale}, nil
	}
	return nil, fault.Unsupported("deletes that are ordered by a %s are not supported; compact the table", field.DataType())
}
