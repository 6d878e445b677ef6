package duckdb

/*
#include <stdbool.h>
#include <stdint.h>

bool hookAllocators(void *client);
void addToAllocationLimit(int64_t bytes);
int64_t allocatedBytes(void);
void limitGrowth(int64_t bytes);
void releaseFreeMemory(void);
*/
import "C"

import (
	"errors"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// allocationLimit returns all that an engine may allocate: its memory limit, and room for the values of expressions.
func allocationLimit(memory int64) int64 {
	if memory == 0 {
		return 1 << 50
	}
	return memory + memory/4
}

// addToAllocationLimit changes the one limit that all engines of a process share, as they share an allocator.
func addToAllocationLimit(bytes int64) { C.addToAllocationLimit(C.int64_t(bytes)) }

// limitAllocations holds a connection's database to that limit: see allocator.cpp.
func (c *conn) limitAllocations() error {
	var client capi.ClientContext
	capi.ConnectionGetClientContext(c.handle, &client)
	defer capi.DestroyClientContext(&client)
	if !C.hookAllocators(client.Ptr) {
		return errors.New("this release of DuckDB has another allocator than flightd was written for")
	}
	return nil
}

// IsCrowded reports whether more than half of the engine's memory is in use.
func (e *Engine) IsCrowded() bool { return e.memory > 0 && int64(C.allocatedBytes()) > e.memory/2 }

// ReleaseFreeMemory returns to the operating system what DuckDB has freed, which its allocators otherwise keep for a while.
func ReleaseFreeMemory() { C.releaseFreeMemory() }

// LimitGrowth refuses large allocations once DuckDB has so many bytes more than now, and is past its memory limit. It holds until the next call.
func LimitGrowth(bytes int64) { C.limitGrowth(C.int64_t(bytes)) }
