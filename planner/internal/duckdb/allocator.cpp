// DuckDB's memory_limit covers its joins, sorts and aggregates, but not the values of expressions, and one
// call such as repeat('x', 1000000000) cannot be interrupted. Those values come from a duckdb::Allocator, which
// the C API cannot replace. So this file swaps the three function pointers at the start of such an object for
// ones that count, and refuse a large allocation past a limit. DuckDB then fails the query that asked for it.
//
// The allocators of a user's own databases also charge an Account, through their private data: see share.go.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace duckdb {

class ClientContext;
struct PrivateAllocatorData;

class DatabaseInstance {
public:
	static DatabaseInstance &GetDatabase(ClientContext &);
};

class BufferManager {
public:
	static BufferManager &GetBufferManager(DatabaseInstance &);
};

class StandardBufferManager : public BufferManager {
public:
	// ReserveMemory spills to make room, and throws if it cannot.
	void ReserveMemory(uint64_t size);
	void FreeReservedMemory(uint64_t size);
};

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
	PrivateAllocatorData *data;
};

} // namespace duckdb

namespace {

using duckdb::Allocator;
using duckdb::PrivateAllocatorData;
using duckdb::StandardBufferManager;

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

bool fits(int64_t bytes, int64_t total, int64_t limit) {
	return bytes < smallestRefused || total <= limit + (bytes < largestPiece ? limit / 8 : 0);
}

// An Account counts what the databases of one user have allocated.
struct Account {
	int64_t limit = 0;
	std::atomic<int64_t> used{0}, refusals{0};
};

// A Charge is the private data of one database's allocator, which deletes it through the virtual destructor.
class Charge {
public:
	Charge(std::shared_ptr<Account> account, StandardBufferManager *lender) : account(account), lender(lender) {}

	virtual ~Charge() {
		if (lender) {
			lender->FreeReservedMemory(borrowed);
		}
	}

	// add counts bytes, or a release if they are negative. If it refuses them, it counts nothing.
	bool add(int64_t bytes) {
		if (!fits(bytes, account->used += bytes, account->limit)) {
			account->refusals++;
		} else if (!lender || borrow(bytes)) {
			return true;
		}
		account->used -= bytes;
		return false;
	}

private:
	// Memory is borrowed in steps. While the lender has none, an overdraft lets a small query run and a large one spill.
	static constexpr int64_t step = 1 << 20, overdraft = 8 << 20;

	bool borrow(int64_t bytes) {
		if (int64_t spare = borrowed - (needed += bytes); 0 <= spare && spare <= 2 * step) {
			return true;
		}
		std::lock_guard<std::mutex> lock(borrowing);
		int64_t change = std::max<int64_t>(needed, 0) + step - borrowed;
		try {
			if (change < 0) {
				lender->FreeReservedMemory(-change);
			} else if (bytes > 0) {
				lender->ReserveMemory(change);
			} else {
				return true;
			}
			borrowed += change;
		} catch (...) {
			if (change > overdraft) {
				needed -= bytes;
				return false;
			}
		}
		return true;
	}

	[[maybe_unused]] void *membersOfPrivateAllocatorData[8] = {};
	std::shared_ptr<Account> account;
	StandardBufferManager *lender;
	std::mutex borrowing;
	std::atomic<int64_t> needed{0}, borrowed{0};
};

bool reserve(PrivateAllocatorData *data, int64_t bytes) {
	auto charge = reinterpret_cast<Charge *>(data);
	if (charge && !charge->add(bytes)) {
		return false;
	}
	int64_t total = used += bytes;
	if (fits(bytes, total, limit) && (bytes < smallestRefused || total <= ceiling)) {
		return true;
	}
	reserve(data, -bytes);
	return false;
}

uint8_t *allocate(PrivateAllocatorData *data, uint64_t size) {
	return reserve(data, size) ? Allocator::DefaultAllocate(data, size) : nullptr;
}

void release(PrivateAllocatorData *data, uint8_t *pointer, uint64_t size) {
	reserve(data, -int64_t(size));
	Allocator::DefaultFree(data, pointer, size);
}

uint8_t *reallocate(PrivateAllocatorData *data, uint8_t *pointer, uint64_t before, uint64_t size) {
	return reserve(data, int64_t(size) - int64_t(before)) ? Allocator::DefaultReallocate(data, pointer, before, size) : nullptr;
}

bool hook(Allocator &a) {
	if (a.data || a.allocate != Allocator::DefaultAllocate || a.free != Allocator::DefaultFree || a.reallocate != Allocator::DefaultReallocate) {
		return false;
	}
	a = {allocate, release, reallocate, nullptr};
	return true;
}

// A duckdb_client_context points to a wrapper whose only member refers to the context.
duckdb::ClientContext &contextOf(void *client) { return **static_cast<duckdb::ClientContext **>(client); }

std::shared_ptr<Account> &accountOf(void *handle) { return *static_cast<std::shared_ptr<Account> *>(handle); }

} // namespace

extern "C" {

bool hookAllocators(void *client) {
	static bool hookedShared = hook(Allocator::DefaultAllocator());
	return hookedShared && hook(Allocator::Get(contextOf(client)));
}

void *newAccount(int64_t limit) {
	auto account = std::make_shared<Account>();
	account->limit = limit;
	return new std::shared_ptr<Account>(account);
}

void closeAccount(void *account) { delete &accountOf(account); }

int64_t accountUsed(void *account) { return accountOf(account)->used; }

int64_t accountRefusals(void *account) { return accountOf(account)->refusals; }

// chargeAccount takes a client of a database whose allocator has been hooked, and one of the lender's or null.
void chargeAccount(void *client, void *account, void *lender) {
	auto manager = lender ? &duckdb::BufferManager::GetBufferManager(duckdb::DatabaseInstance::GetDatabase(contextOf(lender))) : nullptr;
	auto charge = new Charge(accountOf(account), static_cast<StandardBufferManager *>(manager));
	Allocator::Get(contextOf(client)).data = reinterpret_cast<PrivateAllocatorData *>(charge);
}

void addToAllocationLimit(int64_t bytes) { limit += bytes; }

int64_t allocatedBytes() { return used; }

void limitGrowth(int64_t bytes) { ceiling = std::max(used + bytes, limit / 5 * 4); }

void releaseFreeMemory() { Allocator::FlushAll(); }
}
