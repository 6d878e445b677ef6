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
)

// estimateMemory returns about how many bytes it takes to merge the logs in memory and gather
// all of their columns. It reads only footers.
func (l *sliceLogs) estimateMemory(ctx context.Context) (int64, error) {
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
		return size{float64(s.rows()), 2 * s.decodedBytes(b.Size)}, nil
	})
	var records, bytes float64
	for _, each := range sizes {
		records, bytes = records+each.records, bytes+each.bytes
	}
	if bytes += records * recordOverhead; l.base != nil {
		rows := float64(l.base.rows())
		if bytes += rows * baseRowOverhead; l.needsBaseValues() {
			bytes += min(records/max(rows, 1), 1) * l.base.decodedBytes(l.base.file.Size())
		}
	}
	return int64(min(bytes, 1<<60)), err
}

// decodedBytes estimates what all of a source's values take, given its size in storage.
func (s *source) decodedBytes(stored int64) float64 {
	if f, isParquet := s.format.(*parquetFormat); isParquet {
		return f.footer.DecodedBytes()
	}
	return compression * float64(stored)
}

// needsBaseValues reports whether a merged row can take values from its base row.
func (l *sliceLogs) needsBaseValues() bool {
	return l.rules.Custom != "" || l.rules.AgainstBase.Fills || slices.ContainsFunc(l.visible, func(b *logfile.Block) bool { return b.Partial })
}
