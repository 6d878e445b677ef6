package orc

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
)

// decimals reads zigzag varints of up to 128 bits, each with its own scale.
func (s *stripeReader) decimals(n *node) func() decimal128.Num {
	digits, scales, typ := s.open(n, streamData), s.signed(n, streamSecondary), n.typ.(*arrow.Decimal128Type)
	return func() decimal128.Num {
		var hi, lo uint64
		for shift, more := 0, true; more; shift += 7 {
			b := digits.byte()
			if more = b >= 0x80; shift == 126 && b > 3 {
				digits.fail(errRange)
				break
			}
			if bits := uint64(b & 0x7f); shift < 64 {
				lo, hi = lo|bits<<shift, bits>>(64-shift)
			} else {
				hi |= bits << (shift - 64)
			}
		}
		sign := -(lo & 1)
		v, ok := rescale(decimal128.New(int64(hi>>1^sign), (hi<<63|lo>>1)^sign), scales.next(), typ)
		if !ok {
			digits.fail(errRange)
		}
		return v
	}
}

// rescale converts v from a scale to typ's, if it fits. As in Java, it rounds half up.
func rescale(v decimal128.Num, scale int64, typ *arrow.Decimal128Type) (decimal128.Num, bool) {
	if v.Sign() == 0 {
		return v, true
	}
	if scale < 0 || scale > decimal128.MaxScale {
		return v, false
	}
	zeros := typ.Scale - int32(scale)
	if zeros < 0 {
		v, zeros = v.ReduceScaleBy(-zeros, true), 0
	}
	if zeros >= typ.Precision || !v.FitsInPrecision(typ.Precision-zeros) {
		return v, false
	}
	return v.IncreaseScaleBy(zeros), true
}

// timestamps reads seconds since 2015 began in the writer's zone, and nanoseconds.
func (s *stripeReader) timestamps(n *node) func() arrow.Timestamp {
	zone := time.UTC
	if n.kind == kindTimestamp {
		zone = s.location()
	}
	epoch := time.Date(2015, time.January, 1, 0, 0, 0, 0, zone).Unix()
	seconds, fractions := s.signed(n, streamData), s.unsigned(n, streamSecondary)
	return func() arrow.Timestamp {
		const maxSeconds = math.MaxInt64/1_000_000 - 2
		// The low 3 bits give the trailing zeros that were dropped. The rest is
		// signed, since Hudi hands ORC a negative fraction before 1970.
		second, fraction := seconds.next()+epoch, fractions.next()
		nanos := int64(int32(fraction>>3)) * [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}[fraction&7]
		if second < -maxSeconds || second > maxSeconds || nanos <= -1e9 || nanos >= 1e9 {
			s.fail(errRange)
		}
		if second < 0 && nanos >= 1e6 {
			second-- // Writers round milliseconds towards zero.
		}
		return arrow.Timestamp(second*1e6 + nanos/1e3)
	}
}

// location returns the writer's zone, which is named as in Java.
func (s *stripeReader) location() *time.Location {
	if fixed, err := time.Parse("GMT-07:00", s.zone); err == nil {
		_, offset := fixed.Zone()
		return time.FixedZone(s.zone, offset)
	}
	zone, err := javazone.Load(s.zone)
	if err != nil {
		s.fail(fault.Unsupported("its timestamps were written in the unknown time zone %q", s.zone))
		return time.UTC
	}
	return zone
}
