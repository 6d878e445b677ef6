package parquet

const (
	// longValueBytes is the size from which writers omit a column's bounds.
	longValueBytes = 4 << 10
	// dictionaryBytes is twice the size at which writers give up a dictionary.
	dictionaryBytes = 2 << 20
)

// DecodedBytes estimates what the values of some of the file's columns take as Arrow arrays.
func (f *Footer) DecodedBytes(columns []int) (total float64) {
	var leaves []*node
	for _, column := range columns {
		if root := f.schema.columns[column]; root != nil {
			leaves = root.appendLeaves(leaves)
		}
	}
	for _, g := range f.meta.groups {
		for _, n := range leaves {
			c := &g.chunks[n.leaf]
			total += max(float64(c.uncompressed), float64(c.entries)*float64(c.valueBytes()), 0)
		}
	}
	return total
}

// valueBytes guesses the size of a value, which a dictionary may hide.
func (c *chunk) valueBytes() int64 {
	switch {
	case c.physical != typeByteArray || c.stats.nulls == c.entries:
		return 8
	case c.stats.bounded:
		return 4 + int64(len(c.stats.min)+len(c.stats.max))/2
	case c.uncompressed < dictionaryBytes:
		return c.uncompressed // It may be one long value, in every row.
	}
	return longValueBytes
}
