// Package logtest writes log blocks for tests. It shares no code with the reader.
package logtest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// The kinds of block.
const (
	Rollback = 0
	Delete   = 1
	Avro     = 3
	Parquet  = 5
	CDC      = 6
)

// The keys of a header.
const (
	Instant       = 0
	Target        = 1
	Schema        = 2
	Compacted     = 4
	Positions     = 5
	Partial       = 7
	PositionsBase = 8
)

// A Header is a block's header.
type Header map[int]string

var be = binary.BigEndian

// Block frames some content.
func Block(kind int, header Header, content []byte) []byte {
	body := be.AppendUint32(be.AppendUint32(be.AppendUint32(nil, 1), uint32(kind)), uint32(len(header)))
	for _, key := range slices.Sorted(maps.Keys(header)) {
		body = sized(be.AppendUint32(body, uint32(key)), []byte(header[key]))
	}
	body = append(be.AppendUint64(body, uint64(len(content))), content...)
	body = be.AppendUint32(body, 0)
	size := uint64(len(body) + 8)
	return be.AppendUint64(append(be.AppendUint64([]byte("#HUDI#"), size), body...), size+6)
}

func sized(to, data []byte) []byte { return append(be.AppendUint32(to, uint32(len(data))), data...) }

// Records returns the content of an Avro block.
func Records(datums ...[]byte) []byte {
	content := be.AppendUint32(be.AppendUint32(nil, 3), uint32(len(datums)))
	for _, datum := range datums {
		content = sized(content, datum)
	}
	return content
}

// A Deletion is a record of a delete block. Its ordering value is nil, an int32,
// an int64, a float64, a string, or a Wrapped.
type Deletion struct {
	Key      string
	Ordering any
}

// Wrapped is an ordering value by its branch of Hudi's union, already encoded.
type Wrapped struct {
	Branch int
	Datum  []byte
}

// Deletions returns the content of a delete block.
func Deletions(all ...Deletion) []byte {
	var list []byte
	for _, d := range all {
		list = append(list, Datum(1, 1, d.Key, 1, "")...) // An array block of one item.
		switch v := d.Ordering.(type) {
		case nil:
			list = append(list, Datum(0)...)
		case int32:
			list = append(list, Datum(2, v)...)
		case int64:
			list = append(list, Datum(3, v)...)
		case float64:
			list = append(list, Datum(5, v)...)
		case string:
			list = append(list, Datum(7, v)...)
		case Wrapped:
			list = append(list, Datum(v.Branch, v.Datum)...)
		}
	}
	return sized(be.AppendUint32(nil, 3), append(list, 0))
}

// Datum joins the Avro encodings of values. A []byte is encoded already.
func Datum(values ...any) (datum []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			datum = binary.AppendVarint(datum, int64(v))
		case int32:
			datum = binary.AppendVarint(datum, int64(v))
		case int64:
			datum = binary.AppendVarint(datum, v)
		case bool:
			datum = append(datum, map[bool]byte{true: 1}[v])
		case float32:
			datum = binary.LittleEndian.AppendUint32(datum, math.Float32bits(v))
		case float64:
			datum = binary.LittleEndian.AppendUint64(datum, math.Float64bits(v))
		case string:
			datum = append(binary.AppendVarint(datum, int64(len(v))), v...)
		case []byte:
			datum = append(datum, v...)
		default:
			panic(fmt.Sprintf("no Avro encoding for %T", value))
		}
	}
	return datum
}

// Bitmap returns the header value for some positions.
func Bitmap(positions ...uint64) string {
	data, err := roaring64.BitmapOf(positions...).ToBytes()
	if err != nil {
		panic(err)
	}
	return base64.StdEncoding.EncodeToString(data)
}
