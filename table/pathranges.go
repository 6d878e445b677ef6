package table

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/filter"
	"hudiflight/internal/columnar"
)

// maxReadings bounds the work on a path that can be read in very many ways.
const maxReadings = 256

// PartitionRanges returns what a path says about the partition columns. Paths are
// lossy, so it returns alternatives, each with one range for each of
// [Snapshot.PartitionColumns]: every row lies within at least one. With below
// set, they also cover the partitions in directories under the path.
func (s *Snapshot) PartitionRanges(path string, below bool) [][]filter.Range {
	p := &s.partitioning
	readings := p.readings(path, below)
	if !p.keepsRows || p.pathOnly {
		return readings
	}
	// Unless the path gives them their value, the rows that updates left here may have any.
	for i := range p.fields {
		if below || p.rule(path, i, readings) == nil {
			for _, reading := range readings {
				reading[i] = filter.Range{}
			}
		}
	}
	return readings
}

// readings returns the values for which some writer may have made a path.
func (p *partitioning) readings(path string, below bool) [][]filter.Range {
	var readings [][]filter.Range
	complete := p.split(path, below, func(texts []string, open bool) bool {
		partial := [][]filter.Range{nil}
		for i := range p.fields {
			var alternatives []filter.Range
			if i < len(texts) {
				alternatives = p.ranges(&p.fields[i], texts[i], open && i == len(texts)-1)
			}
			if alternatives == nil {
				alternatives = []filter.Range{{}}
			}
			var longer [][]filter.Range
			for _, reading := range partial {
				for _, r := range alternatives {
					longer = append(longer, append(slices.Clip(reading), r))
				}
			}
			if partial = longer; len(partial) > maxReadings {
				return false
			}
		}
		readings = append(readings, partial...)
		return len(readings) <= maxReadings
	})
	if !complete || len(readings) == 0 {
		return [][]filter.Range{make([]filter.Range, len(p.fields))}
	}
	return readings
}

// ranges returns the alternatives for one field's text, or nil if it says nothing.
func (p *partitioning) ranges(field *partitionField, text string, open bool) (ranges []filter.Range) {
	if field.opaque || field.column.Type.ID() == arrow.BINARY {
		return nil
	} else if p.pathOnly && !open {
		if value := p.parse(field, text); value != nil {
			return []filter.Range{filter.Exactly(filter.ValueAt(value, 0))}
		}
		return nil
	}
	texts, all := p.spellings(field, text)
	if !all {
		return nil
	}
	isText := field.column.Type.ID() == arrow.STRING
	for i, spelling := range texts {
		switch {
		case field.clock != nil:
			if ranges = append(ranges, field.clock.ranges(spelling, field.column.Type)...); isText && i == 0 && ranges == nil {
				return nil
			}
		case open && isText:
			if ranges = append(ranges, continuedBy(spelling, '/')); maySlashDashes(field, text) {
				ranges = append(ranges, continuedBy(spelling, '-'))
			}
		case open:
		case mayBeNull(spelling):
			if ranges = append(ranges, filter.Exactly(filter.Value{})); isText {
				ranges = append(ranges, filter.Exactly(filter.Text("")), filter.Exactly(filter.Text(spelling)))
			}
		case isText:
			ranges = append(ranges, filter.Exactly(filter.Text(spelling)))
		default:
			ranges = append(ranges, p.typedRanges(field.column, spelling)...)
		}
	}
	return ranges
}

// continuedBy returns the range of the texts that start with a text and a separator.
func continuedBy(text string, separator rune) filter.Range {
	return filter.Range{Min: filter.Text(text + string(separator)), Max: filter.Text(text + string(separator+1)), NoNulls: true}
}

// Flink partitions by the day of a date and the hour of a timestamp, while
// the table's properties may name the simple key generator.
var (
	flinkDays  = timePath{output: "yyyyMMdd", zone: time.UTC}
	flinkHours = timePath{output: "yyyyMMddHH"}
)

// typedRanges reads a value that is not text.
func (p *partitioning) typedRanges(column arrow.Field, text string) []filter.Range {
	if column.Type.ID() == arrow.TIMESTAMP {
		return timestampRanges(column, text)
	} else if column.Type.ID() == arrow.DATE32 && len(text) == len(flinkDays.output) {
		return flinkDays.ranges(text, column.Type)
	} else if value := p.parseAs(column, text); value != nil {
		return []filter.Range{filter.Exactly(filter.ValueAt(value, 0))}
	}
	return nil
}

// timestampRanges reads a timestamp that was written as the time in the writer's
// zone, as its count since the epoch, or as the digits of its day or hour.
func timestampRanges(column arrow.Field, text string) []filter.Range {
	const millisDigits = 13 // from 2001 to 2286
	if wall, err := time.Parse(time.DateTime, text); err == nil {
		return []filter.Range{{Min: filter.Int(wall.Add(-anyOffset).UnixMicro()), Max: filter.Int(wall.Add(anyOffset).UnixMicro()), NoNulls: true}}
	}
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil
	}
	var ranges []filter.Range
	if len(text) >= len(flinkDays.output) {
		ranges = flinkHours.ranges(text[:min(len(text), len(flinkHours.output))], column.Type)
	}
	digits := len(strings.TrimPrefix(text, "-"))
	if ranges == nil && digits < millisDigits {
		return nil // Some other pattern, such as yyyyMM, is likelier than a count.
	}
	if ranges = append(ranges, filter.Exactly(filter.Int(count))); columnar.IsMillis(column) {
		ranges = append(ranges, filter.Exactly(filter.Int(count*1000)))
	} else if digits <= millisDigits {
		ranges = append(ranges, filter.Range{Min: filter.Int(count * 1000), Max: filter.Int(count*1000 + 999), NoNulls: true})
	}
	return ranges
}
