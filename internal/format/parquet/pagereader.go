package parquet

import (
	"hash/crc32"
	"io"
	"sort"

	"hudiflight/internal/fault"
)

const (
	// minRead is the smallest read, so that a small chunk, or many small pages, take only one.
	minRead = 32 << 10
	// headerGuess is enough for a page header without long statistics.
	headerGuess = 256
)

// A page is a header and its place in the file. The body follows the header.
type page struct {
	pageHeader
	offset int64
	body   extent
}

// A pageReader walks the pages of a column chunk: a dictionary, if there is one, and then data.
type pageReader struct {
	r     io.ReaderAt
	file  extent // the file's body
	chunk *chunk
	rows  int64 // of the row group
	flat  bool  // every entry is a row

	offset  int64      // of the page last looked at
	next    int64      // the offset of the page after it
	entries int64      // in the pages before next; -1 after a jump, unless flat
	index   []location // read by the first jump

	window       buffer // bytes of the file
	windowOffset int64
}

func (p *pageReader) done() bool {
	return p.next >= p.chunk.pages.end() || p.entries == p.chunk.entries
}

// fetch returns at least n bytes from offset on, all within the chunk. They are
// good until the next call.
func (p *pageReader) fetch(offset int64, n int) ([]byte, error) {
	var held []byte
	if at := offset - p.windowOffset; at >= 0 && at <= int64(len(p.window.bytes)) {
		held = p.window.bytes[at:]
	}
	if len(held) >= n {
		return held, nil
	}
	var window buffer
	b := window.resize(int(min(int64(max(n+headerGuess, minRead)), p.chunk.pages.end()-offset)))
	kept := copy(b, held)
	if err := readAt(p.r, b[kept:], offset+int64(kept)); err != nil {
		window.release()
		return nil, err
	}
	p.window.release()
	p.window, p.windowOffset = window, offset
	return b, nil
}

// shrinkWindow drops the bytes before offset from a large window, so that an open column does not
// hold its page both compressed and decompressed.
func (p *pageReader) shrinkWindow(offset int64) {
	if len(p.window.bytes) > minRead {
		var window buffer
		rest := p.window.bytes[offset-p.windowOffset:]
		copy(window.resize(len(rest)), rest)
		p.window.release()
		p.window, p.windowOffset = window, offset
	}
}

// pageAt reads the header at offset.
func (p *pageReader) pageAt(offset int64) (page, error) {
	p.offset = offset
	room := p.chunk.pages.end() - offset
	// A header's length is known only once it is decoded.
	for n := int64(1); ; {
		b, err := p.fetch(offset, int(n))
		if err != nil {
			return page{}, err
		}
		pg, t := page{offset: offset}, newThrift(b)
		if pg.decode(t); !t.failed {
			pg.body = extent{offset + int64(len(b)-len(t.rest)), int64(pg.compressed)}
			if !pg.body.within(p.chunk.pages) {
				return page{}, fault.Corrupt("the page overruns its column chunk")
			}
			return pg, nil
		}
		if int64(len(b)) == room {
			return page{}, fault.Corrupt("the page header is malformed")
		}
		n = min(4*int64(len(b)), room)
	}
}

// advance returns the next page, and moves past it.
func (p *pageReader) advance() (page, error) {
	if p.done() {
		return page{}, fault.Corrupt("the column chunk ends before its last row")
	}
	pg, err := p.pageAt(p.next)
	if err != nil {
		return page{}, err
	}
	p.next = pg.body.end()
	if pg.typ == pageData || pg.typ == pageDataV2 {
		if int64(pg.entries) > p.chunk.entries-max(p.entries, 0) {
			return page{}, fault.Corrupt("the pages have more than the column chunk's %d values", p.chunk.entries)
		}
		if p.entries >= 0 {
			p.entries += int64(pg.entries)
		}
		err = p.checkAgainstIndex(&pg)
	}
	return pg, err
}

// checkAgainstIndex fails if a page disagrees with the offset index. Neither has a checksum, and
// damage to either could make a jump land on the wrong row.
func (p *pageReader) checkAgainstIndex(pg *page) error {
	if p.index == nil {
		return nil
	}
	i := sort.Search(len(p.index), func(i int) bool { return p.index[i].page.offset >= pg.offset })
	rows, known := p.rowsOf(pg)
	if i == len(p.index) || p.index[i].page.offset != pg.offset || known && rows != p.index[i].rows {
		return fault.Corrupt("the page disagrees with the offset index")
	}
	return nil
}

// rowsOf returns how many rows begin in a data page, if its header tells.
func (p *pageReader) rowsOf(pg *page) (rows int64, known bool) {
	if p.flat {
		return int64(pg.entries), true
	}
	return int64(pg.rows), pg.typ == pageDataV2
}

// usesOffsetIndex reports whether pages are skipped with the offset index. In a small chunk, it is
// cheaper to walk the page headers.
func (c *chunk) usesOffsetIndex() bool { return c.offsetIndex.length > 0 && c.pages.length > minRead }

// jump moves ahead to the page that holds the row target, if the offset index
// shows one. It takes and returns the number of rows before the next page.
func (p *pageReader) jump(row, target int64) (int64, error) {
	if target == row || !p.chunk.usesOffsetIndex() {
		return row, nil
	}
	if p.index == nil {
		var err error
		if p.index, err = readOffsetIndex(p.r, p.file, p.chunk, p.rows); err != nil {
			return 0, err
		}
	}
	to := pageOf(p.index, target)
	if to.firstRow <= row {
		return row, nil
	}
	p.next, p.entries = to.page.offset, -1
	if p.flat {
		p.entries = to.firstRow
	}
	return to.firstRow, nil
}

// load checks a page's body and decompresses it into dst. The levels that open
// a version 2 page are never compressed.
func (p *pageReader) load(dst *buffer, pg *page) error {
	p.offset = pg.offset
	codec, levels := p.chunk.codec, pg.repBytes+pg.defBytes
	if pg.stored {
		codec = codecNone
	}
	if size := int64(pg.uncompressed); levels > min(pg.compressed, pg.uncompressed) ||
		size > p.chunk.uncompressed || size > pg.body.length*codec.maxExpansion() {
		return fault.Corrupt("the page cannot hold the %d bytes it declares", size)
	}
	src, err := p.fetch(pg.body.offset, pg.compressed)
	if err != nil {
		return err
	}
	src = src[:pg.compressed]
	if pg.hasCRC && crc32.ChecksumIEEE(src) != pg.crc {
		return fault.Corrupt("the page fails its checksum")
	}
	out := dst.resize(pg.uncompressed)
	copy(out, src[:levels])
	if len(out) > levels {
		if err := codec.decompress(out[levels:], src[levels:], pg.hasCRC); err != nil {
			return fault.Corrupt("decompressing the page: %w", err)
		}
		p.shrinkWindow(pg.body.end())
	}
	return nil
}
