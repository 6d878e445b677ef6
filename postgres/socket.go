package postgres

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"hudiflight/internal/server/admission"
)

const (
	// An inbox holds up to chunkBytes times maxChunks.
	chunkBytes, maxChunks = 8 << 10, 32
	// flushBytes is large enough to save system calls, and small enough to stay in the processor's cache.
	flushBytes = 128 << 10
)

var errHungUp = fmt.Errorf("the client hung up: %w", context.Canceled)

// An inbox reads a socket ahead of its connection, so that a client is known to have left while its query still runs.
type inbox struct {
	chunks chan []byte
	chunk  []byte
	// ended is the connection's context. draining makes Read fail when it is closed, and is nil while there is work to finish.
	ended    context.Context
	draining <-chan struct{}
}

// fill reads until the socket fails or the connection ends.
func (in *inbox) fill(socket net.Conn) {
	buffer := make([]byte, chunkBytes)
	for {
		n, err := socket.Read(buffer)
		select {
		case in.chunks <- bytes.Clone(buffer[:n]):
		case <-in.ended.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

func (in *inbox) Read(p []byte) (int, error) {
	for len(in.chunk) == 0 {
		select {
		case in.chunk = <-in.chunks:
		case <-in.draining:
			return 0, admission.ErrDraining
		case <-in.ended.Done():
			return 0, context.Cause(in.ended)
		}
	}
	n := copy(p, in.chunk)
	in.chunk = in.chunk[n:]
	return n, nil
}

// An outbox gathers messages, so that a short exchange takes one write. It has a buffer only while it has some.
type outbox struct {
	socket net.Conn
	buffer *[]byte
	// err is the first failure, after which nothing is sent.
	err error
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// pending returns the messages that have not been written, for the caller to append to.
func (out *outbox) pending() *[]byte {
	if out.buffer == nil {
		out.buffer = buffers.Get().(*[]byte)
	}
	return out.buffer
}

func (out *outbox) send(message pgproto3.BackendMessage) {
	if encoded, err := message.Encode(*out.pending()); err == nil {
		*out.buffer = encoded
	} else if out.err == nil {
		out.err = err
	}
}

func (out *outbox) flushIfFull() error {
	if out.buffer != nil && len(*out.buffer) >= flushBytes {
		return out.flush()
	}
	return out.err
}

// flush blocks while the client is not reading, and so pauses its query.
func (out *outbox) flush() error {
	if out.buffer == nil {
		return out.err
	}
	if out.err == nil {
		if _, err := out.socket.Write(*out.buffer); err != nil {
			out.err = errHungUp
		}
	}
	if *out.buffer = (*out.buffer)[:0]; cap(*out.buffer) <= 4*flushBytes {
		buffers.Put(out.buffer)
	}
	out.buffer = nil
	return out.err
}
