// DuckDB computes a function or a hash once for each entry of a dictionary, and not for each row, if the
// dictionary has an ID by which it knows it again. The C API can make only dictionaries without one.

#include <cstdint>
#include <memory>

namespace duckdb {

// These repeat the parts of DuckDB's classes that are needed.
class DictionaryEntry; // It starts with the Vector of its values.
class LogicalType;
struct SelectionVector;

template <class T, bool SAFE = true> class shared_ptr {
public:
	std::shared_ptr<T> internal;
};

class Vector {
public:
	void Dictionary(shared_ptr<DictionaryEntry>, const SelectionVector &, uint64_t rows);
};

struct DictionaryVector {
	static shared_ptr<DictionaryEntry> CreateReusableDictionary(const LogicalType &, const uint64_t &entries);
};

} // namespace duckdb

using namespace duckdb;
using Dictionary = shared_ptr<DictionaryEntry>;

extern "C" {

SelectionVector *duckdb_create_selection_vector(uint64_t rows);
void duckdb_destroy_selection_vector(SelectionVector *);
uint32_t *duckdb_selection_vector_get_data_ptr(SelectionVector *);

void *tryMakeDictionary(void *type, uint64_t entries) try {
	return new Dictionary(DictionaryVector::CreateReusableDictionary(*static_cast<LogicalType *>(type), entries));
} catch (...) {
	return nullptr;
}

void *dictionaryValues(void *dictionary) { return static_cast<Dictionary *>(dictionary)->internal.get(); }

// The vectors that use a dictionary keep it alive.
void releaseDictionary(void *dictionary) { delete static_cast<Dictionary *>(dictionary); }

// tryUseDictionary returns the vector's codes, which the caller fills in.
uint32_t *tryUseDictionary(void *vector, void *dictionary, uint64_t rows) try {
	std::unique_ptr<SelectionVector, void (*)(SelectionVector *)> codes(duckdb_create_selection_vector(rows), duckdb_destroy_selection_vector);
	static_cast<Vector *>(vector)->Dictionary(*static_cast<Dictionary *>(dictionary), *codes, rows);
	return duckdb_selection_vector_get_data_ptr(codes.get());
} catch (...) {
	return nullptr;
}
}
