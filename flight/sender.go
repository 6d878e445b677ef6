package flight

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

const (
	// maxMessageBytes is what gRPC clients accept unless they are told otherwise.
	maxMessageBytes = 4 << 20
	// compressionHeader asks for compressed batches, which not every client can read.
	compressionHeader = "flightd-compression"
)

// The fields of FlightData.
const (
	headerField protowire.Number = 2
	markField   protowire.Number = 3
	bodyField   protowire.Number = 1000
)

// encodingPool recycles the buffers that IPC encoding allocates: compressed data, and the rebased offsets of sliced
// arrays.
var encodingPool columnar.Pool

// A sender writes a schema and then its batches to a client. It blocks while the client is behind, which applies
// backpressure to the query.
type sender struct {
	stream  grpc.ServerStream
	options []ipc.Option
}

func newSender(stream grpc.ServerStream) (*sender, error) {
	s := &sender{stream: stream, options: []ipc.Option{ipc.WithAllocator(&encodingPool)}}
	switch name := header(stream.Context(), compressionHeader); strings.ToLower(name) {
	case "", "none":
	case "lz4":
		s.options = append(s.options, ipc.WithLZ4())
	case "zstd":
		s.options = append(s.options, ipc.WithZstd(), ipc.WithZstdLevel(1))
	default:
		return nil, fault.Invalid("the header %s must be lz4, zstd or none, not %q", compressionHeader, name)
	}
	return s, nil
}

// sendSchema takes what [encodeSchema] returns.
func (s *sender) sendSchema(encoded []byte) error {
	return s.stream.SendMsg(&pb.FlightData{DataHeader: encoded[schemaPrefixBytes:]})
}

// send writes a batch, split into several messages if one would be too large. The last message carries mark, a live
// feed's progress, as its app metadata. The batch is retained until the transport has written it.
func (s *sender) send(rows arrow.RecordBatch, mark []byte) error {
	payload, err := ipc.GetRecordBatchPayload(rows, s.options...)
	if err != nil {
		return err
	}
	message, err := flightData(&payload, mark)
	if err != nil {
		payload.Release()
		return err
	}
	if size := message.Len(); size >= maxMessageBytes && rows.NumRows() > 1 {
		payload.Release()
		return s.sendSlices(rows, mark, min(int64(size/(maxMessageBytes*3/4)+1), rows.NumRows()))
	}
	rows.Retain()
	releaseAfterWrite(message, func() { payload.Release(); rows.Release() })
	return s.stream.SendMsg(message)
}

func (s *sender) sendSlices(rows arrow.RecordBatch, mark []byte, n int64) error {
	for i := range n {
		slice := rows.NewSlice(rows.NumRows()*i/n, rows.NumRows()*(i+1)/n)
		var sliceMark []byte
		if i == n-1 {
			sliceMark = mark
		}
		err := s.send(slice, sliceMark)
		slice.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

// flightData encodes a FlightData message whose body is the payload's own buffers.
func flightData(payload *ipc.Payload, mark []byte) (mem.BufferSlice, error) {
	message := make(sliceCollector, 1, 64)
	if err := payload.SerializeBody(&message); err != nil {
		return nil, err
	}
	meta := payload.Meta()
	defer meta.Release()
	head := make([]byte, 0, meta.Len()+len(mark)+32)
	head = protowire.AppendBytes(protowire.AppendTag(head, headerField, protowire.BytesType), meta.Bytes())
	if mark != nil {
		head = protowire.AppendBytes(protowire.AppendTag(head, markField, protowire.BytesType), mark)
	}
	head = protowire.AppendTag(head, bodyField, protowire.BytesType)
	message[0] = mem.SliceBuffer(protowire.AppendVarint(head, uint64(mem.BufferSlice(message[1:]).Len())))
	return mem.BufferSlice(message), nil
}

// A sliceCollector is a writer that keeps the slices it is given instead of copying them. That is safe because an IPC
// payload writes only its own buffers and constant padding, which live as long as the payload.
type sliceCollector mem.BufferSlice

func (p *sliceCollector) Write(data []byte) (int, error) {
	*p = append(*p, mem.SliceBuffer(data))
	return len(data), nil
}
