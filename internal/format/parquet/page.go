package parquet

import (
	"math/bits"

	"hudiflight/internal/fault"
)

var errLevels = fault.Corrupt("the levels are malformed")

// A dataPage is the unread part of a data page. Once decompressed, one is
//
//	repetition levels | definition levels | the values that are not null
//
// Levels are RLE runs, and absent when their maximum is 0. Their lengths are
// in the header of a version 2 page; in version 1 each has 4 bytes before it.
// Dictionary indices are a byte of bit width, then RLE runs.
type dataPage struct {
	left       int // entries
	reps, defs rleDecoder
	indexed    bool
	indices    rleDecoder // if indexed
	plain      []byte     // if not

	buf, expanded buffer
}

func (p *dataPage) release() {
	p.buf.release()
	p.expanded.release()
}

// open begins the page of leaf n that is in p.buf.
func (p *dataPage) open(h *pageHeader, n *node) error {
	in := cursor{rest: p.buf.bytes}
	p.left = h.entries
	p.reps = rleDecoder{width: uint(bits.Len8(n.rep))}
	p.defs = rleDecoder{width: uint(bits.Len8(n.def))}
	if h.typ == pageDataV2 {
		p.reps.runs = in.take(uint64(h.repBytes))
		p.defs.runs = in.take(uint64(h.defBytes))
	} else {
		if n.rep > 0 && h.repEncoding != encodingRLE || n.def > 0 && h.defEncoding != encodingRLE {
			return fault.Unsupported("levels in an encoding other than RLE are not supported")
		}
		if n.rep > 0 {
			p.reps.runs = in.prefixed()
		}
		if n.def > 0 {
			p.defs.runs = in.prefixed()
		}
	}
	if in.failed {
		return errLevels
	}
	return p.openValues(in, h.encoding, n.element)
}

// openValues prepares to decode the values. It does not fail if they are missing, since a page of
// nulls may lack even their bit width. Reading a value then fails instead.
func (p *dataPage) openValues(in cursor, enc encoding, e *element) error {
	p.indexed = true
	switch isBool := e.physical == typeBoolean; {
	case enc.usesDictionary():
		width := uint(in.byte())
		if width > 32 {
			return fault.Corrupt("dictionary indices are %d bits wide", width)
		}
		p.indices = rleDecoder{runs: in.rest, width: width}
	case isBool && enc == encodingRLE:
		p.indices = rleDecoder{runs: in.prefixed(), width: 1}
	case isBool && enc == encodingPlain:
		p.indices = rleDecoder{packed: in.rest, left: 8 * len(in.rest), width: 1}
	case enc == encodingPlain:
		p.indexed, p.plain = false, in.rest
	default:
		err := expand(&p.expanded, in.rest, enc, e, p.left)
		p.indexed, p.plain = false, p.expanded.bytes
		return err
	}
	return nil
}

// values consumes n values, at most blockSize, and gives the selected ones to s.
func (p *dataPage) values(s sink, b *batch, n int, sel selection) (err error) {
	if n == 0 {
		return nil
	}
	if !p.indexed {
		p.plain, err = s.plain(p.plain, n, sel)
		return err
	}
	count := sel.count(n)
	if index, ok := p.indices.constant(n); ok && count > 0 {
		p.indices.consume(n)
		return s.repeat(index, count)
	}
	if !p.indices.pick(b.indices[:], n, sel) {
		return errFewValues
	}
	return s.gather(b.indices[:count])
}

// readLevels fills dst with levels that must not exceed limit.
func readLevels(h *rleDecoder, dst []uint8, limit uint8) error {
	if !readRLE(h, dst) {
		return errLevels
	}
	if limit&(limit+1) != 0 { // Otherwise no greater level fits the width.
		for _, level := range dst {
			if level > limit {
				return errLevels
			}
		}
	}
	return nil
}
