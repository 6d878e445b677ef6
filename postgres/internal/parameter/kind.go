package parameter

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pgx "github.com/jackc/pgx/v5/pgtype"

	"hudiflight/internal/pgtype"
	"hudiflight/postgres/internal/sqlstate"
)

// A kind says how the text of a type's values is read. The zero kind is text itself.
type kind struct {
	// sql is DuckDB's name for the type.
	sql string
	// read reports false if Arrow does not get one of the values from it. It is nil if that holds for all.
	read func(texts []pgx.Text) (_ arrow.Array, ok bool)
	// respell is set if such values are for DuckDB to read, and gives them its spelling. Otherwise they are errors.
	respell func(string) string
}

var kinds = map[string]kind{
	"bool":        {"BOOLEAN", reader(arrow.FixedWidthTypes.Boolean, parseBool), nil},
	"int2":        {"INTEGER", reader(arrow.PrimitiveTypes.Int32, parseInteger[int32]), nil},
	"int4":        {"INTEGER", reader(arrow.PrimitiveTypes.Int32, parseInteger[int32]), nil},
	"int8":        {"BIGINT", reader(arrow.PrimitiveTypes.Int64, parseInteger[int64]), nil},
	"oid":         {"BIGINT", reader(arrow.PrimitiveTypes.Int64, parseInteger[int64]), nil},
	"float4":      {"REAL", reader(arrow.PrimitiveTypes.Float32, parseFloat32), nil},
	"float8":      {"DOUBLE", reader(arrow.PrimitiveTypes.Float64, parseFloat64), nil},
	"numeric":     {"DECIMAL", readNumerics, nil},
	"bytea":       {"BLOB", reader(arrow.BinaryTypes.Binary, pgtype.ParseBytes), nil},
	"date":        {"DATE", reader(arrow.FixedWidthTypes.Date32, parseDate), dayAlone},
	"timestamp":   {"TIMESTAMP", reader(&arrow.TimestampType{Unit: arrow.Microsecond}, parseTimestamp), withoutOffset},
	"timestamptz": {"TIMESTAMPTZ", reader(arrow.FixedWidthTypes.Timestamp_us, parseInstant), withEra},
	"time":        {"TIME", nil, withoutOffset},
	"interval":    {"INTERVAL", nil, strings.NewReplacer("+", "").Replace},
	// A table keeps these as text, which they must compare with.
	"uuid": {"VARCHAR", nil, strings.ToLower},
}

// column returns a row for each text, and whether they are still text although their type is another.
func (k kind) column(texts []pgx.Text) (_ arrow.Array, needsCast bool, _ error) {
	if k.read != nil {
		if column, ok := k.read(texts); ok {
			return column, false, nil
		} else if k.respell == nil {
			return nil, false, k.errUnreadable()
		}
	}
	for i := 0; i < len(texts) && (k.sql == "DATE" || strings.HasPrefix(k.sql, "TIMESTAMP")); i++ {
		if err := pgtype.CheckTime(texts[i].String); err != nil {
			return nil, false, err
		}
	}
	column, _ := reader(arrow.BinaryTypes.String, func(text string) (string, bool) {
		if k.respell != nil {
			text = k.respell(text)
		}
		return text, true
	})(texts)
	return column, k.sql != "", nil
}

func (k kind) errUnreadable() error {
	return sqlstate.InvalidTextRepresentation.Errorf("it is not a value of the type %s, or has too many digits for one", k.sql)
}

func reader[T any](t arrow.DataType, parse func(string) (T, bool)) func([]pgx.Text) (arrow.Array, bool) {
	return func(texts []pgx.Text) (arrow.Array, bool) {
		builder := array.NewBuilder(memory.NewGoAllocator(), t)
		for _, text := range texts {
			if !text.Valid {
				builder.AppendNull()
			} else if value, ok := parse(text.String); ok {
				builder.(interface{ Append(T) }).Append(value)
			} else {
				return nil, false
			}
		}
		return builder.NewArray(), true
	}
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "t", "true", "y", "yes", "on", "1":
		return true, true
	case "f", "false", "n", "no", "off", "0":
		return false, true
	}
	return false, false
}

