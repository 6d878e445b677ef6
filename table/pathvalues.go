package table

import (
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

// PathColumns returns the partition columns whose values in a partition are those
// of [Snapshot.PathValue], whatever its files say. For the others, see [Snapshot.PathRule].
func (s *Snapshot) PathColumns(partition string) []string {
	if s.partitioning.pathOnly {
		return s.PartitionColumns()
	}
	return nil
}

// PathValue returns an array of the one value that a partition's path gives a
// partition column. The array needs no release.
func (s *Snapshot) PathValue(partition, column string) (arrow.Array, error) {
	return s.partitioning.columnValue(partition, column)
}

// OmittedValue is [Snapshot.PathValue] for a partition column that is missing from a file which
// Hudi did not write. Such a file's directory is named as Hive and Spark do it, and not by the
// table's key generator.
func (s *Snapshot) OmittedValue(partition, column string) (arrow.Array, error) {
	p := s.partitioning
	if !p.pathOnly {
		p.escaped, p.fields = true, slices.Clone(p.fields)
		for i, field := range p.fields {
			p.fields[i].opaque, p.fields[i].keyGen = field.column.Type == nil, nil
		}
	}
	return p.columnValue(partition, column)
}

func (p *partitioning) columnValue(partition, column string) (arrow.Array, error) {
	at := p.find(column)
	if at < 0 {
		return nil, fault.Invalid("there is no partition column %q", column)
	} else if value := p.value(partition, at); value != nil {
		return value, nil
	}
	return nil, fault.Unsupported("the partition path %q cannot be read as exactly one %s for the column %s, which the files do not hold; select other columns",
		partition, p.fields[at].column.Type, column)
}

// PathValues returns the [Snapshot.PathValue] of every partition column, by name.
func (s *Snapshot) PathValues(partition string) (_ map[string]arrow.Array, err error) {
	values := map[string]arrow.Array{}
	for _, column := range s.PartitionColumns() {
		if values[column], err = s.PathValue(partition, column); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// value returns the value that a path gives one field, or nil if that is unreadable or
// ambiguous. If the path can be split in several ways, only the splits with the fewest
// unreadable fields count, and they must agree.
func (p *partitioning) value(path string, field int) arrow.Array {
	var found []arrow.Array
	fewest, splits := len(p.fields), 0
	complete := p.split(path, false, func(texts []string, _ bool) bool {
		values, unreadable := make([]arrow.Array, len(texts)), 0
		for i, text := range texts {
			if values[i] = p.parse(&p.fields[i], text); values[i] == nil {
				unreadable++
			}
		}
		if unreadable < fewest {
			found, fewest = nil, unreadable
		}
		if unreadable == fewest {
			found = append(found, values[field])
		}
		splits++
		return splits <= maxInterpretations
	})
	if !complete || len(found) == 0 || slices.Contains(found, nil) ||
		slices.ContainsFunc(found[1:], func(other arrow.Array) bool { return !array.Equal(found[0], other) }) {
		return nil
	}
	return found[0]
}

// parse returns the value of the likeliest decoding of a text that is valid for the field's
// type, or nil.
func (p *partitioning) parse(field *partitionField, text string) arrow.Array {
	if field.opaque || field.keyGen != nil || p.external && text == "" {
		return nil
	}
	texts, _ := p.decodings(field, text)
	for _, decoding := range texts {
		if value := p.parseAs(field.column, decoding); value != nil {
			return value
		}
	}
	return nil
}

// parseAs parses a text as the column's type. It returns an array of that one value, or nil.
func (p *partitioning) parseAs(column arrow.Field, text string) arrow.Array {
	builder := array.NewBuilder(memory.NewGoAllocator(), column.Type)
	defer builder.Release()
	if text == nullPartition || mayBeNull(text) && (p.defaultIsNull || !arrow.IsBaseBinary(column.Type.ID())) {
		builder.AppendNull()
		return builder.NewArray()
	}
	var ok bool
	switch builder := builder.(type) {
	case *array.Date32Builder:
		var day arrow.Date32
		day, ok = parseDate(text)
		builder.Append(day)
	case *array.TimestampBuilder:
		var micros int64
		micros, ok = p.parseTimestamp(column, text)
		builder.Append(arrow.Timestamp(micros))
	default:
		ok = columnar.AppendText(builder, text) == nil
	}
	if !ok {
		return nil
	}
	return builder.NewArray()
}

// parseDate reads yyyy-MM-dd, and Flink's two formats: yyyyMMdd, and the count of days since
// the epoch. A count must have five digits, since 2024 may be a year and 202401 a month.
func parseDate(text string) (day arrow.Date32, ok bool) {
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if at, err := time.Parse(layout, text); err == nil {
			return arrow.Date32FromTime(at), true
		}
	}
	count, err := strconv.ParseUint(text, 10, 31)
	return arrow.Date32(count), err == nil && len(text) == 5
}

// timestampLayouts are the formats in which writers put times in paths. Those with seconds
// also accept a fraction.
var timestampLayouts = []string{
	time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02T15", "2006-01-02 15", time.DateOnly,
	time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006010215", "20060102",
}

// parseTimestamp reads a local time in the writer's zone, or a count since the epoch.
func (p *partitioning) parseTimestamp(column arrow.Field, text string) (micros int64, ok bool) {
	zone := p.zone
	if column.Type.(*arrow.TimestampType).TimeZone == "" {
		zone = time.UTC
	}
	for _, layout := range timestampLayouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at.UnixMicro(), true
		}
	}
	count, err := strconv.ParseInt(text, 10, 64)
	if columnar.IsMillis(column) {
		return count * 1000, err == nil && count*1000/1000 == count
	}
	return count, err == nil
}
