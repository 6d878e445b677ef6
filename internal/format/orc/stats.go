package orc

import (
	"math"
	"math/big"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"google.golang.org/protobuf/encoding/protowire"

	"hudiflight/internal/fault"
)

// Stats describes a top-level column in one stripe.
type Stats struct {
	// HasNull and HasValue are false only if the file proves it.
	HasNull, HasValue bool
	// Min and Max bound every value. They are nil when unknown or not
	// trustworthy, which includes timestamps and columns that hold NaN; otherwise
	// bool, int64 (integers and dates), float64, string or decimal128.Num.
	Min, Max any
}

// Stats returns the statistics of a field of Schema in a stripe.
func (f *Footer) Stats(stripe, column int) Stats {
	if stripe < len(f.stats) && column < len(f.stats[stripe]) {
		return f.stats[stripe][column]
	}
	return unknown
}

var unknown = Stats{HasNull: true, HasValue: true}

// A writer identifies the library that wrote a file. Its version is that of the last format bug
// that the library had fixed.
type writer struct{ id, version uint64 }

// Versions of the Java writer, whose id is 0.
const (
	fixedStrings  = 1 // HIVE-8732
	fixedDecimals = 7 // ORC-517
)

func (w writer) has(fix uint64) bool { return w.id != 0 || w.version >= fix }

func (f *Footer) parseStats(m message, w writer) error {
	const perStats = 96
	for stripe := range m.all(1) {
		if len(f.stats) == len(f.stripes) {
			return fault.Corrupt("they describe more than the file's %d stripes", len(f.stripes))
		}
		var stats []Stats
		id, rows := 0, uint64(f.stripes[len(f.stats)].Rows)
		for stored := range stripe.all(1) {
			if id == 0 && stored.get(1).number != rows {
				break // The writer did not count the rows. Java's does so only with a row index.
			} else if column := len(stats); column < len(f.columns) && f.columns[column].id == id {
				stats = append(stats, f.columns[column].stats(stored.message, rows, w))
				f.size += perStats + len(stored.bytes)
			}
			id++
		}
		f.stats = append(f.stats, stats)
	}
	if len(f.stats) != len(f.stripes) {
		f.stats = nil // There is no telling which are missing.
	}
	if *m.malformed {
		return errMalformed
	}
	return nil
}

func (n *node) stats(m message, rows uint64, w writer) Stats {
	values, hasNull := m.get(1), m.get(10)
	s := Stats{HasNull: !hasNull.present || hasNull.number != 0, HasValue: values.number != 0}
	if !values.present || values.number > rows || !s.HasNull && values.number != rows {
		return unknown
	}
	if values.number == 0 || n.unreadable() {
		return s
	}
	switch n.kind {
	case kindBoolean:
		if trues := m.get(5).numbers(1); len(trues) == 1 {
			s.Min, s.Max = trues[0] == values.number, trues[0] > 0
		}
	case kindByte, kindShort, kindInt, kindLong:
		s.Min, s.Max = bounds(m.get(2), signedBound)
	case kindDate:
		s.Min, s.Max = bounds(m.get(7), signedBound)
	case kindFloat, kindDouble:
		// A NaN can hide other values from the bounds. It shows in the sum.
		if _, ok := floatBound(m.get(3).get(3)); ok {
			s.Min, s.Max = bounds(m.get(3), floatBound)
		}
	case kindString:
		if w.has(fixedStrings) {
			s.Min, s.Max = bounds(m.get(4), func(f field) (string, bool) { return string(f.bytes), f.present })
		}
	case kindDecimal:
		if w.has(fixedDecimals) {
			s.Min, s.Max = bounds(m.get(6), n.decimalBound)
		}
	}
	return s
}

// bounds returns both bounds or neither.
func bounds[T any](stats field, decode func(field) (T, bool)) (lowest, highest any) {
	lo, hasLo := decode(stats.get(1))
	hi, hasHi := decode(stats.get(2))
	if !hasLo || !hasHi {
		return nil, nil
	}
	return lo, hi
}

func signedBound(f field) (int64, bool) { return protowire.DecodeZigZag(f.number), f.present }

func floatBound(f field) (float64, bool) {
	v := math.Float64frombits(f.number)
	return v, f.present && !math.IsNaN(v)
}

var plainDecimal = regexp.MustCompile(`^(-?\d{1,38})(?:\.(\d{1,38}))?$`)

func (n *node) decimalBound(f field) (decimal128.Num, bool) {
	parts := plainDecimal.FindStringSubmatch(string(f.bytes))
	if parts == nil {
		return decimal128.Num{}, false
	}
	digits, _ := new(big.Int).SetString(parts[1]+parts[2], 10)
	if digits.BitLen() > 127 {
		return decimal128.Num{}, false
	}
	return rescale(decimal128.FromBigInt(digits), int64(len(parts[2])), n.typ.(*arrow.Decimal128Type))
}
