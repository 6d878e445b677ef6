package parquet

import (
	"errors"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
)

// maxDepth bounds a schema's nesting, so that a level fits in seven bits.
const maxDepth = 120

// A tree is an element with its descendants.
type tree struct {
	*element
	fields []tree
	leaf   int // the index of its first leaf among the file's
}

// A treeParser rebuilds trees from their elements in depth-first order.
type treeParser struct {
	rest   []element
	leaves int
}

func (p *treeParser) parse(depth int) (tree, error) {
	if len(p.rest) == 0 {
		return tree{}, errors.New("the schema lacks an element")
	}
	if depth > maxDepth {
		return tree{}, errors.New("the schema is nested too deeply")
	}
	t := tree{element: &p.rest[0], leaf: p.leaves}
	p.rest = p.rest[1:]
	if depth > 0 && (t.repetition < required || t.repetition > repeated) {
		return tree{}, errors.New("the schema has an unknown repetition")
	}
	if depth > 0 && t.physical != typeGroup {
		p.leaves++
	}
	for range t.children {
		field, err := p.parse(depth + 1)
		if err != nil {
			return tree{}, err
		}
		t.fields = append(t.fields, field)
	}
	return t, nil
}

// levels map the entries of a leaf to the slots (positions) of an Arrow array at or above it. An
// entry begins a slot if its repetition level is at most rep and its definition level is at least
// slot. The slot is null unless the definition level is also at least def.
//
// An optional list of optional integers has the levels {0, 0, 1}, and its elements have {1, 2, 3}.
// So definition level 0 is a null list, 1 an empty list, 2 a null element and 3 a value.
type levels struct{ rep, slot, def uint8 }

// inList returns the levels of the elements of a list that has levels l.
func (l levels) inList() levels { return levels{rep: l.rep + 1, slot: l.def + 1, def: l.def + 1} }

// A node describes one Arrow array: a primitive, a struct, or a list or map
// with one child.
type node struct {
	levels
	typ      arrow.DataType
	children []*node
	leaf     int      // the index of its first leaf among the file's
	element  *element // of a primitive
}

// fieldNode maps a field whose parent has levels l. Like the functions below,
// it returns nil when some part of the field has no Arrow type.
func fieldNode(t tree, l levels) *node {
	switch t.repetition {
	case repeated:
		return listOf(valueNode(t, l.inList()), l)
	case optional:
		l.def++
	}
	return valueNode(t, l)
}

// valueNode maps a field, given levels l that already include the field's own repetition.
func valueNode(t tree, l levels) *node {
	if t.physical != typeGroup {
		typ := t.arrowType()
		if typ == nil {
			return nil
		}
		return &node{levels: l, typ: typ, leaf: t.leaf, element: t.element}
	}
	switch t.annotation.kind {
	case kindList:
		return listNode(t, l)
	case kindMap:
		return mapNode(t, l)
	}
	return structNode(t, l)
}

const fieldIDKey = "PARQUET:field_id"

func (e *element) arrowField(typ arrow.DataType) arrow.Field {
	field := arrow.Field{Name: e.name, Type: typ, Nullable: true}
	if e.id != "" {
		field.Metadata = arrow.NewMetadata([]string{fieldIDKey}, []string{e.id})
	}
	return field
}

// FieldID returns the ID that a file gives one of its columns or a field of a struct, or -1.
func FieldID(field arrow.Field) int {
	if text, ok := field.Metadata.GetValue(fieldIDKey); ok {
		id, _ := strconv.Atoi(text)
		return id
	}
	return -1
}

func structNode(t tree, l levels) *node {
	if len(t.fields) == 0 {
		return nil
	}
	n := &node{levels: l, leaf: t.leaf}
	fields := make([]arrow.Field, len(t.fields))
	for i, field := range t.fields {
		child := fieldNode(field, l)
		if child == nil {
			return nil
		}
		n.children = append(n.children, child)
		fields[i] = field.arrowField(child.typ)
	}
	n.typ = arrow.StructOf(fields...)
	return n
}

// listNode maps a LIST. Its repeated field normally wraps the element, but in
// the older forms that the specification lists it is the element itself.
func listNode(t tree, l levels) *node {
	if len(t.fields) != 1 || t.fields[0].repetition != repeated {
		return nil
	}
	r := t.fields[0]
	if len(r.fields) != 1 || r.fields[0].repetition == repeated || r.name == "array" || r.name == t.name+"_tuple" {
		return listOf(valueNode(r, l.inList()), l)
	}
	return listOf(fieldNode(r.fields[0], l.inList()), l)
}

func listOf(element *node, l levels) *node {
	if element == nil {
		return nil
	}
	typ := arrow.ListOfField(arrow.Field{Name: "element", Type: element.typ, Nullable: true})
	return &node{levels: l, typ: typ, children: []*node{element}, leaf: element.leaf}
}

func mapNode(t tree, l levels) *node {
	if len(t.fields) != 1 || t.fields[0].repetition != repeated || len(t.fields[0].fields) != 2 {
		return nil
	}
	pairs := structNode(t.fields[0], l.inList())
	if pairs == nil {
		return nil
	}
	typ := arrow.MapOf(pairs.children[0].typ, pairs.children[1].typ)
	pairs.typ = typ.Elem()
	return &node{levels: l, typ: typ, children: []*node{pairs}, leaf: t.leaf}
}

// appendLeaves appends the primitives at or beneath n, in the file's order.
func (n *node) appendLeaves(leaves []*node) []*node {
	if n.element != nil {
		return append(leaves, n)
	}
	for _, child := range n.children {
		leaves = child.appendLeaves(leaves)
	}
	return leaves
}
