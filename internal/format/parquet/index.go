package parquet

import (
	"io"

	"hudiflight/internal/fault"
)

// A location is an entry of an OffsetIndex: where a data page is, and its rows.
type location struct {
	page           extent // with its header
	firstRow, rows int64
}

// readStruct decodes the Thrift structure that lies at e in the file's body.
func readStruct(r io.ReaderAt, body, e extent, what string, decode func(*thrift)) error {
	if !e.within(body) {
		return fault.Corrupt("the %s at offset %d lies outside the file", what, e.offset)
	}
	var b buffer
	defer b.release()
	if err := readAt(r, b.resize(int(e.length)), e.offset); err != nil {
		return err
	}
	t := newThrift(b.bytes)
	if decode(t); t.failed {
		return fault.Corrupt("the %s at offset %d is malformed", what, e.offset)
	}
	return nil
}

// readOffsetIndex returns the data pages of c, which together hold rows rows.
func readOffsetIndex(r io.ReaderAt, body extent, c *chunk, rows int64) ([]location, error) {
	var pages []location
	err := readStruct(r, body, c.offsetIndex, "offset index", func(t *thrift) {
		for id := range t.fields {
			if id == 1 {
				pages = decodeList(t, decodeLocation)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	room := c.pages
	for i := len(pages) - 1; i >= 0; i-- {
		p := &pages[i]
		if !p.page.within(room) || p.firstRow < 0 || p.firstRow > rows {
			return nil, fault.Corrupt("the offset index at offset %d misplaces page %d", c.offsetIndex.offset, i)
		}
		p.rows, rows = rows-p.firstRow, p.firstRow
		room.length = p.page.offset - room.offset
	}
	if rows != 0 {
		return nil, fault.Corrupt("the offset index at offset %d lacks the first page", c.offsetIndex.offset)
	}
	return pages, nil
}

func decodeLocation(t *thrift) (l location) {
	for id := range t.fields {
		switch id {
		case 1:
			l.page.offset = t.int64()
		case 2:
			l.page.length = t.int64()
		case 3:
			l.firstRow = t.int64()
		}
	}
	return l
}

// A columnIndex is a ColumnIndex: statistics by data page.
type columnIndex struct {
	allNull  []bool
	min, max []string
	nulls    []int64 // may be absent
}

func readColumnIndex(r io.ReaderAt, body extent, c *chunk, pages int) (columnIndex, error) {
	var x columnIndex
	err := readStruct(r, body, c.columnIndex, "column index", func(t *thrift) {
		for id := range t.fields {
			switch id {
			case 1:
				x.allNull = decodeList(t, (*thrift).bool)
			case 2:
				x.min = decodeList(t, (*thrift).string)
			case 3:
				x.max = decodeList(t, (*thrift).string)
			case 5:
				x.nulls = decodeList(t, (*thrift).int64)
			}
		}
		if len(x.allNull) != pages || len(x.min) != pages || len(x.max) != pages || x.nulls != nil && len(x.nulls) != pages {
			t.fail()
		}
	})
	return x, err
}