func parseInteger[T int32 | int64](text string) (T, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return T(n), err == nil && int64(T(n)) == n
}

func parseFloat32(text string) (float32, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
	return float32(f), err == nil
}

func parseFloat64(text string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return f, err == nil
}

const maxPrecision = 38

var (
	decimalNumber = regexp.MustCompile(`^\s*[+-]?(\d{1,200}\.?\d{0,200}|\.\d{1,200})([eE][+-]?\d{1,2})?\s*$`)
	notFinite     = regexp.MustCompile(`^\s*(?i:nan|[+-]?inf(inity)?)\s*$`)
)

// readNumerics gives decimals with the fewest digits that hold them all. Only a double can be NaN or infinite.
func readNumerics(texts []pgx.Text) (arrow.Array, bool) {
	whole, scale := 1, 0
	for _, text := range texts {
		if !text.Valid {
			continue
		} else if notFinite.MatchString(text.String) {
			return reader(arrow.PrimitiveTypes.Float64, parseFloat64)(texts)
		} else if !decimalNumber.MatchString(text.String) {
			return nil, false
		}
		n := rational(text.String)
		fraction, _ := n.FloatPrec()
		before, _, _ := strings.Cut(n.Abs(n).FloatString(fraction), ".")
		whole, scale = max(whole, len(before)), max(scale, fraction)
	}
	if whole+scale > maxPrecision {
		return nil, false
	}
	unit := new(big.Rat).SetInt(decimal128.GetScaleMultiplier(scale).BigInt())
	return reader(&arrow.Decimal128Type{Precision: int32(whole + scale), Scale: int32(scale)}, func(text string) (decimal128.Num, bool) {
		n := rational(text)
		return decimal128.FromBigInt(n.Mul(n, unit).Num()), true
	})(texts)
}

// rational reads what matches decimalNumber.
func rational(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(strings.TrimSpace(text))
	return n
}

var (
	offset   = regexp.MustCompile(`(:\d\d(?:\.\d+)?|-\d\d | BC ) ?(?:Z|[+-]\d\d?(?::?\d\d){0,2})( BC)?$`)
	dayFirst = regexp.MustCompile(`^(\d+-\d\d?-\d\d?)(.*?)( BC)?$`)
)

// withoutOffset drops it, as PostgreSQL does for a type without a zone. JDBC sends one for every type.
func withoutOffset(text string) string {
	return withEra(strings.TrimSpace(offset.ReplaceAllString(strings.TrimSpace(text), "$1$2")))
}

// withEra moves BC to where DuckDB has it.
func withEra(text string) string {
	if part := dayFirst.FindStringSubmatch(text); part != nil && part[3] != "" {
		return part[1] + " (BC)" + part[2]
	}
	return text
}

// dayAlone drops the offset that JDBC sends after a date, or a time of day.
func dayAlone(text string) string {
	day := dayFirst.FindStringSubmatch(withoutOffset(text))
	switch {
	case day == nil || day[2] != "" && !strings.ContainsAny(day[2][:1], " T"):
		return text
	case strings.HasPrefix(day[2], " (BC)"):
		return day[1] + " (BC)"
	}
	return day[1]
}

func parseDate(text string) (arrow.Date32, bool) {
	day, err := time.Parse(time.DateOnly, dayAlone(text))
	return arrow.Date32FromTime(day), err == nil
}

func parseTimestamp(text string) (arrow.Timestamp, bool) {
	return parseTime(withoutOffset(text), time.DateTime)
}

// parseInstant leaves a time without an offset to DuckDB, which reads it in the session's zone.
func parseInstant(text string) (arrow.Timestamp, bool) {
	return parseTime(text, time.DateTime+"Z07", time.DateTime+"Z07:00", time.DateTime+"Z07:00:00")
}

func parseTime(text string, layouts ...string) (arrow.Timestamp, bool) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return arrow.Timestamp(moment.Round(time.Microsecond).UnixMicro()), true
		}
	}
	return 0, false
}
