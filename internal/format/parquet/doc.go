// Package parquet decodes Parquet pages straight into Arrow buffers, and passes
// over the rows that a caller does not want as cheaply as the format allows.
//
// [ReadFooter] gives a file's schema and statistics. [Footer.Column] opens one
// top-level column of one row group, which is then read from front to back.
// For a remote file, [Footer.Expect] has the right bytes fetched beforehand.
//
// A read flows through four layers. A pager finds, checks and decompresses the
// pages of one column chunk. A leaf turns wanted rows into wanted entries, by
// their repetition and definition levels. A sink gathers those entries' values,
// without gaps for nulls. Last, assemble shapes levels and values into arrays.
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
