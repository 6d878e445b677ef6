package expr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hudiflight/planner/internal/dialect/internal/types"
)

// fromText casts text. What is malformed becomes NULL.
func (e *Env) fromText(x Expr, to types.Type, try bool) Expr {
	switch {
	case to == types.Binary:
		return Format(to, "encode($1)", x)
	case to == types.Boolean:
		return Format(to, `CASE WHEN regexp_full_match($1, '[\x00-\x20\x7f]*([tT]([rR][uU][eE])?|[yY]([eE][sS])?|1)[\x00-\x20\x7f]*') THEN true `+
			`WHEN regexp_full_match($1, '[\x00-\x20\x7f]*([fF]([aA][lL][sS][eE])?|[nN][oO]?|0)[\x00-\x20\x7f]*') THEN false END`, x)
	case to.IsIntegral() && try:
		return tryAs(Format(types.BigInt, "spark_read_exact_integer($1)", x), to)
	case to.IsIntegral():
		return tryAs(Format(types.BigInt, "spark_read_integer($1)", x), to)
	case to.IsFloating():
		return Typed(to, "spark_read_floating($1)", x)
	case to.Kind == types.DecimalKind:
		return tryAs(Format(types.String, "spark_read_decimal($1)", x), to)
	case to.IsDatetime():
		return e.timeFromText(x, to)
	}
	if text, known := x.Str(); known && to.IsInterval() {
		return intervalFromText(text, to)
	}
	return Unsupported("this cast from STRING to %s", to.Spark())
}

var intervalLiteral = regexp.MustCompile(`(?i)^\s*INTERVAL\s+(-?)'(.*)'\s+(\w+(?: TO \w+)?)\s*$`)

func intervalFromText(text string, to types.Type) Expr {
	match := intervalLiteral.FindStringSubmatch(text)
	if match == nil {
		return readInterval(text, to)
	} else if !strings.EqualFold("interval "+match[3], to.String()) || match[1] != "" {
		return Unsupported("a cast of %.100q to %s", text, to.Spark())
	}
	return readInterval(match[2], to)
}

// specialTimes are the words that Spark takes for a time in a constant, and not in a column.
var specialTimes = map[string]struct {
	sql string
	t   types.Type
}{
	"now": {"now()", types.Timestamp}, "today": {"today()", types.Date}, "epoch": {"DATE '1970-01-01'", types.Date},
	"yesterday": {"(today() - 1)", types.Date}, "tomorrow": {"(today() + 1)", types.Date},
}

var timeReaders = map[types.Type]string{types.Date: "to_date($1)", types.Timestamp: "to_timestamp($1)", types.TimestampNTZ: "spark_read_wall_time($1)"}

func (e *Env) timeFromText(x Expr, to types.Type) Expr {
	if x.Varies {
		return Format(to, timeReaders[to], x)
	}
	template, args := "CASE lower(trim($1))", []Expr{x}
	for _, word := range slices.Sorted(maps.Keys(specialTimes)) {
		value := e.cast(Expr{SQL: specialTimes[word].sql, Type: specialTimes[word].t}, to, false)
		if word == "epoch" {
			value = Constant(to, int64(0))
		}
		if text, known := x.Str(); known && strings.EqualFold(strings.TrimSpace(text), word) {
			return value
		}
		args = append(args, value)
		template += fmt.Sprintf(" WHEN '%s' THEN $%d", word, len(args))
	}
	return Format(to, template+" ELSE "+timeReaders[to]+" END", args...)
}

// toText casts to text. Only try_cast prints a small decimal without an exponent.
func (e *Env) toText(x Expr, try bool) Expr {
	const hasPlainYear = "CASE WHEN year($1) BETWEEN 1 AND 9999 THEN CAST($1 AS VARCHAR) ELSE "
	switch from := x.Type; from.Kind {
	case types.FloatKind:
		return Format(types.String, "CASE WHEN $1 = 0 THEN CAST($1 AS VARCHAR) ELSE spark_floating_text($1, 32) END", x)
	case types.DoubleKind:
		return Format(types.String, "CASE WHEN $1 = 0 OR abs($1) >= 1e-3 AND abs($1) < 1e7 THEN CAST($1 AS VARCHAR) ELSE spark_floating_text($1, 64) END", x)
	case types.DecimalKind:
		if from.Scale > 6 && !try {
			return Format(types.String, "spark_decimal_text(CAST($1 AS VARCHAR))", x)
		} else if from.WholeDigits() == 0 {
			return Format(types.String, "replace(CAST($1 AS VARCHAR), '.', '0.')", x)
		}
	case types.BinaryKind: // DuckDB raises an error for bytes that are not UTF-8.
		return Format(types.String, "decode($1)", x)
	case types.DateKind:
		return Format(types.String, hasPlainYear+"date_format($1, 'yyyy-MM-dd') END", x)
	case types.TimestampKind, types.TimestampNTZKind:
		return Format(types.String, hasPlainYear+"date_format(CAST($1 AS DATE), 'yyyy-MM-dd ') || CAST(CAST($1 AS TIME) AS VARCHAR) END", e.cast(x, types.TimestampNTZ, false))
	case types.YearMonthKind, types.DayTimeKind:
		return Format(types.String, fmt.Sprintf("spark_interval_text($1, '%s', '%s')", from.From, from.To), Count(x))
	case types.CalendarIntervalKind:
		return e.With(x, func(x Expr) Expr {
			months, days, micros := CalendarParts(x)
			return Format(types.String, "spark_calendar_text($*)", months, days, micros)
		})
	case types.ArrayKind, types.MapKind, types.StructKind:
		return e.nestedText(x, try)
	}
	return x.As(types.String)
}

// nestedText writes [1, null], {a -> 1} or {1, a}.
func (e *Env) nestedText(x Expr, try bool) Expr {
	partText := func(part Expr) Expr {
		return Format(types.String, "coalesce($1, 'null')", e.cast(part, types.String, try))
	}
	switch x.Type.Kind {
	case types.ArrayKind:
		return Format(types.String, "'[' || array_to_string($1, ', ') || ']'", e.Transform(x, partText))
	case types.MapKind:
		return Format(types.String, "'{' || array_to_string($1, ', ') || '}'", e.Transform(entriesOf(x), func(entry Expr) Expr {
			return Format(types.String, "$1 || ' -> ' || $2", partText(FieldAt(entry, 0)), partText(FieldAt(entry, 1)))
		}))
	}
	return e.With(x, func(x Expr) Expr {
		parts := make([]Expr, len(x.Type.Fields()))
		for i := range parts {
			parts[i] = partText(FieldAt(x, i))
		}
		return whenPresent(x, Format(types.String, "'{' || concat_ws(', ', $*) || '}'", parts...))
	})
}
