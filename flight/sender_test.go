package flight

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// A backlog is a transport that has queued its messages, and written none.
type backlog struct {
	grpc.ServerStream
	messages []mem.BufferSlice
}

func (b *backlog) Context() context.Context { return context.Background() }

func (b *backlog) SendMsg(message any) error {
	encoded, err := newCodec().Marshal(message)
	b.messages = append(b.messages, encoded)
	return err
}

// queueTexts sends a column of texts and lets go of it. It returns where their bytes are.
func queueTexts(t *testing.T, buffers memory.Allocator, texts []string, mark []byte) (*backlog, *byte) {
	builder := array.NewRecordBuilder(buffers, arrow.NewSchema([]arrow.Field{{Name: "text", Type: arrow.BinaryTypes.String}}, nil))
	defer builder.Release()
	builder.Field(0).(*array.StringBuilder).AppendValues(texts, nil)
	rows := builder.NewRecordBatch()
	defer rows.Release()
	queue := &backlog{}
	out, err := newSender(queue)
	require.NoError(t, err)
	require.NoError(t, out.sendSchema(encodeSchema(rows.Schema())))
	require.NoError(t, out.send(rows, mark))
	return queue, &rows.Column(0).(*array.String).ValueBytes()[0]
}

func TestBuffersAreRetainedUntilWritten(t *testing.T) {
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	queue, values := queueTexts(t, buffers, []string{"one", "two"}, nil)
	message := queue.messages[1]
	assert.True(t, slices.ContainsFunc(message, func(piece mem.Buffer) bool { return &piece.ReadOnlyData()[0] == values }), "the values were copied")
	message.Ref()
	message.Free()
	assert.Positive(t, buffers.CurrentAlloc())
	message.Free()
	buffers.AssertSize(t, 0)
}

func TestBuffersThatTheTransportDropsAreReleased(t *testing.T) {
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	queueTexts(t, buffers, []string{"one", "two"}, nil)
	assert.Eventually(t, func() bool { runtime.GC(); return buffers.CurrentAlloc() == 0 }, waitTimeout, time.Millisecond)
}

func TestALargeBatchIsSlicedWithItsMarkLast(t *testing.T) {
	buffers := memory.NewCheckedAllocator(memory.NewGoAllocator())
	defer buffers.AssertSize(t, 0)
	oversized := strings.Repeat("x", maxMessageBytes)
	texts := slices.Concat(slices.Repeat([]string{strings.Repeat("y", 1<<20)}, 9), []string{oversized, "a", "b"})
	queue, _ := queueTexts(t, buffers, texts, []byte("mark"))
	var written tape
	for _, message := range queue.messages {
		written = append(written, &pb.FlightData{})
		require.NoError(t, newCodec().Unmarshal(message, written[len(written)-1]))
		message.Free()
	}

	reader, err := arrowflight.NewRecordReader(&written)
	require.NoError(t, err)
	defer reader.Release()
	var got []string
	for next := written[0]; reader.Next(); {
		rows := answer{batches: []arrow.RecordBatch{reader.RecordBatch()}}.column(0)
		got = append(got, rows...)
		assert.True(t, len(next.DataBody) < maxMessageBytes || len(rows) == 1, "%d rows take %d bytes", len(rows), len(next.DataBody))
		assert.Equal(t, len(written) == 0, string(reader.LatestAppMetadata()) == "mark")
		if len(written) > 0 {
			next = written[0]
		}
	}
	require.NoError(t, reader.Err())
	assert.True(t, slices.Equal(texts, got))
}
