package parquet

// boundlessValueBytes is the size from which Parquet's Java writer omits a column's bounds.
const boundlessValueBytes = 4096

// DecodedBytes estimates what all of the file's values take as Arrow arrays. A dictionary hides
// the size of its column, so the column's least and greatest values stand in for the others.
func (f *Footer) DecodedBytes() (total float64) {
	for _, g := range f.meta.groups {
		for i := range g.chunks {
			c := &g.chunks[i]
			valueBytes := int64(8)
			if c.physical == typeByteArray && c.stats.nulls != c.entries {
				if valueBytes = 4 + int64(len(c.stats.min)+len(c.stats.max))/2; !c.stats.bounded {
					valueBytes = min(c.uncompressed, boundlessValueBytes)
				}
			}
			total += max(float64(c.uncompressed), float64(c.entries)*float64(valueBytes), 0)
		}
	}
	return total
}
