package parquet

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/format/calendar"
)

// Spark's keys in a file's metadata. The two flags have empty values.
const (
	sparkVersionKey   = "org.apache.spark.version"
	sparkZoneKey      = "org.apache.spark.timeZone"
	legacyDateTimeKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key    = "org.apache.spark.legacyINT96"
)

// WithZone returns a copy of f that assumes the writer's time zone was id, as Java names it. A zone
// in the file's metadata, which Spark writes from 3.2.1 on, takes precedence. The default is UTC.
func (f *Footer) WithZone(id string) *Footer {
	zoned := *f
	zoned.assumedZone = id
	return &zoned
}

// Rebased reports whether a field of Schema is a primitive that is stored in Spark's legacy
// calendar. Its values are converted to the Gregorian calendar as they are read, but its [Stats]
// are not.
func (f *Footer) Rebased(column int) bool {
	n := f.schema.columns[column]
	return n != nil && n.element != nil && f.inLegacyCalendar(n.element)
}

func (f *Footer) inLegacyCalendar(e *element) bool {
	var flag, optionalSince string
	switch a := e.annotation; {
	case e.physical == typeInt96:
		flag, optionalSince = legacyInt96Key, "3.1.0"
	case a.kind == kindDate, a.kind == kindTimestamp && a.utc && a.unit != arrow.Nanosecond:
		flag, optionalSince = legacyDateTimeKey, "3.0.0"
	default:
		return false
	}
	version, bySpark := f.meta.keyValues[sparkVersionKey]
	_, flagged := f.meta.keyValues[flag]
	return bySpark && (flagged || version < optionalSince) // Spark too compares versions as text.
}

// rebasingSink returns the sink of a leaf in the legacy calendar.
func (f *Footer) rebasingSink(n *node) sink {
	timestamp, ok := n.typ.(*arrow.TimestampType)
	if !ok {
		return &fixedSink[int32]{width: 4, decode: func(dst []int32, src []byte, width int, sel selection) error {
			err := decodeSame(dst, src, width, sel)
			calendar.RebaseDates(dst)
			return err
		}}
	}
	decode, zone := decodeSame[int64], cmp.Or(f.meta.keyValues[sparkZoneKey], f.assumedZone)
	if n.element.physical == typeInt96 {
		decode = decodeInt96s
	}
	return &fixedSink[int64]{width: n.element.width(), decode: func(dst []int64, src []byte, width int, sel selection) error {
		if err := decode(dst, src, width, sel); err != nil {
			return err
		}
		return calendar.RebaseTimestamps(dst, timestamp.Unit, zone)
	}}
}
