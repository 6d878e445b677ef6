package flight

import (
	"runtime"
	"sync/atomic"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// codec is gRPC's protobuf codec, except that it passes an already encoded message through. That lets Arrow's buffers
// reach the transport without being copied into one slice.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if encoded, ok := message.(mem.BufferSlice); ok {
		return encoded, nil
	}
	return c.CodecV2.Marshal(message)
}

// A releasingBuffer replaces the last buffer of an outgoing message, and calls release when gRPC frees it. gRPC writes
// buffers in order, so by then it has finished with the whole message.
type releasingBuffer struct {
	mem.SliceBuffer
	references atomic.Int32
	release    func()
	fallback   runtime.Cleanup
}

// releaseAfterWrite arranges for release to be called once the transport no longer needs a message's memory. That may
// be after the RPC has returned.
func releaseAfterWrite(message mem.BufferSlice, release func()) {
	last := &message[len(message)-1]
	r := &releasingBuffer{SliceBuffer: (*last).ReadOnlyData(), release: release}
	r.references.Store(1)
	// When a connection breaks, gRPC drops what it has queued without freeing it.
	r.fallback = runtime.AddCleanup(r, func(release func()) { release() }, release)
	*last = r
}

func (r *releasingBuffer) Ref() { r.references.Add(1) }

func (r *releasingBuffer) Free() {
	if r.references.Add(-1) == 0 {
		r.fallback.Stop()
		r.release()
	}
}
