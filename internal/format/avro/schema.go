// Package avro reads the Avro that Hudi stores. [Schema.Columns] decodes the records of log blocks
// straight into Arrow arrays. [UnmarshalContainer] decodes small metadata files with a library. A
// [Cursor] reads records whose schema the caller knows.
package avro

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	library "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"hudiflight/internal/cache"
	"hudiflight/internal/columnar"
	"hudiflight/internal/fault"
)

// maxNodes bounds a schema once its named types are expanded, which can
// otherwise double with each line.
const maxNodes = 200_000

// A Schema is the schema of a record. It is immutable.
type Schema struct {
	parsed *library.Schema
	root   *node
}

// A node is a type with its references resolved.
type node struct {
	kind     kind
	field    arrow.Field
	children []*node  // fields, branches, or the one item
	symbols  []string // of an enum
	size     int      // of a fixed, or the members of a union that is a struct
}

type kind uint8

const (
	nullKind kind = iota
	booleanKind
	intKind
	longKind
	floatKind
	doubleKind
	bytesKind // and string
	fixedKind
	enumKind
	recordKind
	arrayKind
	mapKind
	unionKind
	recursiveKind // a record inside itself, which Arrow cannot describe
)

// Parse parses the JSON schema of a record.
func Parse(text string) (*Schema, error) {
	parsed, err := library.Parse(text, library.WithLaxNames(nil))
	if err != nil {
		return nil, fault.Corrupt("bad Avro schema: %w", err)
	}
	r := resolver{named: map[string]*library.SchemaNode{}, open: map[*library.SchemaNode]bool{}}
	root := r.resolve(parsed.Root(), "")
	if r.nodes > maxNodes {
		return nil, fault.Limit("the Avro schema has more than %d nested fields", maxNodes)
	} else if root.kind != recordKind {
		return nil, fault.Corrupt("the Avro schema is not that of a record")
	}
	return &Schema{parsed, root}, nil
}

type schemaKey string

// ParseCached is [Parse] through a cache. Every log block repeats its schema.
func ParseCached(ctx context.Context, c *cache.Cache, text string) (*Schema, error) {
	return cache.Load(ctx, c, schemaKey(text), func() (*Schema, int64, error) {
		schema, err := Parse(text)
		return schema, 20 * int64(len(text)), err
	})
}

// Fields returns the record's fields with the Arrow types that Spark's mapping
// implies. Timestamps keep their unit, and what has no Arrow type is null.
func (s *Schema) Fields() []arrow.Field { return s.root.field.Type.(*arrow.StructType).Fields() }

// Unmarshal decodes a datum into a struct, by its fields' avro tags.
func (s *Schema) Unmarshal(datum []byte, v any) error {
	if _, err := s.parsed.Decode(datum, v, library.SkipUnknown()); err != nil {
		return fault.Corrupt("bad Avro record: %w", err)
	}
	return nil
}

// IsContainer reports whether data starts like an Avro container file.
func IsContainer(data []byte) bool { return bytes.HasPrefix(data, []byte("Obj\x01")) }

// UnmarshalContainer decodes the first record of a container file into a struct.
func UnmarshalContainer(data []byte, v any) error {
	reader, err := ocf.NewReader(bytes.NewReader(data),
		ocf.WithMaxBlockBytes(int64(len(data))), ocf.WithDecodeOpts(library.SkipUnknown()))
	if err == nil {
		defer reader.Close()
		err = reader.Decode(v)
	}
	if err != nil {
		return fault.Corrupt("bad Avro container: %w", err)
	}
	return nil
}

type resolver struct {
	named map[string]*library.SchemaNode
	open  map[*library.SchemaNode]bool // the records being resolved
	nodes int
}

