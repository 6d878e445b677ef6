package reader

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/filter"
)

// extremes returns rows that have the least and the greatest of some values, which are not all null.
func extremes(values arrow.Array) (least, greatest int) {
	switch v := values.(type) {
	case *array.Int32:
		return extremeNumbers(v, v.Values())
	case *array.Int64:
		return extremeNumbers(v, v.Values())
	case *array.Date32:
		return extremeNumbers(v, v.Values())
	case *array.Timestamp:
		return extremeNumbers(v, v.Values())
	case *array.Float32:
		return extremeNumbers(v, v.Values())
	case *array.Float64:
		return extremeNumbers(v, v.Values())
	case *array.Decimal128:
		return extremeDecimals(v)
	case *array.String:
		return extremeTexts(v)
	}
	least = firstValid(values)
	greatest = least
	for row := least + 1; row < values.Len(); row++ {
		if value := filter.ValueAt(values, row); value.IsNull() {
			continue
		} else if filter.Compare(value, filter.ValueAt(values, least)) < 0 {
			least = row
		} else if filter.Compare(value, filter.ValueAt(values, greatest)) > 0 {
			greatest = row
		}
	}
	return least, greatest
}

// extremeNumbers orders NaN above all other numbers.
func extremeNumbers[T ~int32 | ~int64 | float32 | float64](of arrow.Array, values []T) (least, greatest int) {
	least = firstValid(of)
	greatest = least
	low, high, hasNulls := values[least], values[least], of.NullN() > 0
	for row, value := range values {
		if value >= low && value <= high || hasNulls && of.IsNull(row) {
			continue
		}
		if value < low || math.IsNaN(float64(low)) {
			low, least = value, row
		}
		if value > high || math.IsNaN(float64(value)) {
			high, greatest = value, row
		}
	}
	return least, greatest
}

func extremeDecimals(of *array.Decimal128) (least, greatest int) {
	least = firstValid(of)
	greatest = least
	low, high, hasNulls := of.Value(least), of.Value(least), of.NullN() > 0
	for row, value := range of.Values() {
		if hasNulls && of.IsNull(row) {
			continue
		} else if value.Less(low) {
			low, least = value, row
		} else if high.Less(value) {
			high, greatest = value, row
		}
	}
	return least, greatest
}

func extremeTexts(of *array.String) (least, greatest int) {
	least = firstValid(of)
	greatest = least
	low, high, hasNulls := of.Value(least), of.Value(least), of.NullN() > 0
	for row := least + 1; row < of.Len(); row++ {
		// The first byte settles most values, without a call.
		if value := of.Value(row); hasNulls && of.IsNull(row) {
			continue
		} else if (value == "" || low != "" && value[0] <= low[0]) && value < low {
			low, least = value, row
		} else if (high == "" || value != "" && value[0] >= high[0]) && value > high {
			high, greatest = value, row
		}
	}
	return least, greatest
}

func firstValid(values arrow.Array) (row int) {
	for values.IsNull(row) {
		row++
	}
	return row
}
