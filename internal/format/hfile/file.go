// Package hfile reads version 3 HFiles, the sorted key-value files of Hudi's
// metadata table, as HBase's writer and Hudi's own write them.
//
// A file is a sequence of blocks (see unpack) and a trailer:
//
//	data blocks, mixed with leaf index and bloom blocks
//	meta blocks, intermediate index blocks
//	root index, meta index, file info, bloom metadata    read by Open
//	trailer                                              read by Open
//
// The index is a tree whose lowest level points at the data blocks. Every read
// goes through it, so bloom and meta blocks are never touched. Fixed-width
// integers are big-endian.
package hfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/internal/fault"
)

const (
	trailerSize  = 4096
	trailerMagic = `TRABLK"$`

	// tailSize is how much Open reads at first. It covers the root index and
	// file info of most files, which saves a round trip to an object store.
	tailSize = 16 << 10

	// maxLevels is the depth at which HBase stops splitting an index.
	maxLevels = 16
)

// Compression codecs, numbered as in the trailer.
const (
	codecGzip = 1
	codecNone = 2
)

var unsupportedCodecs = map[uint64]string{0: "LZO", 3: "Snappy", 4: "LZ4", 5: "bzip2", 6: "zstd"}

// File is the parsed trailer, root index and file info of an HFile. It is
// immutable, safe for concurrent use and holds no reader.
type File struct {
	root    block
	levels  int   // of the index, counting the root
	dataEnd int64 // where the root index starts; all it leads to lies before
	cells   int64
	info    map[string][]byte
	gzip    bool
	tags    bool // cells carry tags
	mvcc    bool // cells end in a version number
}

// Open reads the end of the HFile that fills the first size bytes of r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	if size < trailerSize {
		return nil, corrupt(0, fmt.Errorf("%d bytes cannot hold a trailer", size))
	}
	tailAt, trailerAt := max(0, size-tailSize), size-trailerSize
	tail, err := readAt(r, tailAt, size-tailAt)
	if err != nil {
		return nil, err
	}
	t, err := parseTrailer(tail[trailerAt-tailAt:], trailerAt)
	if err != nil {
		return nil, err
	}
	rootAt, infoAt := int64(t.rootAt), int64(t.infoAt)
	if rootAt < tailAt {
		tailAt = rootAt
		if tail, err = readAt(r, tailAt, trailerAt-tailAt); err != nil {
			return nil, err
		}
	}

	f := &File{levels: int(t.levels), dataEnd: rootAt, cells: int64(t.cells), gzip: t.codec == codecGzip}
	if err := f.loadInfo(tail[infoAt-tailAt : trailerAt-tailAt]); err != nil {
		return nil, corrupt(infoAt, err)
	}
	if encoding := f.Info("DATA_BLOCK_ENCODING"); encoding != nil && string(encoding) != "NONE" {
		return nil, fault.Unsupported("HFile data block encoding %q is not supported", encoding)
	}
	if err := f.loadRoot(tail[rootAt-tailAt:infoAt-tailAt], t.rootEntries); err != nil {
		return nil, corrupt(rootAt, err)
	}
	return f, nil
}

// Size returns the approximate number of heap bytes that f retains.
func (f *File) Size() int64 {
	const fileOverhead, entryOverhead = 256, 64
	size := fileOverhead + cap(f.root)
	for key, value := range f.info {
		size += entryOverhead + len(key) + len(value)
	}
	return int64(size)
}

// Info returns the file info stored under key, such as "schema", or nil. The
// caller must not modify it.
func (f *File) Info(key string) []byte { return f.info[key] }

// Len returns the number of cells.
func (f *File) Len() int64 { return f.cells }

type trailer struct {
	infoAt, rootAt      uint64
	rootEntries, levels uint64
	cells               uint64
	codec               uint64
	encrypted           bool
}

