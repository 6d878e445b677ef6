package readahead

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"hudiflight/internal/fault"
	"hudiflight/storage"
)

// All files together hold no more than maxHeld bytes.
var (
	held    atomic.Int64
	maxHeld = 4 * windowBytes * int64(runtime.GOMAXPROCS(0))
)

var buffers = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

// A File is a remote file whose readers share their transfers, so that a reader which takes over
// part of another's work need not fetch it again. It is safe for concurrent use.
type File struct {
	ctx    context.Context
	remote storage.RemoteFile

	mu        sync.Mutex
	transfers []*transfer
}

// A transfer is one request for a range, and the bytes that it fetches.
type transfer struct {
	Range
	users  int // guarded by File.mu
	cancel func()

	done  chan struct{}
	bytes []byte
	err   error
}

// New returns a File whose reads are governed by ctx.
func New(ctx context.Context, remote storage.RemoteFile) *File {
	return &File{ctx: ctx, remote: remote}
}

// Reader returns a reader that expects nothing yet. The caller must Close it.
func (f *File) Reader() *Reader { return &Reader{file: f} }

// acquire returns a transfer that holds at least the beginning of r, or nil if memory is short.
// Half of the memory is reserved for urgent ranges, which a reader needs next.
func (f *File) acquire(r Range, urgent bool) *transfer {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, t := range f.transfers {
		if t.holds(r.Offset) {
			t.users++
			return t
		}
	}
	size, limit := r.length(), maxHeld
	if size > pieceBytes/2 {
		size = pieceBytes
	}
	if !urgent {
		limit /= 2
	}
	if held.Add(size) > limit {
		held.Add(-size)
		return nil
	}
	ctx, cancel := context.WithCancel(f.ctx)
	t := &transfer{Range: r, users: 1, cancel: cancel, done: make(chan struct{})}
	if size == pieceBytes {
		t.bytes = buffers.Get().(*[pieceBytes]byte)[:r.length()]
	} else {
		t.bytes = make([]byte, size)
	}
	go func() {
		defer close(t.done)
		defer fault.Recover(&t.err)
		if n, err := f.remote.ReadAtContext(ctx, t.bytes, t.Offset); n < len(t.bytes) {
			t.err = err
		}
	}()
	f.transfers = append(f.transfers, t)
	return t
}

// release ends a transfer once its last user has left.
func (f *File) release(t *transfer) {
	f.mu.Lock()
	t.users--
	unused := t.users == 0
	f.transfers = slices.DeleteFunc(f.transfers, func(t *transfer) bool { return t.users == 0 })
	f.mu.Unlock()
	if unused {
		t.cancel()
		<-t.done
		if held.Add(-int64(cap(t.bytes))); cap(t.bytes) == pieceBytes {
			buffers.Put((*[pieceBytes]byte)(t.bytes[:pieceBytes]))
		}
	}
}