func (r *resolver) resolve(s *library.SchemaNode, namespace string) *node {
	n := &node{field: arrow.Field{Nullable: true, Type: arrow.Null}}
	if r.nodes++; r.nodes > maxNodes {
		return n
	}
	switch s.Type {
	case "record", "error", "enum", "fixed":
		r.named[s.Name], r.named[s.Namespace+"."+s.Name] = s, s
	}
	switch s.Type {
	case "null":
	case "boolean":
		n.kind, n.field.Type = booleanKind, arrow.FixedWidthTypes.Boolean
	case "int":
		if n.kind, n.field.Type = intKind, arrow.PrimitiveTypes.Int32; s.LogicalType == "date" {
			n.field.Type = arrow.FixedWidthTypes.Date32
		}
	case "long":
		n.kind, n.field.Type = longKind, longType(s.LogicalType)
	case "float":
		n.kind, n.field.Type = floatKind, arrow.PrimitiveTypes.Float32
	case "double":
		n.kind, n.field.Type = doubleKind, arrow.PrimitiveTypes.Float64
	case "string":
		n.kind, n.field.Type = bytesKind, arrow.BinaryTypes.String
	case "enum":
		n.kind, n.field.Type, n.symbols = enumKind, arrow.BinaryTypes.String, s.Symbols
	case "bytes":
		n.kind, n.field.Type = bytesKind, bytesType(s)
	case "fixed":
		n.kind, n.field.Type, n.size = fixedKind, bytesType(s), s.Size
		if s.LogicalType == "vector" {
			n.field.Metadata = arrow.NewMetadata([]string{columnar.VectorKey}, []string{fmt.Sprint(s.Props["elementType"])})
		}
	case "array":
		n.kind, n.children = arrayKind, []*node{r.resolve(s.Items, namespace)}
		n.field.Type = arrow.ListOfField(n.children[0].named("element"))
	case "map":
		n.kind, n.children = mapKind, []*node{r.resolve(s.Values, namespace)}
		n.field.Type = arrow.MapOfFields(arrow.Field{Name: "key", Type: arrow.BinaryTypes.String}, n.children[0].named("value"))
	case "union":
		r.union(n, s, namespace)
	case "record", "error":
		r.record(n, s)
	default:
		for _, name := range []string{namespace + "." + s.Type, s.Type} {
			if definition := r.named[name]; definition != nil {
				return r.resolve(definition, namespace)
			}
		}
		n.kind = recursiveKind
	}
	return n
}

func (n *node) named(name string) arrow.Field {
	field := n.field
	field.Name = name
	return field
}

func (r *resolver) record(n *node, s *library.SchemaNode) {
	if r.open[s] {
		n.kind = recursiveKind
		return
	}
	r.open[s] = true
	defer delete(r.open, s)
	fields := make([]arrow.Field, len(s.Fields))
	for i := range s.Fields {
		child := r.resolve(&s.Fields[i].Type, s.Namespace)
		n.children, fields[i] = append(n.children, child), child.withDefault(child.named(s.Fields[i].Name), s.Fields[i].Default)
	}
	n.kind, n.field.Type = recordKind, arrow.StructOf(fields...)
}

// union maps a union as Spark does, ignoring null. A single branch gives its own type, int and long
// give long, and float and double give double. Anything else is a struct of member0, member1 and so
// on.
func (r *resolver) union(n *node, s *library.SchemaNode, namespace string) {
	n.kind = unionKind
	var members []arrow.Field
	var kinds []kind
	for i := range s.Branches {
		branch := r.resolve(&s.Branches[i], namespace)
		if n.children = append(n.children, branch); branch.kind != nullKind {
			n.field = branch.field
			members, kinds = append(members, branch.named(fmt.Sprint("member", len(members)))), append(kinds, branch.kind)
		}
	}
	switch slices.Sort(kinds); {
	case len(kinds) < 2:
	case slices.Equal(kinds, []kind{intKind, longKind}):
		n.field = arrow.Field{Nullable: true, Type: arrow.PrimitiveTypes.Int64}
	case slices.Equal(kinds, []kind{floatKind, doubleKind}):
		n.field = arrow.Field{Nullable: true, Type: arrow.PrimitiveTypes.Float64}
	default:
		n.field, n.size = arrow.Field{Nullable: true, Type: arrow.StructOf(members...)}, len(members)
	}
}

func longType(logical string) arrow.DataType {
	switch logical {
	case "timestamp-millis":
		return &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}
	case "timestamp-micros":
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case "local-timestamp-millis":
		return &arrow.TimestampType{Unit: arrow.Millisecond}
	case "local-timestamp-micros":
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	return arrow.PrimitiveTypes.Int64
}

func bytesType(s *library.SchemaNode) arrow.DataType {
	if s.LogicalType == "decimal" && s.Precision > 0 && s.Precision <= 38 {
		return &arrow.Decimal128Type{Precision: int32(s.Precision), Scale: int32(s.Scale)}
	}
	return arrow.BinaryTypes.Binary
}
