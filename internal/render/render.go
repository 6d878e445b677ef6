// Package render writes query results for people and for other programs: as
// aligned tables, CSV, JSON lines, Parquet or Arrow. Every format streams.
package render

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"hudiflight/internal/fault"
)

// A Format is a way to write rows. A *Format is a command-line flag.
type Format string

// The formats.
const (
	Table   Format = "table"
	CSV     Format = "csv"
	JSON    Format = "json" // an object a line
	Parquet Format = "parquet"
	Arrow   Format = "arrow" // the IPC file format
)

var byExtension = map[string]Format{
	".txt": Table, ".csv": CSV, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON, ".parquet": Parquet, ".arrow": Arrow, ".feather": Arrow,
}

// FormatOf returns the format that a file's extension stands for, or "".
// It sees through a last .gz.
func FormatOf(name string) Format {
	return byExtension[filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
}

// Set parses a format's name, in any letter case.
func (f *Format) Set(name string) error {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{Table, CSV, JSON, Parquet, Arrow}, format) {
		return fault.Invalid("choose table, csv, json, parquet or arrow")
	}
	*f = format
	return nil
}

func (f Format) String() string { return string(f) }

// Type names the flag's value in help.
func (Format) Type() string { return "FORMAT" }

// Binary reports whether the format is binary. Such output is unfit for a terminal, and can hold only one result.
func (f Format) Binary() bool { return f == Parquet || f == Arrow }

// Options say how to write. The zero value is a table of any width.
type Options struct {
	Format Format
	// Width is the terminal's width, or 0 if the output is not a terminal.
	Width int
	// Height, if set, cuts a table to its first rows that fit in so many lines. Its last line then counts all rows, and
	// ends in Advice. Write returns [ErrEnough] once there are too many to count. A table that is flushed is no longer cut.
	Height int
	Advice string
	// OnFormula, if set, makes CSV put an apostrophe before text that a spreadsheet would run as a formula, and is
	// called for each such cell.
	OnFormula func()
}

// A Writer writes one result. It does not retain the batches that it is given.
type Writer interface {
	Write(arrow.RecordBatch) error
	// Flush writes out buffered rows. It does nothing in formats that cannot be read until they are complete.
	Flush() error
	// Close marks the result as complete, so do not call it after a failure. It leaves the destination open.
	Close() error
}

// rowGroupRows bounds what the Parquet writer holds in memory.
const rowGroupRows = 128 << 10

// New returns a writer of batches that have the given schema. Except in a table, duplicate column names are made
// unique, since programs find columns by name.
func New(out io.Writer, schema *arrow.Schema, options Options) (Writer, error) {
	if options.Format != Table && options.Format != "" {
		schema = withUniqueNames(schema)
	}
	switch options.Format {
	case CSV:
		return newCSV(out, schema, options)
	case JSON:
		return &lineWriter{out: out, appendRow: func(line []byte, batch arrow.RecordBatch, row int) []byte {
			return appendObject(line, schema.Field, batch.Column, schema.NumFields(), row)
		}}, nil
	case Parquet:
		properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd), parquet.WithMaxRowGroupLength(rowGroupRows))
		file, err := pqarrow.NewFileWriter(schema, struct{ io.Writer }{out}, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
		if err != nil {
			return nil, fault.Unsupported("Parquet cannot hold this result (%v); cast the column, or choose another format", err)
		}
		return binaryFile{schema, file.WriteBuffered, file}, nil
	case Arrow:
		file, err := ipc.NewFileWriter(out, ipc.WithSchema(schema))
		return binaryFile{schema, file.Write, file}, err
	}
	return newTableWriter(out, schema, options), nil
}

// withUniqueNames renames as DuckDB does: fare, fare_1, fare_2, in any letter case.
func withUniqueNames(schema *arrow.Schema) *arrow.Schema {
	fields, taken := schema.Fields(), map[string]bool{}
	for i, field := range fields {
		for n := 1; taken[strings.ToLower(fields[i].Name)]; n++ {
			fields[i].Name = field.Name + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(fields[i].Name)] = true
	}
	return arrow.NewSchema(fields, new(schema.Metadata()))
}

// A binaryFile writes Parquet or Arrow. Neither can be read before its footer is written, so Flush does nothing.
type binaryFile struct {
	schema *arrow.Schema
	write  func(arrow.RecordBatch) error
	io.Closer
}

func (f binaryFile) Write(batch arrow.RecordBatch) error {
	renamed := array.NewRecordBatch(f.schema, batch.Columns(), batch.NumRows())
	defer renamed.Release()
	return f.write(renamed)
}

func (binaryFile) Flush() error { return nil }
