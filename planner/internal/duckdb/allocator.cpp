// DuckDB's memory_limit covers its joins, sorts and aggregates, but not the values of expressions, and one
// call such as repeat('x', 1000000000) cannot be interrupted. Those values come from a duckdb::Allocator, which
// the C API cannot replace. So this file swaps the three function pointers at the start of such an object for
// ones that count, and refuse a large allocation past a limit. DuckDB then fails the query that asked for it.

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace duckdb {

class ClientContext;
struct PrivateAllocatorData;

// Allocator repeats the part of DuckDB's class that is needed. hook checks that the layout is still this.
class Allocator {
public:
	static uint8_t *DefaultAllocate(PrivateAllocatorData *, uint64_t size);
	static void DefaultFree(PrivateAllocatorData *, uint8_t *pointer, uint64_t size);
	static uint8_t *DefaultReallocate(PrivateAllocatorData *, uint8_t *pointer, uint64_t before, uint64_t size);
	static Allocator &DefaultAllocator();
	static Allocator &Get(ClientContext &);
	static void FlushAll();

	decltype(&DefaultAllocate) allocate;
	decltype(&DefaultFree) free;
	decltype(&DefaultReallocate) reallocate;
};

} // namespace duckdb

namespace {

using duckdb::Allocator;
using duckdb::PrivateAllocatorData;

// Smaller allocations are never refused, so that other queries go on while one is at the limit.
// Whatever grows without bound soon asks for this much at once.
constexpr int64_t smallestRefused = 512 << 10;

// A batch of large values comes in pieces of less than this. Those may pass the limit by an eighth, so that
// a query that only streams them goes on too.
constexpr int64_t largestPiece = 8 << 20;

std::atomic<int64_t> limit{0}, used{0};

// ceiling is a second limit, which follows how much room the whole process has. It never falls below
// DuckDB's memory_limit, four fifths of the first, within which a query spills rather than fails.
std::atomic<int64_t> ceiling{INT64_MAX};

bool reserve(int64_t bytes) {
	int64_t total = used.fetch_add(bytes) + bytes;
	if (bytes < smallestRefused || (total <= limit + (bytes < largestPiece ? limit / 8 : 0) && total <= ceiling)) {
		return true;
	}
	used -= bytes;
	return false;
}

uint8_t *allocate(PrivateAllocatorData *data, uint64_t size) {
	return reserve(size) ? Allocator::DefaultAllocate(data, size) : nullptr;
}

void release(PrivateAllocatorData *data, uint8_t *pointer, uint64_t size) {
	used -= size;
	Allocator::DefaultFree(data, pointer, size);
}

uint8_t *reallocate(PrivateAllocatorData *data, uint8_t *pointer, uint64_t before, uint64_t size) {
	return reserve(int64_t(size) - int64_t(before)) ? Allocator::DefaultReallocate(data, pointer, before, size) : nullptr;
}

bool hook(Allocator &a) {
	if (a.allocate != Allocator::DefaultAllocate || a.free != Allocator::DefaultFree || a.reallocate != Allocator::DefaultReallocate) {
		return false;
	}
	a = {allocate, release, reallocate};
	return true;
}

} // namespace

extern "C" {

// A duckdb_client_context points to a wrapper whose only member refers to the context.
bool hookAllocators(void *client) {
	static bool hookedShared = hook(Allocator::DefaultAllocator());
	return hookedShared && hook(Allocator::Get(**static_cast<duckdb::ClientContext **>(client)));
}

void addToAllocationLimit(int64_t bytes) { limit += bytes; }

int64_t allocatedBytes() { return used; }

void limitGrowth(int64_t bytes) { ceiling = std::max(used + bytes, limit / 5 * 4); }

void releaseFreeMemory() { Allocator::FlushAll(); }
}
