//go:build !linux

package nativeheap

// SetLimit does nothing, since the count needs glibc's malloc_usable_size.
func SetLimit(int64) {}
