package filter

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"hudiflight/internal/columnar"
	"hudiflight/internal/sqltext"
)

// longestList is the most values of an [In] that [SQL] spells out.
const longestList = 10

// SQL writes an expression for people to read, with its values as they are typed: 12.5 and DATE '2025-01-31',
// where String gives the stored 1250 and 20119. describe gives each term's text and type. Long lists are abridged.
func SQL(e Expr, describe func(Term) (string, arrow.DataType)) string {
	switch e := e.(type) {
	case And:
		return joinSQL(e, " AND ", "true", describe)
	case Or:
		return joinSQL(e, " OR ", "false", describe)
	case Comparison:
		term, dataType := describe(e.Term)
		return term + " " + symbols[e.Op] + " " + e.Value.sql(dataType)
	case In:
		term, dataType := describe(e.Term)
		if e.negated {
			term += " NOT"
		}
		return term + " IN " + listSQL(e.values, dataType)
	case IsNull:
		term, _ := describe(e.Term)
		return IsNull{Term{Column: term}, e.Negated}.String()
	}
	return "true"
}

func joinSQL(parts []Expr, operator, empty string, describe func(Term) (string, arrow.DataType)) string {
	if len(parts) == 0 {
		return empty
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		if texts[i] = SQL(part, describe); len(parts) > 1 && isCompound(part) {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, operator)
}

func isCompound(e Expr) bool {
	var parts []Expr
	switch e := e.(type) {
	case And:
		parts = e
	case Or:
		parts = e
	}
	return len(parts) > 1 || len(parts) == 1 && isCompound(parts[0])
}

func listSQL(values []Value, dataType arrow.DataType) string {
	if n := len(values); n > longestList {
		return fmt.Sprintf("%d values from %s to %s", n, values[0].sql(dataType), values[n-1].sql(dataType))
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.sql(dataType)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func (v Value) sql(dataType arrow.DataType) string {
	switch t := dataType.(type) {
	case *arrow.Decimal128Type:
		digits := columnar.DecimalText(v.decimal(), t.Scale)
		if t.Scale > 0 {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
		return digits
	case *arrow.Float32Type:
		if narrow := float32(v.float()); float64(narrow) == v.float() {
			return floatSQL(v.float(), 32)
		}
	case *arrow.Date32Type:
		return timeSQL("DATE", v.low, math.MaxInt32, sqltext.Date(int32(v.low)))
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return timeSQL("TIMESTAMPTZ", v.low, math.MaxInt64, sqltext.TimestampTZ(time.UnixMicro(v.low)))
		}
		return timeSQL("TIMESTAMP", v.low, math.MaxInt64, sqltext.Timestamp(time.UnixMicro(v.low)))
	case *arrow.BinaryType:
		return sqltext.Blob([]byte(v.text))
	}
	switch v.kind {
	case floatKind:
		return floatSQL(v.float(), 64)
	case textKind:
		return sqltext.Text(strings.ToValidUTF8(v.text, "\uFFFD")) // The upper bound of a prefix may end within a character.
	}
	return v.String()
}

func floatSQL(f float64, bits int) string {
	if size := math.Abs(f); 1e-6 <= size && size < 1e21 {
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
	return strconv.FormatFloat(f, 'g', -1, bits)
}

// timeSQL knows the extreme counts by which DuckDB means an infinite date or timestamp.
func timeSQL(typeName string, count, largest int64, finite string) string {
	switch {
	case count >= largest:
		return typeName + " 'infinity'"
	case count <= -largest:
		return typeName + " '-infinity'"
	}
	return finite
}

// Function is the inverse of [Call]. The name is empty if the term is a column.
func (t Term) Function() (name string, arguments []string) {
	name, rest, _ := strings.Cut(t.Call, "[")
	for {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return name, arguments
		}
		argument, _ := strconv.Unquote(quoted) // It has just been checked.
		arguments, rest = append(arguments, argument), strings.TrimPrefix(rest[len(quoted):], " ")
	}
}
