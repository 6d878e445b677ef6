package hudi

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

// A Filter is a condition on a table's top-level columns. The zero Filter selects every row.
// As in SQL, a null satisfies neither a comparison nor its negation.
//
// Values are Go values, and must suit their column:
//
//	boolean          bool
//	int, long        any integer
//	float, double    any number, which is rounded to the column's precision
//	decimal          any number, or a string such as "12.50", with no more digits than the column's scale
//	string, binary   string or []byte
//	date             a time.Time at midnight in its own zone
//	timestamp        a time.Time in whole microseconds; a column without a zone takes its wall clock
//
// Any other value, or an unknown column, makes [Table.Scan] fail with [ErrInvalid].
type Filter struct {
	// bind waits for the scan, because a column's type depends on the state that is read.
	bind func(*arrow.Schema) (filter.Expr, error)
}

// expr returns nil for the zero Filter.
func (f Filter) expr(schema *arrow.Schema) (filter.Expr, error) {
	if f.bind == nil {
		return nil, nil
	}
	return f.bind(schema)
}

// Equal selects the rows where column = value.
func Equal(column string, value any) Filter { return compare(column, filter.Equal, value) }

// NotEqual selects the rows where column <> value.
func NotEqual(column string, value any) Filter { return compare(column, filter.NotEqual, value) }

// Less selects the rows where column < value.
func Less(column string, value any) Filter { return compare(column, filter.Less, value) }

// LessOrEqual selects the rows where column <= value.
func LessOrEqual(column string, value any) Filter { return compare(column, filter.LessOrEqual, value) }

// Greater selects the rows where column > value.
func Greater(column string, value any) Filter { return compare(column, filter.Greater, value) }

// GreaterOrEqual selects the rows where column >= value.
func GreaterOrEqual(column string, value any) Filter {
	return compare(column, filter.GreaterOrEqual, value)
}

func compare(column string, op filter.Op, value any) Filter {
	return onColumn(column, []any{value}, func(term filter.Term, values []filter.Value) filter.Expr {
		return filter.Comparison{Term: term, Op: op, Value: values[0]}
	})
}

// In selects the rows where a column equals one of the values.
func In[T any](column string, values ...T) Filter {
	return onColumn(column, slices.Clone(values), func(term filter.Term, values []filter.Value) filter.Expr {
		if len(values) == 0 {
			return filter.Or{}
		}
		return filter.OneOf(term, values...)
	})
}

// IsNull selects the rows where a column is null.
func IsNull(column string) Filter {
	return onColumn[any](column, nil, func(term filter.Term, _ []filter.Value) filter.Expr { return filter.IsNull{Term: term} })
}

// onColumn returns the filter that build makes of a column, and of values in that column's type.
func onColumn[T any](column string, values []T, build func(filter.Term, []filter.Value) filter.Expr) Filter {
	return Filter{func(schema *arrow.Schema) (filter.Expr, error) {
		at := columnar.Find(schema.Fields(), column)
		if at < 0 {
			return nil, fault.Invalid("there is no column %q to filter by", column)
		}
		field, converted := schema.Field(at), make([]filter.Value, len(values))
		for i, value := range values {
			var err error
			if converted[i], err = columnValue(field, value); err != nil {
				return nil, err
			}
		}
		return build(filter.Term{Column: field.Name}, converted), nil
	}}
}

// And selects the rows that all of the filters select.
func And(filters ...Filter) Filter {
	return combine(filters, func(parts []filter.Expr) filter.Expr { return filter.And(parts) })
}

// Or selects the rows that any of the filters selects.
func Or(filters ...Filter) Filter {
	return combine(filters, func(parts []filter.Expr) filter.Expr { return filter.Or(parts) })
}

// Not selects the rows for which a filter is false. Not(IsNull("tip")) is SQL's tip IS NOT NULL.
func Not(f Filter) Filter {
	return combine([]Filter{f}, func(parts []filter.Expr) filter.Expr { return filter.Not(parts[0]) })
}

func combine(filters []Filter, build func([]filter.Expr) filter.Expr) Filter {
	filters = slices.Clone(filters)
	return Filter{func(schema *arrow.Schema) (_ filter.Expr, err error) {
		parts := make([]filter.Expr, len(filters))
		for i, f := range filters {
			if parts[i], err = f.expr(schema); err != nil {
				return nil, err
			} else if parts[i] == nil {
				parts[i] = filter.And{}
			}
		}
		return build(parts), nil
	}}
}
