package parquet

import (
	"bytes"
	"fmt"
	"math"

	"hudiflight/internal/fault"
)

// A leaf reads one column chunk. The chunk is a sequence of entries, each with a repetition level
// (0 begins a row) and a definition level. An entry has a value only if its definition level is the
// node's def, the highest possible.
type leaf struct {
	node          *node
	pageReader    pageReader
	page          dataPage
	sink          sink
	hasDictionary bool

	row      int64   // rows begun by the entries consumed
	ahead    []uint8 // repetition levels decoded but not consumed
	aheadBuf buffer

	// entries counts the entries that the current Read has kept, and reps and defs hold their
	// levels. A flat leaf has no reps. defs is filled lazily: the entries past its end all have
	// values, so it stays empty while there are no nulls.
	entries    int
	reps, defs buffer
}

func (l *leaf) release() {
	l.sink.release()
	l.page.release()
	l.pageReader.window.release()
	l.aheadBuf.release()
	l.reps.release()
	l.defs.release()
}

// withOffset adds the place of the current page to err.
func (l *leaf) withOffset(err error) error {
	return fmt.Errorf("page at offset %d: %w", l.pageReader.offset, err)
}

// read decodes the b.rows rows that keep selects, counting from the row first.
func (l *leaf) read(b *batch, first int64, keep selection) error {
	b.done, l.entries = 0, 0
	l.reps.bytes, l.defs.bytes = l.reps.bytes[:0], l.defs.bytes[:0]
	l.sink.begin(b)
	switch {
	case b.rows == 0:
		return nil
	case l.pageReader.flat:
		return l.readFlat(b, first, keep)
	}
	return l.readRepeated(b, first, keep)
}

func (l *leaf) readFlat(b *batch, first int64, keep selection) error {
	for b.done < b.rows {
		from := keep.at(b.done)
		if err := l.seek(b, first+int64(from)); err != nil {
			return err
		}
		n := min(blockSize, l.page.left, keep.at(b.rows-1)+1-from)
		var sel selection
		if keep != nil {
			sel = fromFirst(b.picks[:], keep[b.done:], n)
			n = int(sel[len(sel)-1]) + 1
		}
		b.done += sel.count(n)
		l.row += int64(n)
		if err := l.consume(b, n, sel); err != nil {
			return err
		}
	}
	return nil
}

// fromFirst stores in dst the positions that are less than n past the first one, with the first
// subtracted. For n = 4, the positions 10 12 15 give 0 2.
func fromFirst(dst, positions selection, n int) selection {
	positions = positions[:min(n, len(positions))]
	dst = dst[:len(positions)]
	base := positions[0]
	for i, at := range positions {
		if int(at-base) >= n {
			return dst[:i]
		}
		dst[i] = at - base
	}
	return dst
}

// seek skips entries of a flat leaf until the next one is the row target.
func (l *leaf) seek(b *batch, target int64) error {
	if end := l.row + int64(l.page.left); target >= end {
		l.row = end
		if err := l.nextPage(target); err != nil {
			return err
		}
	}
	for l.row < target {
		n := min(blockSize, target-l.row)
		l.row += n
		if err := l.consume(b, int(n), none); err != nil {
			return err
		}
	}
	return nil
}

// readRepeated reads a leaf inside a list or a map. It has to go on until it sees the row after the
// last wanted one, because nothing else marks the end of a row, not even the end of a page.
func (l *leaf) readRepeated(b *batch, first int64, keep selection) error {
	end := first + int64(keep.at(b.rows-1)) + 1
	wanted := false // whether the current row is selected
	for {
		if l.page.left == 0 {
			if l.pageReader.done() {
				return l.checkEnd()
			}
			target := l.row
			if !wanted {
				target = first + int64(keep.at(b.done))
			}
			if err := l.nextPage(target); err != nil {
				return err
			}
		}
		if err := l.lookAhead(); err != nil {
			return err
		}
		n, sel := 0, selection(b.picks[:0])
		for ; n < len(l.ahead) && (l.ahead[n] != 0 || l.row < end); n++ {
			if l.ahead[n] == 0 {
				if wanted = l.row == first+int64(keep.at(b.done)); wanted {
					b.done++
				}
				l.row++
			}
			if wanted {
				sel = append(sel, int32(n))
			}
		}
		reps := l.reps.extend(len(sel))
		for i, at := range sel {
			reps[i] = l.ahead[at]
		}
		l.ahead = l.ahead[n:]
		if err := l.consume(b, n, sel); err != nil {
			return err
		}
		if len(l.ahead) > 0 {
			if l.row == l.pageReader.rows {
				return fault.Corrupt("the column chunk has more than its %d rows", l.row)
			}
			return nil
		}
	}
}

