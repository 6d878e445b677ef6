package hudi

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/filter"
	"hudiflight/internal/fault"
)

// columnValue converts a Go value to the form in which a column stores it, by the rules at [Filter].
// Package filter compares stored forms blindly, so a value of another type would select the wrong rows.
func columnValue(column arrow.Field, value any) (filter.Value, error) {
	if value == nil {
		return filter.Value{}, fault.Invalid("column %q is compared with nil, which no row would match; use IsNull", column.Name)
	}
	var converted filter.Value // null if the value does not suit the column
	var wanted string
	switch v := reflect.ValueOf(value); dataType := column.Type.(type) {
	case *arrow.BooleanType:
		converted, wanted = boolValue(v), "a bool"
	case *arrow.Int32Type, *arrow.Int64Type:
		converted, wanted = intValue(v), "an integer that fits an int64"
	case *arrow.Float32Type:
		converted, wanted = float32Value(v), "a number that fits a float32"
	case *arrow.Float64Type:
		converted, wanted = float64Value(v), "a number"
	case *arrow.Decimal128Type:
		converted, wanted = decimalValue(v, dataType.Scale), "a number, or its text, that the column's scale holds exactly"
	case *arrow.StringType, *arrow.BinaryType:
		converted, wanted = textValue(v), "a string or a []byte"
	case *arrow.Date32Type:
		converted, wanted = dateValue(value), "a time.Time at midnight"
	case *arrow.TimestampType:
		converted, wanted = timestampValue(value, dataType), "a time.Time in whole microseconds"
	default:
		return converted, fault.Invalid("column %q has the type %s, which only IsNull can test", column.Name, column.Type)
	}
	if converted.IsNull() {
		return converted, fault.Invalid("column %q has the type %s, and cannot be compared with the %T %[3]v; give %s", column.Name, column.Type, value, wanted)
	}
	return converted, nil
}

func boolValue(v reflect.Value) filter.Value {
	if v.Kind() != reflect.Bool {
		return filter.Value{}
	}
	return filter.Bool(v.Bool())
}

func intValue(v reflect.Value) filter.Value {
	switch {
	case v.CanInt():
		return filter.Int(v.Int())
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return filter.Int(int64(v.Uint()))
	}
	return filter.Value{}
}

func float64Value(v reflect.Value) filter.Value {
	if !v.CanFloat() && !v.CanInt() && !v.CanUint() {
		return filter.Value{}
	}
	return filter.Float(v.Convert(reflect.TypeFor[float64]()).Float())
}

// float32Value rounds, so that 0.1 equals the float32 that was written as 0.1.
func float32Value(v reflect.Value) filter.Value {
	f, ok := float64Value(v).Any().(float64)
	if !ok || math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0) {
		return filter.Value{}
	}
	return filter.Float(float64(float32(f)))
}

// decimalValue takes a float by its shortest spelling, so that 0.1 is exactly one tenth.
func decimalValue(v reflect.Value, scale int32) filter.Value {
	var text string
	switch {
	case v.CanInt():
		text = strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		text = strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		text = strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.String:
		text = v.String()
	}
	unscaled, ok := new(big.Rat).SetString(text)
	if !ok {
		return filter.Value{}
	}
	unscaled.Mul(unscaled, new(big.Rat).SetInt(decimal128.GetScaleMultiplier(int(scale)).BigInt()))
	if !unscaled.IsInt() || unscaled.Num().BitLen() > 127 {
		return filter.Value{}
	}
	return filter.Decimal(decimal128.FromBigInt(unscaled.Num()))
}

func textValue(v reflect.Value) filter.Value {
	switch {
	case v.Kind() == reflect.String:
		return filter.Text(v.String())
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return filter.Text(string(v.Bytes()))
	}
	return filter.Value{}
}

func dateValue(value any) filter.Value {
	const day = 24 * time.Hour
	moment, ok := value.(time.Time)
	if moment = wallClock(moment); !ok || !moment.Truncate(day).Equal(moment) {
		return filter.Value{}
	}
	return filter.Int(moment.Unix() / int64(day/time.Second))
}

func timestampValue(value any, dataType *arrow.TimestampType) filter.Value {
	moment, ok := value.(time.Time)
	if dataType.TimeZone == "" {
		moment = wallClock(moment)
	}
	if !ok || !time.UnixMicro(moment.UnixMicro()).Equal(moment) {
		return filter.Value{}
	}
	return filter.Int(moment.UnixMicro())
}

// wallClock returns the time in UTC that has the same date and time of day: 09:00+02:00 becomes 09:00Z.
func wallClock(moment time.Time) time.Time {
	_, offset := moment.Zone()
	return moment.UTC().Add(time.Duration(offset) * time.Second)
}
