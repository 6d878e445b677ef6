package flight

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"hudiflight/internal/fault"
)

// A tape records a stream and plays it back.
type tape []*pb.FlightData

func (t *tape) Send(data *pb.FlightData) error {
	*t = append(*t, proto.CloneOf(data))
	return nil
}

func (t *tape) Recv() (data *pb.FlightData, err error) {
	if len(*t) == 0 {
		return nil, io.EOF
	}
	data, *t = (*t)[0], (*t)[1:]
	return data, nil
}

func recordParameters(t *testing.T, options ...ipc.Option) tape {
	batch := parameters(t, `[{"a": [{"x": "one"}], "b": 1, "c": "two", "e": [0, 4], "f": [null]}, {"e": [0, 5]}]`,
		arrow.ListOf(arrow.StructOf(arrow.Field{Name: "x", Type: arrow.BinaryTypes.String, Metadata: arrow.MetadataFrom(map[string]string{"k": "v"})})),
		arrow.FixedWidthTypes.Timestamp_us,
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String},
		arrow.Null,
		arrow.DenseUnionOf([]arrow.Field{{Name: "n", Type: int64Type, Nullable: true}}, []arrow.UnionTypeCode{0}),
		arrow.ListOf(arrow.Null))
	var recorded tape
	writer := arrowflight.NewRecordWriter(&recorded, options...)
	require.NoError(t, writer.Write(batch))
	require.NoError(t, writer.Close())
	return recorded
}

func TestParameterStream(t *testing.T) {
	rows, err := (&parameterStream{stream: new(recordParameters(t))}).rows()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	assert.Equal(t, "two", rows[0].Column(2).ValueStr(0))

	rows, err = (&parameterStream{next: &pb.FlightData{}, stream: &tape{}}).rows()
	require.NoError(t, err)
	assert.Nil(t, rows)

	_, err = (&parameterStream{stream: new(recordParameters(t, ipc.WithZstd()))}).rows()
	assert.ErrorContains(t, err, "without compression")

	large := recordParameters(t)
	large[len(large)-1].DataBody = make([]byte, maxRequestBytes)
	_, err = (&parameterStream{stream: &large}).rows()
	assert.ErrorIs(t, err, fault.ErrLimit)
}

// Unchecked, some of these make the decoder ask for hundreds of gigabytes, which ends the process.
func TestDamagedHeadersAreRefused(t *testing.T) {
	good := recordParameters(t)
	for m, message := range good {
		for at := 0; at < len(message.DataHeader); at += 4 {
			for _, word := range []uint32{0, 1, 1 << 10, 1<<31 - 1, 1<<32 - 4, 1<<32 - 64} {
				damaged := append(tape{}, good...)
				damaged[m] = &pb.FlightData{DataHeader: bytes.Clone(message.DataHeader), DataBody: message.DataBody}
				binary.LittleEndian.PutUint32(damaged[m].DataHeader[at:], word)
				if _, err := (&parameterStream{stream: &damaged}).rows(); err != nil {
					require.True(t, errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrLimit), "%v", err)
				}
			}
		}
	}
}