// lookAhead makes l.ahead hold some of the page's next repetition levels.
func (l *leaf) lookAhead() error {
	if len(l.ahead) > 0 {
		return nil
	}
	l.ahead = l.aheadBuf.resize(min(blockSize, l.page.left))
	if err := readLevels(&l.page.reps, l.ahead, l.node.rep); err != nil {
		return err
	}
	if l.row == 0 && l.ahead[0] != 0 {
		return errLevels
	}
	return nil
}

// checkEnd checks the counts of a chunk whose pages are used up.
func (l *leaf) checkEnd() error {
	if p := &l.pageReader; l.row != p.rows || p.entries >= 0 && p.entries != p.chunk.entries {
		return fault.Corrupt("the column chunk ends before its last value")
	}
	return nil
}

// nextPage opens the next data page that has entries. It skips the pages that are known to end
// before the row target.
func (l *leaf) nextPage(target int64) (err error) {
	if l.row, err = l.pageReader.jump(l.row, target); err != nil {
		return err
	}
	for {
		pg, err := l.pageReader.advance()
		if err != nil {
			return err
		}
		rows, known := l.pageReader.rowsOf(&pg)
		switch {
		case pg.typ == pageDictionary:
			if err := l.loadDictionary(&pg); err != nil {
				return err
			}
		case pg.entries == 0:
		case known && l.row < target && l.row+rows <= target:
			l.row += rows
		default:
			return l.openPage(&pg)
		}
	}
}

func (l *leaf) openPage(pg *page) error {
	if pg.encoding.usesDictionary() && !l.hasDictionary { // A jump skipped the dictionary page.
		first, err := l.pageReader.pageAt(l.pageReader.chunk.pages.offset)
		if err != nil {
			return err
		}
		if err := l.loadDictionary(&first); err != nil {
			return err
		}
	}
	if err := l.pageReader.load(&l.page.buf, pg); err != nil {
		return err
	}
	return l.page.open(&pg.pageHeader, l.node)
}

func (l *leaf) loadDictionary(pg *page) error {
	if pg.typ != pageDictionary || pg.offset != l.pageReader.chunk.pages.offset {
		return fault.Corrupt("the column chunk does not begin with its dictionary")
	}
	if pg.encoding != encodingPlain && pg.encoding != encodingPlainDictionary || l.node.element.physical == typeBoolean {
		return fault.Unsupported("a dictionary of physical type %d in encoding %d is not supported", l.node.element.physical, pg.encoding)
	}
	var buf buffer
	if err := l.pageReader.load(&buf, pg); err != nil {
		buf.release()
		return err
	}
	l.hasDictionary = true
	return l.sink.setDictionary(buf, pg.entries)
}

// consume takes n entries of the page, at most blockSize, and keeps the selected
// ones. It may overwrite sel.
func (l *leaf) consume(b *batch, n int, sel selection) error {
	if len(sel) == n {
		sel = nil
	}
	l.page.left -= n
	kept, values := sel.count(n), n
	if kept > math.MaxInt32-l.entries {
		return fault.Limit("one batch holds more than %d list elements", math.MaxInt32)
	}
	if err := b.spend(kept*l.entryBytes(), 0); err != nil {
		return err
	}
	if def := l.node.def; def > 0 {
		if level, ok := l.page.defs.constant(n); ok && level == uint32(def) {
			l.page.defs.consume(n)
		} else {
			levels := b.levels[:n]
			if err := readLevels(&l.page.defs, levels, def); err != nil {
				return err
			}
			values = bytes.Count(levels, []byte{def})
			sel = l.keepLevels(b, levels, sel)
		}
	}
	l.entries += kept
	return l.page.values(l.sink, b, values, sel)
}

// entryBytes returns about how many bytes an entry takes, null or not. The sink accounts for
// the contents of byte arrays.
func (l *leaf) entryBytes() int { return min(max(l.node.element.width(), 4), 16) }

// keepLevels appends the selected definition levels to l.defs, and turns the
// selection of entries into one of values.
func (l *leaf) keepLevels(b *batch, levels []uint8, sel selection) selection {
	if sel.count(len(levels)) == 0 {
		return sel
	}
	l.completeDefs()
	defs := l.defs.extend(sel.count(len(levels)))
	if sel == nil {
		copy(defs, levels)
		return nil
	}
	def, ranks, rank := l.node.def, b.ranks[:len(levels)], int32(0)
	for i, level := range levels {
		ranks[i] = rank
		rank += oneIf(level == def)
	}
	var n int32
	for i, at := range sel {
		defs[i], sel[n] = levels[at], ranks[at]
		n += oneIf(levels[at] == def)
	}
	return sel[:n]
}

// completeDefs makes l.defs hold the level of every kept entry.
func (l *leaf) completeDefs() { fill(l.defs.extend(l.entries-len(l.defs.bytes)), l.node.def) }

// oneIf converts a bool to 0 or 1. It compiles without a branch, which randomly placed nulls would
// mispredict.
func oneIf(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
