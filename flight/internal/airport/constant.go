package airport

import (
	"encoding/json"
	"math/big"
	"strconv"
	"time"

	"hudiflight/internal/sqltext"
)

type logicalType struct {
	ID   string
	Info struct {
		Width, Scale int
		Collation    string
	} `json:"type_info"`
}

// A constant is a serialised DuckDB value. Value holds its physical form, such as a number of days for a date.
type constant struct {
	Type   logicalType
	IsNull bool `json:"is_null"`
	Value  json.RawMessage
}

// sql returns the constant as SQL, or "" if the SQL might not read back as exactly the same value.
func (c constant) sql() string {
	const firstDay, lastDay = -719162, 2932896 // of the years 1 and 9999
	const microsPerDay = 24 * 60 * 60 * 1_000_000
	if c.IsNull {
		return "NULL"
	}
	info := c.Type.Info
	switch c.Type.ID {
	case "BOOLEAN":
		if v, ok := parse[bool](c); ok {
			return strconv.FormatBool(v)
		}
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT":
		if v, ok := parse[int64](c); ok {
			return sqltext.Cast(strconv.FormatInt(v, 10), c.Type.ID)
		}
	case "FLOAT":
		if v, ok := parse[float32](c); ok {
			return sqltext.Float(v)
		}
	case "DOUBLE":
		if v, ok := parse[float64](c); ok {
			return sqltext.Double(v)
		}
	case "DECIMAL":
		if v, ok := c.unscaled(); ok && 0 <= info.Scale && info.Scale <= info.Width && info.Width <= 38 {
			return sqltext.Decimal(v, info.Width, info.Scale)
		}
	case "VARCHAR":
		if v, ok := parse[string](c); ok && info.Collation == "" {
			return sqltext.Text(v)
		}
	case "DATE":
		if v, ok := parse[int32](c); ok && firstDay <= v && v <= lastDay {
			return sqltext.Date(v)
		}
	case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE":
		if v, ok := parse[int64](c); ok && firstDay <= v/microsPerDay && v/microsPerDay <= lastDay {
			if c.Type.ID == "TIMESTAMP" {
				return sqltext.Timestamp(time.UnixMicro(v))
			}
			return sqltext.TimestampTZ(time.UnixMicro(v))
		}
	}
	return ""
}

// unscaled reads a decimal, which comes in two halves if it has more than 18 digits.
func (c constant) unscaled() (*big.Int, bool) {
	if v, ok := parse[int64](c); ok {
		return big.NewInt(v), true
	}
	halves, ok := parse[struct {
		Upper int64
		Lower uint64
	}](c)
	v := new(big.Int).Lsh(big.NewInt(halves.Upper), 64)
	return v.Add(v, new(big.Int).SetUint64(halves.Lower)), ok
}

func parse[T any](c constant) (v T, ok bool) {
	ok = json.Unmarshal(c.Value, &v) == nil && string(c.Value) != "null"
	return v, ok
}
