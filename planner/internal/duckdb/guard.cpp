// These calls of DuckDB's C API allocate, and throw when memory is short. An exception that
// reached a Go callback would abort the process, so each is made here and returns false instead.

#include <cstdint>

extern "C" {

void duckdb_unsafe_vector_assign_string_element_len(void *vector, uint64_t index, const char *bytes, uint64_t length);
int duckdb_list_vector_reserve(void *vector, uint64_t capacity);
int duckdb_list_vector_set_size(void *vector, uint64_t size);
void duckdb_vector_ensure_validity_writable(void *vector);

bool tryAssignString(void *vector, uint64_t index, const char *bytes, uint64_t length) try {
	duckdb_unsafe_vector_assign_string_element_len(vector, index, bytes, length);
	return true;
} catch (...) {
	return false;
}

bool tryResizeList(void *vector, uint64_t size) try {
	return duckdb_list_vector_reserve(vector, size) == 0 && duckdb_list_vector_set_size(vector, size) == 0;
} catch (...) {
	return false;
}

bool tryMakeValidity(void *vector) try {
	duckdb_vector_ensure_validity_writable(vector);
	return true;
} catch (...) {
	return false;
}
}
