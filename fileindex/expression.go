package fileindex

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/cache"
	"hudiflight/internal/spark"
	"hudiflight/mdt"
)

type expressionKey struct{ snapshot, index string }

// expression returns the column and the function that an expression index covers.
func (s *search) expression(ctx context.Context, d mdt.Definition) (arrow.Field, spark.Expression, error) {
	column, err := s.column(ctx, d.Columns[0])
	if err != nil {
		return column, spark.Expression{}, err
	} else if s.snapshot.PathDecides(column.Name) {
		return column, spark.Expression{}, errValuesFromPath
	}
	e, err := cache.Load(ctx, s.cache, expressionKey{s.snapshot.ID(), d.Name}, func() (spark.Expression, int64, error) {
		e, ok := spark.Indexed(d.Function, d.Options, column.Type, s.snapshot.Table().Options().Zone)
		if !ok || d.Holds != mdt.ColumnStats && d.Holds != mdt.BloomFilters {
			return e, 0, skipReason("no function in a query means the same as Spark's " + d.SparkExpression())
		}
		return e, 0, nil
	})
	return column, e, err
}

func (s *search) useExpression(ctx context.Context, d mdt.Definition) {
	if !slices.ContainsFunc(s.terms, func(t filter.Term) bool { return strings.EqualFold(t.Column, d.Columns[0]) }) {
		return
	}
	column, e, err := s.expression(ctx, d)
	if err != nil {
		s.skip(ctx, d.Name, err)
		return
	}
	call, source := filter.Term{Column: column.Name, Call: e.Call}, filter.Term{Column: column.Name}
	column.Name, column.Type = d.Columns[0], e.Result
	indexes := map[filter.Term]rangeSource{}
	switch {
	case d.Holds == mdt.BloomFilters && hasEquality(s.query.Filter, call):
		indexes[call] = s.bloomRanges(d.Name, e)
	case d.Holds == mdt.ColumnStats:
		if slices.Contains(s.terms, call) {
			indexes[call] = s.statsRanges(d.Name, column, e.Translate)
		}
		if e.Source != nil && slices.Contains(s.terms, source) {
			indexes[source] = s.statsRanges(d.Name, column, func(r filter.Range) filter.Range { return e.Source(e.Translate(r)) })
		}
	}
	if len(indexes) > 0 {
		s.pruners = append(s.pruners, pruner{stage{name: d.Name, detail: "on " + d.Expression()}, s.pruneByRanges(indexes)})
	}
}
