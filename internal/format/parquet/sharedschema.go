package parquet

import (
	"errors"
	"hash/maphash"
	"sync/atomic"
	"weak"

	"github.com/apache/arrow-go/v18/arrow"
)

// A fileSchema is a file's schema, mapped to Arrow. It is immutable. The files of a table mostly
// have the same one, so their footers share it: it would be most of a small footer, in the time to
// parse it and in memory.
type fileSchema struct {
	encoded  string // a Thrift list of SchemaElements
	elements int
	leaves   int
	arrow    *arrow.Schema
	fields   []arrow.Field
	columns  []*node // nil for one that has no Arrow type
}

// recentSchemas finds the schemas that footers still hold, by the hash of their encoding.
var (
	recentSchemas [1024]atomic.Pointer[weak.Pointer[fileSchema]]
	schemaSeed    = maphash.MakeSeed()
)

// sharedSchema returns the schema that has an encoding, and whether it had to be parsed.
func sharedSchema(encoded []byte) (_ *fileSchema, parsed bool, _ error) {
	slot := &recentSchemas[maphash.Bytes(schemaSeed, encoded)%uint64(len(recentSchemas))]
	if recent := slot.Load(); recent != nil {
		if s := recent.Value(); s != nil && s.encoded == string(encoded) {
			return s, false, nil
		}
	}
	t := &thrift{cursor: cursor{rest: encoded}, pending: thriftList}
	elements := decodeList(t, decodeElement)
	if t.failed {
		return nil, false, errors.New("the schema is malformed")
	}
	s, err := mapSchema(elements)
	if err != nil {
		return nil, false, err
	}
	s.encoded = string(encoded)
	slot.Store(new(weak.Make(s)))
	return s, true, nil
}

func mapSchema(elements []element) (*fileSchema, error) {
	parser := treeParser{rest: elements}
	root, err := parser.parse(0)
	if err != nil {
		return nil, err
	}
	if len(parser.rest) > 0 {
		return nil, errors.New("the schema has elements outside its root")
	}
	columns, fields := make([]*node, len(root.fields)), make([]arrow.Field, len(root.fields))
	for i, field := range root.fields {
		fields[i] = field.arrowField(arrow.Null)
		if n := fieldNode(field, levels{}); n != nil {
			columns[i], fields[i].Type = n, n.typ
		}
	}
	return &fileSchema{elements: len(elements), leaves: parser.leaves, arrow: arrow.NewSchema(fields, nil), fields: fields, columns: columns}, nil
}

// size returns roughly how many bytes of heap s holds.
func (s *fileSchema) size() int {
	const perElement = 512 // an element, its node and its Arrow field
	return len(s.encoded) + perElement*s.elements
}
