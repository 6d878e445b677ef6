package reader

import (
	"context"
	"unique"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/reader/internal/hot"
	"hudiflight/table"
)

// maxSurveyedPatches bounds the slices with logs that a survey opens, since the scan opens them again.
const maxSurveyedPatches = 64

// A Survey is what hot columns tell about the values in some slices, for a query optimizer.
type Survey struct {
	fields []arrow.Field
	found  *hot.Survey
}

// Survey needs [Options.HotColumns]. It stops at the first slice of which nothing is hot, or that
// cannot be read: that is for the scan to report.
func (r *Reader) Survey(ctx context.Context, all Slices) Survey {
	tableKey := r.hotTable()
	found, patches := r.options.HotColumns.store.Survey(tableKey), 0
	for i := 0; found.AnyComplete(); i++ {
		slice, ok, err := all.At(ctx, i)
		if err != nil {
			found.AddUnknown()
		}
		if !ok {
			break
		} else if slice.Base != nil {
			found.Add(baseKey(tableKey, slice))
		}
		if len(slice.Logs) > 0 && found.AnyComplete() {
			if patches++; patches > maxSurveyedPatches || r.surveyPatch(ctx, tableKey, slice, found) != nil {
				found.AddUnknown()
			}
		}
	}
	return Survey{r.fields, found}
}

func (r *Reader) surveyPatch(ctx context.Context, tableKey unique.Handle[any], slice table.Slice, found *hot.Survey) error {
	s, err := r.open(ctx, slice)
	if err != nil {
		return err
	}
	defer s.release()
	if s.patch != nil && s.patch.rows() > 0 {
		found.Add(s.patch.hotKey(tableKey))
	}
	return nil
}

// Distinct estimates how many distinct values a column has in the table, which has at least so
// many rows. It returns 0 if it cannot tell.
func (s Survey) Distinct(column string, rows int64) int64 {
	if summary, _ := s.found.Column(columnar.Find(s.fields, column)); summary != nil {
		return summary.Distinct(rows)
	}
	return 0
}

// Extremes returns a few values that bound a column's in the slices, or nil if it cannot. No value
// is less than all of them or greater, and no text is shorter or longer. Only if one of them is not ASCII
// may a value be so, and only if a null follows them may a value be null. The array needs no release.
func (s Survey) Extremes(column string) arrow.Array {
	if summary, complete := s.found.Column(columnar.Find(s.fields, column)); complete {
		return summary.Extremes()
	}
	return nil
}
