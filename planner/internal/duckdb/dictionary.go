package duckdb

/*
#include <stdint.h>

void *tryMakeDictionary(void *type, uint64_t entries);
void *dictionaryValues(void *dictionary);
void releaseDictionary(void *dictionary);
uint32_t *tryUseDictionary(void *vector, void *dictionary, uint64_t rows);
*/
import "C"

import (
	"strings"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"hudiflight/internal/packed"
)

// A dictionary is DuckDB's copy of the dictionary of a packed column: see dictionary.cpp. The zero value has none yet.
type dictionary struct {
	of     *packed.Column
	handle unsafe.Pointer
}

// takesDictionaries is false for a query with LIKE ... ESCAPE. DuckDB takes that for a function that cannot
// fail, and so would compute it for all entries, even for an invalid pattern in a row that the query drops.
func takesDictionaries(sql string) bool { return !strings.Contains(sql, "like_escape") }

// paysAsDictionary reports whether a piece's batch has enough rows to make up for copying a column's dictionary.
func paysAsDictionary(p piece, column *packed.Column) bool {
	return column.Encoding() == packed.Dictionary && int(p.batch.NumRows()) >= max(vectorRows, 2*column.Values().Len())
}

// write makes a vector of the codes of some rows.
func (d *dictionary) write(vector capi.Vector, column *packed.Column, rows packed.Rows) error {
	if d.of != column {
		if err := d.copyFrom(column); err != nil {
			return err
		}
	}
	codes := C.tryUseDictionary(vector.Ptr, d.handle, C.uint64_t(len(rows)))
	if codes == nil {
		return allocated(false)
	}
	packed.Integers(column, rows, unsafe.Slice((*uint32)(codes), len(rows)))
	return nil
}

func (d *dictionary) copyFrom(column *packed.Column) error {
	d.release()
	values := column.Values()
	err := withType(values.DataType(), func(t capi.LogicalType) { d.handle = C.tryMakeDictionary(t.Ptr, C.uint64_t(values.Len())) })
	if err != nil {
		return err
	} else if d.handle == nil {
		return allocated(false)
	} else if err := writeVector(capi.Vector{Ptr: C.dictionaryValues(d.handle)}, values, 0, values.Len(), nil); err != nil {
		return err
	}
	d.of = column
	return nil
}

func (d *dictionary) release() {
	if d.handle != nil {
		C.releaseDictionary(d.handle)
	}
	*d = dictionary{}
}
