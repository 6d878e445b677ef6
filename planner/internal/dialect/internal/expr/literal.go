package expr

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"

	"hudiflight/internal/spark"
	"hudiflight/planner/internal/dialect/internal/types"
)

var suffixTypes = map[string]types.Type{"Y": types.TinyInt, "S": types.SmallInt, "L": types.BigInt, "F": types.Float, "D": types.Double}

// Number returns a number as it was written, with its suffix and any minus before it: -1, 10L, 1.5, 1e3, 2.5BD.
func Number(text string) Expr {
	upper := strings.ToUpper(text)
	digits := strings.TrimRight(upper, "YSLFBD")
	suffix := upper[len(digits):]
	t, typed := suffixTypes[suffix]
	if suffix == "" && strings.Contains(digits, "E") {
		t, typed = types.Double, true
	} else if n, err := strconv.ParseInt(digits, 10, 64); suffix == "" && err == nil {
		if t, typed = types.BigInt, true; n == int64(int32(n)) {
			t = types.Int
		}
	}
	switch {
	case t.IsIntegral():
		if n, err := strconv.ParseInt(digits, 10, t.Bits()); err == nil {
			return numeral(t, n)
		}
	case typed:
		if f, err := strconv.ParseFloat(digits, floatingBits(t)); err == nil && !math.IsInf(f, 0) {
			return Constant(t, f)
		}
	case suffix == "" || suffix == "BD":
		if t, ok := decimalTypeOf(digits); ok {
			return numeral(t, readDecimal(digits, t))
		}
	}
	return Invalid("%.100s is not a number that fits its type", text)
}

func numeral(t types.Type, value any) Expr {
	x := Constant(t, value)
	x.numeral = true
	return x
}

// decimalTypeOf returns the narrowest type that has all the digits that were written.
func decimalTypeOf(number string) (types.Type, bool) {
	mantissa, exponent, hasExponent := strings.Cut(number, "E")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	shift, err := strconv.ParseInt(exponent, 10, 16)
	precision, scale := max(len(strings.TrimLeft(whole+fraction, "+-0")), 1), len(fraction)-int(shift)
	if scale < 0 {
		precision, scale = precision-scale, 0
	}
	precision = max(precision, scale)
	return types.Decimal(precision, scale), precision <= types.MaxPrecision && (err == nil || !hasExponent)
}

// TypedLiteral returns a literal such as DATE '2025-03-02'. The word before the text is DATE, TIMESTAMP,
// TIMESTAMP_LTZ, TIMESTAMP_NTZ, X or INTERVAL (as in INTERVAL '1 day 2 hours'), in any letter case.
func (e *Env) TypedLiteral(word, text string) Expr {
	if word = strings.ToUpper(word); word == "INTERVAL" {
		return intervalOfWords(text)
	} else if word == "X" {
		bytes, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text)
		if err != nil {
			return Invalid("X'%.100s' has a character that is not a hexadecimal digit", text)
		}
		return Constant(types.Binary, string(bytes))
	}
	t, err := types.Parse(word)
	if err != nil || !t.IsDatetime() {
		return Invalid("there is no literal of the type %.100s", word)
	}
	x := e.Convert(String(text), t)
	if x.IsNull() || t == types.TimestampNTZ && spark.NamesZone(text) {
		return Invalid("%.100q is not a valid %s", text, t.Spark())
	} else if micros, ok := x.Value.(int64); ok && t == types.Timestamp {
		return x.Named(timeText(t, time.UnixMicro(micros).In(e.zone())))
	} else if x.Known {
		return Constant(t, x.Value)
	}
	return x.Named(t.Spark() + " '" + text + "'")
}
