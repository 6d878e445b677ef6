package substrait

import (
	"fmt"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"hudiflight/internal/sqltext"
)

// A family is a group of types that functions and casts treat alike.
type family int

const (
	other family = iota
	integral
	floating
	decimal
	date
	structure
	list
	mapping
)

// A dataType is what a plan says about a value's type. The zero value means unknown.
type dataType struct {
	// name is the type in SQL. It is empty for a type that cannot be written.
	name   string
	family family
	// fields has a struct's members, a list's element, or a map's key and value.
	fields []field
}

type field struct {
	name string
	dataType
}

var (
	integer = dataType{name: "INTEGER", family: integral}
	bigint  = dataType{name: "BIGINT", family: integral}
	double  = dataType{name: "DOUBLE", family: floating}
)

// simpleTypes is keyed by the alternatives of Substrait's Type, and those of its Literal.
// Times have microseconds whatever their declared precision, as in the tables.
var simpleTypes = map[string]dataType{
	"bool":                   {name: "BOOLEAN"},
	"i8":                     {name: "TINYINT", family: integral},
	"i16":                    {name: "SMALLINT", family: integral},
	"i32":                    integer,
	"i64":                    bigint,
	"fp32":                   {name: "FLOAT", family: floating},
	"fp64":                   double,
	"string":                 {name: "VARCHAR"},
	"varchar":                {name: "VARCHAR"},
	"fixed_char":             {name: "VARCHAR"},
	"binary":                 {name: "BLOB"},
	"fixed_binary":           {name: "BLOB"},
	"uuid":                   {name: "UUID"},
	"date":                   {name: "DATE", family: date},
	"time":                   {name: "TIME"},
	"precision_time":         {name: "TIME"},
	"timestamp":              {name: "TIMESTAMP"},
	"precision_timestamp":    {name: "TIMESTAMP"},
	"timestamp_tz":           {name: "TIMESTAMPTZ"},
	"precision_timestamp_tz": {name: "TIMESTAMPTZ"},
	"interval_year":          {name: "INTERVAL"},
	"interval_day":           {name: "INTERVAL"},
	"interval_compound":      {name: "INTERVAL"},
}

func (t *translator) dataType(declared *pb.Type) dataType {
	t.charge(0)
	switch kind := declared.GetKind().(type) {
	case *pb.Type_Decimal_:
		return decimalType(kind.Decimal.GetPrecision(), kind.Decimal.GetScale())
	case *pb.Type_List_:
		return listOf(t.dataType(kind.List.GetType()))
	case *pb.Type_Map_:
		return dataType{family: mapping, fields: []field{{dataType: t.dataType(kind.Map.GetKey())}, {dataType: t.dataType(kind.Map.GetValue())}}}
	case *pb.Type_Struct_:
		result := dataType{family: structure}
		for _, member := range t.dataTypes(kind.Struct.GetTypes()) {
			result.fields = append(result.fields, field{dataType: member})
		}
		return result
	}
	return simpleTypes[oneofName(declared)]
}

func (t *translator) dataTypes(declared []*pb.Type) []dataType {
	types := make([]dataType, len(declared))
	for i, d := range declared {
		types[i] = t.dataType(d)
	}
	return types
}

func decimalType(precision, scale int32) dataType {
	if precision < 1 || precision > 38 || scale < 0 || scale > precision {
		return dataType{family: decimal}
	}
	return dataType{name: fmt.Sprintf("DECIMAL(%d,%d)", precision, scale), family: decimal}
}

func listOf(element dataType) dataType {
	result := dataType{family: list, fields: []field{{dataType: element}}}
	if element.name != "" {
		result.name = element.name + "[]"
	}
	return result
}

func null(of dataType) value {
	if of.name == "" {
		return value{sql: "NULL", dataType: of, constant: true}
	}
	return value{sql: sqltext.Cast("NULL", of.name), dataType: of, constant: true}
}

// assignNames pairs columns with names. Substrait lists the names of struct members too, depth first: the columns a
// STRUCT(x, y) and b have the names [a, x, y, b].
func (t *translator) assignNames(columns []dataType, names []string) []field {
	t.checkNames(names)
	used := 0
	var assign func(of dataType) dataType
	assign = func(of dataType) dataType {
		if !t.charge(64 * len(of.fields)) {
			return of
		}
		fields := make([]field, len(of.fields))
		for i, member := range of.fields {
			if of.family == structure {
				if used < len(names) {
					fields[i].name = names[used]
				}
				used++
			}
			fields[i].dataType = assign(member.dataType)
		}
		of.fields = fields
		return of
	}
	row := dataType{family: structure, fields: make([]field, len(columns))}
	for i, column := range columns {
		row.fields[i].dataType = column
	}
	if row = assign(row); used != len(names) {
		t.invalid("it gives %d names for %d fields", len(names), used)
	}
	return row.fields
}

func (t *translator) checkNames(names []string) {
	for _, name := range names {
		if t.charge(len(name)) && (name == "" || strings.ContainsRune(name, 0)) {
			t.invalid("a name is empty or holds a NUL")
		}
	}
}
