package render

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"hudiflight/internal/columnar"
)

// A kind says how a formatted value is written in JSON.
type kind int

const (
	null    kind = iota
	literal      // JSON already: a number, a boolean, an array or an object
	text
)

// Text formats a value as a table's cell shows it, except that control characters are not escaped.
func Text(column arrow.Array, row int) string {
	value, _ := formatValue(column, row)
	return value
}

// formatValue returns a value as text, which is the same in every format and loses no precision.
func formatValue(column arrow.Array, row int) (string, kind) {
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return "NULL", null
	}
	switch c := column.(type) {
	case *array.String:
		return c.Value(row), text
	case *array.Float32:
		return formatFloat(float64(c.Value(row)), 32)
	case *array.Float64:
		return formatFloat(c.Value(row), 64)
	case *array.Decimal128:
		return columnar.DecimalText(c.Value(row), c.DataType().(*arrow.Decimal128Type).Scale), literal
	case *array.Date32:
		if word := infinity(int64(c.Value(row)), math.MaxInt32); word != "" {
			return word, text
		}
	case *array.Time64:
		// Go would wrap the end of the day around to its start.
		if time.Duration(c.Value(row))*c.DataType().(*arrow.Time64Type).Unit.Multiplier() == 24*time.Hour {
			return "24" + c.ValueStr(row)[2:], text
		}
	case *array.Timestamp:
		if word := infinity(int64(c.Value(row)), math.MaxInt64); word != "" {
			return word, text
		}
		dataType := c.DataType().(*arrow.TimestampType)
		moment, layout := c.Value(row).ToTime(dataType.Unit), "2006-01-02T15:04:05.999999999"
		if dataType.TimeZone != "" {
			moment, layout = inZoneOf(dataType, moment), time.RFC3339Nano
		}
		return moment.Format(layout), text
	case *array.MonthDayNanoInterval:
		span := c.Value(row)
		return fmt.Sprintf("P%dM%dDT%sS", span.Months, span.Days, strconv.FormatFloat(time.Duration(span.Nanoseconds).Seconds(), 'f', -1, 64)), text
	case interface{ Value(int) []byte }:
		return `\x` + hex.EncodeToString(c.Value(row)), text
	case *array.Dictionary:
		return formatValue(c.Dictionary(), c.GetValueIndex(row))
	case *array.SparseUnion:
		return formatValue(c.Field(c.ChildID(row)), row)
	case *array.Struct:
		return string(appendObject(nil, c.DataType().(*arrow.StructType).Field, c.Field, c.NumField(), row)), literal
	case *array.Map:
		return string(appendMap(nil, c, row)), literal
	case array.ListLike:
		return string(appendList(nil, c, row)), literal
	}
	if id := column.DataType().ID(); id == arrow.BOOL || arrow.IsInteger(id) {
		return column.ValueStr(row), literal
	}
	return column.ValueStr(row), text
}

// infinity returns the name of the extreme values that DuckDB uses for an infinite date or timestamp, and "" for any
// other value.
func infinity(value, largest int64) string {
	switch value {
	case largest:
		return "infinity"
	case -largest:
		return "-infinity"
	}
	return ""
}

func formatFloat(f float64, bits int) (string, kind) {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN", text
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, bits), "+") + "inity", text
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(f, 'e', -1, bits), literal
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, bits) + ".0", literal
	}
	return strconv.FormatFloat(f, 'f', -1, bits), literal
}

func appendJSON(line []byte, column arrow.Array, row int) []byte {
	switch value, kind := formatValue(column, row); kind {
	case null:
		return append(line, "null"...)
	case literal:
		return append(line, value...)
	default:
		return appendQuoted(line, value)
	}
}

func appendObject(line []byte, field func(int) arrow.Field, column func(int) arrow.Array, fields, row int) []byte {
	line = append(line, '{')
	for i := range fields {
		line = append(appendQuoted(separate(line, i), field(i).Name), ':')
		line = appendJSON(line, column(i), row)
	}
	return append(line, '}')
}

func appendMap(line []byte, maps *array.Map, row int) []byte {
	from, to := maps.ValueOffsets(row)
	line = append(line, '{')
	for i := range int(to - from) {
		line = append(appendQuoted(separate(line, i), Text(maps.Keys(), int(from)+i)), ':')
		line = appendJSON(line, maps.Items(), int(from)+i)
	}
	return append(line, '}')
}

func appendList(line []byte, lists array.ListLike, row int) []byte {
	from, to := lists.ValueOffsets(row)
	line = append(line, '[')
	for i := range int(to - from) {
		line = appendJSON(separate(line, i), lists.ListValues(), int(from)+i)
	}
	return append(line, ']')
}

// appendQuoted appends a JSON string, with control characters escaped so that it is also safe on a terminal.
func appendQuoted(line []byte, value string) []byte {
	line = append(line, '"')
	for _, r := range value {
		switch {
		case r == '"' || r == '\\':
			line = append(line, '\\', byte(r))
		case r == '\n':
			line = append(line, `\n`...)
		case isControl(r):
			line = fmt.Appendf(line, `\u%04x`, r)
		default:
			line = utf8.AppendRune(line, r)
		}
	}
	return append(line, '"')
}

// isControl reports whether a terminal would obey a character rather than show it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= '\u061c' && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeControls returns text with its control characters escaped, as in "\x1b", so that it can neither send commands
// to a terminal nor break a line.
func EscapeControls(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isControl(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// EscapeControlsInLines is like [EscapeControls], but keeps line breaks.
func EscapeControlsInLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = EscapeControls(line)
	}
	return strings.Join(lines, "\n")
}

// inZoneOf leaves a moment in UTC where the column's zone is unknown, or has an offset with seconds, which RFC 3339 cannot write.
func inZoneOf(column *arrow.TimestampType, moment time.Time) time.Time {
	if zone, err := column.GetZone(); err == nil {
		if _, offset := moment.In(zone).Zone(); offset%60 == 0 {
			return moment.In(zone)
		}
	}
	return moment
}
