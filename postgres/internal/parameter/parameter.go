// Package parameter turns the values of a Bind message into Arrow's, as the planner takes them.
//
// Every value passes through its text form. What Arrow cannot hold, such as the date infinity, stays text for SQL to cast.
package parameter

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pgx "github.com/jackc/pgx/v5/pgtype"

	"hudiflight/internal/pgtype"
	"hudiflight/postgres/internal/sqlstate"
)

// A Value is one parameter.
type Value struct {
	// Column has one row, and needs no release.
	Column arrow.Array
	// Cast is the SQL type that the value must be cast to, or is empty if its column says all.
	Cast string
}

// Unspecified reports whether a client that declares this type leaves it to the server.
func Unspecified(oid uint32) bool { return oid == 0 || oid == pgx.UnknownOID }

var ambiguous = regexp.MustCompile(`^(\{|\\x|\s*[+-]?\d*(\.\d+|[.\d]+[eE][+-]?\d+)\s*$|\d+-\d\d-\d\d.*([+-]\d|Z$|BC$)|\d\d:\d\d.*[+-]\d)`)

// NeedsType reports whether PostgreSQL may read a text otherwise than DuckDB would in its place, as it does an array, bytes,
// a fraction, or a time with a zone or a short year. Any other can go without a type, as a constant in quotes does.
func NeedsType(text []byte) bool {
	return ambiguous.Match(text) || pgtype.CheckTime(string(text)) != nil
}

// AsOperand returns the type and format of a value in arithmetic. Text that is a number has the type that it would have
// without quotes. Left as text, it would be rounded to the type of the other operand.
func AsOperand(oid uint32, isBinary bool, data []byte) (_ uint32, stillBinary bool) {
	if !Unspecified(oid) && oid != pgx.TextOID || !decimalNumber.Match(data) {
		return oid, isBinary
	} else if _, ok := parseInteger[int32](string(data)); ok {
		return pgx.Int4OID, false
	} else if _, ok := parseInteger[int64](string(data)); ok {
		return pgx.Int8OID, false
	}
	return pgx.NumericOID, false
}

// typeOf returns the kind of a type, or of its elements. Types that flightd does not have are text.
func typeOf(oid uint32) (_ kind, element uint32, isArray bool) {
	for _, builtin := range pgtype.Builtins {
		if oid == builtin.OID || oid == builtin.ArrayOID {
			return kinds[builtin.Name], builtin.OID, oid == builtin.ArrayOID
		}
	}
	return kind{}, oid, false
}

// SQLType returns DuckDB's name for the type of a parameter's values. It is empty for text, which takes the type of what it meets.
func SQLType(oid uint32) string {
	switch k, _, isArray := typeOf(oid); {
	case isArray && k.sql == "":
		return "VARCHAR[]"
	case isArray:
		return k.sql + "[]"
	default:
		return k.sql
	}
}

// A Decoder is for one goroutine.
type Decoder struct{ types *pgx.Map }

// NewDecoder returns a decoder of PostgreSQL's built-in types.
func NewDecoder() Decoder { return Decoder{pgx.NewMap()} }

// Decode reads a value, which is null if data is nil. It does not keep data.
func (d Decoder) Decode(oid uint32, isBinary bool, data []byte) (Value, error) {
	if data == nil {
		return Value{array.NewNull(1), SQLType(oid)}, nil
	}
	k, element, isArray := typeOf(oid)
	items, err := [][]byte{data}, error(nil)
	if isArray && isBinary {
		items, err = splitBinaryArray(data)
	} else if isArray {
		items, err = d.splitTextArray(data)
	}
	if err != nil {
		return Value{}, err
	}
	texts := make([]pgx.Text, len(items))
	for i, item := range items {
		if item == nil {
			continue
		} else if texts[i], err = d.text(element, isBinary, item); err != nil {
			return Value{}, err
		}
	}
	column, needsCast, err := k.column(texts)
	if err != nil {
		return Value{}, err
	}
	value := Value{Column: column}
	if needsCast || isArray && column.NullN() == column.Len() {
		value.Cast = SQLType(oid)
	}
	if isArray {
		offsets := memory.NewBufferBytes(arrow.GetBytes([]int32{0, int32(column.Len())}))
		value.Column = array.NewListData(array.NewData(arrow.ListOf(column.DataType()), 1, []*memory.Buffer{nil, offsets}, []arrow.ArrayData{column.Data()}, 0, 0))
	}
	return value, nil
}

