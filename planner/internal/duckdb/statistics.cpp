// DuckDB's optimizer asks a table function for the statistics of its columns, but the C API has no way
// to answer. So this file sets the callback in the duckdb::TableFunction itself, and makes the answer with
// a few of DuckDB's C++ functions.

#include <cstdint>
#include <utility>

namespace duckdb {

// These repeat the parts of DuckDB's classes that are needed. Their storage is larger than the real
// one. Each has a constructor or destructor of its own, so that it is passed as the real class is.
class LogicalType {
public:
	LogicalType(LogicalType &&) noexcept;

private:
	alignas(16) char storage[128];
};

class Value {
public:
	~Value();

private:
	alignas(16) char storage[256];
};

class Vector {
public:
	Value GetValue(uint64_t row) const;
};

// OwnedStatistics stands for a unique_ptr<BaseStatistics>.
struct OwnedStatistics {
	explicit OwnedStatistics(void *owned) : pointer(owned) {}
	OwnedStatistics(OwnedStatistics &&other) noexcept : pointer(std::exchange(other.pointer, nullptr)) {}
	void *pointer;
};

enum class StatsMergeType { MERGE_STATS, EXPAND_BOUNDS };

class BaseStatistics {
public:
	BaseStatistics(BaseStatistics &&) noexcept;
	~BaseStatistics();
	static BaseStatistics CreateUnknown(LogicalType);
	static BaseStatistics FromConstant(const Value &);
	void Merge(const BaseStatistics &, StatsMergeType);
	void SetHasNull();
	void SetDistinctCount(uint64_t);
	OwnedStatistics ToUnique() const;

private:
	alignas(16) char storage[512];
};

} // namespace duckdb

extern "C" void *inputStatistics(void *info, uint64_t column);

namespace {

using namespace duckdb;

// A duckdb_function_info points to a struct whose first member refers to the bind data.
OwnedStatistics statistics(void *, const void *bindData, uint64_t column) {
	return OwnedStatistics(inputStatistics(&bindData, column));
}

// callbacks has the order of a TableFunction's, with x for each that the C API sets: bind; init_global,
// init_local and function; and cardinality. The callback for statistics is the s.
constexpr char callbacks[] = "x..xxx..s..x";
// searchedWords is less than the size of a TableFunction.
constexpr int searchedWords = 48;

// findStatistics returns the place of the s if the words match callbacks.
void **findStatistics(void **words) {
	void **found = nullptr;
	for (const char *c = callbacks; *c; c++, words++) {
		if ((*words != nullptr) != (*c == 'x')) {
			return nullptr;
		} else if (*c == 's') {
			found = words;
		}
	}
	return found;
}

BaseStatistics fromExtremes(Vector &extremes, uint64_t count, bool nulls) {
	auto all = BaseStatistics::FromConstant(extremes.GetValue(0));
	for (uint64_t row = 1; row < count; row++) {
		all.Merge(BaseStatistics::FromConstant(extremes.GetValue(row)), StatsMergeType::EXPAND_BOUNDS);
	}
	if (nulls) {
		all.SetHasNull();
	}
	return all;
}

} // namespace

extern "C" {

bool hookStatistics(void *function) {
	for (int first = 0; first + sizeof(callbacks) <= searchedWords; first++) {
		if (void **place = findStatistics(static_cast<void **>(function) + first)) {
			*place = reinterpret_cast<void *>(statistics);
			return true;
		}
	}
	return false;
}

// tryMakeStatistics leaves the type fit only to be destroyed.
void *tryMakeStatistics(void *type, void *extremes, uint64_t count, bool nulls, uint64_t distinct) try {
	auto made = extremes ? fromExtremes(*static_cast<Vector *>(extremes), count, nulls)
	                     : BaseStatistics::CreateUnknown(std::move(*static_cast<LogicalType *>(type)));
	made.SetDistinctCount(distinct);
	return made.ToUnique().pointer;
} catch (...) {
	return nullptr;
}
}
