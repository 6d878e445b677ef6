package duckdb

import (
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	capi "github.com/duckdb/duckdb-go-bindings"
)

// growingFunctions are macros that replace the functions which make a large value from small
// arguments, such as repeat('x', 1000000000). Each estimates its result's bytes, has hudi_within refuse
// too many, and calls DuckDB's own function, written @. The check lies in an argument, since DuckDB would
// fold a constant call even in a branch that is not taken. An element of a constant list takes about 80 bytes.
var growingFunctions = map[string]string{
	"range generate_series": `(stop) AS @(hudi_within(stop, 80e0 * stop::BIGINT)),
		(start, stop) AS @(start, hudi_within(stop, 80e0 * stop::BIGINT - 80e0 * start::BIGINT)),
		(start, stop, step) AS @(CASE hudi_within(1, coalesce(
			80 * (try_cast(stop AS DOUBLE) - try_cast(start AS DOUBLE)) / nullif(try_cast(step AS DOUBLE), 0), 0)) WHEN 1 THEN start END, stop, step)`,
	"repeat":                   `(string, count) AS @(string, hudi_within(count, if(typeof(string) LIKE '%]', 40e0, 1) * count::BIGINT * strlen(string::VARCHAR)))`,
	"lpad rpad":                `(string, count, "character") AS @(string, hudi_within(count, count::BIGINT)::INTEGER, "character")`,
	"list_resize array_resize": `(list, size) AS @(list, hudi_size(size)), (list, size, value) AS @(list, hudi_size(size), value)`,
}

// tooLargePrefix begins the message of a refusal, which is all that DuckDB passes on.
const tooLargePrefix = "an expression would take"

// A growthLimit is the most bytes that a growing function may make for one vector of rows.
// DuckDB's own limit does not count the values of an expression.
type growthLimit float64

func (l growthLimit) register(c *conn) error {
	count := arrow.PrimitiveTypes.Int64
	err := errors.Join(registerScalar(c, "hudi_within", []arrow.DataType{count, arrow.PrimitiveTypes.Float64}, count, l),
		c.exec("CREATE MACRO hudi_size(n) AS hudi_within(n::BIGINT, 80e0 * n::BIGINT)"))
	for names, overloads := range growingFunctions {
		for name := range strings.FieldsSeq(names) {
			err = errors.Join(err, c.exec(`CREATE MACRO "`+name+`"`+strings.ReplaceAll(overloads, "@", "system.main."+name)))
		}
	}
	return err
}

// call is hudi_within(count, bytes), which returns count unless the bytes are too many. They are null if it is.
func (l growthLimit) call(input capi.DataChunk, output capi.Vector) error {
	rows := int(capi.DataChunkGetSize(input))
	counts, sizes := capi.DataChunkGetVector(input, 0), capi.DataChunkGetVector(input, 1)
	copy(valuesOf[int64](output, rows), valuesOf[int64](counts, rows))
	total := 0.0
	for i, bytes := range readVector(sizes, arrow.PrimitiveTypes.Float64, rows) {
		if bytes, known := bytes.Any().(float64); known {
			total += max(bytes, 0)
			continue
		}
		capi.VectorEnsureValidityWritable(output)
		capi.ValiditySetRowInvalid(capi.VectorGetValidity(output), capi.IdxT(i))
	}
	if total > float64(l) {
		return fmt.Errorf("%s %.0f MiB at once, and the limit is %.0f MiB", tooLargePrefix, total/(1<<20), l/(1<<20))
	}
	return nil
}
