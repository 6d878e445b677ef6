package duckdb

/*
#include <stdbool.h>
#include <stdint.h>

bool tryAssignString(void *vector, uint64_t index, const char *bytes, uint64_t length);
bool tryResizeList(void *vector, uint64_t size);
bool tryMakeValidity(void *vector);
*/
import "C"

import (
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// A callback must make the calls that allocate in a vector through these functions: see guard.cpp.
// The other calls that callbacks make only read DuckDB's objects, or allocate a few bytes.

// assignString copies bytes, of which there is at least one, into a row of a vector.
func assignString(vector capi.Vector, row int, bytes []byte) error {
	return allocated(C.tryAssignString(vector.Ptr, C.uint64_t(row), (*C.char)(unsafe.Pointer(&bytes[0])), C.uint64_t(len(bytes))))
}

// resizeList makes room for the elements of all of a vector's lists.
func resizeList(vector capi.Vector, elements int) error {
	return allocated(C.tryResizeList(vector.Ptr, C.uint64_t(elements)))
}

// makeValidity gives a vector a bitmap in which every row is valid.
func makeValidity(vector capi.Vector) error { return allocated(C.tryMakeValidity(vector.Ptr)) }

func allocated(ok C.bool) error {
	if !ok {
		return outOfMemory("there is no room for a batch of values")
	}
	return nil
}
