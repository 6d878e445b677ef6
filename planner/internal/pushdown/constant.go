package pushdown

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/filter"
)

const timestampTZ = "TIMESTAMP WITH TIME ZONE"

// value returns a constant as a column of its type would store it. Anything else is null.
func (e expression) value() filter.Value {
	c := e.Value
	if e.Class != constantClass || c.IsNull {
		return filter.Value{}
	}
	switch c.Type.ID {
	case "BOOLEAN":
		return filter.Bool(string(c.Value) == "true")
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DATE", "TIMESTAMP", timestampTZ:
		if n, err := strconv.ParseInt(string(c.Value), 10, 64); err == nil {
			return filter.Int(n)
		}
	case "FLOAT", "DOUBLE":
		if f, err := strconv.ParseFloat(strings.Trim(string(c.Value), `"`), 64); err == nil {
			return filter.Float(f)
		}
	case "DECIMAL", "HUGEINT":
		if n, ok := c.wideInteger(); ok {
			return filter.Decimal(n)
		}
	case "VARCHAR", "BLOB":
		var text string
		if json.Unmarshal(c.Value, &text) != nil || c.Type.Info.Collation != "" {
			break
		} else if c.Type.ID == "BLOB" {
			text = escapedByte.ReplaceAllStringFunc(text, unescapeByte)
		}
		return filter.Text(text)
	}
	return filter.Value{}
}

var escapedByte = regexp.MustCompile(`\\x[0-9A-Fa-f]{2}`)

func unescapeByte(escape string) string {
	b, _ := strconv.ParseUint(escape[2:], 16, 8)
	return string([]byte{byte(b)})
}

func (c constant) wideInteger() (decimal128.Num, bool) {
	if n, err := strconv.ParseInt(string(c.Value), 10, 64); err == nil {
		return decimal128.FromI64(n), true
	}
	var halves struct {
		Upper int64  `json:"upper"`
		Lower uint64 `json:"lower"`
	}
	err := json.Unmarshal(c.Value, &halves)
	return decimal128.New(halves.Upper, halves.Lower), err == nil
}

// valuesOf returns the values of constants, less their nulls. It reports false if one has no [expression.value].
func valuesOf(constants []expression) ([]filter.Value, bool) {
	values := make([]filter.Value, 0, len(constants))
	for _, e := range constants {
		if value := e.value(); !value.IsNull() {
			values = append(values, value)
		} else if e.Class != constantClass || !e.Value.IsNull {
			return nil, false
		}
	}
	return values, true
}

// numberOf returns a finite number, a decimal unscaled, or nil.
func numberOf(value filter.Value) *big.Rat {
	switch value := value.Any().(type) {
	case int64:
		return new(big.Rat).SetInt64(value)
	case decimal128.Num:
		return new(big.Rat).SetInt(value.BigInt())
	case float64:
		return new(big.Rat).SetFloat64(value)
	}
	return nil
}
