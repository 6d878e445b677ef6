package orc

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

var errClosed = errors.New("the ORC column is closed")

// A Column reads one top-level column of one stripe, from front to back. It is
// not safe for concurrent use, but Columns are independent of each other.
type Column struct {
	name    string
	left    int64
	builder array.Builder
	root    *decoder
	batch   batch
	err     error
}

// A batch is the state of one Read that its decoders share.
type batch struct {
	budget   *columnar.Budget
	rows     int  // how many have been begun
	skipping bool // the rows will be thrown away, so strings are left empty
}

// Column opens a field of Schema in a stripe, and reads its compressed bytes.
// Arrays come from mem. The caller must Close the column.
func (f *Footer) Column(r io.ReaderAt, stripe, column int, mem memory.Allocator) (*Column, error) {
	root := f.columns[column]
	if root.unreadable() {
		return nil, fault.Unsupported("column %q has an ORC type that is not supported", root.name)
	}
	c := &Column{name: root.name, left: f.stripes[stripe].Rows, builder: array.NewBuilder(mem, root.typ)}
	s := stripeReader{r: r, codec: f.codec, batch: &c.batch, err: &c.err}
	if c.err = s.readStripeFooter(f.extents[stripe]); c.err == nil {
		c.root = s.decoder(root, c.builder)
	}
	if err := c.err; err != nil {
		c.Close()
		return nil, fmt.Errorf("column %q: %w", c.name, err)
	}
	return c, nil
}

// Read returns the next n rows. The caller releases the array, which may
// outlive the column. After an error, every Read fails.
func (c *Column) Read(n int) (arrow.Array, error) { return c.read(n, batch{}) }

// ReadWithin is Read, but fails with [columnar.ErrOverBudget] rather than outgrow a budget.
func (c *Column) ReadWithin(n int, budget *columnar.Budget) (arrow.Array, error) {
	return c.read(n, batch{budget: budget})
}

// Skip passes over the next n rows. ORC's run-length encodings require decoding them.
func (c *Column) Skip(n int) error {
	const step = 256 // Few, because the elements of their lists are held meanwhile.
	for ; n > 0; n -= step {
		unwanted, err := c.read(min(n, step), batch{skipping: true})
		if err != nil {
			return err
		}
		unwanted.Release()
	}
	return nil
}

func (c *Column) read(n int, b batch) (arrow.Array, error) {
	if c.err == nil && (n < 0 || int64(n) > c.left) {
		c.err = fmt.Errorf("%d rows were asked for, and %d are left", n, c.left)
	}
	if c.err == nil {
		c.left -= int64(n)
		for c.batch = b; c.batch.rows < n && c.err == nil; {
			block := min(n-c.batch.rows, blockSize)
			c.batch.rows += block
			c.root.read(block)
		}
	}
	if c.err != nil {
		return nil, fmt.Errorf("column %q: %w", c.name, c.err)
	}
	return c.builder.NewArray(), nil
}

// Close gives back the column's memory. It may be called twice.
func (c *Column) Close() {
	if c.builder != nil {
		c.builder.Release()
	}
	c.builder, c.root, c.err = nil, nil, errClosed
}

type streamKind uint64

const (
	streamPresent    streamKind = 0
	streamData       streamKind = 1
	streamLength     streamKind = 2
	streamDictionary streamKind = 3
	streamSecondary  streamKind = 5
)

type streamID struct {
	node uint64
	kind streamKind
}

// An encoding is how a stripe stores the values of one node of the schema.
type encoding struct {
	dictionary, v2 bool
	entries        uint64 // of the dictionary
}

// A stripeReader opens the streams of one stripe for one column.
type stripeReader struct {
	r         io.ReaderAt
	codec     codec
	streams   map[streamID]extent
	encodings []field // by node
	zone      string  // the writer's
	batch     *batch  // the column's
	err       *error  // the column's
}

// spend accounts for values that are about to be appended, and reports whether they may be.
func (s *stripeReader) spend(bytes, largest int) bool {
	if s.batch.budget.Spend(bytes, largest) {
		return true
	}
	s.fail(s.batch.budget.Exceeded(s.batch.rows))
	return false
}

func (s *stripeReader) fail(err error) {
	if *s.err == nil {
		*s.err = err
	}
}

// readStripeFooter reads the StripeFooter, which lists the streams in their stored order.
func (s *stripeReader) readStripeFooter(stripe stripeExtent) error {
	stored, err := read(s.r, stripe.footer)
	if err != nil {
		return err
	}
	m, err := s.codec.message(stored)
	if err != nil {
		return fmt.Errorf("the stripe footer at offset %d: %w", stripe.footer.offset, err)
	}
	s.streams = map[streamID]extent{}
	for stream := range m.all(1) {
		e, ok := stripe.streams.cut(stream.get(3).number)
		if !ok {
			return fault.Corrupt("the stream at offset %d exceeds its stripe", stripe.streams.offset)
		}
		s.streams[streamID{stream.get(2).number, streamKind(stream.get(1).number)}] = e
	}
	s.encodings, s.zone = slices.Collect(m.all(2)), string(m.get(3).bytes)
	if *m.malformed || stripe.streams.length > 0 {
		return fault.Corrupt("the stripe footer at offset %d is malformed", stripe.footer.offset)
	}
	return nil
}

func (s *stripeReader) encoding(n *node) encoding {
	if n.id < len(s.encodings) {
		m := s.encodings[n.id]
		// The kinds are DIRECT, DICTIONARY, DIRECT_V2 and DICTIONARY_V2.
		if kind, entries := m.get(1).number, m.get(2).number; kind < 4 && !*m.malformed {
			return encoding{dictionary: kind&1 != 0, v2: kind&2 != 0, entries: entries}
		}
	}
	s.fail(fault.Corrupt("the stripe gives type %d no known encoding", n.id))
	return encoding{}
}

// open returns a stream, which is empty if the stripe does not list it.
func (s *stripeReader) open(n *node, kind streamKind) *stream {
	opened := &stream{codec: s.codec, err: s.err}
	if *s.err == nil {
		opened.stored, *s.err = read(s.r, s.streams[streamID{uint64(n.id), kind}])
	}
	return opened
}

func (s *stripeReader) bits(n *node, kind streamKind) *bitRuns {
	return &bitRuns{bytes: byteRuns{in: s.open(n, kind)}}
}

func (s *stripeReader) unsigned(n *node, kind streamKind) *intRuns {
	return &intRuns{in: s.open(n, kind), v2: s.encoding(n).v2}
}

func (s *stripeReader) signed(n *node, kind streamKind) *intRuns {
	runs := s.unsigned(n, kind)
	runs.signed = true
	return runs
}
