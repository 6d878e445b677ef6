// Package parquet decodes Parquet pages straight into Arrow buffers, and skips the rows that a
// caller does not want as cheaply as the format allows.
//
// [ReadFooter] gives a file's schema and statistics. [Footer.Column] opens one top-level column of
// one row group, which is then read from front to back. For a remote file, [Footer.Expect]
// prefetches the bytes that will be needed.
//
// A read flows through four layers. A pageReader finds, checks and decompresses the pages of one
// column chunk. A leaf uses repetition and definition levels to find the entries (values and nulls)
// of the wanted rows. A sink collects those entries' values, without gaps for nulls. Last, assemble
// builds arrays from the levels and the values.
//
// Dates and timestamps that Spark wrote in its legacy calendar are rebased as
// they are decoded.
//
// Damage is a [fault.ErrCorrupt] that names an offset but not the file. Errors
// of the [io.ReaderAt] are wrapped and have no class. The package starts no
// goroutines, and assumes a little-endian machine.
//
// The format is specified at https://github.com/apache/parquet-format.
package parquet
