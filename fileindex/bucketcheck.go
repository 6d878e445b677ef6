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

// sampledRows is enough to expose wrong settings, which misplace about half of all rows or more.
const sampledRows = 32

type (
	// Only a commit that replaces file groups can change a table's buckets.
	bucketVerdictKey struct {
		index    *Index
		replaced string
	}
	bucketSampleKey struct {
		index               *Index
		snapshot, partition string
	}
)

// A bucketSample is what the keys of some rows showed.
type bucketSample struct {
	rows      int
	misplaced error
}

// checkBuckets fails if the configured buckets would not lead to rows that the table has. Nothing
// records the writer's settings, so it tries the keys of a few rows: those of each partition that
// is pruned, until one has enough to speak for the table.
func (s *search) checkBuckets(ctx context.Context, p *partition) error {
	verdict := bucketVerdictKey{index: s.Index}
	for _, commit := range s.snapshot.Timeline().Commits() {
		if len(commit.Replaced) > 0 && s.snapshot.Sees(commit.Requested) {
			verdict.replaced = commit.Requested
		}
	}
	if sample, ok := cache.Get[bucketSample](s.cache, verdict); ok {
		return sample.misplaced
	}
	sample, err := cache.Load(ctx, s.cache, bucketSampleKey{s.Index, s.snapshot.ID(), p.path}, func() (bucketSample, int64, error) {
		sample, err := s.sampleBuckets(ctx, p)
		return sample, 0, err
	})
	if sample.rows >= sampledRows || sample.misplaced != nil {
		s.cache.Put(verdict, sample, 0)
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
		for _, key := range firstRows(ctx, r, slice, sampledRows-sample.rows) {
			hashed, _ := s.hashedTexts(ctx, key)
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

// firstRows returns a filter for each of up to limit rows of a slice, which matches its values.
// A slice that cannot be read gives none, and fails only the queries that need it.
func firstRows(ctx context.Context, r *reader.Reader, slice table.Slice, limit int) (rows []filter.Expr) {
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
