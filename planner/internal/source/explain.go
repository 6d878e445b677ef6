package source

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/fileindex"
	"hudiflight/filter"
	"hudiflight/internal/spark"
)

// mostCounted bounds the slices that are listed only to tell how many were ruled out.
const mostCounted = 50_000

// describeFilters ends each filter with a semicolon.
func (s *TableScan) describeFilters() string {
	var text strings.Builder
	if own := s.spec.withoutRuntimeFilters(); own != nil {
		fmt.Fprint(&text, "filter: ", filter.SQL(own, s.describeTerm), "; ")
	}
	for _, f := range s.spec.RuntimeFilters {
		fmt.Fprint(&text, "run-time filter: ", filter.SQL(f.Filter, s.describeTerm), "; ")
	}
	return text.String()
}

func (s *TableScan) describeTerm(term filter.Term) (string, arrow.DataType) {
	var column arrow.DataType
	if fields, found := s.table.schema.FieldsByName(term.Column); found {
		column = fields[0].Type
	}
	return spark.TermSQL(term), spark.TermType(term, column)
}

// withTotal adds a step that sums up the others.
func (s *TableScan) withTotal(ctx context.Context, steps []fileindex.Step) []fileindex.Step {
	total := steps[len(steps)-1]
	total.Name, total.Detail = "total", s.describeTotal(ctx, total.Slices)
	return append(steps, total)
}

// describeTotal compares the slices that are left with all of the table's. A partition that cannot be listed is no
// error here, since the query itself does not need it.
func (s *TableScan) describeTotal(ctx context.Context, left int) string {
	whole := s.table.locate(fileindex.Query{BaseOnly: s.spec.Target.BaseOnly})
	if _, more, _ := whole.At(ctx, mostCounted); more { // A failure recurs below.
		return fmt.Sprintf("%d of more than %d files left", left, mostCounted)
	}
	all, err := whole.All(ctx)
	switch {
	case err != nil:
		return fmt.Sprintf("the table's other files cannot be counted: %v", s.table.readError(err))
	case len(all) == 1:
		return fmt.Sprintf("%d of 1 file ruled out", 1-left)
	}
	return fmt.Sprintf("%d of %d files ruled out", len(all)-left, len(all))
}