// text returns a scalar in the text format.
func (d Decoder) text(oid uint32, isBinary bool, data []byte) (_ pgx.Text, err error) {
	switch oid {
	case 0, pgx.UnknownOID, pgx.TextOID, pgx.VarcharOID, pgx.BPCharOID, pgx.NameOID, pgx.QCharOID, pgx.JSONOID:
	case pgx.JSONBOID:
		if isBinary && len(data) > 0 {
			data = data[1:] // It begins with a version.
		}
	default:
		if isBinary {
			data, err = d.binaryToText(oid, data)
		}
	}
	if err == nil && !utf8.Valid(data) {
		err = sqlstate.CharacterNotInRepertoire.Errorf("the text is not UTF-8")
	}
	return pgx.Text{String: string(data), Valid: true}, err
}

func (d Decoder) binaryToText(oid uint32, data []byte) (text []byte, err error) {
	t, known := d.types.TypeForOID(oid)
	if k, _, _ := typeOf(oid); !known || k.sql == "" {
		return nil, sqlstate.FeatureNotSupported.Errorf("the type with the OID %d is not supported in the binary format; send it as text", oid)
	}
	value, err := t.Codec.DecodeValue(d.types, oid, pgx.BinaryFormatCode, data)
	if infinity, ok := value.(pgx.InfinityModifier); ok {
		return []byte(infinity.String()), nil
	} else if err == nil {
		text, err = d.types.Encode(oid, pgx.TextFormatCode, value, nil)
	}
	if err != nil {
		return nil, sqlstate.InvalidBinary.Errorf("it is not a binary %s: %w", t.Name, err)
	} else if oid == pgx.NumericOID && !decimalNumber.Match(text) && !notFinite.Match(text) { // A few bytes can stand for 100,000 digits.
		return nil, kinds["numeric"].errUnreadable()
	}
	return text, nil
}

// maxElements bounds an array, each of whose elements becomes a constant in the query.
const maxElements = 100_000

var (
	errDimensions = sqlstate.FeatureNotSupported.Errorf("an array must have one dimension; send JSON, and cast it")
	errElements   = sqlstate.ProgramLimitExceeded.Errorf("an array may have %d elements; ask for fewer at a time", maxElements)
)

func (d Decoder) splitTextArray(data []byte) (items [][]byte, _ error) {
	var texts pgx.Array[pgx.Text]
	if bytes.Count(data, []byte(",")) >= 10*maxElements { // Some may be in quotes, but reading so many would take much memory.
		return nil, errElements
	} else if err := d.types.Scan(pgx.TextArrayOID, pgx.TextFormatCode, data, &texts); err != nil {
		return nil, sqlstate.InvalidTextRepresentation.Errorf("it is not an array such as {1,2}: %w", err)
	} else if len(texts.Dims) > 1 {
		return nil, errDimensions
	} else if len(texts.Elements) > maxElements {
		return nil, errElements
	}
	items = make([][]byte, len(texts.Elements))
	for i, text := range texts.Elements {
		if text.Valid {
			items[i] = []byte(text.String)
		}
	}
	return items, nil
}

// splitBinaryArray reads the number of dimensions, two words that it has no use for, each dimension's length and
// first index, and then each element after its length.
func splitBinaryArray(data []byte) (items [][]byte, _ error) {
	const word, emptyHeader, header = 4, 12, 20
	malformed := sqlstate.InvalidBinary.Errorf("it is not a binary array")
	switch {
	case len(data) == emptyHeader:
		return nil, nil
	case len(data) < header:
		return nil, malformed
	case binary.BigEndian.Uint32(data) != 1:
		return nil, errDimensions
	}
	count, rest := binary.BigEndian.Uint32(data[emptyHeader:]), data[header:]
	if count > maxElements {
		return nil, errElements
	}
	for len(rest) >= word && len(items) < int(count) {
		length := int(int32(binary.BigEndian.Uint32(rest)))
		if rest = rest[word:]; length > len(rest) {
			return nil, malformed
		} else if length < 0 {
			items = append(items, nil)
		} else {
			items, rest = append(items, rest[:length]), rest[length:]
		}
	}
	if len(rest) > 0 || len(items) != int(count) {
		return nil, malformed
	}
	return items, nil
}
