package source

import (
	"context"
	"math"

	"hudiflight/reader"
)

const (
	// sampledFiles is how many base files an estimate of rows may open.
	sampledFiles = 4
	// guessedRowBytes serves where no file has been counted.
	guessedRowBytes = 100
)

// Shares reports whether two scans read the same slices.
func (s *TableScan) Shares(other *TableScan) bool { return s.listing == other.listing }

// BytesUpTo returns the bytes of the scan's files, but stops listing them once it has counted enough.
// It returns 0 if they cannot be listed.
func (s *TableScan) BytesUpTo(ctx context.Context, enough int64) (bytes int64) {
	s = s.measured()
	for i := 0; bytes < enough; i++ {
		slice, ok, err := s.At(ctx, i)
		if err != nil {
			return 0
		} else if !ok {
			break
		}
		bytes += slice.Bytes()
	}
	return bytes
}

// BytesWithin returns the bytes of the scan's files, or false as soon as they pass one of two limits.
func (s *TableScan) BytesWithin(ctx context.Context, maxSlices int, maxBytes int64) (bytes int64, ok bool) {
	s = s.measured()
	for i := 0; i <= maxSlices && bytes <= maxBytes; i++ {
		slice, ok, err := s.At(ctx, i)
		if !ok {
			return bytes, err == nil
		}
		bytes += slice.Bytes()
	}
	return 0, false
}

// EstimateRows returns about how many rows the scan's slices have, or 0 if it cannot tell. Commits give
// those of recent base files. For other files it goes by their bytes, and by a few that it counts.
func (s *TableScan) EstimateRows(ctx context.Context) int64 {
	all, err := s.measured().listing.All(ctx)
	if err != nil {
		return 0
	}
	var rows, countedBytes, otherBytes int64
	step := max((len(all)+sampledFiles-1)/sampledFiles, 1)
	for i, slice := range all {
		switch {
		case slice.Base == nil:
			otherBytes += slice.Logs[0].Size
		case slice.Base.RecordedRows() == 0 && i%step != step/2:
			otherBytes += slice.Base.Size
		default:
			count, err := reader.BaseRows(ctx, s.table.snapshot, slice)
			if err != nil {
				return 0
			}
			rows, countedBytes = rows+count, countedBytes+slice.Base.Size
		}
	}
	if rows == 0 {
		return 1 + otherBytes/guessedRowBytes
	}
	return rows + int64(float64(rows)*float64(otherBytes)/float64(countedBytes))
}

// EstimateForJoins returns the rows to tell DuckDB of, or 0 if it cannot tell. DuckDB takes a join with
// a filtered table to keep assumedShare of the rows, so a run-time filter counts only for what it drops beyond that.
func (s *TableScan) EstimateForJoins(ctx context.Context) int64 {
	const assumedShare = 0.2
	rows := float64(s.EstimateRows(ctx))
	for _, f := range s.spec.RuntimeFilters {
		// A filter on a column that paths give has already had its effect on the slices.
		if f.Share > 0 && !s.table.snapshot.PathDecides(f.Column) {
			rows *= min(f.Share/assumedShare, 1)
		}
	}
	return int64(math.Ceil(rows))
}
