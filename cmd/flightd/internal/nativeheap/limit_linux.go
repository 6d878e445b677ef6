package nativeheap

/*
#include <stdint.h>

void setNativeHeapLimit(int64_t bytes);
*/
import "C"

// SetLimit bounds the bytes of all large allocations together.
func SetLimit(bytes int64) { C.setNativeHeapLimit(C.int64_t(bytes)) }
