package reader

import (
	"encoding/binary"
	"math"
	"math/big"

	"hudiflight/internal/format/kryo"
)

// appendOrdering encodes the ordering value of a [kryo.Delete] for a temporary file. It writes a
// letter for the type, a number, and for some types that many bytes or values.
func appendOrdering(to []byte, ordering any) []byte {
	tagged := func(tag byte, n int64) []byte { return binary.AppendVarint(append(to, tag), n) }
	switch v := ordering.(type) {
	case bool:
		if v {
			return tagged('b', 1)
		}
		return tagged('b', 0)
	case int32:
		return tagged('i', int64(v))
	case int64:
		return tagged('l', v)
	case float32:
		return appendOrdering(to, float64(v))
	case float64:
		return tagged('f', int64(math.Float64bits(v)))
	case kryo.Date:
		return tagged('d', int64(v))
	case kryo.Timestamp:
		return tagged('t', int64(v))
	case []byte:
		return append(tagged('s', int64(len(v))), v...)
	case string:
		return append(tagged('s', int64(len(v))), v...)
	case kryo.Decimal:
		return appendOrdering(tagged('n', int64(v.Scale)), v.Unscaled.String())
	case []any:
		to = tagged('a', int64(len(v)))
		for _, each := range v {
			to = appendOrdering(to, each)
		}
		return to
	}
	return tagged(0, 0)
}

// cutOrdering decodes the first value that appendOrdering wrote. A float32 comes back as a
// float64, and bytes as a string, which compare the same.
func cutOrdering(encoded []byte) (ordering any, rest []byte) {
	n, size := binary.Varint(encoded[1:])
	switch rest = encoded[1+size:]; encoded[0] {
	case 'b':
		return n == 1, rest
	case 'i':
		return int32(n), rest
	case 'l':
		return n, rest
	case 'f':
		return math.Float64frombits(uint64(n)), rest
	case 'd':
		return kryo.Date(n), rest
	case 't':
		return kryo.Timestamp(n), rest
	case 's':
		return string(rest[:n]), rest[n:]
	case 'n':
		digits, rest := cutOrdering(rest)
		unscaled, _ := new(big.Int).SetString(digits.(string), 10)
		return kryo.Decimal{Unscaled: unscaled, Scale: int32(n)}, rest
	case 'a':
		values := make([]any, n)
		for i := range values {
			values[i], rest = cutOrdering(rest)
		}
		return values, rest
	}
	return nil, rest
}
