package duckdb

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/packed"
)

// maxPieces bounds the batches that one chunk waits for, so that a LIMIT on rare rows ends soon.
const maxPieces = 64

// A piece is the part of a packed batch that goes into a chunk.
type piece struct {
	batch   *packed.Batch
	columns []*packed.Column
	rows    packed.Rows
	at      int // the chunk's row for the first of them
}

// fillPacked writes the current batch, which is packed, straight into a chunk. The batches of small
// files or of a selective filter are short, so it goes on with those that follow while they are packed too.
func (f *chunkFiller) fillPacked(chunk capi.DataChunk) (err error) {
	defer f.dropPieces()
	filled := 0
	for batch, ok := f.batch.(*packed.Batch); ok; batch, ok = f.batch.(*packed.Batch) {
		columns, rows := batch.Packed()
		rows = rows[f.copied:min(len(rows), f.copied+vectorRows-filled)]
		batch.Retain()
		f.pieces = append(f.pieces, piece{batch, columns, rows, filled})
		f.copied += len(rows)
		if filled += len(rows); filled == vectorRows || len(f.pieces) == maxPieces {
			break
		} else if err := f.nextBatch(); err != nil {
			return err
		}
	}
	for i, source := range f.opened.sources {
		vector := capi.DataChunkGetVector(chunk, capi.IdxT(i))
		if source < 0 {
			clear(valuesOf[bool](vector, filled))
		} else if err := f.writePieces(vector, source, filled); err != nil {
			return err
		}
	}
	capi.DataChunkSetSize(chunk, capi.IdxT(filled))
	return nil
}

func (f *chunkFiller) dropPieces() {
	for _, p := range f.pieces {
		p.batch.Release()
	}
	clear(f.pieces)
	f.pieces = f.pieces[:0]
}

// writePieces fills a fresh vector with one column of the pieces.
func (f *chunkFiller) writePieces(vector capi.Vector, source, rows int) error {
	if p := f.pieces[0]; len(f.pieces) == 1 && f.opened.run.dictionaries && paysAsDictionary(p, p.columns[source]) {
		return f.dictionaries[source].write(vector, p.columns[source], p.rows)
	}
	var valid []uint64
	for _, p := range f.pieces {
		column := p.columns[source]
		if column.HasNulls() && valid == nil {
			if err := makeValidity(vector); err != nil {
				return err
			}
			valid = unsafe.Slice((*uint64)(capi.VectorGetValidity(vector)), (rows+63)/64)
		}
		column.ClearNulls(p.rows, valid, p.at)
	}
	if arrow.IsBaseBinary(f.pieces[0].columns[source].DataType().ID()) {
		return f.text.write(vector, f.pieces, source, rows)
	}
	data := capi.VectorGetData(vector)
	for _, p := range f.pieces {
		if column := p.columns[source]; column.Encoding() == packed.Integer {
			writeIntegers(data, column, p)
		} else {
			writePlain(data, column.Values(), p)
		}
	}
	return nil
}

// placeOf returns where a piece's values go in the data of a vector.
func placeOf[T any](data unsafe.Pointer, p piece) []T {
	return unsafe.Slice((*T)(data), p.at+len(p.rows))[p.at:]
}

func writeIntegers(data unsafe.Pointer, column *packed.Column, p piece) {
	width, _ := column.Widest()
	if decimal, ok := column.DataType().(*arrow.Decimal128Type); ok {
		width = decimalWidth(decimal.Precision)
	}
	switch width {
	case 2:
		packed.Integers(column, p.rows, placeOf[int16](data, p))
	case 4:
		packed.Integers(column, p.rows, placeOf[int32](data, p))
	case 8:
		packed.Integers(column, p.rows, placeOf[int64](data, p))
	default:
		packed.Decimals(column, p.rows, placeOf[decimal128.Num](data, p))
	}
}

func writePlain(data unsafe.Pointer, values arrow.Array, p piece) {
	switch values := values.(type) {
	case *array.Boolean:
		for i, out := 0, placeOf[bool](data, p); i < len(out); i++ {
			out[i] = values.Value(int(p.rows[i]))
		}
	case *array.Float32:
		packed.Gather(values.Values(), p.rows, placeOf[float32](data, p))
	case *array.Float64:
		packed.Gather(values.Values(), p.rows, placeOf[float64](data, p))
	default:
		packed.Gather(values.(*array.Decimal128).Values(), p.rows, placeOf[decimal128.Num](data, p))
	}
}
