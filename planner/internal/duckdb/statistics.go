package duckdb

/*
#include <stdbool.h>
#include <stdint.h>

bool hookStatistics(void *function);
void *tryMakeStatistics(void *type, void *extremes, uint64_t count, bool nulls, uint64_t distinct);
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/fault"
)

// Statistics describe a column of an input. The zero value tells nothing.
type Statistics struct {
	// Distinct estimates the number of distinct values, for the order of joins.
	Distinct int64
	// Extremes, unless nil, are a few values that bound all others, and a wrong bound gives wrong
	// answers. No value may be less than all of them or greater, and no text shorter or longer. Only if
	// one of them is not ASCII may a value be so, and only if a null follows them may a value be null.
	// DuckDB then picks narrower types and simpler hash tables, and leaves out checks.
	Extremes arrow.Array
}

// askForStatistics has DuckDB call inputStatistics for the columns of a table function: see statistics.cpp.
func askForStatistics(function capi.TableFunction) error {
	if !C.hookStatistics(function.Ptr) {
		return errors.New("this release of DuckDB has other table functions than flightd was written for")
	}
	return nil
}

// statistics returns DuckDB's statistics of a column, which it takes over, or nil. Column 0 is the dummy.
func (f *boundInput) statistics(column uint64) (made unsafe.Pointer, err error) {
	defer fault.Recover(&err)
	if f.Statistics == nil || column == 0 || column > uint64(f.Schema.NumFields()) {
		return nil, nil
	}
	known := f.Statistics(int(column - 1))
	if known == (Statistics{}) {
		return nil, nil
	}
	logical, err := logicalType(f.Schema.Field(int(column - 1)).Type)
	if err != nil {
		return nil, err
	}
	defer capi.DestroyLogicalType(&logical)
	if known.Extremes == nil {
		return C.tryMakeStatistics(logical.Ptr, nil, 0, true, C.uint64_t(known.Distinct)), nil
	}
	chunk := capi.CreateDataChunk([]capi.LogicalType{logical})
	if chunk.Ptr == nil {
		return nil, allocated(false)
	}
	defer capi.DestroyDataChunk(&chunk)
	extremes, count := capi.DataChunkGetVector(chunk, 0), known.Extremes.Len()-known.Extremes.NullN()
	if err := writeVector(extremes, known.Extremes, 0, count, nil); err != nil {
		return nil, err
	}
	capi.DataChunkSetSize(chunk, capi.IdxT(count))
	return C.tryMakeStatistics(logical.Ptr, extremes.Ptr, C.uint64_t(count), known.Extremes.NullN() > 0, C.uint64_t(known.Distinct)), nil
}
