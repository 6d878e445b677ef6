#include <malloc.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

// Smaller allocations are not counted, which keeps the shared counter off the hot path.
constexpr size_t smallestCounted = 16 << 10;
// Smaller ones are never refused. Whatever grows without bound soon asks for this much at once,
// while code that cannot cope with a failure, such as a destructor, does not.
constexpr size_t smallestRefused = 1 << 20;

std::atomic<int64_t> limit{INT64_MAX}, used{0};

bool refuses(size_t size) {
	return size >= smallestRefused && (size > size_t(limit) || used + int64_t(size) > limit);
}

// count takes an allocation's usable size, which is the same when it is made and when it is freed.
void count(size_t usable, int sign) {
	if (usable >= smallestCounted) {
		used.fetch_add(sign * int64_t(usable), std::memory_order_relaxed);
	}
}

} // namespace

extern "C" void setNativeHeapLimit(int64_t bytes) { limit = bytes; }

// The standard library's forms for arrays, and those that do not throw, call these.
void *operator new(size_t size) {
	void *pointer = refuses(size) ? nullptr : std::malloc(size > 0 ? size : 1);
	if (pointer == nullptr) {
		throw std::bad_alloc();
	}
	count(malloc_usable_size(pointer), +1);
	return pointer;
}

void operator delete(void *pointer) noexcept {
	count(malloc_usable_size(pointer), -1);
	std::free(pointer);
}

void operator delete(void *pointer, size_t) noexcept { operator delete(pointer); }