// parseTrailer decodes and checks the trailer b, which lies at offset:
//
//	magic, length-prefixed protobuf message, padding, u8 minor and u24 major version
func parseTrailer(b []byte, offset int64) (trailer, error) {
	t := trailer{codec: codecNone}
	version := binary.BigEndian.Uint32(b[len(b)-4:]) & 0xffffff
	b, ok := bytes.CutPrefix(b, []byte(trailerMagic))
	if !ok {
		if version == 2 { // its trailer is shorter
			return t, fault.Unsupported("HFile version 2 is not supported")
		}
		return t, corrupt(offset, errors.New("no trailer"))
	}
	if version != 3 {
		return t, fault.Unsupported("HFile version %d is not supported", version)
	}
	d := decoder{rest: b}
	d.fields(d.take(d.uvarint()), func(field protowire.Number, n uint64, data []byte) {
		switch field {
		case 1:
			t.infoAt = n
		case 2:
			t.rootAt = n
		case 5:
			t.rootEntries = n
		case 7:
			t.cells = n
		case 8:
			t.levels = n
		case 12:
			t.codec = n
		case 13:
			t.encrypted = len(data) > 0
		}
	})
	switch {
	case d.err != nil:
		return t, corrupt(offset, d.err)
	case t.encrypted:
		return t, fault.Unsupported("encrypted HFiles are not supported")
	case unsupportedCodecs[t.codec] != "":
		return t, fault.Unsupported("HFile compression %s is not supported", unsupportedCodecs[t.codec])
	case t.codec != codecGzip && t.codec != codecNone:
		return t, fault.Unsupported("HFile compression number %d is not supported", t.codec)
	case t.rootAt >= t.infoAt || t.infoAt >= uint64(offset):
		return t, corrupt(offset, fmt.Errorf("root index at %d and file info at %d are out of place", t.rootAt, t.infoAt))
	case t.levels < 1 || t.levels > maxLevels:
		return t, corrupt(offset, fmt.Errorf("index of %d levels", t.levels))
	case t.cells > t.rootAt*maxInflation || (t.cells == 0) != (t.rootEntries == 0):
		return t, corrupt(offset, fmt.Errorf("%d cells in %d bytes under %d index entries", t.cells, t.rootAt, t.rootEntries))
	}
	return t, nil
}

// loadInfo decodes the file info block at the start of stored. It holds "PBUF"
// and a length-prefixed protobuf message that repeats a (key, value) message.
func (f *File) loadInfo(stored []byte) error {
	payload, err := f.unpack(stored, infoMagic)
	if err != nil {
		return err
	}
	payload, ok := bytes.CutPrefix(payload, []byte("PBUF"))
	if !ok {
		return errors.New("file info is not a protobuf message")
	}
	f.info = make(map[string][]byte)
	d := decoder{rest: payload}
	d.fields(d.take(d.uvarint()), func(_ protowire.Number, _ uint64, pair []byte) {
		var key, value []byte
		d.fields(pair, func(field protowire.Number, _ uint64, data []byte) {
			switch field {
			case 1:
				key = data
			case 2:
				value = data
			}
		})
		f.info[string(key)] = bytes.Clone(value)
	})
	f.tags = f.Info("hfile.MAX_TAGS_LEN") != nil
	f.mvcc = string(f.Info("KEY_VALUE_VERSION")) == "\x00\x00\x00\x01"
	return d.err
}

// loadRoot decodes the root index block at the start of stored.
func (f *File) loadRoot(stored []byte, entries uint64) error {
	payload, err := f.unpack(stored, rootMagic)
	if err != nil {
		return err
	}
	if f.levels > 1 {
		const midKeySize = 16 // locates the file's middle key, for HBase's region splits
		payload = payload[:max(0, len(payload)-midKeySize)]
	}
	if f.root, err = parseRoot(payload, entries, (*decoder).vlong); err == nil {
		return nil
	}
	// Hudi 1.1 writes key lengths as protobuf varints, which differ from
	// Hadoop's above 127, and nothing in the file says so.
	if root, retryErr := parseRoot(payload, entries, (*decoder).uvarint); retryErr == nil {
		f.root = root
		return nil
	}
	return err
}

func readAt(r io.ReaderAt, offset, size int64) ([]byte, error) {
	b := make([]byte, size)
	n, err := r.ReadAt(b, offset)
	switch {
	case n == len(b):
		return b, nil
	case errors.Is(err, io.EOF):
		return nil, corrupt(offset+int64(n), errors.New("the file ends early"))
	default:
		return nil, fmt.Errorf("read HFile at offset %d: %w", offset, err)
	}
}

func corrupt(offset int64, cause error) error {
	return fault.Corrupt("HFile is damaged at offset %d: %w", offset, cause)
}
