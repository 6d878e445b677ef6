package parquet

import (
	"io"
	"sort"

	"hudiflight/storage/readahead"
)

// smallChunk is the size up to which fetching a whole chunk is faster than fetching its offset
// index and then some pages.
const smallChunk = 256 << 10

// Expect tells ahead which bytes will be read for some columns of a row group. rows are the ranges
// of rows that will be read, ascending and counted within the group. Unless they cover the whole
// group, Expect waits for the offset indexes, to find the pages.
func (f *Footer) Expect(ahead *readahead.Reader, rowGroup int, columns []int, rows []RowGroup) error {
	g := &f.meta.groups[rowGroup]
	var leaves []*node
	for _, column := range columns {
		if root := f.schema.columns[column]; root != nil {
			leaves = root.appendLeaves(leaves)
		}
	}
	everyRow := len(rows) == 1 && rows[0].Rows == g.rows
	var atOnce, indexes [][]readahead.Range
	var paged []*node
	for _, n := range leaves {
		c := &g.chunks[n.leaf]
		if !c.pages.within(f.body) {
			continue // Column reports it.
		}
		indexed := c.usesOffsetIndex() && c.offsetIndex.within(f.body)
		if indexed { // Even a read of every page may skip rows.
			indexes = append(indexes, []readahead.Range{c.offsetIndex.asRange()})
		}
		if indexed && !everyRow && c.pages.length > smallChunk {
			paged = append(paged, n)
		} else {
			atOnce = append(atOnce, []readahead.Range{c.pages.asRange()})
		}
	}
	ahead.Expect(append(indexes, atOnce...))

	streams := make([][]readahead.Range, len(paged))
	for i, n := range paged {
		var err error
		if streams[i], err = f.pageRanges(ahead, g, n, rows); err != nil {
			return err
		}
	}
	ahead.Expect(streams)
	return nil
}

func (e extent) asRange() readahead.Range { return readahead.Range{Offset: e.offset, End: e.end()} }

// pageRanges returns the bytes that a pageReader reads for some rows: the dictionary and their
// pages.
func (f *Footer) pageRanges(r io.ReaderAt, g *rowGroupMetadata, n *node, rows []RowGroup) ([]readahead.Range, error) {
	c := &g.chunks[n.leaf]
	pages, err := readOffsetIndex(r, f.body, c, g.rows)
	if err != nil || len(pages) == 0 {
		return nil, err
	}
	var ranges []readahead.Range
	add := func(offset, end int64) {
		end = min(end+minRead, c.pages.end()) // A pageReader's window reaches past what it needs.
		if last := len(ranges) - 1; last >= 0 && offset <= ranges[last].End {
			ranges[last].End = end
		} else {
			ranges = append(ranges, readahead.Range{Offset: offset, End: end})
		}
	}
	if pages[0].page.offset > c.pages.offset {
		add(c.pages.offset, pages[0].page.offset)
	}
	for _, run := range rows {
		last := run.FirstRow + run.Rows - 1
		if n.rep > 0 {
			last++ // Only the next row's beginning shows the end of a list.
		}
		add(pageOf(pages, run.FirstRow).page.offset, pageOf(pages, last).page.end())
	}
	return ranges, nil
}

// pageOf returns the last of the pages that begin at or before a row.
func pageOf(pages []location, row int64) location {
	return pages[sort.Search(len(pages), func(i int) bool { return pages[i].firstRow > row })-1]
}
