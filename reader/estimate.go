package reader

import (
	"context"
	"slices"

	"hudiflight/internal/format/logfile"
	"hudiflight/internal/parallel"
)

// Rough sizes, in bytes.
const (
	recordOverhead  = 128 // a log record's share of the hash table, the candidates and the chains
	baseRowOverhead = 4   // a base row's entry in a table by position
	valueOverhead   = 4   // what a value takes in Arrow beyond what it takes in Avro
	// compression is the ratio to assume where a footer does not give one.
	compression = 8
	// maxEstimate leaves room to add a few.
	maxEstimate = 1 << 60
)

// estimateMemory returns about how many bytes it takes to merge the logs in memory and gather
// all of their columns, apart from [sliceLogs.baseValueBytes]. It reads only footers.
func (l *sliceLogs) estimateMemory(ctx context.Context) (memory, logRecords int64, _ error) {
	type size struct{ records, bytes float64 } // Floats cannot overflow, whatever a damaged file declares.
	sizes, err := parallel.Map(l.newMerge().blocks, func(b *logBlock) (size, error) {
		records := float64(b.EstimateRecords())
		switch {
		case b.Kind == logfile.Delete:
			return size{records, 2*float64(b.Size) + records*recordOverhead}, nil
		case b.Kind == logfile.Avro && b.Partial:
			return size{records, 3 * float64(b.Size)}, nil
		case b.Kind == logfile.Avro:
			return size{records, 2*float64(b.Size) + records*valueOverhead*float64(len(l.fields))}, nil
		}
		s, err := l.openBlock(ctx, b)
		if err != nil {
			return size{}, err
		}
		defer s.file.Close()
		return size{float64(s.rows()), 2 * s.decodedBytes(b.Size, l.allColumns())}, nil
	})
	var records, bytes float64
	for _, each := range sizes {
		records, bytes = records+each.records, bytes+each.bytes
	}
	if bytes += records * recordOverhead; l.base != nil {
		bytes += float64(l.base.rows()) * baseRowOverhead
	}
	return int64(min(bytes, maxEstimate)), int64(min(records, maxEstimate)), err
}

// baseValueBytes estimates what so many merged rows take from the base file. It counts only the reader's columns, since
// a table that is updated in part tends to be wide, and its logs narrow.
func (l *sliceLogs) baseValueBytes(mergedRows int64) int64 {
	if l.base == nil || !l.needsBaseValues() {
		return 0
	}
	columns := l.needed
	if l.rules.Custom != "" {
		columns = l.allColumns()
	}
	share := min(float64(mergedRows)/float64(max(l.base.rows(), 1)), 1)
	return int64(min(share*l.base.decodedBytes(l.base.file.Size(), columns), maxEstimate))
}

// decodedBytes estimates what the values of some of the table's columns take in a source, given its size in storage.
func (s *source) decodedBytes(stored int64, columns []int) float64 {
	f, isParquet := s.format.(*parquetFormat)
	if !isParquet {
		return compression * float64(stored)
	}
	var present []int
	for _, column := range columns {
		if at := s.find(column); at >= 0 {
			present = append(present, at)
		}
	}
	return f.footer.DecodedBytes(present)
}

// needsBaseValues reports whether a merged row can take values from its base row.
func (l *sliceLogs) needsBaseValues() bool {
	return l.rules.Custom != "" || l.rules.AgainstBase.Fills || slices.ContainsFunc(l.visible, func(b *logfile.Block) bool { return b.Partial })
}
