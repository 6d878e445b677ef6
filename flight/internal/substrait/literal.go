package substrait

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

// microsecond is a precision, in digits after the second.
const microsecond = 6

func (t *translator) literals(literals []*pb.Expression_Literal) []value {
	values := make([]value, len(literals))
	for i, literal := range literals {
		values[i] = t.literal(literal)
	}
	return values
}

//nolint:staticcheck // Producers still write the deprecated times.
func (t *translator) literal(literal *pb.Expression_Literal) value {
	v := value{dataType: simpleTypes[oneofName(literal)], constant: true}
	number := func(n int64) string {
		if n < 0 && literal.GetTypeVariationReference() != 0 {
			t.unsupported("unsigned literal beyond the signed range")
		}
		return sqltext.Cast(strconv.FormatInt(n, 10), v.name)
	}
	switch l := literal.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return null(t.dataType(l.Null))
	case *pb.Expression_Literal_Boolean:
		v.sql = strconv.FormatBool(l.Boolean)
	case *pb.Expression_Literal_I8:
		v.sql = number(int64(l.I8))
	case *pb.Expression_Literal_I16:
		v.sql = number(int64(l.I16))
	case *pb.Expression_Literal_I32:
		v.sql = number(int64(l.I32))
	case *pb.Expression_Literal_I64:
		v.sql = number(l.I64)
	case *pb.Expression_Literal_Fp32:
		v.sql = sqltext.Float(l.Fp32)
	case *pb.Expression_Literal_Fp64:
		v.sql = sqltext.Double(l.Fp64)
	case *pb.Expression_Literal_Decimal_:
		v = t.decimal(l.Decimal)
	case *pb.Expression_Literal_String_:
		v.sql = sqltext.Text(l.String_)
	case *pb.Expression_Literal_FixedChar:
		v.sql = sqltext.Text(l.FixedChar)
	case *pb.Expression_Literal_VarChar_:
		v.sql = sqltext.Text(l.VarChar.GetValue())
	case *pb.Expression_Literal_Binary:
		v.sql = sqltext.Blob(l.Binary)
	case *pb.Expression_Literal_FixedBinary:
		v.sql = sqltext.Blob(l.FixedBinary)
	case *pb.Expression_Literal_Uuid:
		v.sql = fmt.Sprintf("UUID '%x'", l.Uuid)
	case *pb.Expression_Literal_Date:
		v.sql = sqltext.Date(l.Date)
	case *pb.Expression_Literal_Time:
		v.sql = t.timeOfDay(l.Time)
	case *pb.Expression_Literal_PrecisionTime_:
		v.sql = t.timeOfDay(t.micros(l.PrecisionTime.GetValue(), l.PrecisionTime.GetPrecision()))
	case *pb.Expression_Literal_Timestamp:
		if t.producer == dataFusion { // Old DataFusion kept the unit in a type variation.
			t.unsupported("timestamp literal without a precision, from DataFusion,")
		}
		v.sql = sqltext.Timestamp(time.UnixMicro(l.Timestamp))
	case *pb.Expression_Literal_TimestampTz:
		v.sql = sqltext.TimestampTZ(time.UnixMicro(l.TimestampTz))
	case *pb.Expression_Literal_PrecisionTimestamp_:
		v.sql = sqltext.Timestamp(time.UnixMicro(t.micros(l.PrecisionTimestamp.GetValue(), l.PrecisionTimestamp.GetPrecision())))
	case *pb.Expression_Literal_PrecisionTimestampTz:
		v.sql = sqltext.TimestampTZ(time.UnixMicro(t.micros(l.PrecisionTimestampTz.GetValue(), l.PrecisionTimestampTz.GetPrecision())))
	case *pb.Expression_Literal_IntervalYearToMonth_:
		v.sql = t.interval(l.IntervalYearToMonth, nil)
	case *pb.Expression_Literal_IntervalDayToSecond_:
		v.sql = t.interval(nil, l.IntervalDayToSecond)
	case *pb.Expression_Literal_IntervalCompound_:
		v.sql = t.interval(l.IntervalCompound.GetIntervalYearToMonth(), l.IntervalCompound.GetIntervalDayToSecond())
	case *pb.Expression_Literal_List_:
		v.sql, v.family = "["+commaList(t.literals(l.List.GetValues()))+"]", list
	case *pb.Expression_Literal_EmptyList:
		v.sql, v.family = "[]", list
	default:
		t.unsupported("literal %s", oneofName(literal))
	}
	t.charge(len(v.sql))
	return v
}

// decimal reads 16 bytes of little-endian two's complement.
func (t *translator) decimal(d *pb.Expression_Literal_Decimal) value {
	const size = 16
	declared := decimalType(d.GetPrecision(), d.GetScale())
	if len(d.GetValue()) != size || declared.name == "" {
		t.invalid("a decimal has %d bytes, precision %d and scale %d", len(d.GetValue()), d.GetPrecision(), d.GetScale())
		return value{}
	}
	bigEndian := slices.Clone(d.GetValue())
	slices.Reverse(bigEndian)
	unscaled := new(big.Int).SetBytes(bigEndian)
	if unscaled.Bit(8*size-1) == 1 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), 8*size))
	}
	return value{sql: sqltext.Decimal(unscaled, int(d.GetPrecision()), int(d.GetScale())), dataType: declared, constant: true}
}

// micros converts a count of 10^-precision seconds. Rounding could change a comparison, so it is refused.
func (t *translator) micros(count int64, precision int32) int64 {
	if precision < 0 || precision > 12 {
		t.invalid("a time has precision %d", precision)
		return 0
	}
	if precision > microsecond {
		unit := int64(math.Pow10(int(precision - microsecond)))
		if count%unit != 0 {
			t.unsupported("time finer than a microsecond")
		}
		return count / unit
	}
	unit := int64(math.Pow10(int(microsecond - precision)))
	if count*unit/unit != count {
		t.invalid("a time is out of range")
	}
	return count * unit
}

func (t *translator) timeOfDay(micros int64) string {
	if micros < 0 || micros >= (24*time.Hour).Microseconds() {
		t.invalid("a time of day is out of range")
	}
	return "TIME " + sqltext.Text(time.UnixMicro(micros).UTC().Format("15:04:05.999999"))
}

func (t *translator) interval(long *pb.Expression_Literal_IntervalYearToMonth, short *pb.Expression_Literal_IntervalDayToSecond) string {
	micros := t.micros(short.GetSubseconds(), short.GetPrecision()) + int64(short.GetMicroseconds()) //nolint:staticcheck // Producers still write it.
	return fmt.Sprintf("INTERVAL '%d years %d months %d days %d seconds %d microseconds'",
		long.GetYears(), long.GetMonths(), short.GetDays(), short.GetSeconds(), micros)
}
