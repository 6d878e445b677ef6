package duckdb

/*
#include <stdbool.h>
#include <stdint.h>

bool hookAllocators(void *client);
void *newAccount(int64_t limit);
void closeAccount(void *account);
int64_t accountUsed(void *account);
int64_t accountRefusals(void *account);
void chargeAccount(void *client, void *account, void *lender);
void addToAllocationLimit(int64_t bytes);
int64_t allocatedBytes(void);
void limitGrowth(int64_t bytes);
void releaseFreeMemory(void);
*/
import "C"

import (
	"context"
	"errors"
	"unsafe"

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

// An account holds some databases to a limit of their own, in the same way.
type account struct{ handle unsafe.Pointer }

func newAccount(limit int64) account { return account{C.newAccount(C.int64_t(limit))} }

func (a account) close()          { C.closeAccount(a.handle) }
func (a account) used() int64     { return int64(C.accountUsed(a.handle)) }
func (a account) refusals() int64 { return int64(C.accountRefusals(a.handle)) }

// charge makes a connection's database count its allocations in an account. Unless lender is nil, they also count against
// that database's memory limit, and it must be closed last.
func (c *conn) charge(to account, lender *database) error {
	var client, lending capi.ClientContext
	capi.ConnectionGetClientContext(c.handle, &client)
	defer capi.DestroyClientContext(&client)
	if lender == nil {
		C.chargeAccount(client.Ptr, to.handle, nil)
		return nil
	}
	return lender.use(context.Background(), Query{}, func(other *conn) error {
		capi.ConnectionGetClientContext(other.handle, &lending)
		defer capi.DestroyClientContext(&lending)
		C.chargeAccount(client.Ptr, to.handle, lending.Ptr)
		return nil
	})
}

func allocatedBytes() int64 { return int64(C.allocatedBytes()) }

// IsCrowded reports whether more than half of the engine's memory is in use.
func (e *Engine) IsCrowded() bool { return e.memory > 0 && allocatedBytes() > e.memory/2 }

// ReleaseFreeMemory returns to the operating system what DuckDB has freed, which its allocators otherwise keep for a while.
func ReleaseFreeMemory() { C.releaseFreeMemory() }

// LimitGrowth refuses large allocations once DuckDB has so many bytes more than now, and is past its memory limit. It holds until the next call.
func LimitGrowth(bytes int64) { C.limitGrowth(C.int64_t(bytes)) }
