package parquet

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
)

// A file is laid out as
//
//	"PAR1" | column chunks | page indexes | FileMetaData | its length, 4 bytes little-endian | "PAR1"
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerBytes   = 8
	tailBytes      = 64 << 10 // read first; enough for most footers
)

// A Footer describes a file. It is immutable, and safe for concurrent use.
type Footer struct {
	meta       fileMetadata
	body       extent // between the opening magic and the footer
	schema     *fileSchema
	ownsSchema bool // this footer is the first of those that share the schema
	rowGroups  []RowGroup

	assumedZone string // see WithZone
}

// A RowGroup is a range of a file's rows.
type RowGroup struct{ FirstRow, Rows int64 }

// ReadFooter reads the footer of a file of the given size.
func ReadFooter(r io.ReaderAt, size int64) (*Footer, error) {
	if size < int64(len(magic)+trailerBytes) {
		return nil, fault.Corrupt("%d bytes are too few for a Parquet file", size)
	}
	var tail buffer
	defer tail.release()
	tail.resize(int(min(size, tailBytes)))
	if err := readAt(r, tail.bytes, size-int64(len(tail.bytes))); err != nil {
		return nil, err
	}
	held, trailer := tail.bytes[:len(tail.bytes)-trailerBytes], tail.bytes[len(tail.bytes)-trailerBytes:]
	switch string(trailer[4:]) {
	case magic:
	case encryptedMagic:
		return nil, fault.Unsupported("the Parquet file is encrypted")
	default:
		return nil, fault.Corrupt("no Parquet magic at offset %d", size-int64(len(magic)))
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	start := size - trailerBytes - length
	if start < int64(len(magic)) {
		return nil, fault.Corrupt("the footer length %d at offset %d exceeds the file", length, size-trailerBytes)
	}
	if missing := int(length) - len(held); missing > 0 {
		whole := make([]byte, length)
		if err := readAt(r, whole[:missing], start); err != nil {
			return nil, err
		}
		copy(whole[missing:], held)
		held = whole
	}
	return parseFooter(held[len(held)-int(length):], start)
}

func parseFooter(b []byte, offset int64) (*Footer, error) {
	f := &Footer{body: extent{int64(len(magic)), offset - int64(len(magic))}}
	t := newThrift(b)
	encodedSchema := f.meta.decode(t)
	if f.meta.encrypted && !t.failed {
		return nil, fault.Unsupported("the Parquet file has encrypted columns")
	} else if t.failed || len(t.rest) > 0 { // A stray zero byte ends it early, and the file would seem empty.
		return nil, fault.Corrupt("the footer at offset %d is malformed", offset)
	}
	var err error
	if f.schema, f.ownsSchema, err = sharedSchema(encodedSchema); err == nil {
		err = f.numberRows(f.schema.leaves)
	}
	if err != nil {
		return nil, fault.Corrupt("the footer at offset %d: %w", offset, err)
	}
	return f, nil
}

func (f *Footer) numberRows(leaves int) error {
	var rows int64
	for i, g := range f.meta.groups {
		if len(g.chunks) != leaves {
			return fmt.Errorf("row group %d has %d columns, not %d", i, len(g.chunks), leaves)
		}
		if g.rows < 0 || g.rows > math.MaxInt64-rows {
			return fmt.Errorf("row group %d has %d rows", i, g.rows)
		}
		f.rowGroups = append(f.rowGroups, RowGroup{FirstRow: rows, Rows: g.rows})
		rows += g.rows
	}
	// Early parquet-rs left the file's count at 0. Other readers go by the row groups.
	if rows != f.meta.rows && f.meta.rows != 0 {
		return fmt.Errorf("the row groups have %d rows, not %d", rows, f.meta.rows)
	}
	return nil
}

// Size returns roughly how many bytes of heap f holds. A schema that footers share counts for the
// first of them.
func (f *Footer) Size() int64 {
	size := int(unsafe.Sizeof(*f)) + len(f.meta.createdBy) + 64*len(f.meta.groups)
	if f.ownsSchema {
		size += f.schema.size()
	}
	if f.meta.keyValues != nil {
		size += 384
	}
	for key, value := range f.meta.keyValues {
		size += len(key) + len(value)
	}
	for _, g := range f.meta.groups {
		size += cap(g.chunks) * int(unsafe.Sizeof(chunk{}))
		for i := range g.chunks {
			size += len(g.chunks[i].stats.min) + len(g.chunks[i].stats.max)
		}
	}
	return int64(size)
}

// Schema returns the top-level columns. Every field but a map's key is
// nullable. A column that cannot be read has the type [arrow.Null].
func (f *Footer) Schema() *arrow.Schema { return f.schema.arrow }

// Fields returns the fields of Schema without copying them. The caller must not change them.
func (f *Footer) Fields() []arrow.Field { return f.schema.fields }

// RowGroups returns the row groups in order. The caller must not change them.
func (f *Footer) RowGroups() []RowGroup { return f.rowGroups }

// readAt fills b. A file that ends too soon is damaged.
func readAt(r io.ReaderAt, b []byte, offset int64) error {
	switch n, err := r.ReadAt(b, offset); {
	case n == len(b):
		return nil
	case err == nil || err == io.EOF: // Not errors.Is: a wrapped EOF is a lost connection.
		return fault.Corrupt("the file ends within the %d bytes at offset %d", len(b), offset)
	default:
		return fmt.Errorf("reading %d bytes at offset %d: %w", len(b), offset, err)
	}
}
