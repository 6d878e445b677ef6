package kryo

import (
	"bytes"
	"math"
	"math/big"
	"time"

	"hudiflight/internal/fault"
)

// ordering reads an object of any class that Hudi takes from an ordering field:
// Avro's values, their logical types, and from 0.13 Spark's internal values.
func (d *decoder) ordering() any {
	switch class := d.class(); class {
	case "":
		return nil
	case "boolean":
		return d.byte() != 0
	case "byte":
		return int32(int8(d.byte()))
	case "short":
		return int32(int16(d.fixed(2)))
	case "int":
		return d.varint()
	case "long":
		return d.varlong()
	case "float":
		return math.Float32frombits(uint32(d.fixed(4)))
	case "double":
		return math.Float64frombits(d.fixed(8))
	case "java.lang.String":
		return object(d, d.string)
	case registeredUtf8:
		return object(d, func() string { return string(d.bytes()) })
	case "org.apache.avro.util.Utf8":
		return object(d, d.utf8)
	case "org.apache.spark.unsafe.types.UTF8String":
		return object(d, func() string { return string(d.take(int(d.fixed(4)))) })
	case "java.nio.HeapByteBuffer":
		return object(d, d.byteBuffer)
	case bigDecimalClass:
		return object(d, d.bigDecimal)
	case "org.apache.spark.sql.types.Decimal":
		return object(d, d.sparkDecimal)
	case "java.time.LocalDate":
		return object(d, d.localDate)
	case "java.sql.Date":
		return object(d, d.sqlDate)
	case "java.sql.Timestamp":
		return object(d, d.sqlTimestamp)
	case "java.time.Instant":
		return object(d, d.instant)
	default:
		if d.err == nil {
			d.err = fault.Unsupported("ordering values of class %q in a delete block are not supported", class)
		}
		return nil
	}
}

// utf8Layout tells which fields Avro's Utf8 has. Up to Hudi 0.12.0 they were
// written one by one, with no sign of the Avro release that they came from.
type utf8Layout int

const (
	avro19  utf8Layout = iota // bytes, length, string
	avro110                   // bytes, hasHash, hash, length, string: 1.10.0
	avro111                   // bytes, hash, length, string: since 1.10.2
	utf8Layouts
)

func (d *decoder) utf8() string {
	d.usedLayout = true
	buffer := object(d, d.bytes)
	if d.layout == avro110 {
		d.byte()
	}
	if d.layout != avro19 {
		d.varint()
	}
	length := d.varint()
	objectOrNull(d, d.string)
	return string(d.slice(buffer, 0, int(length)))
}

// byteBuffer returns the bytes between a buffer's position and its limit.
func (d *decoder) byteBuffer() []byte {
	d.varlong() // address
	d.byte()    // bigEndian
	d.varint()  // capacity
	buffer := object(d, d.bytes)
	d.byte() // isReadOnly
	limit := int(d.varint())
	d.varint() // mark
	d.byte()   // nativeByteOrder
	offset, position := int(d.varint()), int(d.varint())
	// Java 14 added a last field, always null. The next record cannot be null.
	if d.remaining() > 0 && d.data[d.offset] == 0 {
		d.byte()
	}
	return bytes.Clone(d.slice(buffer, offset+position, offset+limit))
}

func (d *decoder) slice(buffer []byte, start, end int) []byte {
	if start < 0 || start > end || end > len(buffer) {
		d.corrupt("bytes %d to %d lie outside a buffer of %d", start, end, len(buffer))
		return nil
	}
	return buffer[start:end]
}

const bigDecimalClass = "java.math.BigDecimal"

// bigDecimal reads a big-endian two's complement integer and a scale.
func (d *decoder) bigDecimal() Decimal {
	digits := d.bytes()
	unscaled := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return Decimal{unscaled, d.scale()}
}

// scale bounds a decimal's scale, since comparing decimals computes 10^scale.
func (d *decoder) scale() int32 {
	const maxScale = 1000
	scale := d.varint()
	if scale < -maxScale || scale > maxScale {
		d.corrupt("a decimal has scale %d", scale)
	}
	return scale
}

// sparkDecimal reads a value that is held in a Scala BigDecimal or, if that is
// null, in a long.
func (d *decoder) sparkDecimal() Decimal {
	wide, isWide := objectOrNull(d, d.scalaDecimal)
	d.varint() // precision
	scale, compact := d.scale(), d.varlong()
	if isWide {
		return wide
	}
	return Decimal{big.NewInt(compact), scale}
}

func (d *decoder) scalaDecimal() Decimal {
	d.expect(bigDecimalClass)
	value := object(d, d.bigDecimal)
	d.varint()             // hash code
	object(d, func() int { // MathContext
		d.varint()                  // precision
		return object(d, d.uvarint) // rounding mode
	})
	return value
}

const secondsPerDay = 24 * 60 * 60

func (d *decoder) localDate() Date {
	year, month, day := int(int32(d.uvarlong())), time.Month(d.byte()), int(d.byte())
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if t.Month() != month {
		d.corrupt("%d-%d-%d is not a date", year, month, day)
	}
	return d.date(t)
}

// sqlDate reads a java.sql.Date: the milliseconds of midnight in the writer's time zone. The zone
// is not recorded, and two offsets a day apart give the same instant, so the offset is assumed to
// be from UTC-10 up to but excluding UTC+14.
func (d *decoder) sqlDate() Date {
	midnight := time.UnixMilli(int64(d.uvarlong()))
	return d.date(midnight.Add(14*time.Hour - time.Millisecond).Truncate(24 * time.Hour))
}

func (d *decoder) date(midnight time.Time) Date {
	days := midnight.Unix() / secondsPerDay
	if int64(Date(days)) != days {
		d.corrupt("day %d is out of range", days)
	}
	return Date(days)
}

// sqlTimestamp reads milliseconds: Kryo drops the rest.
func (d *decoder) sqlTimestamp() Timestamp {
	return d.timestamp(time.UnixMilli(int64(d.uvarlong())))
}

func (d *decoder) instant() Timestamp {
	return d.timestamp(time.Unix(int64(d.uvarlong()), int64(d.uvarint())))
}

func (d *decoder) timestamp(t time.Time) Timestamp {
	micros := t.UnixMicro()
	if time.UnixMicro(micros).Unix() != t.Unix() {
		d.corrupt("second %d is out of range", t.Unix())
	}
	return Timestamp(micros)
}
