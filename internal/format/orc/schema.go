package orc

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

type kind uint64

const (
	kindBoolean kind = iota
	kindByte
	kindShort
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindString
	kindBinary
	kindTimestamp
	kindList
	kindMap
	kindStruct
	kindUnion
	kindDecimal
	kindDate
	kindVarchar
	kindChar
	kindInstant
)

const maxDepth = 100

var primitives = map[kind]arrow.DataType{
	kindBoolean:   arrow.FixedWidthTypes.Boolean,
	kindByte:      arrow.PrimitiveTypes.Int32,
	kindShort:     arrow.PrimitiveTypes.Int32,
	kindInt:       arrow.PrimitiveTypes.Int32,
	kindLong:      arrow.PrimitiveTypes.Int64,
	kindFloat:     arrow.PrimitiveTypes.Float32,
	kindDouble:    arrow.PrimitiveTypes.Float64,
	kindString:    arrow.BinaryTypes.String,
	kindVarchar:   arrow.BinaryTypes.String,
	kindChar:      arrow.BinaryTypes.String,
	kindBinary:    arrow.BinaryTypes.Binary,
	kindDate:      arrow.FixedWidthTypes.Date32,
	kindTimestamp: columnar.TrueMicros,
	kindInstant:   columnar.TrueMicros,
}

// A node is a type in the file's schema. Nodes are numbered in pre-order.
type node struct {
	id       int
	kind     kind
	name     string
	typ      arrow.DataType // arrow.Null if it, or anything in it, cannot be read
	children []*node
}

func (n *node) field() arrow.Field { return arrow.Field{Name: n.name, Type: n.typ, Nullable: true} }

func (n *node) unreadable() bool { return n.typ == arrow.Null }

func (n *node) fields() []arrow.Field {
	fields := make([]arrow.Field, len(n.children))
	for i, child := range n.children {
		fields[i] = child.field()
	}
	return fields
}

func (f *Footer) parseSchema(footer message) error {
	tree := treeParser{types: slices.Collect(footer.all(4))}
	root, err := tree.parse(0, 0)
	if err != nil {
		return err
	}
	if root.kind != kindStruct {
		return fault.Unsupported("the ORC file's rows are not structs")
	}
	const perType = 320 // its node and its Arrow field
	f.columns, f.schema = root.children, arrow.NewSchema(root.fields(), nil)
	f.size += perType * tree.next
	return nil
}

type treeParser struct {
	types []field
	next  int
}

func (p *treeParser) parse(id uint64, depth int) (*node, error) {
	if id != uint64(p.next) || p.next >= len(p.types) {
		return nil, fault.Corrupt("the types do not form a tree")
	}
	if depth > maxDepth {
		return nil, fault.Limit("types are nested more than %d deep", maxDepth)
	}
	stored := p.types[id]
	n := &node{id: p.next, kind: kind(stored.get(1).number)}
	p.next++
	names, children := slices.Collect(stored.all(3)), stored.numbers(2)
	if n.kind == kindStruct && len(names) != len(children) {
		return nil, fault.Corrupt("a struct has %d names for %d fields", len(names), len(children))
	}
	for i, id := range children {
		child, err := p.parse(id, depth+1)
		if err != nil {
			return nil, err
		}
		switch n.kind {
		case kindStruct:
			child.name = string(names[i].bytes)
		case kindUnion:
			child.name = "member" + strconv.Itoa(i)
		case kindList:
			child.name = "element"
		}
		n.children = append(n.children, child)
	}
	n.typ = n.arrowType(stored.get(5).number, stored.get(6).number)
	return n, nil
}

// arrowType returns arrow.Null for a type that cannot be read. That includes empty structs and
// unions, so that every value consumes some of a stream, and a damaged list length cannot cause
// unbounded work.
func (n *node) arrowType(precision, scale uint64) arrow.DataType {
	switch children := len(n.children); {
	case slices.ContainsFunc(n.children, (*node).unreadable):
	case children == 0 && primitives[n.kind] != nil:
		return primitives[n.kind]
	case children == 0 && n.kind == kindDecimal && precision >= 1 && precision <= decimal128.MaxPrecision && scale <= precision:
		return &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
	case children == 1 && n.kind == kindList:
		return arrow.ListOfField(n.children[0].field())
	case children == 2 && n.kind == kindMap:
		return arrow.MapOf(n.children[0].typ, n.children[1].typ)
	case children > 0 && (n.kind == kindStruct || n.kind == kindUnion):
		return arrow.StructOf(n.fields()...)
	}
	return arrow.Null
}
