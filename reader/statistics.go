package reader

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// maxBoundBytes is the longest text that a summary keeps as a bound.
const maxBoundBytes = 1024

func allNull(rows int64) Summary {
	return Summary{Rows: rows, Nulls: rows, Values: filter.Range{NoValues: true, NoNulls: rows == 0}, Exact: true}
}

// summary returns what a base file's footer tells of a column, by its name in the table.
func (s *source) summary(name string) Summary {
	if name == RowsOnly {
		return allNull(s.rows())
	}
	all, column := noRows, columnar.Find(s.reader.fields, name)
	if s.inSkeleton(column) {
		return s.skeleton.summary(name)
	}
	for group, rows := range s.format.groups() {
		if rows.rows() > 0 {
			all.add(s.groupSummary(group, column))
		}
	}
	all.Values = ownBounds(all.Values)
	return all
}

func (s *source) groupSummary(group, column int) Summary {
	field, at := s.reader.fields[column], s.find(column)
	unknown := Summary{Rows: s.format.groups()[group].rows(), Nulls: Unknown}
	switch {
	case s.inSkeleton(column):
		return unknown
	case s.inPath(column):
		value, err := s.pathValue(column)
		if err != nil {
			return unknown // Reading the column reports it.
		}
		one := summarize(value)
		one.Rows, one.Nulls = unknown.Rows, one.Nulls*unknown.Rows
		return one
	case s.pathRule(group, column) != nil:
		return unknown
	case at < 0 && !s.defaults().Cover(field):
		return allNull(unknown.Rows)
	case at < 0 || !columnar.Unchanged(s.format.fields()[at].Type, s.stored(column)):
		return unknown
	}
	summary := Summary{Rows: unknown.Rows, Nulls: Unknown, Values: s.format.values(group, at)}
	if summary.Values.NoValues {
		return allNull(summary.Rows)
	} else if summary.Values.NoNulls {
		summary.Nulls = 0
	}
	if f, isParquet := s.format.(*parquetFormat); isParquet {
		summary.Nulls = f.footer.Stats(group, at).Nulls
		summary.Exact = summary.Nulls != Unknown && boundsOccur(summary.Values, field.Type)
	}
	return summary
}

// boundsOccur reports whether Parquet's bounds are values of rows. Writers shorten text, so that
// "abcd" may have the bounds "ab" and "ac"; only equal bounds prove that they did not. Floats, whose
// statistics leave out NaN, have no upper bound here, and dates that are rebased no lower one.
func boundsOccur(values filter.Range, of arrow.DataType) bool {
	if values.Min.IsNull() || values.Max.IsNull() {
		return false
	} else if text, isText := values.Min.Any().(string); isText {
		return values.Min == values.Max && len(text) <= maxBoundBytes && (of.ID() == arrow.BINARY || utf8.ValidString(text))
	}
	return true
}

// ownBounds copies text, which would keep a whole footer or batch in memory, or drops it if it is long.
func ownBounds(values filter.Range) filter.Range {
	for _, bound := range []*filter.Value{&values.Min, &values.Max} {
		if text, isText := bound.Any().(string); len(text) > maxBoundBytes {
			*bound = filter.Value{}
		} else if isText {
			*bound = filter.Text(strings.Clone(text))
		}
	}
	return values
}

// summarize returns the summary of some values. It is not exact if a bound is long text, or if SQL
// would tell a bound from what a [filter.Value] makes of it.
func summarize(values arrow.Array) Summary {
	if values.NullN() == values.Len() {
		return allNull(int64(values.Len()))
	}
	least, greatest := extremes(values)
	s := Summary{Rows: int64(values.Len()), Nulls: int64(values.NullN())}
	s.Values = ownBounds(filter.Range{Min: filter.ValueAt(values, least), Max: filter.ValueAt(values, greatest), NoNulls: s.Nulls == 0})
	s.Exact = !s.Values.Min.IsNull() && !s.Values.Max.IsNull()
	switch values := values.(type) {
	case *array.Float32:
		s.Exact = !hasLostSign(values.Values()[least]) && !hasLostSign(values.Values()[greatest])
	case *array.Float64:
		s.Exact = !hasLostSign(values.Values()[least]) && !hasLostSign(values.Values()[greatest])
	case *array.String: // Bytes that are not UTF-8 reach SQL as U+FFFD, which sorts elsewhere.
		s.Exact = s.Exact && utf8.Valid(values.ValueBytes())
	}
	return s
}

// hasLostSign reports a zero or a NaN that is negative.
func hasLostSign[F float32 | float64](f F) bool {
	return (f == 0 || math.IsNaN(float64(f))) && math.Signbit(float64(f))
}
