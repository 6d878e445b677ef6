// Package columnar holds the operations on Arrow arrays that reading a Hudi
// table needs: gathering rows from many arrays, converting a file's column to
// the table's type, and recycling buffers.
//
// It handles the plain types that tables have. Every function returns a new
// reference, which the caller releases.
package columnar

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

const (
	smallestClass = 6  // Arrow's alignment, which Go gives to such a size.
	largestClass  = 26 // Larger buffers are rare, and rounding them up is wasteful.
)

// Pool is an Arrow allocator that recycles buffers by size. A scan passes
// gigabytes through a few megabytes, which then stay in the processor's cache
// and out of the garbage collector's way. The zero Pool is ready for use.
type Pool struct {
	classes [largestClass + 1]sync.Pool // classes[i] holds pointers to buffers of 1<<i bytes
}

// Allocate returns size zeroed bytes.
func (p *Pool) Allocate(size int) []byte { return p.allocate(size, true) }

func (p *Pool) allocate(size int, zeroed bool) []byte {
	class := max(bits.Len(uint(max(size, 1)-1)), smallestClass)
	if class > largestClass {
		return make([]byte, size)
	}
	first, ok := p.classes[class].Get().(*byte)
	if !ok {
		return make([]byte, size, 1<<class)
	}
	buffer := unsafe.Slice(first, 1<<class)[:size]
	if zeroed {
		clear(buffer)
	}
	return buffer
}

// WithoutZeroing returns an allocator for buffers of which the caller writes every byte. They may hold old values.
func WithoutZeroing(mem memory.Allocator) memory.Allocator {
	if pool, ok := mem.(*Pool); ok {
		return dirtyPool{pool}
	}
	return mem
}

type dirtyPool struct{ *Pool }

func (p dirtyPool) Allocate(size int) []byte { return p.allocate(size, false) }

// Reallocate resizes a buffer, zeroing what it adds.
func (p *Pool) Reallocate(size int, buffer []byte) []byte {
	if size <= cap(buffer) {
		clear(buffer[min(len(buffer), size):size])
		return buffer[:size]
	}
	grown := p.Allocate(size)
	copy(grown, buffer)
	p.Free(buffer)
	return grown
}

// Free takes back a buffer that Allocate or Reallocate returned.
func (p *Pool) Free(buffer []byte) {
	class := bits.Len(uint(cap(buffer))) - 1
	if class >= smallestClass && class <= largestClass && cap(buffer) == 1<<class {
		p.classes[class].Put(unsafe.SliceData(buffer))
	}
}

// Size returns the bytes that arrays keep alive.
func Size(arrays ...arrow.Array) int64 {
	var total int64
	for _, a := range arrays {
		total += int64(a.Data().SizeInBytes())
	}
	return total
}

// Release releases each array that is not nil.
func Release(arrays []arrow.Array) {
	for _, a := range arrays {
		if a != nil {
			a.Release()
		}
	}
}

// view reinterprets an aligned buffer as values that hold no pointers.
func view[T any](buffer []byte) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buffer))), len(buffer)/int(unsafe.Sizeof(value)))
}
