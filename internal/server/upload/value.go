package upload

import (
	"math"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"hudiflight/internal/fault"
)

const day = 24 * time.Hour

var (
	errOutOfRange  = fault.Invalid("the value is out of its type's range")
	errNanoseconds = fault.Invalid("the value has nanoseconds, and SQL keeps microseconds; round it first, as pandas does with .dt.floor('us')")
)

func textAt(from arrow.Array, row int) (string, error) {
	if ids, ok := from.(*extensions.UUIDArray); ok {
		return ids.Value(row).String(), nil
	}
	text := from.(interface{ Value(int) string }).Value(row)
	if !utf8.ValidString(text) {
		return "", fault.Invalid("the text is not UTF-8; upload it as binary")
	}
	return text, nil
}

// copyFixed copies a value of a fixed width, and refuses one that its plain type cannot hold exactly.
func copyFixed(to array.Builder, from arrow.Array, row int) error {
	switch to := to.(type) {
	case *array.BooleanBuilder:
		to.Append(from.(*array.Boolean).Value(row))
	case *array.Int32Builder:
		to.Append(int32(integerAt(from, row)))
	case *array.Int64Builder:
		to.Append(integerAt(from, row))
	case *array.Float32Builder:
		if half, ok := from.(*array.Float16); ok {
			to.Append(half.Value(row).Float32())
		} else {
			to.Append(from.(*array.Float32).Value(row))
		}
	case *array.Float64Builder:
		to.Append(from.(*array.Float64).Value(row))
	case *array.Decimal128Builder:
		n, ok := decimalAt(from, row)
		if limit := decimal128.GetScaleMultiplier(int(to.Type().(*arrow.Decimal128Type).Precision)); !ok || !n.Less(limit) || !n.Greater(limit.Negate()) {
			return errOutOfRange
		}
		to.Append(n)
	case *array.Date32Builder:
		days, err := daysAt(from, row)
		to.Append(days)
		return err
	case *array.TimestampBuilder:
		micros, err := microsAt(from, row)
		to.Append(arrow.Timestamp(micros))
		return err
	case *array.Time64Builder:
		micros, err := microsAt(from, row)
		if to.Append(arrow.Time64(micros)); micros < 0 || micros > day.Microseconds() {
			return errOutOfRange
		}
		return err
	case *array.MonthDayNanoIntervalBuilder:
		interval, err := intervalAt(from, row)
		to.Append(interval)
		return err
	}
	return nil
}

func integerAt(from arrow.Array, row int) int64 {
	switch from := from.(type) {
	case *array.Int8:
		return int64(from.Value(row))
	case *array.Int16:
		return int64(from.Value(row))
	case *array.Int32:
		return int64(from.Value(row))
	case *array.Uint8:
		return int64(from.Value(row))
	case *array.Uint16:
		return int64(from.Value(row))
	case *array.Uint32:
		return int64(from.Value(row))
	case *array.Timestamp:
		return int64(from.Value(row))
	case *array.Time32:
		return int64(from.Value(row))
	case *array.Time64:
		return int64(from.Value(row))
	case *array.Duration:
		return int64(from.Value(row))
	}
	return from.(*array.Int64).Value(row)
}

// decimalAt returns false if 128 bits do not hold the digits.
func decimalAt(from arrow.Array, row int) (decimal128.Num, bool) {
	switch from := from.(type) {
	case *array.Uint64:
		return decimal128.FromU64(from.Value(row)), true
	case *array.Decimal32:
		return decimal128.FromI64(int64(from.Value(row))), true
	case *array.Decimal64:
		return decimal128.FromI64(int64(from.Value(row))), true
	case *array.Decimal256:
		words := from.Value(row).Array()
		sign := uint64(int64(words[1]) >> 63)
		return decimal128.New(int64(words[1]), words[0]), words[2] == sign && words[3] == sign
	}
	return from.(*array.Decimal128).Value(row), true
}

func daysAt(from arrow.Array, row int) (arrow.Date32, error) {
	if dates, ok := from.(*array.Date32); ok {
		return dates.Value(row), nil
	}
	millis := int64(from.(*array.Date64).Value(row))
	days := millis / day.Milliseconds()
	if millis%day.Milliseconds() < 0 {
		days--
	}
	if days != int64(int32(days)) {
		return 0, errOutOfRange
	}
	return arrow.Date32(days), nil
}

// microsAt reads a timestamp, a time or a duration.
func microsAt(from arrow.Array, row int) (int64, error) {
	n, unit := integerAt(from, row), from.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier()
	if unit == time.Nanosecond && n%1000 != 0 {
		return 0, errNanoseconds
	} else if unit == time.Nanosecond {
		return n / 1000, nil
	} else if most := math.MaxInt64 / unit.Microseconds(); n > most || n < -most {
		return 0, errOutOfRange
	}
	return n * unit.Microseconds(), nil
}

func intervalAt(from arrow.Array, row int) (arrow.MonthDayNanoInterval, error) {
	if intervals, ok := from.(*array.MonthDayNanoInterval); ok {
		if intervals.Value(row).Nanoseconds%1000 != 0 {
			return arrow.MonthDayNanoInterval{}, errNanoseconds
		}
		return intervals.Value(row), nil
	}
	micros, err := microsAt(from, row)
	if micros != micros*1000/1000 {
		err = errOutOfRange
	}
	return arrow.MonthDayNanoInterval{Nanoseconds: micros * 1000}, err
}
