package parquet

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
)

// slack is the capacity that every buffer has beyond its length. It lets the
// decoders load and copy whole words without a special case for the last ones.
const slack = 64

// pools[i] holds allocations of 1<<i bytes.
var pools [bits.UintSize]sync.Pool

// A buffer is pooled scratch memory. The zero value is empty.
type buffer struct {
	bytes  []byte
	pooled *[]byte // the whole allocation, as its pool holds it
}

// resize returns the buffer as n bytes of arbitrary content.
func (b *buffer) resize(n int) []byte {
	if n+slack > cap(b.bytes) {
		b.release()
		class := bits.Len(uint(n + slack - 1))
		if b.pooled, _ = pools[class].Get().(*[]byte); b.pooled == nil {
			b.pooled = new(make([]byte, 1<<class))
		}
	}
	b.bytes = (*b.pooled)[:n]
	return b.bytes
}

// extend adds n bytes of arbitrary content to the buffer, and returns them.
func (b *buffer) extend(n int) []byte {
	old := len(b.bytes)
	if old+n+slack > cap(b.bytes) {
		var grown buffer
		copy(grown.resize(old+n), b.bytes)
		b.release()
		*b = grown
	}
	return b.resize(old + n)[old:]
}

func (b *buffer) release() {
	if b.pooled != nil {
		pools[bits.Len(uint(len(*b.pooled)-1))].Put(b.pooled)
	}
	*b = buffer{}
}

// blockSize is the most entries decoded in one step, so that the step's scratch arrays stay in the
// processor's L1 cache.
const blockSize = 1024

// A batch is the state of one Read that its leaves and sinks share.
type batch struct {
	mem    memory.Allocator
	budget *columnar.Budget
	// rows is how many rows the Read returns, and done how many of them the current leaf has
	// reached.
	rows, done int

	picks   [blockSize]int32
	ranks   [blockSize]int32
	levels  [blockSize]uint8
	indices [blockSize]uint32
	spans   [blockSize]span
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// spend accounts for values that are about to be decoded: see [columnar.Budget.Spend].
func (b *batch) spend(bytes, largest int) error {
	if b.budget.Spend(bytes, largest) {
		return nil
	}
	return b.budget.Exceeded(b.done)
}

// An output is an Arrow buffer being filled. The zero value is empty.
type output struct{ buf *memory.Buffer }

// atLeast returns the whole buffer, grown if need be to n bytes.
func (o *output) atLeast(mem memory.Allocator, n int) []byte {
	if o.buf == nil {
		o.buf = memory.NewResizableBuffer(mem)
	}
	o.buf.Reserve(n)
	return o.buf.Buf()
}

// reserve is like atLeast, where n bytes hold the rows of b that are done so far. When it has to
// grow the buffer, it adds room for the remaining rows at the same bytes per row.
func (o *output) reserve(b *batch, n int) []byte {
	if o.buf != nil && n <= o.buf.Cap() {
		return o.buf.Buf()
	}
	const maxEstimate = 16 << 20 // The first rows may be unlike the rest.
	more := n / max(b.done, 1) * (b.rows - b.done)
	more = min(more+more/8, max(n, maxEstimate))
	if o.buf != nil {
		more = max(more, n/4) // Repeated growth stays linear.
	}
	return o.atLeast(b.mem, n+more)
}

// take hands over the first n bytes, and leaves o empty.
func (o *output) take(mem memory.Allocator, n int) *memory.Buffer {
	o.atLeast(mem, n)
	buf := o.buf
	o.buf = nil
	buf.ResizeNoShrink(n)
	return buf
}

func (o *output) release() {
	if o.buf != nil {
		o.buf.Release()
		o.buf = nil
	}
}

// newBuffer returns n zeroed bytes.
func newBuffer(mem memory.Allocator, n int) *memory.Buffer {
	return new(output).take(mem, n)
}

func sizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// view reinterprets b as values of T, which must hold no pointers.
func view[T any](b []byte) []T {
	if len(b) < sizeOf[T]() {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/sizeOf[T]())
}

// fill sets every element of s to v.
func fill[T any](s []T, v T) {
	const seed = 16 // Fewer are not worth a call to copy.
	for i := range s[:min(len(s), seed)] {
		s[i] = v
	}
	for n := seed; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// A selection lists ascending positions in a range. Nil selects them all.
type selection []int32

// none is the selection of nothing.
var none = selection{}

// count returns how many of n positions are selected.
func (s selection) count(n int) int {
	if s == nil {
		return n
	}
	return len(s)
}

// at returns the i'th selected position.
func (s selection) at(i int) int {
	if s == nil {
		return i
	}
	return int(s[i])
}
