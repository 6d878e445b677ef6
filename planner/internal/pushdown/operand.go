package pushdown

import (
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/filter"
)

const microsPerDay = 86_400_000_000

// An operand is a term, perhaps under a cast that keeps the order of its values.
type operand struct {
	filter.Term
	// scale is set for a cast between types that are stored as integers: a stored n becomes floor(n × scale).
	// From a date to a timestamp, for example, it is the microseconds of a day.
	scale   *big.Rat
	decimal bool // the column's values are decimals
	// readsZone is set if the operand's value depends on the session's time zone. Its filters are those of UTC.
	readsZone bool
}

// castOperand accepts the casts that cannot fail and do not round.
func castOperand(column arrow.Field, to sqlType) (operand, bool) {
	o := operand{Term: filter.Term{Column: column.Name}}
	toTimestamp := to.ID == "TIMESTAMP" || to.ID == timestampTZ
	widen := func(digits, scale int32) bool {
		o.scale = new(big.Rat).SetInt(decimal128.GetScaleMultiplier(int(max(to.Info.Scale-scale, 0))).BigInt())
		return to.ID == "DECIMAL" && to.Info.Scale >= scale && to.Info.Width-to.Info.Scale >= digits
	}
	var ok bool
	switch from := column.Type.(type) {
	case *arrow.Int32Type:
		ok = widen(10, 0) || to.ID == "BIGINT" || to.ID == "HUGEINT" || to.ID == "DOUBLE"
	case *arrow.Int64Type:
		ok = widen(19, 0) || to.ID == "HUGEINT"
	case *arrow.Decimal128Type:
		ok, o.decimal = widen(from.Precision-from.Scale, from.Scale), true
	case *arrow.Float32Type:
		ok = to.ID == "DOUBLE"
	case *arrow.Date32Type:
		ok, o.scale, o.readsZone = toTimestamp, big.NewRat(microsPerDay, 1), to.ID == timestampTZ
	case *arrow.TimestampType:
		o.readsZone = (from.TimeZone != "") != (to.ID == timestampTZ)
		if ok = toTimestamp || to.ID == "DATE"; !toTimestamp {
			o.scale = big.NewRat(1, microsPerDay)
		}
	}
	return o, ok
}

// compare returns the filter for "operand op c", where c has the type that the operand is cast to.
func (o operand) compare(op filter.Op, c filter.Value) (filter.Expr, bool) {
	test := func(op filter.Op, value filter.Value) filter.Expr {
		return filter.Comparison{Term: o.Term, Op: op, Value: value}
	}
	if o.scale == nil {
		return test(op, c), !c.IsNull()
	}
	first, last, ok := o.equalTo(c)
	switch {
	case first == last:
		return test(op, first), ok
	case op == filter.Less || op == filter.GreaterOrEqual:
		return test(op, first), ok
	case op == filter.Greater || op == filter.LessOrEqual:
		return test(op, last), ok
	case op == filter.Equal:
		return filter.And{test(filter.GreaterOrEqual, first), test(filter.LessOrEqual, last)}, ok
	}
	return filter.Or{test(filter.Less, first), test(filter.Greater, last)}, ok
}

// equalTo returns the range of stored values that the cast makes equal to c: for ts::DATE = c, all of
// that day's microseconds. If there is none, as for id::DECIMAL = 1.5, first is 2 and last is 1.
func (o operand) equalTo(c filter.Value) (first, last filter.Value, ok bool) {
	target := numberOf(c)
	if target == nil {
		return first, last, false
	}
	low := new(big.Rat).Quo(target, o.scale)
	from, to := ceiling(low), floor(low)
	if !o.scale.IsInt() {
		to.Add(to, o.scale.Denom()).Sub(to, big.NewInt(1))
	}
	if o.decimal && from.BitLen() < 127 {
		return filter.Decimal(decimal128.FromBigInt(from)), filter.Decimal(decimal128.FromBigInt(to)), true
	}
	return filter.Int(from.Int64()), filter.Int(to.Int64()), from.IsInt64() && to.IsInt64()
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func ceiling(r *big.Rat) *big.Int {
	n := floor(new(big.Rat).Neg(r))
	return n.Neg(n)
}

// oneOf returns the filter for "operand IN constants".
func (o operand) oneOf(constants []filter.Value) (filter.Expr, bool) {
	var values []filter.Value
	var ranges filter.Or
	for _, c := range constants {
		equal, ok := o.compare(filter.Equal, c)
		if !ok {
			return nil, false
		} else if one, ok := equal.(filter.Comparison); ok {
			values = append(values, one.Value)
		} else {
			ranges = append(ranges, equal)
		}
	}
	if len(ranges) == 0 {
		return filter.OneOf(o.Term, values...), true
	}
	return append(ranges, filter.OneOf(o.Term, values...)), true
}
