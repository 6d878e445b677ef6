package fileindex

import (
	"cmp"
	"context"
	"strings"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/fault"
	"hudiflight/reader"
	"hudiflight/table"
)

// sampledRows is how many rows are hashed to check the bucket settings. Wrong settings put about
// half of all rows or more in the wrong bucket, so a few rows expose them.
const sampledRows = 32

type (
	// bucketCheckKey caches the outcome of the check for the whole table. It holds the latest
	// replace commit, because only such a commit can change a table's buckets.
	bucketCheckKey struct {
		index    *Index
		replaced string
	}
	bucketSampleKey struct {
		index               *Index
		snapshot, partition string
	}
)

// A bucketSample is the outcome of hashing the keys of some rows.
type bucketSample struct {
	rows      int
	misplaced error // set if a row is not in the bucket that its key hashes to
}

// checkBuckets fails if the configured bucket settings disagree with where the table's rows are.
// Hudi does not record the writer's settings, so it hashes the keys of a few rows. It samples each
// partition that is pruned, until one has enough rows to stand for the whole table.
func (s *search) checkBuckets(ctx context.Context, p *partition) error {
	tableKey := bucketCheckKey{index: s.Index}
	for _, commit := range s.snapshot.Timeline().Commits() {
		if len(commit.Replaced) > 0 && s.snapshot.Sees(commit.Requested) {
			tableKey.replaced = commit.Requested
		}
	}
	if sample, ok := cache.Get[bucketSample](s.cache, tableKey); ok {
		return sample.misplaced
	}
	sample, err := cache.Load(ctx, s.cache, bucketSampleKey{s.Index, s.snapshot.ID(), p.path}, func() (bucketSample, int64, error) {
		sample, err := s.sampleBuckets(ctx, p)
		return sample, 0, err
	})
	if sample.rows >= sampledRows || sample.misplaced != nil {
		s.cache.Put(tableKey, sample, 0)
	}
	return cmp.Or(err, sample.misplaced)
}

func (s *search) sampleBuckets(ctx context.Context, p *partition) (sample bucketSample, _ error) {
	listed, err := s.list(ctx, p)
	if err != nil {
		return sample, err
	}
	r, err := reader.New(s.snapshot, reader.Options{Columns: s.snapshot.Config().KeyFields})
	if err != nil {
		return sample, err
	}
	for _, slice := range listed.slices {
		for _, key := range firstRowFilters(ctx, r, slice, sampledRows-sample.rows) {
			hashed, _ := s.hashInputs(ctx, key)
			if hashed == nil {
				continue
			}
			kept, err := s.keepBuckets(ctx, p, []table.Slice{slice}, hashed)
			if sample.rows++; err != nil {
				return bucketSample{}, err
			} else if len(kept) == 0 {
				sample.misplaced = fault.Invalid("the file group %s has a row that the configured buckets put elsewhere; copy their fields and count from the writer", slice.FileID)
				return sample, nil
			}
		}
		if sample.rows >= sampledRows {
			break
		}
	}
	return sample, ctx.Err()
}

// firstRowFilters reads up to limit rows of a slice, and returns for each a filter that matches its
// values. An unreadable slice gives none: it should fail only the queries that need its rows.
func firstRowFilters(ctx context.Context, r *reader.Reader, slice table.Slice, limit int) (rows []filter.Expr) {
	if slice.Base != nil {
		slice.Logs = nil
	}
	for batch, err := range r.Read(ctx, slice) {
		for i := 0; err == nil && i < min(int(batch.NumRows()), limit); i++ {
			var row filter.And
			for at, field := range batch.Schema().Fields() {
				value := filter.ValueAt(batch.Column(at), i)
				if text, isText := value.Any().(string); isText {
					value = filter.Text(strings.Clone(text)) // The batch's memory is recycled.
				}
				row = append(row, filter.Comparison{Term: filter.Term{Column: field.Name}, Op: filter.Equal, Value: value})
			}
			rows = append(rows, row)
		}
		break
	}
	return rows
}
