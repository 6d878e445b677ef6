// Package logfile reads Hudi's log files. [Scan] finds the blocks of a file, [Visible] picks those
// that a merge applies, and a [Block] decodes its records and deletes.
//
// A log file is a sequence of blocks. Integers are big-endian.
//
//	"#HUDI#"
//	i64  size of all that follows
//	i32  format version, 1
//	i32  kind
//	map  header: an i32 count, then for each entry i32 key, i32 length, UTF-8
//	i64  length of the content
//	     content
//	map  footer
//	i64  size + 6
//
// Writers append without locking or cleaning up, so a crash leaves a torn block,
// perhaps with whole ones after it.
//
// The native logs of table version 10 have no such framing: see [ScanNative].
package logfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"hudiflight/internal/fault"
)

const (
	magic      = "#HUDI#"
	prefixSize = int64(len(magic) + 8)
	searchStep = 1 << 20
	headerPeek = 16 << 10
)

// A Kind says what a block holds.
type Kind int32

// The kinds, by their stored numbers.
const (
	Rollback Kind = 0 // the only command that exists
	Delete   Kind = 1
	Avro     Kind = 3
	HFile    Kind = 4
	Parquet  Kind = 5
	CDC      Kind = 6
)

// A Block is a block's header and the place of its content.
type Block struct {
	File         string // as given to Scan
	Offset, Size int64
	Kind         Kind
	Instant      string
	Schema       string // Avro, of the records
	Partial      bool   // the records hold only the columns that changed

	target        string   // the instant that a rollback cancels
	compacted     []string // the instants whose blocks this one replaces, after log compaction
	positions     string
	positionsBase string

	contentOffset, contentSize int64
	contentStart               [16]byte
	// nativeDeletes counts the rows of a native log of deletes. It is nil for any other block.
	nativeDeletes *int64
}

// Content returns the block's content within its file.
func (b *Block) Content(file io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(file, b.contentOffset, b.contentSize)
}

// An Index is the table of contents of one log file. It is immutable.
type Index struct {
	Blocks []*Block
	// Torn holds the blocks that are not whole, with as much of their headers as survives.
	Torn []*Block
}

// Size returns the approximate bytes that the index takes in memory.
func (x *Index) Size() int64 {
	size := 0
	for _, b := range x.Blocks {
		size += 256 + len(b.Schema) + len(b.positions)
	}
	return int64(size + 256*len(x.Torn))
}

// Scan reads the header of each block in a file.
func Scan(name string, file io.ReaderAt, size int64) (*Index, error) {
	index := &Index{}
	for offset := int64(0); offset < size; {
		c := &cursor{file: file, offset: offset, end: size}
		block := &Block{File: name, Offset: offset}
		if start := c.take(min(int64(len(magic)), size-offset)); c.err == nil && !strings.HasPrefix(magic, string(start)) {
			return nil, fault.Corrupt("not a log file") // Only the first block can fail this.
		}
		whole, err := block.read(c)
		switch {
		case err != nil:
			return nil, err
		case whole:
			index.Blocks = append(index.Blocks, block)
			offset += block.Size
		default:
			index.Torn = append(index.Torn, &Block{File: name, Offset: offset, Kind: block.Kind, Instant: block.Instant, target: block.target})
			if offset, err = nextMagic(file, offset+1, size); err != nil {
				return nil, err
			}
		}
	}
	return index, nil
}

// read parses the block that follows a magic, and reports whether it is whole.
func (b *Block) read(c *cursor) (bool, error) {
	fileSize := c.end
	size := c.integer(8)
	version := c.integer(4)
	b.Kind = Kind(c.integer(4))
	for entries := c.integer(4); entries > 0 && !c.overrun; entries-- {
		key := c.integer(4)
		if value := c.take(c.integer(4)); !c.overrun {
			b.setHeader(key, string(value))
		}
	}
	b.contentSize = c.integer(8)
	b.contentOffset, b.Size = c.offset, prefixSize+size
	end := b.Offset + b.Size
	if c.overrun || size < 0 || size > fileSize || end > fileSize || b.contentSize < 0 || b.contentSize > end-8-b.contentOffset {
		return false, c.err
	}
	copy(b.contentStart[:], c.take(min(b.contentSize, int64(len(b.contentStart)))))
	c.seek(end - 8)
	trailer := c.integer(8)
	next := c.take(min(int64(len(magic)), fileSize-end))
	if c.overrun || trailer != size+int64(len(magic)) || !strings.HasPrefix(magic, string(next)) {
		return false, c.err
	}
	if version != 1 {
		return false, fault.Unsupported("log format version %d is not supported", version)
	}
	return true, nil
}

func (b *Block) setHeader(key int64, value string) {
	switch key {
	case 0:
		b.Instant = value
	case 1:
		b.target = value
	case 2:
		b.Schema = value
	case 4:
		b.compacted = strings.Split(value, ",")
	case 5:
		b.positions = value
	case 7:
		b.Partial = strings.EqualFold(value, "true")
	case 8:
		b.positionsBase = value
	}
}

// nextMagic returns the offset of the first magic from offset on, or else size.
func nextMagic(file io.ReaderAt, offset, size int64) (int64, error) {
	for step := int64(64); offset < size; step = min(2*step, searchStep) {
		c := cursor{file: file, offset: offset, end: min(size, offset+step+int64(len(magic)))}
		if at := bytes.Index(c.take(c.end-offset), []byte(magic)); at >= 0 || c.err != nil {
			return offset + int64(at), c.err
		}
		offset += step
	}
	return size, nil
}

// A cursor reads a range of a file, or bytes in memory. Once it overruns the
// range, or a read fails, it returns zeros.
type cursor struct {
	file        io.ReaderAt
	offset, end int64
	ahead       []byte // the bytes at offset that are already read
	overrun     bool
	err         error
}

func (c *cursor) seek(offset int64) {
	c.ahead = c.ahead[min(offset-c.offset, int64(len(c.ahead))):]
	c.offset = offset
}

// fill reads ahead, if fewer than the next n bytes are there.
func (c *cursor) fill(n int64) {
	if n <= int64(len(c.ahead)) || c.overrun {
		return
	}
	ahead := make([]byte, min(n+headerPeek, c.end-c.offset))
	held := copy(ahead, c.ahead)
	if read, err := c.file.ReadAt(ahead[held:], c.offset+int64(held)); read == len(ahead)-held {
		c.ahead = ahead
	} else if c.overrun, c.err = true, err; errors.Is(err, io.EOF) {
		c.err = fault.Corrupt("the file shrank while it was read")
	}
}

func (c *cursor) take(n int64) []byte {
	c.overrun = c.overrun || n < 0 || n > c.end-c.offset
	if c.fill(n); c.overrun {
		return nil
	}
	taken := c.ahead[:n]
	c.seek(c.offset + n)
	return taken
}

func (c *cursor) integer(width int64) int64 {
	switch b := c.take(width); len(b) {
	case 4:
		return int64(int32(binary.BigEndian.Uint32(b)))
	case 8:
		return int64(binary.BigEndian.Uint64(b))
	}
	return 0
}
