package testmetaserver

import (
	"context"
	"encoding/binary"

	"github.com/apache/thrift/lib/go/thrift"
)

// A record is a Thrift struct by field ID. Its values are strings, int32s, records and lists of records.
// It shares no code with the client, so that a mistake in one shows.
type record map[int16]any

func readStruct(ctx context.Context, in thrift.TProtocol) (record, error) {
	for r := (record{}); ; {
		_, kind, id, err := in.ReadFieldBegin(ctx)
		switch {
		case err != nil || kind == thrift.STOP:
			return r, err
		case kind == thrift.STRING:
			r[id], err = in.ReadString(ctx)
		case kind == thrift.I32:
			r[id], err = in.ReadI32(ctx)
		default:
			r[id], err = readStruct(ctx, in)
		}
		if err != nil {
			return nil, err
		}
	}
}

func reply(method string, sequence int32, result record) []byte {
	header := binary.BigEndian.AppendUint32(nil, thrift.VERSION_1|uint32(thrift.REPLY))
	return result.appendTo(appendInt(appendText(header, method), int(sequence)))
}

func (r record) appendTo(out []byte) []byte {
	for id, value := range r {
		begin := func(kind byte) []byte { return binary.BigEndian.AppendUint16(append(out, kind), uint16(id)) }
		switch value := value.(type) {
		case string:
			out = appendText(begin(thrift.STRING), value)
		case int32:
			out = appendInt(begin(thrift.I32), int(value))
		case record:
			out = value.appendTo(begin(thrift.STRUCT))
		case []record:
			out = appendInt(append(begin(thrift.LIST), thrift.STRUCT), len(value))
			for _, element := range value {
				out = element.appendTo(out)
			}
		}
	}
	return append(out, thrift.STOP)
}

func appendInt(out []byte, n int) []byte { return binary.BigEndian.AppendUint32(out, uint32(n)) }

func appendText(out []byte, text string) []byte { return append(appendInt(out, len(text)), text...) }
