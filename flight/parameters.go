package flight

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/fault"
)

// maxParameterRows bounds the plans that one execution holds: there is one for each row of parameters.
const maxParameterRows = 1024

// A parameterStream decodes the DoPut stream in which a client sends a prepared statement's parameters.
type parameterStream struct {
	next   *pb.FlightData // received, but not yet decoded
	stream arrowflight.DataStreamReader
	bytes  int
	// err is why the stream ended, io.EOF if all went well.
	err error
	// checked is shared by all messages, so that the size limit applies to their total.
	checked headerCheck
}

// Recv returns the next message that has Arrow data and is safe to decode.
func (p *parameterStream) Recv() (*pb.FlightData, error) {
	for p.err == nil {
		data := p.next
		if p.next = nil; data == nil {
			if data, p.err = p.stream.Recv(); p.err != nil {
				break
			}
		}
		if len(data.DataHeader) == 0 {
			continue
		}
		if p.bytes += len(data.DataHeader) + len(data.DataBody); p.bytes > maxRequestBytes {
			p.err = errLargeParameters
		} else if p.err = p.checked.message(data.DataHeader); p.err == nil {
			return data, nil
		}
	}
	return nil, p.err
}

// rows returns each row as a batch that needs no release, or nil if there are no columns.
func (p *parameterStream) rows() ([]arrow.RecordBatch, error) {
	reader, err := arrowflight.NewRecordReader(p, ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil {
		return nil, p.cause(err)
	}
	defer reader.Release()
	rows := []arrow.RecordBatch{}
	for reader.Next() {
		batch := reader.RecordBatch()
		if batch.NumRows() > int64(maxParameterRows-len(rows)) {
			return nil, fault.Limit("one execution takes up to %d rows of parameters; send fewer, or a list as one parameter", maxParameterRows)
		}
		for _, column := range batch.Columns() {
			eachArray(column.Data(), p.checkArray)
		}
		if p.checked.err != nil {
			return nil, p.checked.err
		} else if err := array.ValidateRecordFull(batch); err != nil {
			return nil, fault.Invalid("the parameters are not valid Arrow data: %w", err)
		}
		for i := range batch.NumRows() {
			rows = append(rows, batch.NewSlice(i, i+1))
		}
	}
	if reader.Err() != nil || reader.Schema().NumFields() == 0 {
		return nil, p.cause(reader.Err())
	}
	return rows, nil
}

// checkArray charges an array's length against the size limit, since some arrays, such as those of nulls, take no bytes
// to send however long they are.
func (p *parameterStream) checkArray(data arrow.ArrayData) {
	p.checked.charge(int64(max(data.Len(), 0)))
	mendNulls(data)
}

// mendNulls gives an array of nulls the empty buffer that Arrow's decoder omits but its validation requires.
func mendNulls(data arrow.ArrayData) {
	if data.DataType().ID() == arrow.NULL {
		data.Reset(arrow.Null, data.Len(), []*memory.Buffer{nil}, nil, data.Len(), 0)
	}
}

// eachArray visits an array and all those within it.
func eachArray(data arrow.ArrayData, visit func(arrow.ArrayData)) {
	if visit(data); data.DataType().ID() == arrow.DICTIONARY {
		eachArray(data.Dictionary(), visit)
	}
	for _, child := range data.Children() {
		eachArray(child, visit)
	}
}

// cause returns the stream's own error if it failed, and otherwise reports err as invalid data. An empty stream is not
// an error.
func (p *parameterStream) cause(err error) error {
	switch {
	case p.err != nil && !errors.Is(p.err, io.EOF):
		return p.err
	case err == nil || p.bytes == 0:
		return nil
	}
	return fault.Invalid("the parameters are not valid Arrow data: %w", err)
}
