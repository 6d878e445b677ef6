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
		return column, spark.Expression{}, errPathDecides
	}
	e, err := cache.Load(ctx, s.cache, expressionKey{s.snapshot.ID(), d.Name}, func() (spark.Expression, int64, error) {
		e, ok := spark.Indexed(d.Function, d.Options, column.Type, s.snapshot.Table().Options().Zone)
		if !ok || d.Holds != mdt.ColumnStats && d.Holds != mdt.BloomFilters {
			return e, 0, needless("no function in a query means the same as Spark's " + d.Expression())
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
	known := map[filter.Term]evidence{}
	switch {
	case d.Holds == mdt.BloomFilters && hasEquality(s.query.Filter, call):
		known[call] = s.blooms(d.Name, e)
	case d.Holds == mdt.ColumnStats:
		if slices.Contains(s.terms, call) {
			known[call] = s.statistics(d.Name, column, e.Translate)
		}
		if e.Source != nil && slices.Contains(s.terms, source) {
			known[source] = s.statistics(d.Name, column, func(r filter.Range) filter.Range { return e.Source(e.Translate(r)) })
		}
	}
	if len(known) > 0 {
		s.sieves = append(s.sieves, sieve{stage{name: d.Name, detail: "on " + d.Expression()}, s.byEvidence(known)})
	}
}
