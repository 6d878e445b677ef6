package sparkfunc

import (
	"crypto/sha256"
	"crypto/sha512"
	byteorder "encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"hudiflight/internal/fault"
	"hudiflight/internal/spark"
)

var hashFunctions = slices.Concat([]spark.Function{
	define("crc32", ofText(func(s string) int64 { return int64(crc32.ChecksumIEEE([]byte(s))) }), long, binary),
	define("sha2", sha2, text, binary, long),
}, seeded("hash", murmur3), seeded("xxhash64", xxhash64))

func sha2(a arguments) (any, error) {
	switch data := []byte(a.text(0)); a.int(1) {
	case 224:
		return hex.EncodeToString(new(sha256.Sum224(data))[:]), nil
	case 0, 256:
		return hex.EncodeToString(new(sha256.Sum256(data))[:]), nil
	case 384:
		return hex.EncodeToString(new(sha512.Sum384(data))[:]), nil
	case 512:
		return hex.EncodeToString(new(sha512.Sum512(data))[:]), nil
	}
	return nil, nil
}

// seeded declares a function for each way in which Spark turns a value into bytes. Each takes the value and a seed.
func seeded(name string, hash func(data []byte, seed int64) int64) []spark.Function {
	of := func(bytes func(a arguments) []byte) func(arguments) (any, error) {
		return func(a arguments) (any, error) { return hash(bytes(a), int64(a.int(1))), nil }
	}
	order := byteorder.LittleEndian
	return []spark.Function{
		define(name+"_bytes", of(func(a arguments) []byte { return []byte(a.text(0)) }), long, binary, long),
		define(name+"_int", of(func(a arguments) []byte { return order.AppendUint32(nil, uint32(a.int(0))) }), long, long, long),
		define(name+"_long", of(func(a arguments) []byte { return order.AppendUint64(nil, uint64(a.int(0))) }), long, long, long),
		define(name+"_float", of(func(a arguments) []byte {
			return order.AppendUint32(nil, math.Float32bits(float32(javaNaN(a.float(0)))))
		}), long, double, long),
		define(name+"_double", of(func(a arguments) []byte { return order.AppendUint64(nil, math.Float64bits(javaNaN(a.float(0)))) }), long, double, long),
		define(name+"_decimal", func(a arguments) (any, error) {
			unscaled, ok := new(big.Int).SetString(strings.Replace(a.text(0), ".", "", 1), 10)
			if !ok {
				return nil, fault.Invalid("%.80q is not a decimal", a.text(0))
			}
			return hash(twosComplement(unscaled), int64(a.int(1))), nil
		}, long, text, long),
	}
}

func javaNaN(f float64) float64 {
	if math.IsNaN(f) {
		return math.Float64frombits(0x7ff8 << 48)
	}
	return f
}

// twosComplement returns the fewest bytes that hold a number with its sign, the highest first.
func twosComplement(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	data := twosComplement(new(big.Int).Not(n))
	for i := range data {
		data[i] = ^data[i]
	}
	return data
}

func xxhash64(data []byte, seed int64) int64 {
	digest := xxhash.NewWithSeed(uint64(seed))
	_, _ = digest.Write(data) // It cannot fail.
	return int64(digest.Sum64())
}

// murmur3 is Spark's variant, which mixes each of the last bytes in as a word of its own.
func murmur3(data []byte, seed int64) int64 {
	h, rest := uint32(seed), data
	mix := func(word uint32) {
		h = bits.RotateLeft32(h^(bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593), 13)*5 + 0xe6546b64
	}
	for ; len(rest) >= 4; rest = rest[4:] {
		mix(byteorder.LittleEndian.Uint32(rest))
	}
	for _, b := range rest {
		mix(uint32(int8(b)))
	}
	h ^= uint32(len(data))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int64(int32(h ^ h>>16))
}
