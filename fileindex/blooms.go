package fileindex

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/spark"
	"hudiflight/mdt"
	"hudiflight/table"
)

// hasEquality reports whether e needs the term to equal one of a few values. Only then can a bloom
// filter rule e out.
func hasEquality(e filter.Expr, term filter.Term) bool {
	return !filter.MayMatch(e, func(t filter.Term) filter.Range {
		return filter.Range{MayHold: func(filter.Value) bool { return t != term }}
	})
}

// bloomRanges returns the bloom filters of an expression index, as ranges that can test for a
// value.
func (s *search) bloomRanges(index string, e spark.Expression) rangeSource {
	return func(ctx context.Context, p *partition) (func(string) (filter.Range, error), error) {
		return func(name string) (filter.Range, error) {
			bloom, err := s.meta.Bloom(ctx, index, p.path, name)
			return e.Translate(filter.Range{MayHold: func(v filter.Value) bool { return bloomMayHold(bloom, e.Result, v) }}), err
		}, nil
	}
}

// bloomMayHold reports whether a file may have a value of an expression. Writers hash the value's
// text in their machine's character set. If that is ASCII, "Malmö" is hashed as "Malm?", so both
// are tried.
func bloomMayHold(bloom mdt.Bloom, of arrow.DataType, value filter.Value) bool {
	switch v := value.Any().(type) {
	case int64:
		return !arrow.IsInteger(of.ID()) || bloom.MayHold(strconv.FormatInt(v, 10))
	case string:
		inASCII := strings.Map(func(r rune) rune {
			if r >= 0x80 {
				return '?'
			}
			return r
		}, v)
		return of.ID() != arrow.STRING || bloom.MayHold(v) || inASCII != v && bloom.MayHold(inASCII)
	}
	return true
}

// useKeyBlooms adds the pruner that drops a slice if its base file's bloom filter has none of the
// filter's record keys. Log files have no bloom filters, so a slice with logs is always kept.
func (s *search) useKeyBlooms(ctx context.Context) {
	keys, err := collectKeys(s.query.Filter, func(e filter.Expr) ([]string, error) { return s.keysInFilter(ctx, e) })
	if keys == nil {
		s.skip(ctx, mdt.BloomFilters, err)
		return
	}
	done := stage{name: mdt.BloomFilters, detail: "looked up " + counted(len(keys), "key")}
	s.pruners = append(s.pruners, pruner{done, func(ctx context.Context, p *partition, all []table.Slice) (kept []table.Slice, err error) {
		for _, slice := range all {
			var bloom mdt.Bloom
			if len(slice.Logs) == 0 {
				if bloom, err = s.meta.Bloom(ctx, mdt.BloomFilters, p.path, path.Base(slice.Base.Path)); err != nil {
					return nil, err
				}
			}
			if slices.ContainsFunc(keys, bloom.MayHold) {
				kept = append(kept, slice)
			}
		}
		return kept, nil
	}})
}
