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

// maxInterpretations bounds the work on a very ambiguous path.
const maxInterpretations = 256

// PartitionRanges returns the values that the partition columns can have under a path. A path
// can be ambiguous: with two columns, a/b/c may be ("a/b", "c") or ("a", "b/c"). So the result
// is a list of alternatives, each with one range for each of [Snapshot.PartitionColumns], and
// every row lies within at least one. With below set, they also cover the partitions in
// directories under the path.
func (s *Snapshot) PartitionRanges(path string, below bool) [][]filter.Range {
	p := &s.partitioning
	interpretations := p.interpretations(path, below)
	if !p.updatesKeepPartition || p.pathOnly {
		return interpretations
	}
	// An update may have changed a row's value and left the row here. So a column can have any
	// value, unless the path overrides it.
	for i := range p.fields {
		if below || p.rule(path, i, interpretations) == nil {
			for _, interpretation := range interpretations {
				interpretation[i] = filter.Range{}
			}
		}
	}
	return interpretations
}

// interpretations returns every combination of values from which a writer may have made a
// path. If there are none or too many, it returns one that allows all values.
func (p *partitioning) interpretations(path string, below bool) [][]filter.Range {
	var interpretations [][]filter.Range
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
			for _, interpretation := range partial {
				for _, r := range alternatives {
					longer = append(longer, append(slices.Clip(interpretation), r))
				}
			}
			if partial = longer; len(partial) > maxInterpretations {
				return false
			}
		}
		interpretations = append(interpretations, partial...)
		return len(interpretations) <= maxInterpretations
	})
	if !complete || len(interpretations) == 0 {
		return [][]filter.Range{make([]filter.Range, len(p.fields))}
	}
	return interpretations
}

// ranges returns the values that one field's part of a path may stand for, or nil if it may be
// any. With open set, the text is only the start of that part.
func (p *partitioning) ranges(field *partitionField, text string, open bool) (ranges []filter.Range) {
	if field.opaque || field.column.Type.ID() == arrow.BINARY || p.external && text == "" {
		return nil
	} else if p.pathOnly && !open {
		if value := p.parse(field, text); value != nil {
			return []filter.Range{filter.Exactly(filter.ValueAt(value, 0))}
		}
		return nil
	}
	texts, all := p.decodings(field, text)
	if !all {
		return nil
	}
	isText := field.column.Type.ID() == arrow.STRING
	for i, decoding := range texts {
		switch {
		case field.keyGen != nil:
			if ranges = append(ranges, field.keyGen.ranges(decoding, field.column.Type)...); isText && i == 0 && ranges == nil {
				return nil
			}
		case open && isText:
			if ranges = append(ranges, continuedBy(decoding, '/')); dashesMayBeSlashes(field, text) {
				ranges = append(ranges, continuedBy(decoding, '-'))
			}
		case open:
		case mayBeNull(decoding):
			if ranges = append(ranges, filter.Exactly(filter.Value{})); isText {
				ranges = append(ranges, filter.Exactly(filter.Text("")), filter.Exactly(filter.Text(decoding)))
			}
		case isText:
			ranges = append(ranges, filter.Exactly(filter.Text(decoding)))
		default:
			ranges = append(ranges, p.typedRanges(field.column, decoding)...)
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
	flinkDays  = timestampKeyGen{output: "yyyyMMdd", zone: time.UTC}
	flinkHours = timestampKeyGen{output: "yyyyMMddHH"}
)

// typedRanges returns the values that a text may stand for in a column that is not a string.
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
		return []filter.Range{{Min: filter.Int(wall.Add(-maxZoneOffset).UnixMicro()), Max: filter.Int(wall.Add(maxZoneOffset).UnixMicro()), NoNulls: true}}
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
