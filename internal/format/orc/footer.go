package orc

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/fault"
)

// A file is laid out as
//
//	"ORC" | stripes | Metadata | Footer | PostScript | the PostScript's length, 1 byte
//
// and a stripe as
//
//	index streams | data streams | StripeFooter
//
// The capitalised parts are messages of orc_proto.proto, which has the field
// numbers used here. All but the PostScript are compressed, as streams are.
const (
	magic     = "ORC"
	tailBytes = 64 << 10 // read first; usually enough for all that follows the stripes
)

// A Footer describes a file. It is immutable, and safe for concurrent use.
type Footer struct {
	codec    codec
	schema   *arrow.Schema
	columns  []*node
	metadata map[string]string
	stripes  []Stripe
	extents  []stripeExtent
	stats    [][]Stats // by stripe and column; either may be short
	size     int
}

// A Stripe is a range of a file's rows.
type Stripe struct{ FirstRow, Rows int64 }

type extent struct{ offset, length int64 }

// cut removes the first n bytes from e and returns them. It returns false if e is shorter.
func (e *extent) cut(n uint64) (extent, bool) {
	if n > uint64(e.length) {
		return extent{}, false
	}
	head := extent{e.offset, int64(n)}
	e.offset, e.length = e.offset+head.length, e.length-head.length
	return head, true
}

type stripeExtent struct{ streams, footer extent }

// ReadFooter reads the footer of a file of the given size.
func ReadFooter(r io.ReaderAt, size int64) (*Footer, error) {
	if size <= int64(len(magic)) {
		return nil, fault.Corrupt("%d bytes are too few for an ORC file", size)
	}
	held := min(size, tailBytes)
	tail, err := read(r, extent{size - held, held})
	if err != nil {
		return nil, err
	}
	start := held - 1 - int64(tail[held-1])
	if start < 0 {
		return nil, errNoMagic
	} else if err := checkMagic(r, tail[start:held-1]); err != nil {
		return nil, err
	}
	script, tail := newMessage(tail[start:held-1]), tail[:start]
	end := size - held + start
	footerSize, statsSize := script.get(1).number, script.get(5).number
	if *script.malformed || footerSize > uint64(end) || statsSize > uint64(end)-footerSize {
		return nil, fault.Corrupt("the postscript at offset %d is malformed", end)
	}
	if version := script.numbers(4); len(version) > 0 && version[0] != 0 {
		return nil, fault.Unsupported("ORC format version %d is not supported", version[0])
	}
	f := &Footer{metadata: map[string]string{}}
	if f.codec, err = newCodec(script.get(2).number, script.get(3).number); err != nil {
		return nil, err
	}
	length := int64(footerSize + statsSize)
	body := extent{0, end - length}
	if length > start {
		if tail, err = read(r, extent{body.length, length}); err != nil {
			return nil, err
		}
	}
	tail = tail[int64(len(tail))-length:]
	footer, err := f.codec.message(tail[statsSize:])
	if err == nil {
		err = f.parse(footer, body)
	}
	if err != nil {
		return nil, fmt.Errorf("the footer at offset %d: %w", end-int64(footerSize), err)
	}
	stats, err := f.codec.message(tail[:statsSize])
	if err == nil {
		err = f.parseStats(stats, writer{id: footer.get(9).number, version: script.get(6).number})
	}
	if err != nil {
		return nil, fmt.Errorf("the statistics at offset %d: %w", body.length, err)
	}
	return f, nil
}

var errNoMagic = fault.Corrupt("no ORC magic at the end of the file")

// checkMagic allows for Hive 0.11, whose PostScript has only the footer's length
// and the compression, and whose magic is at the start of the file alone.
func checkMagic(r io.ReaderAt, postScript []byte) error {
	if bytes.HasSuffix(postScript, []byte(magic)) {
		return nil
	}
	if script := newMessage(postScript); script.get(1).number == 0 || script.get(6).present || *script.malformed {
		return errNoMagic
	}
	head, err := read(r, extent{0, int64(len(magic))})
	if err == nil && string(head) != magic {
		return errNoMagic
	}
	return err
}

func (f *Footer) parse(footer message, body extent) error {
	if footer.get(10).present {
		return fault.Unsupported("the ORC file has encrypted columns")
	}
	if err := f.parseSchema(footer); err != nil {
		return err
	}
	for item := range footer.all(5) {
		key, value := item.get(1).bytes, item.get(2).bytes
		f.metadata[string(key)] = string(value)
		f.size += len(key) + len(value)
	}
	var total int64
	for stripe := range footer.all(3) {
		rest := body
		_, starts := rest.cut(stripe.get(1).number)
		index, hasIndex := rest.cut(stripe.get(2).number)
		data, hasData := rest.cut(stripe.get(3).number)
		directory, hasDirectory := rest.cut(stripe.get(4).number)
		rows := stripe.get(5).number
		if !starts || !hasIndex || !hasData || !hasDirectory || rows > uint64(math.MaxInt64-total) {
			return fault.Corrupt("stripe %d lies outside the file", len(f.stripes))
		}
		f.stripes = append(f.stripes, Stripe{total, int64(rows)})
		f.extents = append(f.extents, stripeExtent{extent{index.offset, index.length + data.length}, directory})
		total += int64(rows)
	}
	if rows := footer.get(6).number; rows != uint64(total) {
		return fault.Corrupt("the stripes have %d rows, not %d", total, rows)
	}
	if *footer.malformed {
		return errMalformed
	}
	return nil
}

// Size returns roughly how many bytes of heap f holds.
func (f *Footer) Size() int64 {
	const fixed, perStripe = 512, 96
	return int64(fixed + perStripe*len(f.stripes) + f.size)
}

// Schema returns the top-level columns. Every field but a map's key is
// nullable. A column that cannot be read has the type [arrow.Null].
func (f *Footer) Schema() *arrow.Schema { return f.schema }

// Metadata returns the value of a key of the file's metadata, or "".
func (f *Footer) Metadata(key string) string { return f.metadata[key] }

// Stripes returns the stripes in order. The caller must not change them.
func (f *Footer) Stripes() []Stripe { return f.stripes }

// read returns a part of the file. A file that ends too soon is damaged.
func read(r io.ReaderAt, e extent) ([]byte, error) {
	if e.length == 0 {
		return nil, nil
	}
	b := make([]byte, e.length)
	switch n, err := r.ReadAt(b, e.offset); {
	case n == len(b):
		return b, nil
	case err == nil || err == io.EOF: // Not errors.Is: a wrapped EOF is a lost connection.
		return nil, fault.Corrupt("the file ends within the %d bytes at offset %d", e.length, e.offset)
	default:
		return nil, fmt.Errorf("reading %d bytes at offset %d: %w", e.length, e.offset, err)
	}
}
