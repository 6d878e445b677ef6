package pgtype

import (
	"fmt"
	"strings"
)

// A Builtin is one of the scalar types that every PostgreSQL has. Clients know them by their OIDs.
type Builtin struct {
	OID, ArrayOID uint32
	Size          int16
	// Category is pg_type's letter for a group of types, such as N for numbers.
	Category byte
	// Name is the one in pg_type, and SQLName the standard's.
	Name, SQLName string
}

// Builtins has the types that columns can have, and those that clients name in their queries of the catalog.
var Builtins = []Builtin{
	{16, 1000, 1, 'B', "bool", "boolean"},
	{17, 1001, -1, 'U', "bytea", "bytea"},
	{18, 1002, 1, 'Z', "char", `"char"`},
	{19, 1003, 64, 'S', "name", "name"},
	{20, 1016, 8, 'N', "int8", "bigint"},
	{21, 1005, 2, 'N', "int2", "smallint"},
	{23, 1007, 4, 'N', "int4", "integer"},
	{24, 1008, 4, 'N', "regproc", "regproc"},
	{25, 1009, -1, 'S', "text", "text"},
	{26, 1028, 4, 'N', "oid", "oid"},
	{114, 199, -1, 'U', "json", "json"},
	{700, 1021, 4, 'N', "float4", "real"},
	{701, 1022, 8, 'N', "float8", "double precision"},
	{1042, 1014, -1, 'S', "bpchar", "character"},
	{1043, 1015, -1, 'S', "varchar", "character varying"},
	{1082, 1182, 4, 'D', "date", "date"},
	{1083, 1183, 8, 'D', "time", "time without time zone"},
	{1114, 1115, 8, 'D', "timestamp", "timestamp without time zone"},
	{1184, 1185, 8, 'D', "timestamptz", "timestamp with time zone"},
	{1186, 1187, 16, 'T', "interval", "interval"},
	{1266, 1270, 12, 'D', "timetz", "time with time zone"},
	{1700, 1231, -1, 'N', "numeric", "numeric"},
	{2205, 2210, 4, 'N', "regclass", "regclass"},
	{2206, 2211, 4, 'N', "regtype", "regtype"},
	{2950, 2951, 16, 'U', "uuid", "uuid"},
	{3802, 3807, -1, 'U', "jsonb", "jsonb"},
}

// Type returns the type without a modifier.
func (b Builtin) Type() Type { return Type{OID: b.OID, Modifier: -1, Size: b.Size, Name: b.Name} }

var builtinByName = func() map[string]Builtin {
	byName := map[string]Builtin{}
	for _, b := range Builtins {
		byName[b.Name] = b
	}
	return byName
}()

func scalar(name string) Type { return builtinByName[name].Type() }

// Builtin returns the scalar type, or that of an array's elements.
func (t Type) Builtin() Builtin { return builtinByName[strings.TrimPrefix(t.Name, "_")] }

// String returns the type as SQL writes it, such as numeric(10,2)[].
func (t Type) String() string {
	name := t.Builtin().SQLName
	if precision, scale, ok := t.Digits(); ok {
		name += fmt.Sprintf("(%d,%d)", precision, scale)
	}
	if t.ElementOID != 0 {
		name += "[]"
	}
	return name
}
